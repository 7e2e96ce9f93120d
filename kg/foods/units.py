"""The lexicon's units, and conversion between grams, volumes and counts by the facts in `ontology/nutrition/`.

The sizes come from the lexicon and not from Pint, whose registry takes longer to build than all else at start-up.
"""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import groupby
from operator import or_
from typing import Literal, NamedTuple

from pyoxigraph import NamedNode

from kg.core import Food, InputError
from kg.foods.names import Foods
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.words import WordList, WordLists, Words, singular
from kg.vocabulary import CG, RDF, SKOS, UNIT

UnitSystem = Literal["metric", "us"]
CUP_MILLILITERS = 236.5882

_CENTIMETERS = {"inch": 2.54, "centimeter": 1.0, "millimeter": 0.1}
_SYSTEMS: dict[UnitSystem, tuple[str, ...]] = {
    "metric": ("gram", "liter", "meter"),
    "us": ("cup", "ounce", "pint", "quart", "gallon", "gill", "pound", "inch"),
}
"""How the keys of their units end. Imperial units go with the US ones, and spoons belong to neither."""
_LARGEST_PART_GRAMS = 400
"""A food that the lexicon lacks, such as a pork cutlet, is a part of any ancestor heavier than this."""
_CUT_GRAMS = 170
_LARGEST_GRAMS = {"piece": _LARGEST_PART_GRAMS, "cube": 20}
"""A cube of stock is all of one, but a cube of bread is not."""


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
    if (text := entry.value(predicate)) is None:
        return None
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise InputError(f"<{entry.iri}> in the lexicon has {predicate} {text!r}: it needs a number, 0 or more.")


class Weight(NamedTuple):
    """Grams, and how they were found: `stated`, `density`, `piece` or `typical`."""

    grams: float
    method: str


class Facts:
    """The lexicon's entries that speak for something, such as a food as one line has it, the most specific first."""

    def __init__(self, entries: Sequence[Entry], size: Entry | None = None, is_cut: bool = False) -> None:
        self.entries, self.size, self.is_cut = entries, size, is_cut  # A cut is a chop or a steak of the food.
        self._stating = {predicate: entry for entry in reversed(entries) for predicate in entry.statements}

    def number(self, predicate: NamedNode) -> float | None:
        """Return the most specific figure for `predicate`."""
        return figure(entry, predicate) if (entry := self._stating.get(predicate)) else None

    def value(self, predicate: NamedNode) -> str | None:
        """Return the most specific text or IRI for `predicate`."""
        return entry.value(predicate) if (entry := self._stating.get(predicate)) else None


