"""How much of a replacement to use. Only what a rule states is worked out: a volume never turns into a weight."""

import math
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from pyoxigraph import NamedNode

from kg.core.errors import InputError
from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.foods.measures import unit_for
from kg.foods.names import Foods
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.rules import SwapRule
from kg.vocabulary import CG, SKOS

_FRACTIONS = {Fraction(unicodedata.numeric(sign)).limit_denominator(8): sign for sign in "⅛¼⅓⅜½⅔¾"}
_NEAR = 0.03
"""How far an amount may be rounded to suit a measuring cup or spoon."""
_METRIC_WEIGHTS = ("milligram", "gram", "kilogram")
_METRIC_VOLUMES = ("milliliter", "centiliter", "deciliter", "liter")
_SPOONS_AND_CUPS = ("teaspoon", "tablespoon", "cup")


@dataclass(frozen=True, slots=True)
class _Quantity:
    number: float
    unit: str | None
    """None for a bare count."""


def amounts(rule: SwapRule, ingredient: Ingredient, lexicon: Lexicon) -> tuple[str | None, ...]:
    """For each part of `rule`, how much stands in for `ingredient`: "1 ½ cups", or "2" of a food that is counted.

    None where the line gives no amount, where the rule has none for that kind of measure, and for a food that the
    lexicon lacks, whose strength nobody knows.
    """
    if not lexicon.view(Foods).known(ingredient.food):
        return (None,) * len(rule.parts)
    measures = lexicon.view(_Measures)
    return tuple(measures.amount(lexicon.entries[part.iri], ingredient) for part in rule.parts)


class _Measures:
    """The sizes of units, and of measures that belong to one food, such as a stick of butter."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        units = lexicon.of_type(CG.Unit)
        self._names = {unit.key: unit.value(SKOS.prefLabel) or unit.key for unit in units}
        self._volumes = {self._names[unit.key]: size for unit in units if (size := _number(unit, CG.milliliters))}
        self._weights = {self._names[unit.key]: size for unit in units if (size := _number(unit, CG.grams))}
        self._of_food = {key: entry for entry in lexicon.of_type(CG.FoodMeasure) for key in entry.keys(CG.swapFor)}

    def amount(self, part: Entry, ingredient: Ingredient) -> str | None:
        """The amount of one part, in words."""
        ends = [number for number in (ingredient.amount, ingredient.max_amount) if number]
        scaled = [self._scaled(part, self._plain(_Quantity(end, ingredient.unit), ingredient.food)) for end in ends]
        words = list(dict.fromkeys(self._words(quantity) for quantity in scaled if quantity))
        return _range(*words) if len(words) == 2 else next(iter(words), None)

    def _plain(self, quantity: _Quantity, food: Food) -> _Quantity:
        measure = self._of_food.get(self._foods.base(food).key)
        return (measure and self._per_unit(measure, quantity)) or quantity

    def _scaled(self, part: Entry, quantity: _Quantity) -> _Quantity | None:
        ratios = ((self._volumes, CG.volumeRatio), (self._weights, CG.weightRatio), ((None,), CG.countRatio))
        for units, predicate in ratios:
            if quantity.unit in units and (ratio := _number(part, predicate)):
                return _Quantity(quantity.number * ratio, quantity.unit)
        return self._per_unit(part, quantity)

    def _per_unit(self, entry: Entry, quantity: _Quantity) -> _Quantity | None:
        """By a statement such as "3 tablespoons for each ounce"."""
        amount, times = _number(entry, CG.swapAmount), self._in(quantity, self._unit(entry, CG.perUnit))
        if not amount or not times:
            return None
        return _Quantity(amount * times / (_number(entry, CG.perAmount) or 1), self._unit(entry, CG.swapUnit))

    def _unit(self, entry: Entry, predicate: NamedNode) -> str | None:
        return next((self._names.get(key, key) for key in reversed(entry.keys(predicate))), None)

    def _in(self, quantity: _Quantity, unit: str | None) -> float:
        """The quantity in another unit, or 0 if the two measure different things."""
        for sizes in (self._volumes, self._weights):
            if quantity.unit in sizes and unit in sizes:
                return quantity.number * sizes[quantity.unit] / sizes[unit]
        return quantity.number if quantity.unit == unit else 0

    def _words(self, quantity: _Quantity) -> str:
        """In the cook's own system, metric or not."""
        unit = quantity.unit
        if unit in _METRIC_WEIGHTS:
            return _metric(self._in(quantity, "gram"), "g", "kg")
        if unit in _METRIC_VOLUMES and (milliliters := self._in(quantity, "milliliter")) > 30:
            return _metric(milliliters, "ml", "l")
        if unit in self._volumes:
            # Pints differ between countries, so they stay pints where they can.
            kept = unit not in (*_SPOONS_AND_CUPS, *_METRIC_VOLUMES) and _is_neat(quantity.number)
            return _spelled(quantity.number, unit) if kept else _in_spoons(self._in(quantity, "teaspoon"))
        if unit == "pound" and not (quantity.number > 0.2 and _is_neat(quantity.number)):
            return _spelled(self._in(quantity, "ounce"), "ounce")
        return _spelled(quantity.number, unit)


