"""Words as they are compared (lower case, without accents, in the singular), the lexicon's lists, and ordinary ones."""

import re
import string
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache

from pyoxigraph import NamedNode

from kg.core.batches import lists_by_key
from kg.lexicon.loading import Entry, Lexicon
from kg.resources import bundled
from kg.vocabulary import CG, SKOS

WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+(?:['’][^\W\d_]+)*%?|&")
ANY_SLIP = 6
"""In a shorter word, a changed or missing letter is as likely to make another word, so only a swap is a slip."""
_MENDED_LENGTHS = range(3, 24)
_UNADORNED = re.compile("[A-Za-z0-9 -]*")

PLURAL_ONLY = {word: word[:-1] for word in ("bitters", "brussels", "drippings", "greens", "grits", "sprinkles")}
"""Their singular is another word: "greens" are not "green"."""
PLURAL_ONLY["fries"] = "fry"

_ENDS_IN_S = PLURAL_ONLY.keys() | frozenset(
    "anis bordelais calvados cassis chablis coulis gras haggis has his its molasses pastis plus ras schnapps "  # noqa: SIM905
    "series species this was frais pois anglais herbes fines tres christmas texas".split()
)
_IRREGULAR = {
    "calves": "calf", "chilies": "chili", "chillies": "chilli", "feet": "foot", "geese": "goose", "halves": "half",
    "knives": "knife", "leaves": "leaf", "loaves": "loaf", "octopuses": "octopus", "tofus": "tofu",
}  # fmt: skip
_KEEPS_ITS_E = re.compile(
    r"(?:cook|brown|blond|smooth|vegg|calor|hoag|krisp|twink|crapp|bagg|^[pt]|^br)ies$"
    r"|(?:brio|qui|gana|cevi|le|fra[i]?)ches$|^(?:sl|al|r|t|j|sh)oes$|mousses$"
)
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "'": None, "’": None})
_ENDINGS = ("ed", "ing", "ly", "able", "ful", "proof")
_BEGINNINGS = ("re", "un", "pre", "over", "under", "non")
_SHORTEST_BASE = 4
_HARMLESS = ("ordinary", "descriptor", "preparation", "manner", "before_unit", "remark", "modifier", "tool")
Words = tuple[str, ...]


@lru_cache(1 << 15)
def plain(word: str) -> str:
    """`word` in lower case, without apostrophes or the accents of Latin letters."""
    if word == "&":
        return "and"
    letters = unicodedata.normalize("NFKD", word.casefold()).casefold().translate(_LIGATURES)
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))


@lru_cache(1 << 15)
def singular(word: str) -> str:
    """The singular of a lower-case English noun. Any other word comes back as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word[-1] != "s" or word in _ENDS_IN_S or word.endswith(("ss", "us")):
        return word
    if _KEEPS_ITS_E.search(word):
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    stem = word[:-2] if word.endswith(("oes", "ches", "shes", "xes", "sses", "zzes")) else word[:-1]
    return singular(stem) if stem.endswith("s") else stem


def words_of(text: str) -> list[str]:
    """The plain words of `text`: "Confectioners' Sugar" gives confectioners, sugar."""
    if _UNADORNED.fullmatch(text):
        return text.lower().replace("-", " ").split()
    # Taking accents apart can leave punctuation behind, as "½" does.
    folded = map(plain, WORD.findall(text))
    return [part for word in folded for part in ([word] if word.isalnum() else WORD.findall(word))]


def slips(word: str) -> set[str]:
    """The words that a misspelt one may stand for: with two letters swapped, or one left out, added or changed."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)] if len(word) in _MENDED_LENGTHS else []
    swapped = {start + rest[1::-1] + rest[2:] for start, rest in cuts}
    letters = ("", *string.ascii_lowercase) if len(word) >= ANY_SLIP else ()
    changed = {start + new + rest[skip:] for start, rest in cuts for new in letters for skip in (0, 1)}
    return (swapped | changed) - {word}


