"""Estimates what a recipe leaves unsaid: how long an action takes, and how many a dish serves.

Both are log-linear: the estimate is e to the sum of the weights of some cues. `benchmarks/fit_estimates.py` learns the
weights from recipes that do say.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from kg.core.flow import Action, Flow, Ingredient
from kg.flow.action_facts import ActionFacts
from kg.flow.routes import contents
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.resources import bundled

_USUAL_GRAMS = 300
"""What is assumed of food whose weight is not known."""


class Cues(NamedTuple):
    """What an estimate rests on. Each of the `tables` has a weight for each cue, which the cue's value multiplies."""

    tables: Iterable[str]
    values: dict[str, float]

    def estimate(self) -> float:
        """Return the estimate."""
        tables = (_weights().get(name, {}) for name in self.tables)
        return math.exp(sum(table[cue] * self.values[cue] for table in tables for cue in self.values if cue in table))


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(bundled("estimates.json").read_bytes())
    return weights


class ActionCues:
    """What the length of each action of a flow depends on: its food, the amount, the vessel and the words."""

    def __init__(self, flow: Flow, lexicon: Lexicon) -> None:
        self._flow, self.inside = flow, contents(flow)
        self._foods, self._facts = lexicon.view(Foods), lexicon.view(ActionFacts)
        self._vessels = {tool.id: tool.kind for tool in flow.equipment if tool.kind not in ("oven", "stove")}
        self._heated: set[str] = set()
        for action in flow.actions:
            if vessel := next(filter(None, map(self._vessels.get, action.inputs)), None):
                self._vessels[action.id] = vessel
            if self._facts.is_any(action.action, "heat") or not self._heated.isdisjoint(action.inputs):
                self._heated.add(action.id)

    def held(self, action: Action) -> list[Ingredient]:
        """Return the ingredients that an action acts on."""
        return [each for each in self._flow.ingredients if each.id in self.inside[action.id]]

    def grams(self, action: Action) -> float:
        """Return the weight of what an action acts on."""
        return sum(each.grams or 0 for each in self.held(action)) or _USUAL_GRAMS

    def is_heated(self, action: Action) -> bool:
        """Return whether any of its food has been heated before."""
        return not self._heated.isdisjoint(action.inputs)

    def of(self, action: Action, text: str) -> Cues:
        """Return the cues to an action's minutes. `text` is its passage."""
        held, stems = self.held(action), self._foods.words.stems
        cues = ["always", f"vessel:{self._vessels.get(action.id)}", *stems(text.partition(". ")[0])]
        cues += (f"title:{word}" for word in stems(self._flow.recipe.title))
        cues += _main_food(held, self._foods)
        cues += ["heated"] * self.is_heated(action)
        values = dict.fromkeys(cues, 1.0)
        values["log:grams"] = math.log(min(max(self.grams(action), 30), 8000) / _USUAL_GRAMS)
        values["log:foods"] = math.log(len(held) + 1)
        if action.celsius and action.celsius > 50:
            values["log:celsius"] = math.log(action.celsius / 180)
        return Cues(("action", *self._facts.kinds(action.action)), values)


def serving_cues(flow: Flow, grams: float, kcal: float, lexicon: Lexicon) -> Cues:
    """Return the cues to the servings of a dish of which so many grams and kilocalories are eaten."""
    foods = lexicon.view(Foods)
    title = foods.words.stems(flow.recipe.title.lower().partition(" with ")[0])
    cues = ["always", *(f"title:{word}" for word in title), *(f"dish:{word}" for word in title[-1:])]
    cues += [*_main_food(flow.ingredients, foods), *(f"action:{action.action}" for action in flow.actions)]
    values = dict.fromkeys([*cues, *(f"vessel:{tool.kind}" for tool in flow.equipment)], 1.0)
    values |= {"log:grams": math.log(max(grams, 1) / 1000), "log:kcal": math.log((kcal + 20) / 2000)}
    return Cues(("servings",), values)


def _main_food(ingredients: Iterable[Ingredient], foods: Foods) -> list[str]:
    main = max(ingredients, key=lambda each: (each.food.key != "water", each.grams or 0), default=None)
    return [f"food:{food.key}" for food in (main.food, *foods.ancestors(main.food))] if main else []
