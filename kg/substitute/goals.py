"""Asking for less or more of a nutrient."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kg.core.errors import InputError, NotFoundError
from kg.foods.nutrients import NUTRIENTS
from kg.substitute.nutrient_words import nutrient_amount, nutrient_name

_OTHER_NAMES = {"calories": "kcal", "energy": "kcal", "salt": "sodium", "carbs": "carbohydrate", "fibre": "fiber"}
_WORTHWHILE = 0.1
"""A change of less than this share is within the error of the figures."""


@dataclass(frozen=True, slots=True)
class NutrientGoal:
    """The keys of the nutrients to have less of, and more of."""

    less: tuple[str, ...] = ()
    more: tuple[str, ...] = ()

    def __str__(self) -> str:
        ways = (("less", self.less), ("more", self.more))
        return ", ".join(f"{way} {nutrient_name(key)}" for way, keys in ways for key in keys)

    def is_met(self, before: Mapping[str, float], after: Mapping[str, float], whole: Mapping[str, float]) -> bool:
        """Return True if nothing moves the wrong way, and something moves the right way by a tenth of `whole`."""
        changes = {key: after.get(key, 0) - before.get(key, 0) for key in (*self.less, *self.more)}
        gains = {key: -change if key in self.less else change for key, change in changes.items()}
        worthwhile = (gain > 0 and gain >= _WORTHWHILE * whole.get(key, 0) for key, gain in gains.items())
        return min(gains.values()) >= 0 and any(worthwhile)

    def change(self, before: Mapping[str, float], after: Mapping[str, float]) -> str:
        """Describe the change in its nutrients: "about 120 mg less sodium"."""
        changes = ((key, after.get(key, 0) - before.get(key, 0)) for key in (*self.less, *self.more))
        return ", ".join(
            f"about {nutrient_amount(key, abs(change))} {'less' if change < 0 else 'more'} {nutrient_name(key)}"
            for key, change in changes
            if change
        )


def nutrient_goal(less: str | Iterable[str], more: str | Iterable[str]) -> NutrientGoal | None:
    """Return the goal that some names of nutrients state, or None if there are none."""
    goal = NutrientGoal(_keys(less), _keys(more))
    if both := set(goal.less) & set(goal.more):
        raise InputError(f"Ask for less {nutrient_name(min(both))} or for more, not for both.")
    return goal if goal.less or goal.more else None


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
