"""The words that name no food, so that a word which might name one can be told from them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from pyoxigraph import NamedNode

from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.words import WordList, WordLists, Words
from kg.resources import bundled
from kg.vocabulary import CG, SKOS

_ENDINGS = ("ed", "ing", "ly", "able", "ful", "proof")
_BEGINNINGS = ("re", "un", "pre", "over", "under", "non")
_SHORTEST_BASE = 4
_HARMLESS = ("ordinary", "descriptor", "preparation", "manner", "before_unit", "remark", "modifier", "tool")


class OrdinaryWords:
    """The stems of `ontology/words/ordinary.txt`, and of actions, tools and units. Get it with `lexicon.view`."""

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
    found: dict[Words, list[Entry]] = {}
    for entry in lexicon.of_type(kind):
        for name in (*entry.values(SKOS.prefLabel), *entry.values(SKOS.altLabel)):
            found.setdefault(lexicon.view(WordLists).stems(name), []).append(entry)
    return found


@lru_cache(16)
def labels(lexicon: Lexicon, kind: NamedNode) -> WordList:
    """The same names as a list of phrases."""
    return WordList(entries_by_name(lexicon, kind).keys() - {()})
