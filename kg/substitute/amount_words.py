"""Amounts as a cook would write and measure them."""

import math
import unicodedata
from fractions import Fraction

from kg.foods.measures import unit_for
from kg.foods.units import Unit

TEASPOON_MILLILITERS = 4.92892
METRIC_UNITS = frozenset({"milligram", "gram", "kilogram", "milliliter", "centiliter", "deciliter", "liter"})
_OUNCE_GRAMS = 28.34952
_FRACTIONS = {Fraction(unicodedata.numeric(sign)).limit_denominator(8): sign for sign in "⅛¼⅓⅜½⅔¾"}
_NEAR = 0.03
"""How far an amount may be rounded to suit a measuring cup or spoon."""
_SPOONS_AND_CUPS = ("teaspoon", "tablespoon", "cup")


def amount_in_words(ends: tuple[float, ...], unit: Unit | None, *, metric: bool, rough: bool = False) -> str:
    """Write a number or a range in the cook's system of units. A `rough` amount is rounded further."""
    words = list(dict.fromkeys(_words(end, unit, metric, rough) for end in ends))
    return _range(*words) if len(words) == 2 else words[0]


def _words(number: float, unit: Unit | None, metric: bool, rough: bool) -> str:
    if unit and unit.grams:
        grams = number * unit.grams
        if metric or grams < _OUNCE_GRAMS / 4:
            return _metric(_roughly(grams) if rough else grams, "g", "kg")
        ounces = grams / _OUNCE_GRAMS
        step = 4 if rough and ounces > 15 else 1 if rough and ounces > 3 else 0.5 if ounces > 3 else 0.25
        ounces = round(ounces / step) * step
        in_pounds = (unit.key == "pound" or ounces >= 16) and ounces > 3.2 and _is_neat(ounces / 16)
        return _spelled(ounces / 16, "pound") if in_pounds else _spelled(ounces, "ounce")
    if unit and unit.milliliters:
        milliliters = number * unit.milliliters
        if metric and milliliters > (30 if unit.key in METRIC_UNITS else 55):
            converted = rough or unit.key not in METRIC_UNITS
            return _metric(_roughly(milliliters) if converted else milliliters, "ml", "l")
        # Pints differ between countries, so they stay pints where they can.
        if unit.key not in (*_SPOONS_AND_CUPS, *METRIC_UNITS) and _is_neat(number):
            return _spelled(number, unit.name)
        teaspoons = milliliters / TEASPOON_MILLILITERS
        step = 0.25 if not rough else 3 if teaspoons > 5 else 0.5
        return _in_spoons(
            round(teaspoons / step) * step if teaspoons > 0.75 and (rough or teaspoons < 3) else teaspoons
        )
    return _spelled(number, unit.name if unit else None)


def _roughly(number: float) -> float:
    step = 50 if number > 500 else 10 if number > 100 else 5 if number > 20 else 0
    return round(number / step) * step if step else number


def _range(low: str, high: str) -> str:
    """Write a range, naming once a unit that both ends share: "2 to 3 tablespoons"."""
    number, _, unit = low.rpartition(" ")
    shared = unit.isalpha() and high.rpartition(" ")[2] in (unit, unit + "s") and " plus " not in low + high
    return f"{number if shared else low} to {high}"


def _in_spoons(teaspoons: float) -> str:
    """Write a volume with the fewest cups and spoons that come near: "¾ cup plus 2 tablespoons"."""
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
    """Return the nearest amount that a kitchen can measure. It is never nothing."""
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
