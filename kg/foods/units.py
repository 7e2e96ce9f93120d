"""The lexicon's units.

The sizes come from the lexicon and not from Pint, whose registry takes longer to build than all else at start-up.
"""

import math
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from pyoxigraph import NamedNode

from kg.core.errors import InputError
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.spelling import singular
from kg.lexicon.wordlists import WordLists
from kg.vocabulary import CG, RDF, SKOS

UnitSystem = Literal["metric", "us"]

_CENTIMETERS = {"inch": 2.54, "centimeter": 1.0, "millimeter": 0.1}
_SYSTEMS: dict[UnitSystem, tuple[str, ...]] = {
    "metric": ("gram", "liter", "meter"),
    "us": ("cup", "ounce", "pint", "quart", "gallon", "gill", "pound", "inch"),
}
"""How the keys of their units end. Imperial units go with the US ones, and spoons belong to neither."""


class Unit:
    """A unit of the lexicon. Only a unit of weight has `grams`, and only a unit of volume has `milliliters`."""

    def __init__(self, entry: Entry, words: WordLists) -> None:
        self.key, self.name = entry.key, entry.value(SKOS.prefLabel) or entry.key
        self.grams, self.typical_grams = figure(entry, CG.grams), figure(entry, CG.typicalGrams)
        self.milliliters, self.typical_milliliters = figure(entry, CG.milliliters), figure(entry, CG.typicalMilliliters)
        self.centimeters, self.is_exact = _CENTIMETERS.get(self.key), bool(self.grams or self.milliliters)
        self.size = self.grams or self.milliliters or self.centimeters
        self.dimension = "weight" if self.grams else "volume" if self.is_exact else "length" if self.size else "count"
        self.is_piece = CG.PieceUnit.value in entry.values(RDF.type)
        """It may stand for one piece of the food."""
        self.is_package = self.key in words["container"] or self.key in words["sold_in"]
        """Its weight is printed on it."""
        self.system = next((system for system, ends in _SYSTEMS.items() if self.key.endswith(ends)), None)


class Units:
    """The units of a lexicon. Get it with `lexicon.view(Units)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._by_name: dict[str, Unit] = {}
        for entry in lexicon.of_type(CG.Unit):
            unit = Unit(entry, lexicon.view(WordLists))
            for label in (unit.key, unit.name, *entry.values(SKOS.altLabel)):
                self._by_name[unicodedata.normalize("NFKC", label)] = unit
        for label, unit in list(self._by_name.items()):
            self._by_name.setdefault(label.lower(), unit)
        names = [label.lower().split() for label in self._by_name]
        self._beginnings = {" ".join(words[:length]) for words in names for length in range(1, len(words))}
        self.get = lru_cache(1 << 13)(self._get)

    def name(self, word: str) -> str | None:
        """Return the name of the unit that a word stands for."""
        return unit.name if (unit := self.get(word)) else None

    def begins_name(self, words: str) -> bool:
        """Return True if these are the first words of a unit's name, as "fl" is."""
        return words.lower() in self._beginnings

    def usual_system(self, names: Iterable[str | None]) -> UnitSystem | None:
        """Return the system that most of some units belong to, if there is one."""
        systems = [unit.system for unit in map(self.get, names) if unit]
        lead = systems.count("metric") - systems.count("us")
        return "metric" if lead > 0 else "us" if lead else None

    def _get(self, name: str | None) -> Unit | None:
        if not name:
            return None
        name = unicodedata.normalize("NFKC", name)
        return self._by_name.get(name) or self._by_name.get(singular(name.lower()))


@lru_cache(1 << 13)
def figure(entry: Entry, predicate: NamedNode) -> float | None:
    """Return a number that the lexicon states, or raise InputError if it is negative or no number."""
    text = entry.value(predicate)
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise InputError(f"<{entry.iri}> in the lexicon has {predicate} {text!r}: it needs a number, 0 or more.")
