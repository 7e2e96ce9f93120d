"""The weight of an ingredient: the one that its line states, or else the lexicon's."""

import html
import math
import re
from collections.abc import Iterator

from kg.core.flow import Ingredient
from kg.foods.measures import NUMBER, RANGE_JOINT
from kg.foods.units import StatedMeasure, Units
from kg.foods.weights import Weight, Weights
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists

MOST_GRAMS = 1_000_000
"""A line that comes to more than a tonne is taken for a mistake, and gets no weight."""

_OPENING_COUNT = re.compile(rf"\W*(?:an?\b|(?:{NUMBER}|\d+)(?:{RANGE_JOINT}{NUMBER})?(?![\d/.,]))[ (\[x×*-]*", re.I)
_MOST_DISAGREEMENT = 2.5
"""A second measure that is so many times off the lexicon's weight is of something else: "1 cup juice (2 lb limes)"."""


class LineWeigher:
    """Weighs ingredients. Get it with `lexicon.view(LineWeigher)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units = lexicon.view(Units)
        self._weights = lexicon.view(Weights)
        self._words = lexicon.view(WordLists)

    def weigh(self, ingredient: Ingredient, line: str, *, first: bool = True) -> Weight | None:
        """Return the weight of an ingredient. Only the `first` ingredient of a line takes a weight from its text."""
        unit = self._units.get(ingredient.unit)
        amount = ingredient.amount
        if amount is None and unit and not unit.is_exact:
            amount = 1  # "Pinch of salt"
        if not amount:
            return None
        amount = (amount + (ingredient.max_amount or amount)) / 2
        usual = self._weights.weigh(ingredient.food, amount, ingredient.unit, line)
        stated = None
        if first and not (unit and unit.grams):
            text = html.unescape(line)
            if unit and unit.milliliters:
                stated = self._beside_volume(text, usual)
            else:
                stated = self._of_pieces(ingredient, amount, text, usual)
        weight = stated or usual
        return weight if weight and 0 < weight.grams <= MOST_GRAMS else None

    def sizes_of_pieces(self, ingredient: Ingredient, line: str) -> set[int]:
        """Return where the measures start that give the size of one can or piece, and so do not grow with a recipe."""
        unit, count = self._units.get(ingredient.unit), ingredient.amount
        if not count or (unit and unit.is_exact):
            return set()
        measures = list(self._own_measures(line))
        is_each = measures and self._is_of_each(ingredient, count, line, measures[0])
        return {measure.start for measure in measures} if is_each else set()

    def _beside_volume(self, line: str, usual: Weight | None) -> Weight | None:
        """Read the weight in "1 cup (120 g) flour"."""
        for measure in self._own_measures(line):
            if measure.unit.grams:
                weight = Weight(measure.middle * measure.unit.grams, "stated")
                return weight if usual is None or _times_apart(weight, usual) < _MOST_DISAGREEMENT else None
        return None

    def _of_pieces(self, ingredient: Ingredient, count: float, line: str, usual: Weight | None) -> Weight | None:
        """Read the weight in "2 (14 ounce) cans", "2 sticks (226 g)" and "1 onion (about 1 cup)"."""
        for measure in sorted(self._own_measures(line), key=lambda measure: not measure.unit.grams):
            weight = self._weights.weigh(ingredient.food, measure.middle, measure.unit.key, line)
            if weight is None:
                continue
            if self._is_of_each(ingredient, count, line, measure):
                weight = Weight(weight.grams * count, weight.method)
            is_packed = ingredient.unit in self._words["container"].single
            if measure.unit.grams or is_packed or usual is None or _times_apart(weight, usual) < _MOST_DISAGREEMENT:
                return weight
        return None

    def _is_of_each(self, ingredient: Ingredient, count: float, line: str, measure: StatedMeasure) -> bool:
        """Tell the size of one piece from the weight of all: by the line's words, or else by the food's usual size."""
        near = self._words.stems(f"{line[max(measure.start - 16, 0) : measure.start]} {line[measure.end :][:24]}")
        if self._words["weight_of_all"].within(near):
            return False
        opening = _OPENING_COUNT.match(line)
        if self._words["weight_of_each"].within(near) or (opening and opening.end() >= measure.start):
            return True
        if ingredient.unit in self._words["container"].single:
            return True
        stated = self._weights.weigh(ingredient.food, measure.middle, measure.unit.key, line)
        one = self._weights.weigh(ingredient.food, 1, ingredient.unit, line)
        if stated is None or one is None:
            return False
        return _times_apart(stated, one) < _times_apart(stated, one._replace(grams=one.grams * count))

    def _own_measures(self, line: str) -> Iterator[StatedMeasure]:
        """Yield weights and volumes, but not that of the water in "1 egg, beaten with 1 tbsp water"."""
        for measure in self._units.measures(line):
            before = self._words.stems(line[max(measure.start - 30, 0) : measure.start])
            if before[-1:] in (("one",), ("a",), ("about",)):
                before = before[:-1]
            if before and before[-1] in self._words["other_measure"]:
                return
            if measure.unit.is_exact:
                yield measure


def _times_apart(one: Weight, other: Weight) -> float:
    return max(one.grams / other.grams, other.grams / one.grams) if one.grams and other.grams else math.inf
