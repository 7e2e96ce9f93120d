"""A flow as tasks to schedule: what each action needs and waits for, and what a recipe takes for granted."""

import re
from collections.abc import Mapping, Sequence

from kg.core.flow import Action, Flow, node_order
from kg.flow.action_facts import ActionFacts
from kg.flow.heat import OVEN, Heat
from kg.flow.scheduler import OVEN_CHANGE, SAME_HEAT, CookTask, schedule
from kg.lexicon.kinds import Equipments
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists

_GATHERING, _GATHERING_EACH = 60, 20
"""The seconds for getting ready, and for finding and measuring each ingredient."""
_LONG_WAIT = 10 * 60
_WATER_BOILS = 6 * 60
_BROILER_CELSIUS = 260
_OVEN_STAYS_ON = 45 * 60
_OFF_THE_HEAT = ("remove", "transfer", "separate", "wait", "chill", "cut")
_MEANWHILE = re.compile(r"\b(?:meanwhile|meantime|while|whilst|at the same time)\b", re.I)


def expected_minutes(action: Action) -> float:
    """Return an action's estimate, or else the least of its stated time: that is when the cook has to be back."""
    return action.minutes[0] if action.minutes and action.estimated_minutes is None else action.estimated_minutes or 0


def scheduled(tasks: Sequence[CookTask], cooks: int = 1, ovens: int = 1) -> list[CookTask]:
    """Schedule tasks, and return them in the order of their starts. An oven is heated just when it is not yet hot."""
    schedule(tasks, cooks, ovens)
    ordered, extra = sorted(tasks, key=lambda task: task.start), []
    preheating = [task for task in tasks if task.preheats_oven]
    last: dict[int, CookTask] = {}
    for task in (each for each in ordered if each.in_oven and each.seconds):
        before = last.get(task.oven)
        is_on = before is not None and task.start - before.end < _OVEN_STAYS_ON
        leeway = SAME_HEAT if before and before.dish != task.dish else 0
        is_set = before and (not task.celsius or abs(task.celsius - (before.celsius or 0)) <= leeway)
        own = [each for each in preheating if each.dish == task.dish and each.end <= task.start]
        preheating = [each for each in preheating if each not in own]
        if is_on and is_set:
            for each in own:
                each.start, each.seconds, each.text = task.start, 0, ""
        elif not (own or (before and is_on and before.dish == task.dish) or task.celsius == _BROILER_CELSIUS):
            text = f"Heat the oven to {task.setting.rstrip('.')}." if task.celsius else "Heat the oven."
            start = task.start - OVEN_CHANGE
            extra.append(CookTask(seconds=OVEN_CHANGE, attended=False, text=text, dish=task.dish, start=start))
        if not before or task.end > before.end:
            last[task.oven] = task
    return sorted([*extra, *tasks], key=lambda task: task.start)


def tasks_of(flow: Flow, lexicon: Lexicon, texts: Mapping[str, str], heats: Mapping[str, Heat]) -> list[CookTask]:
    """Return the tasks of a flow whose actions have their minutes, each after all that it needs."""
    return _TaskMaker(flow, lexicon, texts, heats).tasks


