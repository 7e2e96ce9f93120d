"""What to do when: a recipe's schedule, as actions and as instructions to follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import time
from typing import Any, TypeVar

from kg.core import Action, Flow, Result
from kg.flow.heat import HeatTracker
from kg.flow.scheduler import CookTask, TaskMaker, scheduled, total_minutes
from kg.flow.uses import FlowUses
from kg.flow.validate import checked_dish
from kg.lexicon.loading import Lexicon

_Kind = TypeVar("_Kind", bound="Timeline")
_FOODS_NAMED = 3
_PREPARE = "Prepare "
_LOOSE_END = re.compile(r"(?:[,;]| (?:and|then|to))+$")
_LONG_SECONDS = 5 * 60


@dataclass(frozen=True, slots=True, kw_only=True)
class ScheduledAction:
    """An action with its start and end, in minutes from the start of the cooking."""

    id: str
    action: str
    recipe: str
    step: int | None
    foods: str
    """What it acts on, in a few words: "flour, butter, sugar +2"."""
    start: float
    end: float
    at: str
    """Its start on the clock: "18:05", or "21:00 -1d" the day before. With no time to serve at, it runs from 0:00."""
    timed: bool
    """False if the recipe states no time for it, so that its length is an estimate."""
    slow: bool
    """Its kind takes long, as baking and chilling do."""
    attended: bool
    in_oven: bool
    celsius: float | None
    critical: bool
    """It lies on the longest chain of actions, so that any delay to it delays the dish."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Instruction:
    """A row of a timeline: a sentence of the recipe, or something that the recipe takes for granted."""

    start: float
    end: float
    at: str
    recipe: str
    step: int | None
    text: str
    """The author's words, followed by the foods if they name none."""
    estimated: bool
    """Most of its length is an estimate."""
    attended: bool
    """It needs the cook for most of its length."""
    cook: int | None
    """Which cook starts it, from 1; None with one cook."""
    oven: int | None
    """Which oven it uses, from 1; None with one oven."""
    actions: tuple[str, ...]
    """The ids of its actions."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline(Result):
    """A recipe's actions in the order in which to start them."""

    title: str
    actions: tuple[ScheduledAction, ...]
    instructions: tuple[Instruction, ...]
    total_minutes: float
    """How long one cook should expect to take. It is 0 for a recipe with no steps."""
    stated_minutes: float
    """The lower bound that the times in the text give."""
    hands_on_minutes: float
    cooks: int = 1
    ovens: int = 1
    notes: tuple[str, ...] = ()
    """What the cook should know, such as an estimate that may be far out."""

    also_in_json = ("one_cook_minutes", "untimed_ids")
    json_names = {"untimed_ids": "untimed"}  # noqa: RUF012 - the base declares it a ClassVar

    @property
    def one_cook_minutes(self) -> float:
        """The same as `total_minutes`."""
        return self.total_minutes

    @property
    def untimed(self) -> tuple[ScheduledAction, ...]:
        """The actions with no stated time."""
        return tuple(action for action in self.actions if not action.timed)

    @property
    def untimed_ids(self) -> tuple[str, ...]:
        """Their ids."""
        return tuple(action.id for action in self.untimed)


def timeline(flow: Flow, lexicon: Lexicon) -> Timeline:
    """Schedule a flow. The cook does one attended action at a time, and the oven has one temperature at a time."""
    uses = FlowUses(checked_dish(flow), lexicon)
    report = ScheduleReport([uses], worded_tasks(uses), cooks=1, ovens=1, end=None)
    return report.timeline(Timeline, flow.recipe.title, tuple(slow_guesses(uses)))


def slow_guesses(uses: FlowUses) -> Iterator[str]:
    """Name the long actions whose time is an estimate."""
    for action in uses.flow.actions:
        if action.estimated_minutes and action.step is not None and uses.kind[action.id].slow:
            gap = f"Step {action.step + 1} does not say how long to {action.action.replace('_', ' ')}"
            yield f"{gap}: {action.estimated_minutes:g} min is an estimate, so go by the food and not the clock."


def worded_tasks(uses: FlowUses) -> list[CookTask]:
    """Return a flow's tasks. The preparation that a line asks for has that line as its words."""
    flow = uses.flow
    tasks = TaskMaker(uses, flow.actions, HeatTracker(uses)).tasks
    lines = {each.id: flow.recipe.ingredients[each.line] for each in flow.ingredients}
    for task in tasks:
        if (action := task.action) and not action.span and flow.supplied_by:
            task.text = task.text or action.action.replace("_", " ")
        elif action and not action.span:
            is_asked = action.step is None and action.verb and (task.seconds or not task.attended)
            line = next(filter(None, map(lines.get, action.inputs)), "") if is_asked else ""
            task.text = line and f"{_PREPARE if task.seconds else 'Have ready: '}{line}"
    return tasks