class Weights:
    """Converts amounts of foods. Get it with `lexicon.view(Weights)`.

    A unit is a key, name or abbreviation, or None for a count. `text` is the ingredient line, or any words that give
    the food's size and form: "large", "cooked", "chopped".
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._foods, self._units = lexicon, lexicon.view(Foods), lexicon.view(Units)
        self._words, self._shared = self._foods.words, lru_cache(1 << 12)(Facts)
        self._forms = {entry.iri: (entry, self._said(entry)) for entry in lexicon.of_type(CG.FoodForm)}
        self._sizes = [(entry, self._said(entry)) for entry in lexicon.of_type(CG.PortionSize)]
        lists = (*(said for _, said in (*self._forms.values(), *self._sizes)), self._words["one_serving_cut"])
        self._telling = reduce(or_, lists)
        self.facts, self._told = lru_cache(1 << 13)(self._facts), lru_cache(1 << 13)(self._told_by)

    def weigh(self, food: Food, amount: float, unit: str | None, text: str = "") -> Weight | None:
        """Return the weight of an amount of a food, or None if the lexicon cannot tell."""
        known = self._units.get(unit)
        if unit and not known:
            return None
        if known and known.grams:
            return Weight(amount * known.grams, "stated")
        facts = self.facts(food, text, None)
        one = self._one(food, known, facts) if known else self._piece(food, facts)
        return one and Weight(amount * one.grams, one.method)

    def convert(self, food: Food, amount: float, unit: str | None, to: str | None, text: str = "") -> float | None:
        """Return an amount of a food in another unit: `convert(butter, 1, "stick", "gram")` is 113."""
        source, target = self._units.get(unit), self._units.get(to)
        if source and target and source.milliliters and target.milliliters:
            return amount * source.milliliters / target.milliliters
        whole, one = self.weigh(food, amount, unit, text), self.weigh(food, 1, to, text)
        return whole.grams / one.grams if whole and one and one.grams else None

    def _one(self, food: Food, unit: Unit, facts: Facts) -> Weight | None:
        cup = facts.number(UNIT.cup)
        if unit.milliliters:
            factor = (facts.size and figure(facts.size, CG.volumeFactor)) or 1
            return Weight(cup * factor * unit.milliliters / CUP_MILLILITERS, "density") if cup else None
        factor = (facts.size and figure(facts.size, CG.pieceFactor)) or 1
        if own := facts.number(UNIT[unit.key]):
            return Weight(own * factor, "piece")
        piece = self._piece(food, facts) if unit.is_piece and not unit.typical_grams else None
        if piece and piece.grams / factor <= _LARGEST_GRAMS.get(unit.key, math.inf):
            return piece
        if unit.typical_milliliters and cup:
            return Weight(cup * factor * unit.typical_milliliters / CUP_MILLILITERS, "typical")
        return Weight(unit.typical_grams * factor, "typical") if unit.typical_grams else None

    def _piece(self, food: Food, facts: Facts) -> Weight | None:
        """One piece. A weight for its size counts only beside, or below, the weight for a usual piece."""
        sized = facts.size and NamedNode(facts.size.iri)
        for entry in facts.entries:
            if sized and (grams := figure(entry, sized)):
                return Weight(grams, "piece")
            if grams := figure(entry, CG.gramsEach):
                if grams > _LARGEST_PART_GRAMS and facts.is_cut:
                    grams = _CUT_GRAMS
                elif grams > _LARGEST_PART_GRAMS and not self._foods.known(food):
                    return None
                return Weight(grams * ((facts.size and figure(facts.size, CG.pieceFactor)) or 1), "piece")
        return None

    def _facts(self, food: Food, text: str = "", form: str | None = None) -> Facts:
        """Gather what holds for a food in the form that `text` gives it, or else in the form with the key `form`."""
        opening, _, rest = text.partition(",")
        return self._told(food, self._gist(opening), self._gist(rest), form)

    def _gist(self, text: str) -> Words:
        """Keep the words that can tell a form or a size, with a blank for each run of others. Few lines differ then."""
        runs = groupby(self._words.stems(text), self._telling.words.__contains__)
        return tuple(word for is_telling, words in runs for word in (words if is_telling else ("",)))

    def _told_by(self, food: Food, opening: Words, rest: Words, form: str | None) -> Facts:
        entries: list[Entry] = []
        for entry in filter(None, map(self._foods.entry, self._foods.lineage(food))):
            for predicate, values in entry.statements.items():
                if predicate.value in self._forms and (variant := self._lexicon.entries.get(values[-1])):
                    kind, said = self._forms[predicate.value]
                    words = opening if kind.value(CG.beforeComma) == "true" else opening + rest
                    if kind.key == form or said.within(words):
                        entries.append(variant)
                        break
            entries.append(entry)
        name, cuts = self._words.stems(food.name), self._words["one_serving_cut"]
        size = next((size for size, said in self._sizes if said.within(opening) and not said.within(name)), None)
        is_cut = cuts.within(opening) and not (cuts.within(name) and self._foods.known(food))
        return self._shared(tuple(entries), size, is_cut)

    def _said(self, entry: Entry) -> WordList:
        return WordList(set(filter(None, map(self._words.stems, entry.values(CG.word)))))