class WordList:
    """Phrases of one or more words, to be found in a sequence of words."""

    def __init__(self, phrases: set[Words]) -> None:
        self.phrases = phrases
        self.single = frozenset(phrase[0] for phrase in phrases if len(phrase) == 1)
        self.words = frozenset(word for phrase in phrases for word in phrase)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)}
        self._firsts = frozenset(self._longest)
        self.begins = self._firsts.__contains__
        """Whether a phrase opens with a word."""

    def __contains__(self, word: str) -> bool:
        return word in self.single

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(self.phrases | other.phrases)

    def at(self, words: Words, start: int) -> int:
        """The length of the longest phrase that begins at `start`, or 0."""
        length = self._longest.get(words[start], 0) if start < len(words) else 0
        while length and (start + length > len(words) or words[start : start + length] not in self.phrases):
            length -= 1
        return length

    def within(self, words: Words) -> bool:
        """Whether any of the phrases occurs in `words`."""
        if self._firsts.isdisjoint(words):
            return False
        return not self.single.isdisjoint(words) or any(self.at(words, n) for n in range(len(words) - 1))

    def is_all(self, words: Words) -> bool:
        """Whether `words` are just one of the phrases."""
        return words in self.phrases

    def without(self, words: Words) -> Words:
        """`words` less the phrases in them."""
        kept, at = list[str](), 0
        while at < len(words):
            length = self.at(words, at)
            kept += words[at : at + (not length)]
            at += length or 1
        return tuple(kept)


class WordLists(dict[str, WordList]):
    """Each `cg:WordList` by its key, made when it is first asked for. Words are compared by their `stem`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._spellings = {
            singular(other): usual
            for entry in lexicon.of_type(CG.Spelling)
            for usual in entry.values(SKOS.prefLabel)
            for other in entry.values(SKOS.altLabel)
        }
        self.stem = lru_cache(1 << 15)(self._stem)
        self.stems = lru_cache(1 << 14)(lambda text: tuple(map(self.stem, words_of(text))))
        """The stem of each word of a text."""
        self._phrases = {entry.key: entry.values(CG.word) for entry in lexicon.of_type(CG.WordList)}

    def __missing__(self, key: str) -> WordList:
        return self.setdefault(key, WordList(set(filter(None, map(self.stems, self._phrases.get(key, ()))))))

    def _stem(self, word: str) -> str:
        """A plain word in the singular and in its usual spelling: "chillies" gives chili."""
        one = singular(word)
        return self._spellings.get(one, one)


class OrdinaryWords:
    """Words that name no food: `ontology/words/ordinary.txt`, actions, tools and units. Get it with `lexicon.view`."""

    def __init__(self, lexicon: Lexicon) -> None:
        lists = lexicon.view(WordLists)
        lines = (bundled("ontology") / "words" / "ordinary.txt").read_text(encoding="utf-8").splitlines()
        self.tools = labels(lexicon, CG.EquipmentKind) | lists["supply"] | lists["tool"]
        self.actions = labels(lexicon, CG.ActionKind)
        self.units = labels(lexicon, CG.Unit)
        listed = frozenset(word for line in lines if not line.startswith("#") for word in line.split())
        self._words = listed.union(self.actions.single, self.units.single, *(lists[key].single for key in _HARMLESS))
        self._tool_ends, self._ends = lists["tool"], lists["supply"] | lists["tool"]
        self.has = lru_cache(1 << 15)(self._has)

    def names_tool(self, words: Words) -> bool:
        """Whether a name is that of a supply, or ends in that of a tool: "toothpick", "fluted Bundt pan"."""
        start = next((n for n in range(len(words)) if self._ends.is_all(words[n:])), None)
        if start is None:
            return False
        # "Chicken skewers" are food, and "cake pan" is not.
        return all(map(self.has, words[:start])) or (bool(self._tool_ends.at(words, start)) and "and" not in words)

    def _has(self, word: str) -> bool:
        """Whether a stem is a number, a listed word, or a regular form of one, such as "rewhisked"."""
        if word in self._words or not word.isalpha():
            return True
        bare = (word.removeprefix(beginning) for beginning in _BEGINNINGS if word.startswith(beginning))
        stems = (word, *(rest for rest in bare if len(rest) >= _SHORTEST_BASE))
        return any(form in self._words for stem in stems for form in (stem, *_forms(stem)))


def _forms(word: str) -> Iterator[str]:
    """The words that `word` may be a regular form of: "stirring" gives stirr, stirre and stir."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(base := word.removesuffix(ending)) >= _SHORTEST_BASE:
            yield from (base, base + "e")
            if base[-1] == base[-2]:
                yield base[:-1]
            elif base[-1] == "i":
                yield base[:-1] + "y"


@lru_cache(16)
def entries_by_name(lexicon: Lexicon, kind: NamedNode) -> Mapping[Words, list[Entry]]:
    """The entries of one class, by the stems of each of their names."""
    stems, entries, terms = lexicon.view(WordLists).stems, lexicon.of_type(kind), (SKOS.prefLabel, SKOS.altLabel)
    return lists_by_key((stems(name), entry) for entry in entries for term in terms for name in entry.values(term))


@lru_cache(16)
def labels(lexicon: Lexicon, kind: NamedNode) -> WordList:
    """The same names as a list of phrases."""
    return WordList(entries_by_name(lexicon, kind).keys() - {()})
