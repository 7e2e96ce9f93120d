"""When to do what, with one cook and one oven. Only stated times count, each at its least."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from heapq import heappop, heappush
from typing import Any

from kg.core.flow import Action, Flow, node_order
from kg.flow.action_facts import ActionFacts
from kg.flow.heat import OVEN, heats
from kg.flow.passages import passages
from kg.flow.routes import contents
from kg.lexicon.loading import Lexicon

_FOODS_NAMED = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class ScheduledAction:
    """An action with its start and end, in minutes from the start of the recipe."""

    id: str
    action: str
    step: int | None
    foods: str
    """What it acts on, in a few words: "flour, butter, sugar +2"."""
    start: float
    end: float
    timed: bool
    """False if the recipe states no time for it, so that it starts and ends at once here."""
    slow: bool
    """Its kind takes long, as baking and chilling do."""
    attended: bool
    in_oven: bool
    celsius: float | None
    critical: bool
    """It lies on the critical path, so that any delay to it delays the dish."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline:
    """A recipe's actions in the order in which to start them. All three times are lower bounds."""

    title: str
    actions: tuple[ScheduledAction, ...]
    total_minutes: float
    """Along the critical path, as with any number of cooks and ovens."""
    one_cook_minutes: float
    """The end of the last action of this timeline."""
    hands_on_minutes: float

    @property
    def untimed(self) -> tuple[ScheduledAction, ...]:
        """The actions with no stated time."""
        return tuple(action for action in self.actions if not action.timed)

    def to_json(self) -> dict[str, Any]:
        """Return what `cookgraph show --timeline --format jsonl` prints."""
        actions = [asdict(action) for action in self.actions]
        return asdict(self) | {"actions": actions, "untimed": [action.id for action in self.untimed]}


def critical_path_minutes(flow: Flow, lexicon: Lexicon) -> float:
    """Return the length of the longest chain of actions, each of which needs the one before."""
    return round(max(_ends(flow, _lengths(flow, lexicon)).values(), default=0.0), 2)


def hands_on_minutes(flow: Flow, lexicon: Lexicon) -> float:
    """Return the sum of the attended actions' times."""
    facts, lengths = lexicon.view(ActionFacts), _lengths(flow, lexicon)
    return round(sum((lengths[each.id] for each in flow.actions if each.minutes and _is_attended(each, facts)), 0.0), 2)


def timeline(flow: Flow, lexicon: Lexicon) -> Timeline:
    """Schedule a flow. The cook does one attended action at a time, and the oven has one temperature at a time."""
    facts, lengths = lexicon.view(ActionFacts), _lengths(flow, lexicon)
    in_oven = {node for node, heat in heats(flow, passages(flow), lexicon).items() if heat.source == OVEN}
    attended = {action.id for action in flow.actions if _is_attended(action, facts)}
    ends, tails = _ends(flow, lengths), _tails(flow, lengths)
    total, inside = max(ends.values(), default=0.0), contents(flow)
    actions = tuple(
        ScheduledAction(
            id=action.id,
            action=action.action,
            step=action.step,
            foods=_foods(flow, action, inside),
            start=round(start, 2),
            end=round(start + lengths[action.id], 2),
            timed=action.minutes is not None,
            slow=facts.is_slow(action.action),
            attended=action.id in attended,
            in_oven=action.id in in_oven,
            celsius=action.celsius,
            critical=total > 0 and abs(ends[action.id] - lengths[action.id] + tails[action.id] - total) < 1e-6,
        )
        for action, start in _starts(flow, _needs(flow, in_oven), lengths, attended, tails)
    )
    return Timeline(
        title=flow.recipe.title,
        actions=actions,
        total_minutes=round(total, 2),
        one_cook_minutes=max((action.end for action in actions), default=0.0),
        hands_on_minutes=hands_on_minutes(flow, lexicon),
    )


def _is_attended(action: Action, facts: ActionFacts) -> bool:
    """Nobody stands by for "put it in the fridge for 2 hours" or "cook on low for 8 hours"."""
    is_long = action.minutes is not None and action.minutes[0] > facts.longest_attended_minutes(action.action)
    return facts.is_attended(action.action) and not is_long


