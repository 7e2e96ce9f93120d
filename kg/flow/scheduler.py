"""Flows as tasks, and when to start each, so that all are done at one moment and none earlier than it has to be.

Tasks are placed backwards from the end, each as late as the tasks that need it, the cooks and the ovens allow.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from kg.core import Action
from kg.flow.heat import OVEN, HeatTracker
from kg.flow.uses import FlowUses
from kg.lexicon.loading import Equipments

SAME_HEAT = 15
"""Dishes whose temperatures are no more degrees apart than this can share an oven."""
OVEN_CHANGE = 12 * 60
"""The seconds that an oven needs to reach another dish's temperature."""
BROILER_CELSIUS = 260
_MOST_IN_AN_OVEN = 3
_LONG_ENOUGH_TO_LEAVE, _OVEN_STAYS_ON = 5 * 60, 45 * 60
_GATHERING, _GATHERING_EACH = 60, 20
"""The seconds for getting ready, and for finding and measuring each ingredient."""
_LONG_WAIT, _WATER_BOILS = 10 * 60, 6 * 60
_OFF_THE_HEAT = ("remove", "transfer", "separate", "wait", "chill", "cut")
_MEANWHILE = re.compile(r"\b(?:meanwhile|meantime|while|whilst|at the same time)\b")
_COMING_TO_THE_BOIL = re.compile(r"\b(?:bring|return|come|heat)\w*\b[^.;]*? to (?:\w+ ){0,3}(?:boil|simmer)", re.I)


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
    deadlines, booked = dict.fromkeys(tasks, 0), [list[CookTask]() for _ in range(ovens)]
    busy = [list[int]() for _ in range(cooks)]  # For each cook, the sorted moments at which work starts and stops.
    for last in sorted(runs, key=lateness.__getitem__)[::-1]:
        while shift := _clash(runs[last], deadlines[last], busy, booked):
            deadlines[last] -= shift
        for task in runs[last]:
            if task.seconds and task.attended:  # Where one task stops as the next starts, the work goes on.
                busy[task.cook] = sorted({*busy[task.cook]} ^ {task.start, task.end})
            if task.seconds and task.in_oven:
                booked[task.oven].append(task)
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


def _clash(run: list[CookTask], end: int, cooks: list[list[int]], ovens: list[list[CookTask]]) -> int:
    """Lay a run out to end at `end`, and return how much earlier it must be to pass its first clash; 0 if none."""
    cook, oven = run[0].dish % len(cooks), 0  # Each dish stays with one cook where it can.
    for task in reversed(run):
        task.start = end = end - task.seconds
        shift = 0
        if task.seconds and task.attended:
            shift, _, cook = min((_busy(busy, task), n != cook, n) for n, busy in enumerate(cooks))
        if task.seconds and task.in_oven and not shift:
            shift, _, oven = min((_taken(booked, task), n != oven, n) for n, booked in enumerate(ovens))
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


def comes_to_the_boil(uses: FlowUses, action: Action) -> bool:
    """Tell "bring to a simmer" from "simmer"."""
    words = uses.does(action, "boil") and uses.opening(action)[-40:] + uses.passages[action.id][:80]
    return bool(words and _COMING_TO_THE_BOIL.search(words))


