"""Compares the amount that a step states ("2 tablespoons of the sugar") with the amount of a line."""

from collections.abc import Sequence
from typing import NamedTuple

from kg.core.flow import Ingredient
from kg.foods.units import Unit, Units
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind


class StatedAmount(NamedTuple):
    """A number, and what it measures: `volume` in milliliters, `weight` in grams, a `count`, or a `share` of a line."""

    value: float
    dimension: str


class AmountComparer:
    """Compares amounts in the units of the lexicon: `lexicon.view(AmountComparer)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units, self._quantities = lexicon.view(Units), lexicon.view(Quantities)

    def of_words(self, modifiers: Sequence[str]) -> StatedAmount | None:
        """Return the amount in the words before a name: 354 ml for "remaining 1 1/2 cups of the"."""
        for quantity in self._quantities.read(" ".join(modifiers)):
            measure = quantity.measure
            if measure.unit and measure.unit.is_exact:
                return _sized(measure.low, measure.unit)
            if quantity.kind is QuantityKind.COUNT and measure.low and not _is_article(modifiers, measure.low):
                return StatedAmount(measure.low, "share" if measure.low < 1 else "count")
        # "the remaining tablespoon of oil", "another third of the sauce"
        unit = next((unit for unit in map(self._units.get, modifiers) if unit and unit.is_exact), None)
        return _sized(1, unit) if unit else StatedAmount(1 / 3, "share") if "third" in modifiers else None

    def share(self, stated: StatedAmount, ingredient: Ingredient) -> float | None:
        """Return the part of the line that the amount is, or None if the two cannot be compared."""
        if stated.dimension == "share":
            return stated.value
        line = _sized(ingredient.amount or 0, self._units.get(ingredient.unit))
        return stated.value / line.value if line.value and line.dimension == stated.dimension else None


def _is_article(modifiers: Sequence[str], number: float) -> bool:
    """The "a" of "a pinch of salt" says nothing of how much of the line is left."""
    return number == 1 and "1" not in modifiers and "one" not in modifiers


def _sized(number: float, unit: Unit | None) -> StatedAmount:
    if unit and unit.is_exact:
        return StatedAmount(number * (unit.size or 1), unit.dimension)
    return StatedAmount(number, "count")
