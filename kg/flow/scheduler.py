"""When to start each task, so that all are done at one moment and none is done earlier than it has to be.

Tasks are placed backwards from the end, each as late as the tasks that need it, the cooks and the ovens allow.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kg.core.flow import Action

SAME_HEAT = 15
"""Dishes whose temperatures are no more degrees apart than this can share an oven."""
OVEN_CHANGE = 12 * 60
"""The seconds that an oven needs to reach another dish's temperature."""
BROILER_CELSIUS = 260
_MOST_IN_AN_OVEN = 3
_LONG_ENOUGH_TO_LEAVE, _OVEN_STAYS_ON = 5 * 60, 45 * 60


@dataclass(slots=True, eq=False, kw_only=True)
class CookTask:
    """Something that takes a cook, an oven or only time. Times are whole seconds, so that they add up exactly."""

    seconds: int
    attended: bool
    action: Action | None = None
    """None for what no recipe spells out, such as getting out the ingredients."""
    step: int | None = None
    text: str = ""
    dish: int = 0
    needs: list["CookTask"] = field(default_factory=list)
    follows: "CookTask | None" = None
    """The one of its `needs` that it should follow without a pause, as when food is on the heat."""
    is_hot: bool = False
    """Its food is on the heat."""
    in_oven: bool = False
    preheats_oven: bool = False
    celsius: float | None = None
    setting: str = ""
    """The temperature, in the author's words where they can be found."""
    haste: int = 0
    """How badly its dish waits. Of two tasks that want the same late moment, the hastier gets it."""
    start: int = 0
    """Counted from the end, so below 0. `schedule` sets this, and the numbers of the cook and the oven."""
    cook: int = 0
    oven: int = 0

    @property
    def end(self) -> int:
        return self.start + self.seconds


def scheduled(tasks: Sequence[CookTask], cooks: int = 1, ovens: int = 1) -> list[CookTask]:
    """Schedule tasks, and return them in the order of their starts. An oven is heated just when it is not yet hot."""
    schedule(tasks, cooks, ovens)
    preheating, extra, last = [task for task in tasks if task.preheats_oven], [], dict[int, CookTask]()
    for task in sorted((each for each in tasks if each.in_oven and each.seconds), key=lambda task: task.start):
        before = last.get(task.oven, task)
        is_on, is_shared = before is not task and task.start - before.end < _OVEN_STAYS_ON, before.dish != task.dish
        own = [each for each in preheating if each.dish == task.dish and each.end <= task.start]
        preheating = [each for each in preheating if each not in own]
        if is_on and (not task.celsius or abs(task.celsius - (before.celsius or 0)) <= SAME_HEAT * is_shared):
            for each in own:
                each.start, each.seconds, each.text = task.start, 0, ""
        elif not (own or (is_on and not is_shared) or task.celsius == BROILER_CELSIUS):
            text = f"Heat the oven to {task.setting}." if task.celsius else "Heat the oven."
            seconds = 60 * preheating_minutes(task.celsius)
            start = task.start - seconds
            extra.append(CookTask(seconds=seconds, attended=False, text=text, dish=task.dish, start=start))
        last[task.oven] = task if task.end > before.end else before
    return sorted([*extra, *tasks], key=lambda task: task.start)


def preheating_minutes(celsius: float | None) -> int:
    """Return how long a cold oven takes, at 15 degrees a minute."""
    return max(round(((celsius or 180) - 20) / 15), 1)


