"""The small words of English that give a step its shape."""

from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the each every your this these those its their some any another both all")
PRONOUNS = _words("it them everything they")
BREAKS = _words("; : - -- – — . ! ? ... then")
JOINTS = BREAKS | _words("and or & but plus ,")

INTO = _words("in into to onto inside within among amongst between")
TARGETS = INTO | _words("on over atop upon around across under underneath beneath alongside through down")
SOURCES = _words("from off")
COMPANIONS = _words("with using use")
EXCEPTIONS = _words("except but excluding")
PREPOSITIONS = TARGETS | SOURCES | COMPANIONS | _words("for at by of except excluding like than as about per out")
PARTICLES = _words("in up out down off together aside back away through over dry")

UNTIL = _words("until till til untill")
CONDITIONS = UNTIL | _words("when once while whilst if unless because whenever so which where whether")
NEGATIONS = _words("not don't never without avoid avoiding prevent careful sure ensure ensuring doesn't won't leaving")
MODALS = _words("will should can may might would could must 'll you'll it'll they'll")
COPULAS = _words("is are was were be been has have it's they're")
HELPERS = _words("let allow allowing letting leave continue continuing begin start proceed try")
REMARK_OPENERS = CONDITIONS | NEGATIONS | MODALS | _words("to as after before that make making take taking")
ADVERBS = _words(
    "now next first finally also just again meanwhile very still further always well please you simply immediately"
)

NUMBERS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
    "eleven": 11, "twelve": 12,
}  # fmt: skip
REMAINDERS = _words("remaining rest remainder reserved leftover other more additional extra another last second")
SHARES = _words("half third quarter some little bit few part enough layer spoonful ladleful dollop most")
MEASURES = _words("of cup cups c tablespoon tablespoons tbsp tbs tb teaspoon teaspoons tsp ts ounce ounces oz ml g")
ANOTHER = _words("another separate second clean new different fresh third cleaned wiped")
SIZES = _words("large small medium big heavy shallow deep wide medium-size medium-sized mixing individual")

FUNCTION_WORDS = (
    ARTICLES | PRONOUNS | JOINTS | PREPOSITIONS | CONDITIONS | NEGATIONS | MODALS | COPULAS | ADVERBS | REMAINDERS
) | _words("together aside up no needed desired such optional divided")

PHRASE_ENDS = FUNCTION_WORDS - {"or", ","}
COMMON = FUNCTION_WORDS | MEASURES | SHARES | frozenset(NUMBERS)
"""Before a name, these say nothing of which line is meant."""
POINTERS = _words(
    "the a all both each remaining rest reserved more additional prepared cooked hot other first boiling salted of"
)
"""Before a name, these bear on what it refers to."""
PLACINGS = _words(
    "over on top into in to with together alongside back through around from heat oven same separate each all "
    "aside meanwhile serve assemble then batches package packet again side remaining off out"
)
"""In a clause, these bear on what it acts on and where the result goes."""
NO_PLACES = _words("heat flame speed low high medium-high sides half batches")
"""After "in", "on" or "over", these say how, and not where."""
ON_TOP = _words("over top around alongside")
ONWARD = ON_TOP | _words("on in together through with")
"""In a clause, these say that its object goes on or into something."""
ANNOUNCEMENTS = _words("make prepare cook finish")
"""These open a heading: "To make the sauce,"."""
PUNCTUATION_AS_SPACE = str.maketrans(dict.fromkeys(",;:.()[]*/", " "))


def is_adverb(word: str) -> bool:
    """Return True if the word can stand before a command: "gently fold", "now add"."""
    return word in ADVERBS or (word.endswith("ly") and word not in ("jelly", "belly", "lolly"))


def is_predicate(words: Sequence[str], index: int) -> bool:
    """Return True where an adjective would say how a thing is: "until tender", "when the skins are just crisp"."""
    before, after = words[max(index - 5, 0) : index], words[index + 1 : index + 2]
    is_stated = not (CONDITIONS.isdisjoint(before) and COPULAS.isdisjoint(before))
    return is_stated and before[-1] not in ARTICLES and COPULAS.isdisjoint(after)


def is_indefinite(modifiers: Sequence[str]) -> bool:
    """Return True if the modifiers bring in a new thing: "a bowl", "in large bowl", but not "in bowl"."""
    if not ANOTHER.isdisjoint(modifiers) or "a" in modifiers or "an" in modifiers:
        return True
    is_sized = any(word in SIZES or word[0].isnumeric() for word in modifiers)
    return is_sized and "the" not in modifiers and "each" not in modifiers
