"""Asking for less or more of a nutrient, or for a bound on it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kg.core import InputError, NotFoundError
from kg.foods.nutrients import NUTRIENTS

_OTHER_NAMES = {"calories": "kcal", "energy": "kcal", "salt": "sodium", "carbs": "carbohydrate", "fibre": "fiber"}
_WORTHWHILE = 0.1
"""A change of less than this share is within the error of the figures."""


@dataclass(frozen=True, slots=True)
class NutrientBound:
    """The most, or the least, of a nutrient that a serving may have."""

    key: str
    amount: float
    is_most: bool

    def __str__(self) -> str:
        name = "" if self.key == "kcal" else f" {nutrient_name(self.key)}"
        return f"at {'most' if self.is_most else 'least'} {self.amount:g} {self.key.rpartition('_')[2]}{name}"

    def gap(self, amount: float, margin: float = 0) -> float:
        """Return by what share of the bound an amount misses it; 0 if it is within it, by a `margin` of it."""
        beyond = amount - self.amount if self.is_most else self.amount - amount
        return max(beyond + margin * self.amount, 0) / (self.amount or 1)


@dataclass(frozen=True, slots=True)
class NutrientGoal:
    """The keys of the nutrients to have less of, and more of. Those of its bounds are among them."""

    less: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    bounds: tuple[NutrientBound, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.less, *self.more)

    def gap(self, serving: Mapping[str, float], margin: float = 0) -> float:
        """Return how far a serving is from being within all bounds."""
        return sum(bound.gap(serving[bound.key], margin) for bound in self.bounds)

    def __str__(self) -> str:
        ways = (("less", self.less), ("more", self.more))
        plain = (f"{way} {nutrient_name(key)}" for way, keys in ways for key in keys)
        return ", ".join(map(str, self.bounds) if self.bounds else plain)

    def is_met(self, before: Mapping[str, float], after: Mapping[str, float], whole: Mapping[str, float]) -> bool:
        """Return True if nothing moves the wrong way, and something moves the right way by a tenth of `whole`."""
        changes = {key: _change(key, before, after) for key in self.keys}
        gains = {key: -change if key in self.less else change for key, change in changes.items()}
        worthwhile = (gain > 0 and gain >= _WORTHWHILE * whole.get(key, 0) for key, gain in gains.items())
        return min(gains.values()) >= 0 and any(worthwhile)

    def change(self, before: Mapping[str, float], after: Mapping[str, float]) -> str:
        """Describe the change in its nutrients: "about 120 mg less sodium"."""
        changes = ((key, _change(key, before, after)) for key in self.keys)
        ways = ((key, abs(change), "less" if change < 0 else "more") for key, change in changes if change)
        return ", ".join(f"about {nutrient_amount(key, size)} {way} {nutrient_name(key)}" for key, size, way in ways)


def _change(key: str, before: Mapping[str, float], after: Mapping[str, float]) -> float:
    """A figure that is missing on either side shows no change. Leaving a food out leaves none of any."""
    old, new = before.get(key), after.get(key, None if after else 0)
    return 0 if old is None or new is None else new - old


def nutrient_goal(
    less: str | Iterable[str],
    more: str | Iterable[str],
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
) -> NutrientGoal | None:
    """Return the goal that some names of nutrients, or bounds on them, state. None if there are none."""
    ways = ((at_most or {}, True), (at_least or {}, False))
    bounds = tuple(NutrientBound(key, way[name], most) for way, most in ways for name in way for key in _keys(name))
    if wrong := [bound for bound in bounds if not 0 <= bound.amount < math.inf]:
        raise InputError(f"A bound must be a number of 0 or more, not {wrong[0].amount}.")
    if salt := [name for given, _ in ways for name in given if name.casefold() == "salt"]:
        raise InputError(f"Give the bound on {salt[0]} as sodium_mg: a gram of salt has 400 mg.")
    if bounds and (less or more):
        raise InputError("Ask for less or more of a nutrient, or give bounds, but not both at once.")
    goal = NutrientGoal(_keys(less or at_most or ()), _keys(more or at_least or ()), bounds)
    if both := set(goal.less) & set(goal.more):
        raise InputError(f"Ask for less {nutrient_name(min(both))} or for more, not for both.")
    return goal if goal.keys else None


def _keys(names: str | Iterable[str]) -> tuple[str, ...]:
    known = {name: key for key in NUTRIENTS for name in (nutrient_name(key), key.replace("_", " "))}
    keys = []
    for name in (part for each in ([names] if isinstance(names, str) else names) for part in each.split(",")):
        plain = " ".join(name.casefold().replace("-", " ").replace("_", " ").split())
        key = known.get(_OTHER_NAMES.get(plain, plain)) or known.get(plain.removesuffix("s"))
        if key is None:
            usual = [nutrient_name(each) for each in NUTRIENTS]
            raise NotFoundError.among("nutrient", name, usual, f"The nutrients are {', '.join(usual)}.")
        keys.append(key)
    return tuple(dict.fromkeys(keys))


def nutrient_amount(key: str, amount: float) -> str:
    """Write an amount of a nutrient with its unit."""
    return f"{amount:,.{0 if amount >= 10 else 1}f} {key.rpartition('_')[2]}"


def nutrient_name(key: str) -> str:
    """Return a nutrient's name without its unit."""
    return "energy" if key == "kcal" else key.rpartition("_")[0].replace("_", " ")
