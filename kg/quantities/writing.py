"""Amounts as a cook can measure them."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from kg.foods.units import Unit

TEASPOON_MILLILITERS = 4.92892
_OUNCE_GRAMS = 28.34952
_SIGNS = {"1/8": "⅛", "1/4": "¼", "1/3": "⅓", "3/8": "⅜", "1/2": "½", "2/3": "⅔", "3/4": "¾"}
_PARTS = {0.0: "", **{int(part[0]) / int(part[2]): part for part in _SIGNS}, 1.0: ""}
_FIGURES = "0123456789./ " + "".join(_SIGNS.values())
_SHORT = {"teaspoon": "tsp", "tablespoon": "tbsp", "fluid ounce": "fl oz", "ounce": "oz", "pound": "lb"}
_FINE_METRIC = {"milligram": "mg", "microliter": "μl", "centiliter": "cl", "deciliter": "dl"}
_SPOONS_AND_CUPS = ("teaspoon", "tablespoon", "cup")
_ROUGH = {20: 5, 100: 10, 500: 50}
_NEAR = 0.03
"""How far an amount may be rounded to suit a measuring cup or spoon."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AmountStyle:
    """A way to write amounts: `AmountStyle(metric=False).write((14,), tablespoon)` is "¾ cup plus 2 tablespoons"."""

    metric: bool = False
    rough: bool = False
    """The amount is an estimate, so it is rounded further."""
    short: bool = False
    """It has "tbsp" and "oz"."""
    signs: bool = True
    """It has "½" for "1/2"."""
    keeps_measure: bool = False
    """Spoons never grow into cups, and a few millilitres never turn into spoons."""

    def write(self, ends: tuple[float, ...], unit: Unit | None) -> str:
        """Write a number or a range, in the handiest unit of its kind. A count has no unit."""
        low, high = self._amount(ends[0], unit), self._amount(ends[-1], unit)
        if low == high:
            return low
        name = low.lstrip(_FIGURES)
        is_shared = high.lstrip(_FIGURES) in (name, plural(name))
        return f"{low.removesuffix(name).strip() if is_shared else low} to {high}"

    def number(self, number: float, name: str = "") -> str:
        """Write the nearest number that a kitchen can measure, and the name of what it counts."""
        near = nearest(number)
        part = f"1/{round(1 / number)}" if 0 < number < 0.1 else _PARTS[min(_PARTS, key=lambda p: abs(p - near % 1))]
        name = (self.short and _SHORT.get(name)) or (plural(name) if name and near > 1 else name)
        return " ".join(str(word) for word in (int(near), _SIGNS.get(part, part) if self.signs else part, name) if word)

    def _amount(self, number: float, unit: Unit | None) -> str:
        if unit is None or not unit.is_exact:
            return self.number(number, unit.name if unit else "")
        if self.metric and unit.key in _FINE_METRIC and number < 1000:
            return f"{_decimal(number)} {_FINE_METRIC[unit.key]}"
        return self._weight(number * unit.grams, unit) if unit.grams else self._volume(number, unit)

    def _weight(self, grams: float, unit: Unit) -> str:
        if self.metric or grams < _OUNCE_GRAMS / 10:
            return _metric(rounded(grams, _ROUGH) if self.rough else grams, "g", "kg")
        ounces = grams / _OUNCE_GRAMS
        step = 4 if ounces > (15 if self.rough else 40) else 1 if ounces > (3 if self.rough else 15) else 0.5
        if ounces > 3:
            ounces = round(ounces / step) * step
        if (unit.key == "pound" or ounces >= 16) and abs(ounces - 4 * round(ounces / 4)) <= _NEAR * min(ounces, 32):
            return self.number(round(ounces / 4) / 4, "pound")
        if ounces > 16:
            return f"{self.number(ounces // 16, 'pound')} {self.number(ounces % 16, 'ounce')}"
        return self.number(round(ounces * 4) / 4 if ounces > 0.45 else ounces, "ounce")

    def _volume(self, number: float, unit: Unit) -> str:
        milliliters, is_metric = number * (unit.milliliters or 0), unit.system == "metric"
        if self.metric and milliliters > (55 if not is_metric else 0 if self.keeps_measure else 30):
            return _metric(rounded(milliliters, _ROUGH) if self.rough or not is_metric else milliliters, "ml", "l")
        # Pints differ between countries, so they stay pints where they can.
        if unit.key not in _SPOONS_AND_CUPS and not is_metric and _is_neat(number):
            return self.number(nearest(number, 4), unit.name)
        teaspoons = milliliters / TEASPOON_MILLILITERS
        step = 0.25 if not self.rough else 3 if teaspoons > 5 else 0.5
        is_rounded = teaspoons > 0.65 and (self.rough or teaspoons < 3)
        return self._in_spoons(round(teaspoons / step) * step if is_rounded else teaspoons)

    def _in_spoons(self, teaspoons: float) -> str:
        """Write a volume with the fewest cups and spoons that come near."""
        cups, tablespoons = 0 if self.keeps_measure else teaspoons / 48, teaspoons / 3
        if cups > 3 or (cups > 0.24 and _is_neat(cups)):
            return self.number(nearest(cups, 4), "cup")
        if cups > 0.5:
            quarters, spoons = divmod(round(tablespoons), 4)
            return self.number(quarters / 4, "cup") + (f" plus {self.number(spoons, 'tablespoon')}" if spoons else "")
        halves = round(tablespoons * 2) / 2
        if tablespoons > 3 or (halves >= 1 and abs(halves / tablespoons - 1) <= 2 * _NEAR):
            return self.number(halves, "tablespoon")
        if tablespoons > 2:
            return f"{self.number(2, 'tablespoon')} plus {self.number(max(round(teaspoons) - 6, 1), 'teaspoon')}"
        teaspoons = round(teaspoons * 2) / 2 if teaspoons > 3 else teaspoons
        return self.number(teaspoons, "teaspoon") if teaspoons > 0.09 else "1 pinch"


