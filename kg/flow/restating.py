"""Writes a measure again, for another number of servings or in another system of units."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

from kg.core.food import Food
from kg.foods.measures import mixed_number, unit_for
from kg.foods.units import StatedMeasure, Unit, Units
from kg.foods.weights import Weights
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG

UnitSystem = Literal["metric", "us"]

_METRIC = {
    "milligram": "mg", "gram": "g", "kilogram": "kg", "microliter": "μl", "milliliter": "ml", "centiliter": "cl",
    "deciliter": "dl", "liter": "l",
}  # fmt: skip
_SHORT = {"teaspoon": "tsp", "tablespoon": "tbsp", "fluid_ounce": "fl oz", "ounce": "oz", "pound": "lb"}
_SPOONS = ("teaspoon", "tablespoon")
_US = ("cup", "fluid_ounce", "pint", "quart", "gallon", "ounce", "pound")
_FRACTIONS = tuple(Fraction(part) for part in ("0", "1/8", "1/4", "1/3", "1/2", "2/3", "3/4", "1"))
_ROUNDING = 0.04
"""How far an amount may be rounded to suit a measuring cup or spoon."""


class Restated(NamedTuple):
    """A measure as it is now written."""

    words: str
    low: float
    high: float | None
    unit: Unit


class MeasureWriter:
    """Scales and converts measures. Get it with `lexicon.view(MeasureWriter)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._units, self._weights = lexicon.view(Units), lexicon.view(Weights)

    def restate(
        self, measure: StatedMeasure, factor: float, system: UnitSystem | None, food: Food | None = None, text: str = ""
    ) -> Restated:
        """Return `measure` times `factor`. With the `food`, and the `text` of its line, cups and grams convert."""
        ends, unit = [end * factor for end in (measure.low, measure.high) if end is not None], measure.unit
        short = not measure.is_spelled_out
        if system and system_of(unit) not in (system, None):
            unit, ends = self._converted(unit, ends, system, food, text)
        elif factor != 1:
            unit, ends = self._handiest(unit, ends)
        numbers = [_metric_number(end) if unit.key in _METRIC else kitchen_number(end) for end in ends]
        name = _METRIC.get(unit.key) or (short and _SHORT.get(unit.key)) or unit_for(round(ends[-1], 1), unit.name)
        return Restated(f"{' to '.join(numbers)} {name}", ends[0], ends[1] if ends[1:] else None, unit)

    def _converted(
        self, unit: Unit, ends: list[float], system: UnitSystem, food: Food | None, text: str
    ) -> tuple[Unit, list[float]]:
        by_volume = bool(unit.milliliters)
        if food:
            facts = self._weights.facts(food, text)
            if system == "metric" and by_volume:
                by_volume = facts.value(CG.poured) == "true"
            elif system == "us" and not by_volume:
                by_volume = "true" in (facts.value(CG.scooped), facts.value(CG.poured))
        volume, weight = map(self._unit, ("milliliter", "gram") if system == "metric" else ("cup", "ounce"))
        target = volume if by_volume else weight
        ratio = food and self._weights.convert(food, 1, unit.key, target.key, text)
        if not ratio:
            target = volume if unit.milliliters else weight
            ratio = _size(unit) / _size(target)
        return self._handiest(target, [end * ratio for end in ends], any_size=True)

    def _handiest(self, unit: Unit, ends: list[float], *, any_size: bool = False) -> tuple[Unit, list[float]]:
        """Move within the unit's own system: 1/16 cup is a tablespoon, and 1500 g are 1.5 kg."""
        size = ends[0] * _size(unit)
        key = unit.key
        if key in ("gram", "kilogram"):
            key = "kilogram" if size >= 1000 else "gram"
        elif key in ("milliliter", "liter"):
            key = "liter" if size >= 1000 else "milliliter"
        elif key in (*_SPOONS, "cup"):
            cups, spoons = (size / _size(self._unit(name)) for name in ("cup", "tablespoon"))
            if cups > 0.95 or (cups > 0.24 and _is_neat(cups)):
                key = "cup"
            else:
                key = "tablespoon" if spoons > 2.5 or (spoons > 0.96 and _is_neat(spoons, 2)) else "teaspoon"
        elif key == "pound" or (key == "ounce" and any_size):
            pounds = size / _size(self._unit("pound"))
            key = "pound" if pounds > 0.96 or (key == "pound" and pounds > 0.24 and _is_neat(pounds)) else "ounce"
        target = self._unit(key)
        return target, [end * _size(unit) / _size(target) for end in ends]

    def _unit(self, key: str) -> Unit:
        unit = self._units.get(key)
        assert unit is not None
        return unit


def system_of(unit: Unit) -> UnitSystem | None:
    """Return the system that a unit belongs to. Spoons belong to both, and give None."""
    return "metric" if unit.key in _METRIC else "us" if unit.key in _US else None


def kitchen_number(number: float) -> str:
    """Write the nearest fraction that a kitchen can measure, or two digits where none is near."""
    if number >= 10:
        return str(round(number))
    return (
        mixed_number(float(_nearest(number)))
        if _is_neat(number)
        else f"{float(f'{number:.2g}'):f}".rstrip("0").rstrip(".")
    )


def _metric_number(number: float) -> str:
    if number >= 10:
        return str(5 * round(number / 5) if number >= 100 and abs(number - round(number)) > 1e-6 else round(number))
    return f"{float(f'{number:.3g}' if number >= 1 else f'{number:.2g}'):f}".rstrip("0").rstrip(".")


def _size(unit: Unit) -> float:
    return unit.grams or unit.milliliters or 1


def _nearest(number: float, finest: int = 8) -> Fraction:
    choices = (math.floor(number) + part for part in _FRACTIONS if part.denominator <= finest)
    return min(choices, key=lambda choice: abs(choice - number))


def _is_neat(number: float, finest: int = 8) -> bool:
    return abs(_nearest(number, finest) - number) <= _ROUNDING * number
