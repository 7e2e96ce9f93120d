"""What foods weigh: conversion between grams, volumes and counts, by the facts in `ontology/nutrition/`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from pyoxigraph import NamedNode

from kg.core.food import Food
from kg.foods.names import Foods
from kg.foods.units import Unit, Units, figure
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.wordlists import WordList
from kg.vocabulary import CG, UNIT

CUP_MILLILITERS = 236.5882
_LARGEST_PART_GRAMS = 400
"""A food that the lexicon lacks, such as a pork cutlet, is a part of any ancestor heavier than this."""
_CUT_GRAMS = 170
_LARGEST_GRAMS = {"piece": _LARGEST_PART_GRAMS, "cube": 20}
"""A cube of stock is all of one, but a cube of bread is not."""


class Weight(NamedTuple):
    """Grams, and how they were found: `stated`, `density`, `piece` or `typical`."""

    grams: float
    method: str


@dataclass(frozen=True, slots=True)
class Facts:
    """The lexicon's entries that speak for something, such as a food as one line has it, the most specific first."""

    entries: tuple[Entry, ...]
    size: Entry | None = None
    is_cut: bool = False
    """The line counts chops or steaks of the food."""

    def number(self, predicate: NamedNode) -> float | None:
        """Return the most specific figure for `predicate`."""
        return next((figure(entry, predicate) for entry in self.entries if predicate in entry.statements), None)

    def value(self, predicate: NamedNode) -> str | None:
        """Return the most specific text or IRI for `predicate`."""
        return next((entry.value(predicate) for entry in self.entries if predicate in entry.statements), None)


class Weights:
    """Converts amounts of foods. Get it with `lexicon.view(Weights)`.

    A unit is a key, name or abbreviation, or None for a count. `text` is the ingredient line, or any words that give
    the food's size and form: "large", "cooked", "chopped".
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._foods, self._units = lexicon, lexicon.view(Foods), lexicon.view(Units)
        self._forms = {entry.iri: (entry, self._words(entry)) for entry in lexicon.of_type(CG.FoodForm)}
        self._sizes = [(entry, self._words(entry)) for entry in lexicon.of_type(CG.PortionSize)]
        self._any_size = reduce(or_, (names for _, names in self._sizes), WordList(set()))
        self._lineage, self.facts = lru_cache(1 << 14)(self._find_lineage), lru_cache(1 << 14)(self._facts)

    def weigh(self, food: Food, amount: float, unit: str | None, text: str = "") -> Weight | None:
        """Return the weight of an amount of a food, or None if the lexicon cannot tell."""
        known = self._units.get(unit)
        if unit and not known:
            return None
        if known and known.grams:
            return Weight(amount * known.grams, "stated")
        one = self._one(food, known, self.facts(food, text, None))
        return one and Weight(amount * one.grams, one.method)

    def convert(self, food: Food, amount: float, unit: str | None, to: str | None, text: str = "") -> float | None:
        """Return an amount of a food in another unit: `convert(butter, 1, "stick", "gram")` is 113."""
        source, target = self._units.get(unit), self._units.get(to)
        if source and target and source.milliliters and target.milliliters:
            return amount * source.milliliters / target.milliliters
        whole, one = self.weigh(food, amount, unit, text), self.weigh(food, 1, to, text)
        return whole.grams / one.grams if whole and one and one.grams else None

    def _one(self, food: Food, unit: Unit | None, facts: Facts) -> Weight | None:
        if unit is None:
            return self._piece(food, facts)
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
        stems = self._foods.words.stems
        opening = stems(text.partition(",")[0])
        entries: list[Entry] = []
        for entry, variants in self._lineage(food):
            for kind, names, variant in variants:
                if kind.key == form or names.within(opening if kind.value(CG.beforeComma) == "true" else stems(text)):
                    entries.append(variant)
                    break
            entries.append(entry)
        sizes = self._sizes if self._any_size.within(opening) else ()
        size = next((size for size, said in sizes if said.within(opening) and not said.within(stems(food.name))), None)
        cuts = self._foods.words["one_serving_cut"]
        is_cut = cuts.within(opening) and not (cuts.within(stems(food.name)) and self._foods.known(food))
        return Facts(tuple(entries), size, is_cut)

    def _find_lineage(self, food: Food) -> list[tuple[Entry, list[tuple[Entry, WordList, Entry]]]]:
        """The entries of a food and its ancestors, each with its variants: a form, its words, and the facts for it."""
        entries = filter(None, map(self._foods.entry, (food, *self._foods.ancestors(food))))
        return [(entry, list(self._variants(entry))) for entry in entries]

    def _variants(self, entry: Entry) -> Iterator[tuple[Entry, WordList, Entry]]:
        for predicate, values in entry.statements.items():
            if predicate.value in self._forms and (variant := self._lexicon.entries.get(values[-1])):
                yield *self._forms[predicate.value], variant

    def _words(self, entry: Entry) -> WordList:
        return WordList({stems for phrase in entry.values(CG.word) if (stems := self._foods.words.stems(phrase))})
