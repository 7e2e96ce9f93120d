"""Estimates what a recipe leaves unsaid: how long an action takes, and how many a dish serves.

Both are log-linear: the estimate is e to the sum of the weights of some cues. `benchmarks/fit_estimates.py` learns the
weights from recipes that do say.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from kg.core.flow import Action
from kg.flow.uses import FlowUses
from kg.resources import bundled

_USUAL_GRAMS = 300
"""What is assumed of food whose weight is not known."""


class Cues(NamedTuple):
    """What an estimate rests on. Each of the `tables` has a weight for each cue, which the cue's value multiplies."""

    tables: Iterable[str]
    values: dict[str, float]

    def estimate(self) -> float:
        tables = (_weights().get(name, {}) for name in self.tables)
        return math.exp(sum([table[cue] * x for table in tables for cue, x in self.values.items() if cue in table]))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(bundled("estimates.json").read_bytes()))


class ActionCues:
    """What the length of each action of a flow depends on: its food, the amount, the vessel and the words."""

    def __init__(self, uses: FlowUses) -> None:
        self._uses, self._heated = uses, set[str]()
        self._vessels = {tool.id: tool.kind for tool in uses.flow.equipment if tool.kind not in ("oven", "stove")}
        for action in uses.flow.actions:
            if vessel := next(filter(None, map(self._vessels.get, action.inputs)), None):
                self._vessels[action.id] = vessel
            if self.is_heated(action) or uses.kind[action.id].heats:
                self._heated.add(action.id)

    def grams(self, action: Action) -> float:
        return self._uses.grams(self._uses.inside[action.id]) or _USUAL_GRAMS

    def is_heated(self, action: Action) -> bool:
        """Return whether any of its food has been heated before."""
        return not self._heated.isdisjoint(action.inputs)

    def of(self, action: Action, celsius: float | None) -> Cues:
        """Return the cues to the minutes of an action at some heat."""
        uses, held, stems = self._uses, self._uses.inside[action.id], self._uses.words.stems
        said = stems(uses.passages[action.id].partition(". ")[0])
        cues = ["always", f"vessel:{self._vessels.get(action.id)}", *said, *_main_food(uses, held)]
        cues += [*(f"title:{word}" for word in stems(uses.title)), *["heated"] * self.is_heated(action)]
        values = dict.fromkeys(cues, 1.0)
        values["log:grams"] = math.log(min(max(self.grams(action), 30), 8000) / _USUAL_GRAMS)
        values["log:foods"] = math.log(held.bit_count() + 1)
        if celsius and celsius > 50:
            values["log:celsius"] = math.log(celsius / 180)
        return Cues(("action", *sorted(uses.kind[action.id].kinds)), values)


def serving_cues(uses: FlowUses, grams: float, kcal: float) -> Cues:
    """Return the cues to the servings of a dish of which so many grams and kilocalories are eaten."""
    flow, title = uses.flow, uses.words.stems(uses.title.partition(" with ")[0])
    cues = ["always", *(f"title:{word}" for word in title), *(f"dish:{word}" for word in title[-1:])]
    cues += [*_main_food(uses, uses.everything), *(f"action:{action.action}" for action in flow.actions)]
    values = dict.fromkeys([*cues, *(f"vessel:{tool.kind}" for tool in flow.equipment)], 1.0)
    values |= {"log:grams": math.log(max(grams, 1) / 1000), "log:kcal": math.log((kcal + 20) / 2000)}
    return Cues(("servings",), values)


def _main_food(uses: FlowUses, held: int) -> list[str]:
    main = next((each for each in uses.by_weight if uses.inside[each.id] & held), None)
    return [f"food:{key}" for key in sorted(uses.kinds.of_food(main.food))] if main else []