class ScheduleReport:
    """Schedules the tasks of some dishes, and tells the result. `end` is the time of day to serve at."""

    def __init__(self, dishes: list[FlowUses], tasks: list[CookTask], cooks: int, ovens: int, end: time | None) -> None:
        self._dishes, self._cooks, self._ovens, self._serve_at = dishes, cooks, ovens, end
        self._critical, self.tasks = _longest_chain(tasks), scheduled(tasks, self._cooks, self._ovens)
        self._total, self._hands_on = total_minutes(self.tasks)
        self._by_weight = [[(dish.inside[each.id], each.food.name) for each in dish.by_weight] for dish in dishes]
        self._named: dict[int, set[str]] = {}
        """The main foods of each dish's last row. The next row does not name them again."""

    def timeline(self, kind: type[_Kind], title: str, notes: tuple[str, ...], **more: Any) -> _Kind:
        """Return the schedule as a timeline of some kind, which may have more fields."""
        has_steps = any(dish.flow.total_minutes for dish in self._dishes)
        return kind(
            title=title,
            actions=tuple(self._action(task, task.action) for task in self.tasks if task.action),
            instructions=tuple(map(self._instruction, self._rows())),
            total_minutes=self._total * has_steps,
            stated_minutes=max(dish.flow.stated_minutes or 0.0 for dish in self._dishes),
            hands_on_minutes=self._hands_on * has_steps,
            cooks=self._cooks,
            ovens=self._ovens,
            notes=notes,
            **more,
        )

    def clock(self, moment: int) -> str:
        """Return a task's start or end as the time of day, or else as the hours and minutes since the start."""
        if self._serve_at is None:
            return "{}:{:02}".format(*divmod(int(self._total) + moment // 60, 60))
        days, minutes = divmod(self._serve_at.hour * 60 + self._serve_at.minute + moment // 60, 24 * 60)
        return "{:02}:{:02}".format(*divmod(minutes, 60)) + (f" {days}d" if days else "")

    def _place(self, task: CookTask, end: int) -> dict[str, Any]:
        """The fields that say when some work is done, and for which dish and step."""
        start, stop = (round(self._total + moment / 60, 2) for moment in (task.start, end))
        title = self._dishes[task.dish].flow.recipe.title
        return {"start": start, "end": stop, "at": self.clock(task.start), "recipe": title, "step": task.step}

    def _action(self, task: CookTask, action: Action) -> ScheduledAction:
        return ScheduledAction(
            id=action.id,
            action=action.action,
            foods=_listed(self._foods(task)),
            timed=action.estimated_minutes is None,
            slow=self._dishes[task.dish].kind[action.id].slow,
            attended=task.attended,
            in_oven=task.in_oven,
            celsius=action.celsius,
            critical=task in self._critical,
            **self._place(task, task.end),
        )

    def _rows(self) -> list[list[CookTask]]:
        """A row is a sentence, a part of one whose actions are not done in one go, or the preparation of some lines."""
        rows: list[list[CookTask]] = []
        last: dict[tuple[int, int | None], list[CookTask]] = {}
        for task in self.tasks:
            key = task.dish, task.step if task.action else -1
            row = last[key] if key in last and last[key][-1].end == task.start else []
            if task.step is None:
                goes_on = task.text.startswith(_PREPARE) and _words(row).startswith(_PREPARE) and task.attended
                goes_on = goes_on and (row[0].cook, row[0].attended) == (task.cook, True)
            else:
                # After a long action the cook has to be told when to come back, even in the middle of a sentence.
                is_long = any(each.seconds >= _LONG_SECONDS and len(each.text.split()) > 2 for each in row)
                goes_on = bool(row) and not (is_long or _words(row).endswith((".", "!", ")")))
            if task.text and not goes_on:
                rows.append(row := [])
            row.append(task)
            last[key] = row
        return rows

    def _instruction(self, row: list[CookTask]) -> Instruction:
        longest, dish = max(row, key=lambda task: task.seconds), row[0].dish
        text, stems = _LOOSE_END.sub("", _words(row)), self._dishes[dish].words.stems
        foods = self._foods(longest) if longest.step is not None else []
        main, said = set(foods[:_FOODS_NAMED]), set(stems(text))
        if foods and main != self._named.get(dish) and all(said.isdisjoint(stems(name)) for name in foods):
            text += f" [{_listed(foods)}]"
        self._named[dish] = main
        cooks = [task.cook + 1 for task in row if task.attended and task.seconds and self._cooks > 1]
        ovens = [task.oven + 1 for task in row if (task.in_oven or task.preheats_oven) and self._ovens > 1]
        return Instruction(
            text=text[:1].upper() + (text[1:].replace(f" {_PREPARE}", "; ") if row[0].step is None else text[1:]),
            estimated=not longest.action or longest.action.estimated_minutes is not None,
            attended=longest.attended,
            cook=next(iter(cooks), None),
            oven=next(iter(ovens), None),
            actions=tuple(task.action.id for task in row if task.action),
            **self._place(row[0], max(task.end for task in row)),
        )

    def _foods(self, task: CookTask) -> list[str]:
        """The names of the foods that a task's action holds, the heaviest first."""
        held = self._dishes[task.dish].inside[task.action.id] if task.action else 0
        return list(dict.fromkeys([name for bit, name in self._by_weight[task.dish] if held & bit]))


def _words(row: list[CookTask]) -> str:
    return " ".join(word for task in row for word in task.text.split())


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_FOODS_NAMED]) + (f" +{len(names) - _FOODS_NAMED}" if names[_FOODS_NAMED:] else "")


def _longest_chain(tasks: Sequence[CookTask]) -> set[CookTask]:
    ends, chain = dict[CookTask, int](), set[CookTask]()
    for each in tasks:
        ends[each] = each.seconds + max(map(ends.__getitem__, each.needs), default=0)
    task = max(reversed(tasks), key=ends.__getitem__, default=None)
    while task:
        chain.add(task)
        task = max(task.needs, key=ends.__getitem__, default=None)
    return chain