def _number(entry: Entry, predicate: NamedNode) -> float | None:
    text = entry.value(predicate)
    if text is None:
        return None
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"<{entry.iri}> in the lexicon has cg:{CG(predicate.value)} {text!r}: it needs a positive number.")


def _range(low: str, high: str) -> str:
    """A unit that both ends share is named once: "2 to 3 tablespoons"."""
    number, _, unit = low.rpartition(" ")
    shared = unit.isalpha() and high.rpartition(" ")[2] in (unit, unit + "s") and " plus " not in low + high
    return f"{number if shared else low} to {high}"


def _in_spoons(teaspoons: float) -> str:
    """With the fewest cups and spoons that come near: "¾ cup plus 2 tablespoons"."""
    cups, tablespoons = teaspoons / 48, teaspoons / 3
    if cups > 0.24 and _is_neat(cups) and _nearest(cups).denominator < 8:
        return _spelled(cups, "cup")
    if cups > 0.5:
        quarters, spoons = divmod(round(tablespoons), 4)
        return _spelled(quarters / 4, "cup") + (f" plus {_spelled(spoons, 'tablespoon')}" if spoons else "")
    halves = round(tablespoons * 2) / 2
    if tablespoons > 3 or (halves >= 1 and abs(halves / tablespoons - 1) <= 2 * _NEAR):
        return _spelled(halves, "tablespoon")
    if tablespoons > 2:
        return f"{_spelled(2, 'tablespoon')} plus {_spelled(teaspoons - 6, 'teaspoon')}"
    return _spelled(teaspoons, "teaspoon") if teaspoons > 0.09 else "1 pinch"


def _metric(number: float, unit: str, thousand: str) -> str:
    if number >= 1000:
        return f"{round(number / 1000, 2):g} {thousand}"
    return f"{round(number) if number >= 10 else float(f'{number:.2g}'):g} {unit}"


def _nearest(number: float) -> Fraction:
    """The nearest amount that a kitchen can measure. It is never nothing."""
    whole = math.floor(number)
    choices = (whole + part for part in (Fraction(0), *_FRACTIONS, Fraction(1)))
    return min(filter(None, choices), key=lambda choice: abs(choice - number))


def _is_neat(number: float) -> bool:
    return abs(_nearest(number) - number) <= _NEAR * min(number, 2)


def _spelled(number: float, unit: str | None) -> str:
    nearest = _nearest(number)
    whole, part = divmod(nearest, 1)
    words = (str(whole) if whole else None, _FRACTIONS.get(part), unit and unit_for(nearest, unit))
    return " ".join(filter(None, words))