def rounded(number: float, steps: Mapping[int, float], how: Callable[[float], int] = round) -> float:
    """Round a number by the step for its size. `steps` has the step that holds above each of some numbers."""
    step = max((step for least, step in steps.items() if number > least), default=0)
    return float(how(number / step) * step) if step else number


def nearest(number: float, finest: int = 8) -> float:
    """Return the nearest number that a kitchen can measure, in parts down to the `finest`. It is never nothing."""
    near = (math.floor(number) + part for part, written in _PARTS.items() if int(written[-1:] or 1) <= finest)
    return min(filter(None, near), key=lambda choice: abs(choice - number))


def exact_number(value: float) -> str:
    """Write an author's own number without rounding it: "1 1/2" for 1.5, but "0.07" and "0.2"."""
    fraction = Fraction(value).limit_denominator(8)
    if abs(fraction - value) > 0.004 or fraction.denominator in (5, 7) or not fraction:
        return f"{value:g}"
    return " ".join(str(part) for part in divmod(fraction, 1) if part)


def plural(name: str) -> str:
    """Return the plural of a unit, or of the name of a counted food."""
    if name.endswith(("leaf", "loaf", "half")):
        return name[:-1] + "ves"
    if re.search("[^aeiou]y$|chill?i$", name):
        return name[:-1] + "ies"
    if name.endswith(("fish", "shrimp", "squid", "trout", "salmon", "bass", "quail", "choy", "choi")):
        return name
    return name + ("es" if name.endswith(("ch", "sh", "x", "s", "ato", "mango")) else "s")


def _is_neat(number: float) -> bool:
    return abs(nearest(number, 4) - number) <= _NEAR * min(number, 2)


def _metric(number: float, unit: str, thousand: str) -> str:
    return f"{round(number / 1000, 2):g} {thousand}" if round(number) >= 1000 else f"{_decimal(number)} {unit}"


def _decimal(number: float) -> str:
    return str(round(number)) if number >= 10 else f"{float(f'{number:.2g}'):f}".rstrip("0").rstrip(".")
