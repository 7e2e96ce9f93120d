"""Gives each term of a sentence its role: object, target, source and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from kg.parse import grammar
from kg.parse.steps.listing import LineFit
from kg.parse.steps.remarks import RemarkSpan
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Verb

_MODIFIERS = 8
_AMOUNTS = grammar.SHARES | grammar.MEASURES


class Role(StrEnum):
    """What a thing is to its verb."""

    OBJECT = auto()
    TARGET = auto()
    """As in "into the bowl" and "over the fish"."""
    COMPANION = auto()
    """As in "with salt" and "using a fork"."""
    SOURCE = auto()
    """As in "from the pan"."""
    TOPIC = auto()
    """As in "when the beets are cool, peel"."""
    EXCEPTED = auto()
    """As in "everything but the cheese"."""
    RESULT = auto()
    """As in "to make a dough" and "for the sauce"."""
    VERB = auto()
    """The food that a verb is named after: "butter the toast"."""
    OTHER = auto()


_ACTIVE = (Role.OBJECT, Role.TARGET, Role.COMPANION, Role.SOURCE)


@dataclass(slots=True, eq=False)
class Argument:
    """A term in its clause."""

    term: Term
    role: Role
    modifiers: Sequence[str] = ()
    """The words before it, back to the last verb, term or preposition: "half of the remaining melted"."""
    preposition: str = ""
    plural: bool = False
    alternative: bool = False
    """It follows "or": the wok in "a skillet or wok"."""
    last_word: str = ""
    """As written: "skin" for "the chicken skin"."""
    stems: Sequence[str] = ()
    """Of the term's words."""

    @property
    def is_active(self) -> bool:
        """Whether the thing takes part in its clause's action."""
        return self.role in _ACTIVE

    @property
    def is_share(self) -> bool:
        """Whether it asks for some of a thing: "half the", "2 tablespoons", "100g", but not "1 inch"."""
        if not self.modifiers:
            return False
        counts = [word for word in self.modifiers if word[0].isnumeric() or word in grammar.NUMBERS]
        if not counts or "inch" in self.modifiers:
            return not grammar.SHARES.isdisjoint(self.modifiers)
        return not _AMOUNTS.isdisjoint(self.modifiers) or counts[-1].endswith(("g", "ml", "oz", "/2", "/3", "/4"))

    @property
    def is_remainder(self) -> bool:
        """True for "the remaining", "the reserved" and "more"."""
        return not grammar.REMAINDERS.isdisjoint(self.modifiers)


def find_arguments(
    sentence: Sentence, terms: Sequence[Term], verbs: Sequence[Verb], remarks: Sequence[RemarkSpan]
) -> Iterator[Argument]:
    """Yield the terms outside remarks, with roles. The items of a list share one: "with salt, pepper and oil"."""
    verb_at = {verb.start: verb for verb in verbs}
    term_at = {term.start: term for term in terms}
    remark_at = {remark.start: remark for remark in remarks}
    words, role, preposition = sentence.words, Role.OBJECT, ""
    since, index, last_end = 0, 0, -1
    while index < len(words):
        if remark := remark_at.get(index):
            # An opening remark has a topic: the beets in "When the beets are cool, peel".
            if remark.opener in ("when", "once", "after", "as") and verbs[0].start >= index:
                yield from [Argument(term, Role.TOPIC) for term in terms if index < term.start < remark.end][:1]
            role = role if remark.end == index + 2 else Role.OBJECT
            since = index = remark.end
        elif verb := verb_at.get(index):
            role, preposition = _role_after(verb, sentence), words[verb.end - 1]
            since = index = verb.end
        elif term := term_at.get(index):
            last = words[term.end - 1]
            plural = last.endswith("s") and not sentence.stems[term.end - 1].endswith("s")
            alternative = last_end == since - 1 and sentence.word(last_end) == "or"
            since = _phrase_start(words, last_end, since) if term.kind is Kind.EQUIPMENT else since
            modifiers, stems = _modifiers(words, since, term), sentence.stems[term.start : term.end]
            yield Argument(term, role, modifiers, preposition, plural, alternative, last, stems)
            last_end = since = index = term.end
        else:
            if changed := _role_from(sentence, index, role):
                role, preposition, since = changed, words[index], index + 1
            elif words[index] in grammar.JOINTS and not _continues_modifiers(sentence, index):
                since = index + 1
            index += 1


