"""Compares the amount that a step states ("2 tablespoons of the sugar") with the amount of a line."""

from collections.abc import Sequence
from typing import NamedTuple

from kg.foods.units import Unit
from kg.parse.steps import StepWords
from kg.quantities.spans import QuantityKind


class StatedAmount(NamedTuple):
    """A number, and what it measures: `volume` in milliliters, `weight` in grams, a `count`, or a `share` of a line."""

    value: float
    dimension: str

    def share_of(self, amount: float | None, unit: Unit | None) -> float | None:
        """Return the part of a line's amount that this is, or None if the two cannot be compared."""
        if self.dimension == "share":
            return self.value
        line = _sized(amount or 0, unit)
        return self.value / line.value if line.value and line.dimension == self.dimension else None


def stated_amount(modifiers: Sequence[str], words: StepWords) -> StatedAmount | None:
    """Return the amount in the words before a name: 354 ml for "remaining 1 1/2 cups of the"."""
    for quantity in words.quantities.read(" ".join(modifiers)):
        number, unit = quantity.measure.low, quantity.measure.unit
        if unit and unit.is_exact:
            return _sized(number, unit)
        is_article = number == 1 and {"1", "one"}.isdisjoint(modifiers)  # "A pinch" says nothing of what is left.
        if quantity.kind is QuantityKind.COUNT and number and not is_article:
            return StatedAmount(number, "share" if number < 1 else "count")
    # "the remaining tablespoon of oil", "another third of the sauce"
    unit = next((unit for unit in map(words.units.get, modifiers) if unit and unit.is_exact), None)
    return _sized(1, unit) if unit else StatedAmount(1 / 3, "share") if "third" in modifiers else None


def _sized(number: float, unit: Unit | None) -> StatedAmount:
    if unit and unit.is_exact:
        return StatedAmount(number * (unit.size or 1), unit.dimension)
    return StatedAmount(number, "count")
