"""The minutes and degrees of each action and the times of the dish, with estimates of what a recipe leaves unsaid.

Both are log-linear: the estimate is e to the sum of the weights of some cues. `benchmarks/fit_estimates.py` learns the
weights from recipes that do say.
"""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kg.core import IMPLIED_ACTION, Action
from kg.flow.heat import OVEN, Heat, HeatTracker
from kg.flow.scheduler import TaskMaker, comes_to_the_boil, preheating_minutes, scheduled, total_minutes
from kg.flow.uses import FlowUses
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind
from kg.quantities.writing import rounded
from kg.resources import bundled

_USUAL_GRAMS = 300
"""What is assumed of food whose weight is not known."""
_TAKES = re.compile(r"\b(?:this|it|that|they|which)(?: \w+){0,2} takes? ", re.I)
_NEEDED = re.compile(r"\b(?:at least|minimum|before (?:serving|using|eating|opening))\b", re.I)
_LONGEST_OPEN_WAIT = 8 * 60
""" "Marinate for up to 2 hours" is part of the making, and "chill for up to 2 days" is keeping."""
_INSTEAD_OF_SERVING = re.compile(r"\b(?:serve|use|eat|enjoy) (?:\w+,? ){1,4}or (?:\w+,? ){0,3}$", re.I)
_NO_WAIT = re.compile(r"\bwhil(?:e|st)\b|^\w+ or $|^leave (?!.*\b(?:to|until|for|fridge|refrigerator|warm)\b)", re.I)
""" "Chill while you make the filling", "refrigerate or serve warm" and "leave the fat in the pan" take no time."""
_POT_OF_WATER = re.compile(r"(?:pot|pan|kettle) (?:of|with)\b")
_STARTS = re.compile(r"\bstart\b", re.I), re.compile(r"\b(?:cycle|setting)\b", re.I)
_ONLY_DOUGH = re.compile(r"\b(?:dough|manual)\W{1,3}(?:cycle|setting|program)|remove (?:the )?dough", re.I)
_PAN_HEATS, _BROILER_HEATS, _POT_BOILS, _DOUGH_CYCLE, _BREAD_CYCLE = 2.0, 4.0, 10.0, 90.0, 180.0
_FULLEST_POT, _MIXTURE_GRAMS, _FILM_OF_FAT_GRAMS = 4000, 300, 100
_JOINT_GRAMS, _JOINT_MINUTES, _JOINT_MINUTES_PER_KILO = 900, 20, 30
_SOLD_PREPARED = frozenset({"cheese", "spice", "nut", "coconut", "seafood", "meat", "canned_tomato"})
_weights = cache(lambda: json.loads(bundled("estimates.json").read_bytes()))


class Cues(NamedTuple):
    """What an estimate rests on. Each of the `tables` has a weight for each cue, which the cue's value multiplies."""

    tables: Iterable[str]
    values: dict[str, float]

    def estimate(self) -> float:
        tables = (_weights().get(name, {}) for name in self.tables)
        return math.exp(sum([table[cue] * x for table in tables for cue, x in self.values.items() if cue in table]))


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


def timed(uses: FlowUses) -> FlowUses:
    """Add the numbers for its times and temperatures to a flow whose ingredients have their grams."""
    flow, tracker, timer = uses.flow, HeatTracker(uses), _ActionTimer(uses)
    actions = tuple([timer.timed(each, tracker.heats[each.id]) for each in flow.actions])
    total = hands_on = None
    stated: dict[str, float] = {}  # The longest chain of stated times that leads to each action.
    if flow.supplied_by or any(action.step is not None for action in actions):
        total, hands_on = total_minutes(scheduled(TaskMaker(uses, actions, tracker).tasks))
        for action in actions:
            least = action.minutes[0] if action.minutes and action.estimated_minutes is None else 0
            stated[action.id] = least + max([0, *filter(None, map(stated.get, action.inputs))])
    longest = round(max(stated.values(), default=0), 2) or None
    flow = replace(flow, actions=actions, total_minutes=total, stated_minutes=longest, hands_on_minutes=hands_on)
    return uses.with_times(flow)


