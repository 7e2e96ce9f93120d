"""The lexicon's units.

The sizes come from the lexicon and not from Pint, whose registry takes longer to build than all else at start-up.
"""

import math
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pyoxigraph import NamedNode

from kg.core.errors import InputError
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.spelling import singular
from kg.vocabulary import CG, RDF, SKOS

UnitSystem = Literal["metric", "us"]

_CENTIMETERS = {"inch": 2.54, "centimeter": 1.0, "millimeter": 0.1}
_US = ("cup", "ounce", "pint", "quart", "gallon", "gill", "pound", "inch")


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit of the lexicon. Only a unit of weight has `grams`, and only a unit of volume has `milliliters`."""

    key: str
    name: str
    grams: float | None
    milliliters: float | None
    typical_grams: float | None
    typical_milliliters: float | None
    is_piece: bool
    """It may stand for one piece of the food."""

    @property
    def is_exact(self) -> bool:
        """Whether it is a unit of weight or of volume."""
        return bool(self.grams or self.milliliters)

    @property
    def centimeters(self) -> float | None:
        """The size of a unit of length."""
        return _CENTIMETERS.get(self.key)

    @property
    def size(self) -> float | None:
        """Its grams, milliliters or centimeters."""
        return self.grams or self.milliliters or self.centimeters

    @property
    def dimension(self) -> str:
        """What it measures: `weight`, `volume`, `length`, or else a `count`."""
        return "weight" if self.grams else "volume" if self.milliliters else "length" if self.size else "count"

    @property
    def system(self) -> UnitSystem | None:
        """The system that it belongs to. Imperial units go with the US ones, and spoons belong to both."""
        return "metric" if self.key.endswith(("gram", "liter", "meter")) else "us" if self.key.endswith(_US) else None


class Units:
    """The units of a lexicon. Get it with `lexicon.view(Units)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._by_name: dict[str, Unit] = {}
        for entry in lexicon.of_type(CG.Unit):
            sizes = (CG.grams, CG.milliliters, CG.typicalGrams, CG.typicalMilliliters)
            grams, milliliters, typical_grams, typical_milliliters = (figure(entry, size) for size in sizes)
            name, is_piece = entry.value(SKOS.prefLabel) or entry.key, CG.PieceUnit.value in entry.values(RDF.type)
            unit = Unit(entry.key, name, grams, milliliters, typical_grams, typical_milliliters, is_piece)
            for label in (entry.key, name, *entry.values(SKOS.altLabel)):
                self._by_name[unicodedata.normalize("NFKC", label)] = unit
        for label, unit in list(self._by_name.items()):
            self._by_name.setdefault(label.lower(), unit)
        names = [label.lower().split() for label in self._by_name]
        self._beginnings = {" ".join(words[:length]) for words in names for length in range(1, len(words))}
        self.get = lru_cache(1 << 14)(self._get)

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


def figure(entry: Entry, predicate: NamedNode) -> float | None:
    """Return a number that the lexicon states, or raise InputError if it is negative or no number."""
    text = entry.value(predicate)
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise InputError(f"<{entry.iri}> in the lexicon has {predicate} {text!r}: it needs a number, 0 or more.")
