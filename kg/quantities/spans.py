"""What the grammar reads: each quantity of a text, with its kind and all its spellings."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from kg.foods.units import Unit

Scale = Literal["C", "F"]

_COLDEST, _HOTTEST = -200, 550
_ALWAYS_FAHRENHEIT = 260
"""Above this, a number with no scale is too hot to be Celsius."""


class QuantityKind(Enum):
    """What a quantity tells."""

    AMOUNT = auto()
    """A weight or volume: "1 lb 4 oz"."""
    COUNT = auto()
    """A bare number, or one of things that have no set size: "2", "3 cloves", "a pinch"."""
    SIZE = auto()
    """A length, or how big one package, piece or pan is: "9x13-inch", the 14 ounces of "2 (14 ounce) cans"."""
    DURATION = auto()
    MOMENT = auto()
    """A time that says when, and not how long: "every 15 minutes", "2 days ahead"."""
    TEMPERATURE = auto()
    CHANGE = auto()
    """A change of temperature, negative if it falls: "down by 20C"."""


OF_FOOD = (QuantityKind.AMOUNT, QuantityKind.COUNT, QuantityKind.SIZE)
DEGREES = (QuantityKind.TEMPERATURE, QuantityKind.CHANGE)


class Measure(NamedTuple):
    """One spelling of a quantity, at `text[start:end]`. A sum is in its first unit, and a time in minutes."""

    start: int
    end: int
    low: float
    high: float | None = None
    unit: Unit | None = None
    number_end: int = 0
    """Where the opening number or range ends."""
    unit_start: int = 0
    scale: Scale | None = None

    @property
    def ends(self) -> tuple[float, ...]:
        """The number, or both ends of the range."""
        return (self.low,) if self.high is None else (self.low, self.high)

    @property
    def unit_name(self) -> str | None:
        return self.unit.name if self.unit else None

    @property
    def middle(self) -> float:
        """The number, or the middle of the range."""
        return sum(self.ends) / len(self.ends)


class Quantity(NamedTuple):
    """A quantity at `text[start:end]`. "500g/1lb 2oz" and "200C/180C fan/gas 6" are each one, in several spellings."""

    kind: QuantityKind
    start: int
    end: int
    spellings: tuple[Measure, ...]
    is_target: bool = False
    """The words say that the food is to reach this temperature: "until it registers 165°F"."""
    roughly: float | None = None
    """The minutes that vague words suggest: 3 for "a few minutes"."""
    minutes_per_kilo: float | None = None
    """The rate in "20 minutes per pound"."""

    @property
    def measure(self) -> Measure:
        """The first spelling, which is the one that counts."""
        return self.spellings[0]

    @property
    def minutes(self) -> tuple[float, float] | None:
        """The least and most of a time. None for "a few minutes" and for a rate, "20 minutes per pound"."""
        least, most = self.measure.low, self.measure.high
        return (round(least, 2), round(most, 2)) if most else None

    def moved(self, by: int) -> "Quantity":
        spellings = tuple(each._replace(start=each.start + by, end=each.end + by) for each in self.spellings)
        return self._replace(start=self.start + by, end=self.end + by, spellings=spellings)

    def scale(self, usual: Scale) -> Scale:
        """Return the scale of a temperature or a change. `usual` is the recipe's own."""
        return self.measure.scale or ("F" if self.measure.low > _ALWAYS_FAHRENHEIT else usual)

    def celsius(self, usual: Scale) -> float | None:
        """Return a temperature or a change in whole degrees Celsius, or None if no kitchen has it."""
        degrees = self.measure.low
        if self.scale(usual) == "F":
            degrees = round((degrees - (0 if self.kind is QuantityKind.CHANGE else 32)) / 1.8)
        return float(degrees) if _COLDEST <= degrees <= _HOTTEST else None