class _ActionTimer:
    """Finds how long each action of a flow takes."""

    def __init__(self, uses: FlowUses) -> None:
        self._uses, self._flow, self._does, self._cues = uses, uses.flow, uses.does, ActionCues(uses)
        self._quantities, self._words = uses.lexicon.view(Quantities), uses.words
        has_machine = any(tool.kind == "bread_machine" for tool in uses.flow.equipment)
        starts = (a for cue in _STARTS if has_machine for a in uses.flow.actions if cue.search(uses.passages[a.id]))
        self._machine_start = next(starts, None)

    def timed(self, action: Action, heat: Heat) -> Action:
        """Return the action with its minutes and degrees. Keeping is estimated at 0, whatever time it states."""
        text, lasts = self._uses.passages[action.id], self._uses.kind[action.id].lasts
        words = action.duration or self._remark(action, text, lasts)
        if words and not lasts and words not in text and self._is_followed_by_wait(action):
            words = None  # The night in "put it in the fridge to marinate overnight" is the marinating's.
        said = self._quantities.duration(words) if words else None
        minutes, estimate = said and said.minutes, None
        # "Remove from the fridge an hour before cooking" says when, not how long.
        is_moment = minutes and f"{words} before" in text and f"for {words}" not in text
        is_too_long = minutes and minutes[1] > self._uses.kind[action.id].longest_minutes
        if is_too_long or (is_moment and self._does(action, "move", "add", "mix_in", "preheat")):
            minutes = None
        if self._flow.supplied_by:
            minutes = action.minutes or minutes
            heat = Heat(heat.source, action.celsius or heat.celsius, action.target_celsius or heat.target_celsius)
        if (lasts or said) and self._is_keeping(action, text, words, minutes):
            minutes, estimate = (minutes, 0.0) if lasts else (None, None)
        elif said and said.minutes_per_kilo:
            heaviest = max((each.grams or 0 for each in self._uses.held(action)), default=0)
            estimate = round(said.minutes_per_kilo * heaviest / 1000, 0) or None
        elif said and said.roughly:
            estimate = round(said.roughly, 2)
        if estimate is None and not (minutes and minutes[0]):
            estimate = self._estimate(action, text, heat)
            estimate = min(estimate, minutes[1]) if minutes else estimate
        _, celsius, target = heat
        return replace(action, minutes=minutes, estimated_minutes=estimate, celsius=celsius, target_celsius=target)

    def _is_followed_by_wait(self, action: Action) -> bool:
        following = self._flow.actions[int(action.id[1:]) + 1 : int(action.id[1:]) + 2]
        return any(a.step == action.step and not a.duration and self._uses.kind[a.id].lasts for a in following)

    def _remark(self, action: Action, text: str, lasts: bool) -> str | None:
        """A time that stands apart from its verb: "This will take 10 minutes", "About an hour", "soaked overnight"."""
        if "take" in text and (takes := _TAKES.search(text)):
            return text[takes.end() :].partition(". ")[0]
        if action.step is None and self._does(action, "soak", "chill"):
            said = (each.preparation or "" for each in self._uses.held(action))
            return next((each[each.find(action.verb) :] for each in said if action.verb and action.verb in each), None)
        step = self._flow.recipe.steps[action.step] if lasts and action.step is not None else None
        if step and (found := self._quantities.duration(step, text)):
            words = text[found.start : found.end]
            others = (a for a in self._flow.actions if a.step == action.step and self._uses.kind[a.id].lasts)
            is_near = text.count(". ", 0, found.start) <= 1 and "(" not in text[: max(found.start - 12, 0)]
            is_taken = text.startswith(" before", found.end) or any(words in (each.duration or "") for each in others)
            return words if is_near and not is_taken else None
        return None

    def _is_keeping(self, action: Action, text: str, words: str | None, minutes: tuple[float, float] | None) -> bool:
        """Tell "it will keep for a month" and "chill until needed" from "store for at least a week before using"."""
        own = text.partition(words if words and words in text else ". ")[0]
        least, most = minutes or (0, 0)
        if least and _NEEDED.search(own[-30:] + text[len(own) :][:60]):
            return False
        if _INSTEAD_OF_SERVING.search(self._uses.opening(action)):
            return True
        if not least and most > _LONGEST_OPEN_WAIT:
            return not self._does(action, "heat", "soak")
        if action.action == "store" or (action.action == "keep" and least > _LONGEST_OPEN_WAIT):
            return True
        if (minutes and least <= _LONGEST_OPEN_WAIT) or self._does(action, "heat"):
            own = ""  # "Cook until it can be cut with a fork, about 2 hours"
        return self._words["keeping"].within(self._words.stems(self._uses.opening(action)) + self._words.stems(own))

    def _estimate(self, action: Action, text: str, heat: Heat) -> float:
        does, uses, kind = self._does, self._uses, self._uses.kind[action.id]
        is_state = action.step is None and does(action, "chill", "wait", "thaw", "soften")  # "1 cup peas, thawed"
        is_aside = not text and (action.verb or action.action == IMPLIED_ACTION)  # "Cook, stirring often"
        if (is_state or is_aside) and not self._flow.supplied_by:
            return 0.0
        step = action is self._machine_start and action.step is not None and uses.flow.recipe.steps[action.step]
        if step and not self._quantities.within(step, step, QuantityKind.DURATION, QuantityKind.MOMENT):
            return _DOUGH_CYCLE if uses.method_says(_ONLY_DOUGH) else _BREAD_CYCLE
        if action.action == "preheat" and heat.source in (None, OVEN):
            return float(preheating_minutes(heat.celsius)) if heat.source and "broil" not in text else _BROILER_HEATS
        if action.step is None and not self._flow.supplied_by and self._is_bought_so(action):
            return 0.0
        if kind.lasts and (known := self._by_context(action, text)) is not None:
            return known
        if not kind.lasts and text.count(" ") <= 4 and uses.opening(action).endswith(" to "):
            return 0.0  # "Toss to coat"
        # Authors time stirring only on the heat, so "stir until combined" cannot be learned from them.
        is_open = action.until and does(action, "beat", "knead", "place", "set_aside", *["mix"] * action.heats)
        if is_open or kind.usual_minutes is None:
            minutes = max(self._cues.of(action, heat.celsius).estimate(), self._least_roasting(action))
        else:
            # Cutting up a food grows with its weight; cutting a cake into squares hardly does.
            is_one_food = uses.inside[action.id].bit_count() == 1
            minutes = kind.minutes_for(self._cues.grams(action) if is_one_food else _MIXTURE_GRAMS)
        return rounded(minutes, {0: 0.5, 3: 1, 20: 5})

    def _least_roasting(self, action: Action) -> float:
        """The minutes that a whole bird or a joint needs. What authors state is often only one stage of that."""
        uses, weigh = self._uses, self._uses.weights.weigh
        for meat in uses.members(uses.inside[action.id] & uses.of_kinds({"meat"}) if uses.does(action, "bake") else 0):
            is_one = meat.amount == 1 if meat.unit is None else (weigh(meat.food, 1, None) or (0,))[0] >= _JOINT_GRAMS
            is_only_cooking = [each for each in uses.route(meat) if self._does(each, "bake", "boil")] == [action]
            if is_one and is_only_cooking and (meat.grams or 0) >= _JOINT_GRAMS:
                return _JOINT_MINUTES + _JOINT_MINUTES_PER_KILO * (meat.grams or 0) / 1000
        return 0

    def _is_bought_so(self, action: Action) -> bool:
        """Whether the words before a name tell how the food is sold: "shredded Cheddar", "crushed pepper flakes"."""
        sold = (each for each in self._uses.held(action)[:1] if self._uses.kinds.of_food(each.food) & _SOLD_PREPARED)
        return any(action.verb in self._uses.line(each).partition(",")[0] for each in sold if action.verb)

    def _by_context(self, action: Action, text: str) -> float | None:
        """The minutes of a wait or a heating whose words or place say more than its kind does."""
        does, actions, place, opening = self._does, self._flow.actions, int(action.id[1:]), self._uses.opening(action)
        if opening.endswith(" to ") and (said := actions[place - 1].duration) and said in opening:
            return 0.0  # "Let stand for 10 minutes to marinate"
        if does(action, "wait", "chill") and _NO_WAIT.search(text.partition(". ")[0]):
            return 0.0
        later = (actions[n] for n in range(place + 1, len(actions)) if actions[n].verb)
        if action.action == "cool":  # A dish that is only cooled and served is made.
            return 0.0 if all(does(each, "serve", "keep", "move", "cool") for each in later) else None
        if comes_to_the_boil(self._uses, action):
            grams = min(self._cues.grams(action), _FULLEST_POT) * (0.5 if self._cues.is_heated(action) else 1)
            bringing = self._uses.kinds.of_action("bring")
            return _POT_BOILS if _POT_OF_WATER.search(text) else float(round(bringing.minutes_for(grams)))
        # Authors time the heating of a pan or its oil only where that takes unusually long.
        held, fats = self._uses.inside[action.id], self._uses.of_kinds({"fat"})
        is_film = not held & ~fats and self._uses.grams(held) < _FILM_OF_FAT_GRAMS and "inch" not in text
        if is_film and action.action in ("heat", "melt", "warm") and "°" not in text and "degree" not in text:
            return _PAN_HEATS
        then = next((each for each in later if not does(each, "cover", "uncover", "adjust", "stir")), None)
        if then is None or then.step != action.step or action.until:
            return None
        # "Brown the meat and simmer for an hour" gives the time of both, or nearly; "chill and let set" is one wait.
        if does(action, "heat"):
            return 1.0 if does(then, "heat") and (does(action, "boil") or (then.duration and "." not in text)) else None
        return 0.0 if does(then, "chill", "rest", "firm") and "." not in text else None