def _lengths(flow: Flow, lexicon: Lexicon) -> dict[str, float]:
    """The least minutes of each action. The time for which a dish keeps is no part of making it."""
    facts = lexicon.view(ActionFacts)
    return {
        action.id: action.minutes[0] if action.minutes and not facts.is_any(action.action, "store") else 0.0
        for action in flow.actions
    }


def _ends(flow: Flow, lengths: dict[str, float]) -> dict[str, float]:
    ends: dict[str, float] = {}
    for action in flow.actions:
        ends[action.id] = lengths[action.id] + max((ends.get(node, 0.0) for node in action.inputs), default=0.0)
    return ends


def _tails(flow: Flow, lengths: dict[str, float]) -> dict[str, float]:
    """The least time from the start of each action to the finished dish."""
    after: dict[str, float] = defaultdict(float)
    for action in reversed(flow.actions):
        for node in action.inputs:
            after[node] = max(after[node], after[action.id] + lengths[action.id])
    return {node: after[node] + length for node, length in lengths.items()}


def _needs(flow: Flow, in_oven: set[str]) -> dict[str, set[str]]:
    """The actions that must end before each starts: its inputs, and all that used the oven's previous setting."""
    needs = {action.id: {node for node in action.inputs if node[0] == "a"} for action in flow.actions}
    # "Reduce the heat" takes no food, yet has to wait for the food that it leads on to.
    adjusting = {action.id for action in flow.actions if action.action == "adjust" and not needs[action.id]}
    for action in flow.actions:
        for node in adjusting.intersection(action.inputs):
            needs[node].update(other for other in needs[action.id] if node_order(other) < node_order(node))
    previous: list[str] = []
    current: list[str] = []
    setting = None
    for action in flow.actions:
        if action.id in in_oven:
            if None not in (action.celsius, setting) and action.celsius != setting:
                previous, current = current, []
            setting = setting if action.celsius is None else action.celsius
            needs[action.id].update(previous)
            current.append(action.id)
    return needs


def _starts(
    flow: Flow, needs: dict[str, set[str]], lengths: dict[str, float], attended: set[str], tails: dict[str, float]
) -> list[tuple[Action, float]]:
    """List scheduling: a free cook first starts all that takes none of their time, then the most urgent job."""
    order = {action.id: number for number, action in enumerate(flow.actions)}
    followers = defaultdict(list)
    for node, earlier in needs.items():
        for each in earlier:
            followers[each].append(node)
    missing = {node: len(earlier) for node, earlier in needs.items()}
    ends: dict[str, float] = {}
    released = [(0.0, order[node]) for node, count in missing.items() if not count]
    waiting: list[tuple[bool, float, int]] = []
    started, now = [], 0.0
    while released or waiting:
        if released and (not waiting or (released[0][0] <= now and waiting[0][0])):
            start, number = heappop(released)
            action = flow.actions[number]
            if action.id in attended:
                is_long = lengths[action.id] > 0
                now = max(now, start)
                heappush(waiting, (is_long, -tails[action.id] * is_long, number))
                continue
        else:
            action, start = flow.actions[heappop(waiting)[2]], now
            now += lengths[action.id]
        started.append((action, start))
        ends[action.id] = start + lengths[action.id]
        for node in followers[action.id]:
            missing[node] -= 1
            if not missing[node]:
                heappush(released, (max(ends[each] for each in needs[node]), order[node]))
    return sorted(started, key=lambda pair: pair[1])


def _foods(flow: Flow, action: Action, inside: dict[str, frozenset[str]]) -> str:
    """Name what an action adds to a mixture, or else the heaviest foods in the mixture."""
    added = inside[action.id] - max((inside[node] for node in action.inputs), key=len, default=frozenset())
    chosen = added if added and any(len(inside[node]) > 1 for node in action.inputs) else inside[action.id]
    ingredients = sorted(
        (each for each in flow.ingredients if each.id in chosen),
        key=lambda each: -(each.grams or 0) * (each.food.key != "water"),
    )
    names = list(dict.fromkeys(each.food.name for each in ingredients))
    names = names or [tool.name for tool in flow.equipment if tool.id in action.inputs]
    return ", ".join(names[:_FOODS_NAMED]) + (f" +{len(names) - _FOODS_NAMED}" if names[_FOODS_NAMED:] else "")