def _continues_modifiers(sentence: Sentence, joint: int) -> bool:
    """Return True for the joint in "red and green peppers" and "1 cup plus 2 tablespoons flour"."""
    is_sum = sentence.words[joint] == "plus" and sentence.word(joint - 1) in grammar.MEASURES
    return is_sum or sentence.tags[joint - 1] in ("JJ", "VBN", "VBD", "CD")


def _phrase_start(words: Sequence[str], last_end: int, since: int) -> int:
    """Return where "a glass or metal bowl" starts: at the article of a phrase that only a comma or "or" breaks."""
    earlier = reversed(range(max(last_end, since - _MODIFIERS + 2, 0), since))
    start = next((at for at in earlier if words[at] in grammar.PHRASE_ENDS), since)
    return start if words[start] in ("a", "an") else since


def _modifiers(words: Sequence[str], since: int, term: Term) -> Sequence[str]:
    """Return the words that describe the term: "whipped" for whipped cream, none in "other side of the muffin"."""
    before = words[max(since, term.start - _MODIFIERS) : term.start]
    if "of" in before[1:] and before[(at := before.index("of", 1)) - 1] in ("side", "sides", "end", "edge"):
        before = before[at + 1 :]
    is_described = words[term.start].endswith("ed") and not term.is_one_word and term.kind is Kind.FOOD
    return [*before, words[term.start]] if is_described and term.fit < LineFit.FOOD else before


def _role_after(verb: Verb, sentence: Sentence) -> Role:
    """Return the role of what follows the verb: the object after "stir in", the target after "pour over"."""
    last = sentence.words[verb.end - 1]
    if verb.action == "prepare" and sentence.words[verb.start].startswith("mak"):
        return Role.RESULT
    if verb.end - verb.start > 1 and last in ("in", "on", "over"):
        return Role.OBJECT if last == "in" and verb.action not in ("place", "press", "pack") else Role.TARGET
    return Role.OBJECT


def _role_from(sentence: Sentence, index: int, role: Role) -> Role | None:
    """Return the role that the word at `index` gives to the terms after it, if it gives one."""
    word, before, after = sentence.words[index], sentence.word(index - 1), sentence.word(index + 1)
    if word == "to":
        return _role_after_to(sentence, index)
    if role is Role.RESULT and word in ("of", "from") and sentence.tags[index - 1].startswith("NN"):
        return Role.OBJECT if "make" in sentence.words[max(index - 4, 0) : index] else None  # "Make a paste of ..."
    if word in grammar.TARGETS:
        return Role.TARGET
    if word == "then" and role is Role.COMPANION:
        return role  # "Top with the cheese, then the onions."
    if word == "exception" or (before, word) == ("apart", "from"):
        return Role.EXCEPTED
    if word in grammar.COMPANIONS:
        return Role.COMPANION
    if word in grammar.SOURCES or (word == "out" and after == "of"):
        return Role.SOURCE
    if word in grammar.EXCEPTIONS:
        # "All but a spoonful of the basil" uses the basil.
        return None if after[:1].isnumeric() or after in grammar.NUMBERS or after == "a" else Role.EXCEPTED
    if word == "for" and role is not Role.EXCEPTED:
        return Role.RESULT if index == 0 else Role.OTHER
    if word in ("like", "than", "resemble", "according", "per"):
        return Role.OTHER
    return Role.OBJECT if word in grammar.BREAKS else None


def _role_after_to(sentence: Sentence, index: int) -> Role | None:
    """Tell apart "to make a dough", "To cure the fish,", "according to", "2 to 3" and "to the pan"."""
    before, after = sentence.word(index - 1), sentence.word(index + 1)
    if after in ("make", "form", "create", "prepare"):
        return Role.RESULT
    if index == 0 and sentence.tags[1:2] == ["VB"]:
        return Role.TOPIC
    if before == "according":
        return Role.OTHER
    return None if after[:1].isnumeric() and before[:1].isnumeric() else Role.TARGET
