"""What to do when: a recipe's schedule, as actions and as instructions to follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kg.core.flow import Action, Flow
from kg.core.results import Result
from kg.flow.action_facts import ActionFacts
from kg.flow.heat import heats
from kg.flow.passages import passages
from kg.flow.routes import contents
from kg.flow.scheduler import CookTask
from kg.flow.servings import checked_dish
from kg.flow.tasks import scheduled, tasks_of
from kg.flow.timing import whole_minutes
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists

_FOODS_NAMED = 3
_LOOSE_END = re.compile(r"(?:[,;]| (?:and|then|to))+$")
_LONG_SECONDS = 5 * 60
_DAY = 24 * 60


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
    tasks = worded_tasks(checked_dish(flow), lexicon)
    report = ScheduleReport([flow], tasks, lexicon)
    return Timeline(
        title=flow.recipe.title,
        actions=report.actions(),
        instructions=report.instructions(),
        total_minutes=report.total_minutes if flow.total_minutes else 0.0,
        stated_minutes=flow.stated_minutes or 0.0,
        hands_on_minutes=report.hands_on_minutes if flow.total_minutes else 0.0,
        notes=tuple(slow_guesses(flow, lexicon)),
    )


def slow_guesses(flow: Flow, lexicon: Lexicon) -> Iterator[str]:
    """Name the long actions whose time is an estimate."""
    for action in flow.actions:
        if action.estimated_minutes and action.step is not None and lexicon.view(ActionFacts).is_slow(action.action):
            yield (
                f"Step {action.step + 1} does not say how long to {action.action.replace('_', ' ')}: "
                f"{action.estimated_minutes:g} min is an estimate, so go by the food and not the clock."
            )


def worded_tasks(flow: Flow, lexicon: Lexicon) -> list[CookTask]:
    """Return a flow's tasks. The preparation that a line asks for has that line as its words."""
    texts = passages(flow)
    tasks = tasks_of(flow, lexicon, texts, heats(flow, texts, lexicon))
    lines = {each.id: flow.recipe.ingredients[each.line] for each in flow.ingredients}
    for task in tasks:
        if not (action := task.action) or action.span:
            continue
        if flow.supplied_by:
            task.text = task.text or action.action.replace("_", " ")
        elif action.step is None and action.verb and (line := next(filter(None, map(lines.get, action.inputs)), None)):
            task.text = f"{'Prepare' if task.seconds else 'Have ready:'} {line}"
        else:
            task.text = ""
    return tasks


class ScheduleReport:
    """Schedules the tasks of some dishes, and tells the result in minutes from the start."""

    def __init__(
        self,
        flows: Sequence[Flow],
        tasks: Sequence[CookTask],
        lexicon: Lexicon,
        cooks: int = 1,
        ovens: int = 1,
        serve_at: int | None = None,
    ) -> None:
        self._serve_at = serve_at
        """In minutes after midnight."""
        self._flows, self._inside = flows, [contents(flow) for flow in flows]
        self._facts, self._stems = lexicon.view(ActionFacts), lexicon.view(WordLists).stems
        self._cooks, self._ovens, self._critical = cooks, ovens, _longest_chain(tasks)
        self.tasks = scheduled(tasks, cooks, ovens)
        self.total_minutes = whole_minutes(-self.tasks[0].start)
        self.hands_on_minutes = whole_minutes(sum(task.seconds for task in self.tasks if task.attended))

    def minute(self, moment: int) -> float:
        """Return a task's start or end as minutes from the start of the cooking."""
        return round(self.total_minutes + moment / 60, 2)

    def clock(self, moment: int) -> str:
        """Return a task's start or end as the time of day, or else as the hours and minutes since the start."""
        if self._serve_at is None:
            return "{}:{:02}".format(*divmod(int(self.total_minutes) + moment // 60, 60))
        days, minutes = divmod(self._serve_at + moment // 60, _DAY)
        return "{:02}:{:02}".format(*divmod(minutes, 60)) + (f" {days}d" if days else "")

    def actions(self) -> tuple[ScheduledAction, ...]:
        """Return every action of the flows."""
        return tuple(
            ScheduledAction(
                id=action.id,
                recipe=self._flows[task.dish].recipe.title,
                action=action.action,
                step=action.step,
                foods=_listed(self._foods(task.dish, action)),
                start=self.minute(task.start),
                end=self.minute(task.end),
                at=self.clock(task.start),
                timed=action.estimated_minutes is None,
                slow=self._facts.is_slow(action.action),
                attended=task.attended,
                in_oven=task.in_oven,
                celsius=action.celsius,
                critical=task in self._critical,
            )
            for task in self.tasks
            if (action := task.action)
        )

    def instructions(self) -> tuple[Instruction, ...]:
        """Return a row for each sentence, or for each part of one whose actions are not done in one go."""
        named: dict[int, set[str]] = {}
        return tuple(self._instruction(row, named) for row in self._rows())

    def _rows(self) -> list[list[CookTask]]:
        """A task joins the row of the one before it in its sentence. One with no words of its own always does."""
        rows: list[list[CookTask]] = []
        row_of: dict[CookTask | None, list[CookTask]] = {}
        last_of_step: dict[tuple[int, int | None], CookTask] = {}
        for task in self.tasks:
            step = task.step
            before = task.follows if step is None else last_of_step.get((task.dish, step))
            row = row_of.get(before, []) if before and before.end == task.start else []
            # After a long action the cook has to be told when to come back, even in the middle of a sentence.
            is_long = any(each.seconds >= _LONG_SECONDS and len(each.text.split()) > 2 for each in row)
            if task.text and (step is None or not row or is_long or _words(row).endswith((".", "!", ")"))):
                rows.append(row := [])
            row.append(task)
            row_of[task], last_of_step[task.dish, step] = row, task
        return rows

    def _instruction(self, row: list[CookTask], named: dict[int, set[str]]) -> Instruction:
        """`named` has the main foods of each dish's row before this one. They are not named again."""
        longest, text = max(row, key=lambda task: task.seconds), _LOOSE_END.sub("", _words(row))
        actions = [task.action for task in row if task.action]
        foods = self._foods(row[0].dish, longest.action) if longest.action and longest.step is not None else []
        said = set(self._stems(text))
        main, before = set(foods[:_FOODS_NAMED]), named.get(row[0].dish)
        if foods and main != before and all(said.isdisjoint(self._stems(name)) for name in foods):
            text += f" [{_listed(foods)}]"
        named[row[0].dish] = main
        return Instruction(
            start=self.minute(row[0].start),
            end=self.minute(max(task.end for task in row)),
            at=self.clock(row[0].start),
            recipe=self._flows[row[0].dish].recipe.title,
            step=row[0].step,
            text=text[:1].upper() + text[1:],
            estimated=not longest.action or longest.action.estimated_minutes is not None,
            attended=longest.attended,
            cook=next((task.cook + 1 for task in row if task.attended and task.seconds and self._cooks > 1), None),
            oven=next(
                (task.oven + 1 for task in row if (task.in_oven or task.preheats_oven) and self._ovens > 1), None
            ),
            actions=tuple(action.id for action in actions),
        )

    def _foods(self, dish: int, action: Action) -> list[str]:
        """The names of the foods that an action holds, the heaviest first."""
        held = (each for each in self._flows[dish].ingredients if each.id in self._inside[dish][action.id])
        ordered = sorted(held, key=lambda each: -(each.grams or 0) * (each.food.key != "water"))
        return list(dict.fromkeys(each.food.name for each in ordered))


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