class _TaskMaker:
    """Goes through the actions once. Sets of tasks and of pans are the bits of integers."""

    def __init__(self, flow: Flow, lexicon: Lexicon, texts: Mapping[str, str], heats: Mapping[str, Heat]) -> None:
        self._flow, self._texts, self._heats = flow, texts, heats
        self._facts, self._words = lexicon.view(ActionFacts), lexicon.view(WordLists)
        self.tasks: list[CookTask] = []
        self._bit: dict[CookTask, int] = {}
        self._upstream: dict[CookTask, int] = {}
        self._add(CookTask(seconds=_GATHERING, attended=True, text="Get out and measure the ingredients."), [])
        self._has_waited = False
        self._settings: dict[float, str] = {}
        self._makers: dict[str, list[CookTask]] = {}
        """By node id, the tasks that must be done for it to exist."""
        is_a = lexicon.view(Equipments).is_a
        self._pots = {tool.id: 1 << n for n, tool in enumerate(flow.equipment) if is_a(tool.kind, "pan")}
        """By node id, the pans that it has been in, and the heatings that it has come through."""
        self._heatings: list[Action] = []
        self._preheating: list[CookTask] = []
        self._last_in_oven = max((node_order(node) for node in heats if heats[node].source == OVEN), default=(0, 0))
        self._meanwhile = [found.start() if (found := _MEANWHILE.search(step)) else None for step in flow.recipe.steps]
        self._loose: list[Action] = []
        """Actions whose result no step takes up, and that no later one waits for yet."""
        taken_up = {node for action in flow.actions if action.verb for node in action.inputs}
        previous = None
        for action in flow.actions:
            self._follow(action, previous)
            if action.step is not None and action.action != "preheat":
                previous = action
                self._loose += [action] * (action.id not in taken_up)

    def _follow(self, action: Action, previous: Action | None) -> None:
        facts, key, text = self._facts, action.action, self._texts.get(action.id, "")
        raw = {node for node in action.inputs if node[0] == "i" and node not in self._makers}
        self._makers |= dict.fromkeys(raw, self.tasks[:1])
        # What is needed only after a long wait is measured during it.
        self.tasks[0].seconds += 0 if self._has_waited else _GATHERING_EACH * len(raw)
        needs = [task for node in action.inputs for task in self._makers.get(node, ())]
        is_heating, in_oven = facts.is_any(key, "heat"), self._heats[action.id].source == OVEN
        task = CookTask(
            seconds=round(60 * expected_minutes(action)),
            attended=facts.is_attended(key),
            action=action,
            text=text,
            in_oven=(in_oven and key not in ("preheat", "adjust")) or key == "broil",
            celsius=_BROILER_CELSIUS if key == "broil" else action.celsius,
        )
        if task.celsius:
            said = action.temperature or ""
            task.setting = self._settings.setdefault(
                task.celsius, said if said[:1].isdigit() else f"{task.celsius:g}°C"
            )
        if key == "preheat":
            # The oven goes on when it will be needed, wherever the text puts it.
            task.preheats_oven = in_oven
            self._preheating.append(self._add(task, []))
            self._makers[action.id] = [*needs, task]
            return
        if key == "adjust" and not needs and previous:
            # "Reduce the heat" takes no food, but is done to the pan of the action before it.
            self._makers[previous.id] = [self._add(task, self._makers[previous.id])]
            return
        needs += self._earlier_work(action)
        needs = needs or self.tasks[:1] * task.attended
        if task.attended and task.seconds > 120:
            task.attended = not self._is_left_alone(task, action, previous)
        if task.seconds and (is_heating or in_oven):
            needs += self._warming_up(task, action)
        self._makers[action.id] = [self._add(task, needs)]
        is_wait = not task.attended and task.seconds >= _LONG_WAIT and action.step is not None
        self._has_waited |= is_wait and bool(self._upstream[task] & self._bit[self.tasks[0]])
        if is_heating:
            task.is_hot = True
            self._pots[action.id] |= 1 << len(self._flow.equipment) + len(self._heatings)
            self._heatings.append(action)

    def _earlier_work(self, action: Action) -> list[CookTask]:
        """What an action waits for although it is no input: the same pot, and a result that no step takes up."""
        pots = 0
        for node in action.inputs:
            pots |= self._pots.get(node, 0)
        self._pots[action.id] = pots
        if action.step is None:
            return []
        start = self._meanwhile[action.step]
        if start is not None and action.span and start < action.span[0]:
            return []
        same_pot = next((each for each in reversed(self._heatings) if self._pots[each.id] & pots), None)
        earlier, self._loose = (same_pot, *self._loose), []
        return [task for each in earlier if each for task in self._makers.get(each.id, ())]

    def _is_left_alone(self, task: CookTask, action: Action, previous: Action | None) -> bool:
        """Nobody stands by for "put it in the fridge for 2 hours", "cook on low for 8 hours" or boiling pasta."""
        facts, key = self._facts, action.action
        is_long = task.seconds > 60 * facts.longest_attended_minutes(key) or (task.in_oven and key != "broil")
        if is_long and (action.minutes or action.until or facts.is_any(key, "heat")):
            return True
        is_covered = previous is not None and facts.is_any(previous.action, "cover", "boil")
        return key in ("cook", "heat") and (
            is_covered or self._words["left_alone"].within(self._words.stems(task.text))
        )

    def _warming_up(self, task: CookTask, action: Action) -> list[CookTask]:
        """The oven or grill that was put on for a heating, or the water that has to come to the boil for it."""
        is_baked_later = not task.in_oven and self._last_in_oven > node_order(action.id)
        ready = [each for each in self._preheating if not (each.preheats_oven and is_baked_later)]
        self._preheating = [each for each in self._preheating if each not in ready]
        is_water_first = action.action in ("steam", "blanch") or (
            action.action in ("cook", "boil") and self._words["in_boiling_water"].within(self._words.stems(task.text))
        )
        is_simmered = self._facts.is_any(action.action, "boil") and action.minutes
        is_cold = not self._pots[action.id] >> len(self._flow.equipment)
        if (is_water_first or is_simmered) and is_cold and action.step is not None and not task.in_oven:
            text = f"Put {'water' if is_water_first else 'the pan'} on to boil, for step {action.step + 1}."
            filled = [each for node in action.inputs for each in self._makers.get(node, ()) if not is_water_first]
            ready.append(self._add(CookTask(seconds=_WATER_BOILS, attended=False, text=text, is_hot=True), filled))
        return ready

    def _add(self, task: CookTask, needs: list[CookTask]) -> CookTask:
        """Add a task. Of its needs it keeps those that no other of them needs already."""
        upstream = 0
        for each in needs:
            upstream |= self._upstream[each]
        task.needs = [each for each in dict.fromkeys(needs) if not self._bit[each] & upstream]
        self._bit[task] = 1 << len(self.tasks)
        self._upstream[task] = upstream | sum(map(self._bit.__getitem__, task.needs))
        self.tasks.append(task)
        action = task.action
        if action and task.needs and not self._facts.is_any(action.action, "serve") and action.verb:
            last = max(task.needs, key=lambda each: (each.is_hot, self._bit[each]))
            is_same_step = last.action is not None and last.action.step == action.step
            task.follows = last if last.is_hot or (last.attended and is_same_step) else None
            task.is_hot = last.is_hot and not self._facts.is_any(action.action, *_OFF_THE_HEAT)
        return task