class TaskMaker:
    """`tasks` has a task for each of a flow's timed `actions`, after all that it needs. Sets are bits of integers."""

    def __init__(self, uses: FlowUses, actions: Sequence[Action], tracker: HeatTracker) -> None:
        self._uses, self._tracker, self._does, self._words = uses, tracker, uses.does, uses.words
        self.tasks: list[CookTask] = []
        self._bit, self._upstream = dict[CookTask, int](), dict[CookTask, int]()
        self._add(CookTask(seconds=_GATHERING, attended=True, text="Get out and measure the ingredients."), [])
        self._has_waited = False
        self._makers: dict[str, list[CookTask]] = {}
        """By node id, the tasks that must be done for it to exist."""
        is_a, self._first_heating = uses.lexicon.view(Equipments).is_a, len(uses.flow.equipment)
        self._pots = {tool.id: 1 << n for n, tool in enumerate(uses.flow.equipment) if is_a(tool.kind, "pan")}
        """By node id, the pans that it has been in, and above those the heatings that it has come through."""
        self._heatings, self._preheating = list[Action](), list[CookTask]()
        self._last_in_oven = max((int(a.id[1:]) for a in actions if tracker.heats[a.id].source == OVEN), default=0)
        self._meanwhile = [_MEANWHILE.search(step.lower()) for step in uses.flow.recipe.steps]
        self._loose: list[Action] = []
        """Actions whose result no step takes up, and that no later one waits for yet."""
        self._previous: Action | None = None
        self._waited_in: int | None = None
        """The last step that left the cook free."""
        taken_up = {node for action in actions if action.verb for node in action.inputs}
        for action in actions:
            self._follow(action)
            if action.step is not None and action.action != "preheat":
                self._previous = action
                self._loose += [action] * (action.id not in taken_up)

    def _follow(self, action: Action) -> None:
        key, is_heating = action.action, self._uses.kind[action.id].heats
        raw = [node for node in action.inputs if node[0] == "i" and node not in self._makers]
        self._makers |= dict.fromkeys(raw, self.tasks[:1])
        # What is needed only after a long wait is measured during it.
        self.tasks[0].seconds += 0 if self._has_waited else _GATHERING_EACH * len(raw)
        needs = [task for node in action.inputs for task in self._makers.get(node, ())]
        in_oven, celsius = self._tracker.heats[action.id].source == OVEN, action.celsius
        # Of a range the least counts: that is when the cook has to be back.
        minutes = action.minutes[0] if action.minutes and action.estimated_minutes is None else action.estimated_minutes
        task = CookTask(
            seconds=round(60 * (minutes or 0)),
            attended=self._uses.kind[action.id].attended,
            action=action,
            step=action.step,
            text=self._uses.passages[action.id],
            in_oven=(in_oven and key not in ("preheat", "adjust")) or key == "broil",
            preheats_oven=in_oven and key == "preheat",
            celsius=BROILER_CELSIUS if key == "broil" else celsius,
            setting=self._tracker.spellings.get(celsius) or f"{celsius:g}°C" if celsius else "broiler",
        )
        if key == "preheat":  # The oven goes on when it will be needed, wherever the text puts it.
            self._preheating.append(self._add(task, []))
            self._makers[action.id] = [*needs, task]
            return
        if key == "adjust" and not needs and self._previous:
            # "Reduce the heat" takes no food, but is done to the pan of the action before it.
            self._makers[self._previous.id] = [self._add(task, self._makers.get(self._previous.id, []))]
            return
        needs += [task for each in self._earlier_work(action) if each for task in self._makers.get(each.id, ())]
        needs = needs or self.tasks[:1] * task.attended
        if task.attended and task.seconds > 120:
            task.attended = not self._is_left_alone(task, action)
        if task.seconds and (is_heating or in_oven):
            needs += self._warming_up(task, action)
        self._makers[action.id] = [self._add(task, needs)]
        if not task.attended and task.seconds > 120 and action.step is not None:
            self._waited_in = action.step
            self._has_waited |= task.seconds >= _LONG_WAIT and bool(self._upstream[task] & 1)
        if is_heating:
            task.is_hot = True
            self._pots[action.id] |= 1 << self._first_heating + len(self._heatings)
            self._heatings.append(action)

    def _earlier_work(self, action: Action) -> tuple[Action | None, ...]:
        """What an action waits for although it is no input: the same pot, loose ends, and what its step does first."""
        previous = self._previous
        pots = self._pots[action.id] = reduce(or_, (self._pots.get(node, 0) for node in action.inputs), 0)
        if action.step is None:
            return ()
        # Once a step has left the cook free, its later sentences may be done in that time.
        is_next = previous and previous.step == action.step
        if is_next and self._waited_in == action.step and previous:
            is_next = self._uses.sentence(previous) == self._uses.sentence(action)
        if (meanwhile := self._meanwhile[action.step]) and action.span and meanwhile.start() < action.span[0]:
            return (previous,) if is_next and previous and (previous.span or (0,))[0] > meanwhile.start() else ()
        same_pot = next((each for each in reversed(self._heatings) if self._pots[each.id] & pots), None)
        earlier, self._loose = (same_pot, previous if is_next else None, *self._loose), []
        return earlier

    def _is_left_alone(self, task: CookTask, action: Action) -> bool:
        """Nobody stands by for "put it in the fridge for 2 hours", "cook on low for 8 hours" or boiling pasta."""
        key, kind, words = action.action, self._uses.kind[action.id], self._words
        is_long = task.seconds > 60 * kind.longest_attended_minutes or (task.in_oven and key != "broil")
        if is_long and (action.minutes or action.until or task.seconds > 3600 or kind.heats):
            return True
        is_covered = self._previous is not None and self._does(self._previous, "cover", "boil")
        return key in ("cook", "heat") and (is_covered or words["left_alone"].within(words.stems(task.text)))

    def _warming_up(self, task: CookTask, action: Action) -> list[CookTask]:
        """The oven or grill that was put on for a heating, or the water that has to come to the boil for it."""
        is_baked_later = not task.in_oven and self._last_in_oven > int(action.id[1:])
        ready = [each for each in self._preheating if not (each.preheats_oven and is_baked_later)]
        self._preheating = [each for each in self._preheating if each not in ready]
        if self._pots[action.id] >> self._first_heating or action.step is None or task.in_oven:
            return ready
        is_pasta = 0 < self._uses.inside[action.id] == self._uses.of_kinds({"pasta"})
        is_boiled = is_pasta or self._words["in_boiling_water"].within(self._words.stems(task.text))
        is_water_first = action.action in ("steam", "blanch") or (action.action in ("cook", "boil") and is_boiled)
        is_told = any(comes_to_the_boil(self._uses, a) for a in (*self._heatings[-1:], action) if a.step == action.step)
        if is_water_first or (self._does(action, "boil") and action.minutes and not is_told):
            text = f"Put {'water' if is_water_first else 'the pan'} on to boil, for step {action.step + 1}."
            filled = [each for node in action.inputs for each in self._makers.get(node, ()) if not is_water_first]
            ready.append(self._add(CookTask(seconds=_WATER_BOILS, attended=False, text=text, is_hot=True), filled))
        return ready

    def _add(self, task: CookTask, needs: list[CookTask]) -> CookTask:
        """Add a task. Of its needs it keeps those that no other of them needs already."""
        upstream, bit, action = reduce(or_, (self._upstream[each] for each in needs), 0), self._bit, task.action
        task.needs = [each for each in dict.fromkeys(needs) if not bit[each] & upstream]
        bit[task], self._upstream[task] = 1 << len(self.tasks), upstream | sum(map(bit.__getitem__, task.needs))
        self.tasks.append(task)
        if action and action.verb and task.needs and not self._does(action, "serve"):
            last = max(task.needs, key=lambda each: (each.is_hot, bit[each]))
            is_same_step = last.action is not None and last.step == action.step
            task.follows = last if last.is_hot or (last.attended and is_same_step) else None
            task.is_hot = last.is_hot and not self._does(action, *_OFF_THE_HEAT)
        return task