def total_minutes(tasks: Sequence[CookTask]) -> tuple[float, float]:
    """Return the length of a schedule and of the work in it, each rounded up to minutes."""
    work = sum(task.seconds for task in tasks if task.attended)
    return float(-(tasks[0].start // 60)), float(-(-work // 60))


def schedule(tasks: Sequence[CookTask], cooks: int = 1, ovens: int = 1) -> None:
    """Give each task its start. A task must come after all that it needs in `tasks`."""
    users, lateness = Counter(needed for task in tasks for needed in task.needs), _lateness(tasks)
    # A run of tasks is placed as one. Only its last task is needed outside it, so runs never wait for each other.
    runs: dict[CookTask, list[CookTask]] = {}
    for task in tasks:
        runs[task] = runs.pop(task.follows) if task.follows and users[task.follows] == 1 else []
        runs[task].append(task)
    deadlines, bookings = dict.fromkeys(tasks, 0), _Bookings(cooks, ovens)
    for last in sorted(runs, key=lateness.__getitem__)[::-1]:
        bookings.place(runs[last], deadlines[last])
        for task in runs[last]:
            for needed in task.needs:
                deadlines[needed] = min(deadlines[needed], task.start)


def _lateness(tasks: Sequence[CookTask]) -> dict[CookTask, tuple[int, int]]:
    """Rank the tasks' claims to a late moment. Where they tie, the order of the text decides.

    A step that lies behind long waits goes last, so that other work is done during those waits.
    """
    waited, of_step = dict[CookTask, int](), dict[tuple[int, int | None], int]()
    for task in tasks:
        wait = task.seconds * (not task.attended and task.seconds >= _LONG_ENOUGH_TO_LEAVE and not task.preheats_oven)
        waited[task] = wait + max(map(waited.__getitem__, task.needs), default=0)
        if task.step is not None:
            of_step[task.dish, task.step] = max(of_step.get((task.dish, task.step), 0), waited[task])
    ranks = {task: (task.haste, of_step.get((task.dish, task.step), waited[task])) for task in tasks}
    for task in reversed(tasks):
        for needed in task.needs:
            ranks[needed] = min(ranks[needed], ranks[task])
    return ranks


class _Bookings:
    """What the cooks and the ovens are booked for."""

    def __init__(self, cooks: int, ovens: int) -> None:
        self._cooks: list[list[int]] = [[] for _ in range(cooks)]
        """For each cook, the sorted moments at which work starts and stops."""
        self._ovens: list[list[CookTask]] = [[] for _ in range(ovens)]

    def place(self, run: list[CookTask], end: int) -> None:
        """Book tasks that follow each other without a pause, as late as they fit before `end`."""
        while shift := self._clash(run, end):
            end -= shift
        for task in run:
            if task.seconds and task.attended:
                busy = self._cooks[task.cook]
                for moment in (task.start, task.end):
                    at = bisect_left(busy, moment)
                    if busy[at : at + 1] == [moment]:
                        del busy[at]
                    else:
                        busy.insert(at, moment)
            if task.seconds and task.in_oven:
                self._ovens[task.oven].append(task)

    def _clash(self, run: list[CookTask], end: int) -> int:
        """Lay a run out to end at `end`, and return how much earlier it must be to pass its first clash; 0 if none."""
        cook, oven = run[0].dish % len(self._cooks), 0  # Each dish stays with one cook where it can.
        for task in reversed(run):
            task.start = end = end - task.seconds
            shift = 0
            if task.seconds and task.attended:
                shift, _, cook = min((_busy(busy, task), n != cook, n) for n, busy in enumerate(self._cooks))
            if task.seconds and task.in_oven and not shift:
                shift, _, oven = min((_taken(booked, task), n != oven, n) for n, booked in enumerate(self._ovens))
            if shift:
                return shift
            task.cook, task.oven = cook, oven
        return 0


def _busy(busy: list[int], task: CookTask) -> int:
    """How much earlier a task must end to be clear of a cook's first work that it overlaps."""
    at = bisect_right(busy, task.start) // 2 * 2
    return max(task.end - busy[at], 0) if at < len(busy) else 0


def _taken(booked: list[CookTask], task: CookTask) -> int:
    """How much earlier a task must end to be clear of what is in an oven at another heat, or fills it."""
    alongside = {}
    for other in booked:
        differs = task.celsius and other.celsius and abs(task.celsius - other.celsius) > SAME_HEAT
        pause = OVEN_CHANGE if differs and other.dish != task.dish else 0
        if other.start - pause < task.end and task.start < other.end + pause:
            if differs:
                return task.end + pause - other.start
            if other.dish != task.dish:
                alongside[other.dish] = task.end - other.start
    return min(alongside.values()) if len(alongside) >= _MOST_IN_AN_OVEN else 0
