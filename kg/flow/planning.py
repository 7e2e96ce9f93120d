"""A meal: one timeline for several dishes that are to be ready together, and one shopping list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import count, pairwise
from typing import NamedTuple

from kg.core import Flow, Ingredient, InputError
from kg.flow.eaten import DEEPEST, FindSubRecipe, sub_recipe_shares
from kg.flow.scaling import scaled
from kg.flow.schedule import ScheduleReport, Timeline, slow_guesses, worded_tasks
from kg.flow.scheduler import OVEN_CHANGE, SAME_HEAT, CookTask, schedule
from kg.flow.shopping import Shopper, ShoppingItem
from kg.flow.timing import ActionCues, timed
from kg.flow.uses import FlowUses
from kg.flow.validate import checked_dish, checked_servings
from kg.foods.knowledge import Knowledge

MOST_DISHES, MOST_ACTIONS, MOST_COOKS = 30, 2000, 10
"""Linked recipes count as dishes. The limit on cooks is also that on ovens."""
_HOUR, _DAY = 3600, 86400
_LONG_WAIT = 4 * _HOUR
_EVENING, _BEDTIME, _MORNING = 21 * _HOUR, 22 * _HOUR, 8 * _HOUR
_GETTING_READY = ("melt", "toast", "preheat")
_LONGEST_UNNOTED_WAIT = 15 * 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan(Timeline):
    """The timeline of a meal, whose dishes are all ready at its end, and what to buy for it."""

    recipes: tuple[str, ...]
    """The titles of the dishes, each after the recipes that it links to."""
    serve_at: str | None
    shopping: tuple[ShoppingItem, ...]
    swaps: tuple[str, ...] = ()
    """What was changed for the avoid list."""
    unsolved: tuple[str, ...] = ()
    """What still conflicts with the avoid list, or could not be judged."""

    not_in_json = Timeline.also_in_json


class _PlannedDish(NamedTuple):
    title: str
    uses: FlowUses
    tasks: list[CookTask]
    bought: list[Ingredient]
    """Its ingredients, less those that a linked recipe makes."""


def _time_of_day(said: str) -> time:
    """Read "19:00", "7pm" or "7:30 pm", or raise InputError."""
    for form in ("%H:%M", "%I:%M%p", "%I%p"):
        with suppress(ValueError):
            return datetime.strptime(said.replace(" ", "").replace(".", ":", 1), form).time()
    raise InputError(f"{said!r} is not a time of day. Write it as 19:00 or 7pm.")


class Planner:
    """Gathers the dishes of one meal, then plans it."""

    def __init__(
        self,
        knowledge: Knowledge,
        serve_at: str | time | None = None,
        servings: float | None = None,
        cooks: int = 1,
        ovens: int = 1,
        units: str | None = None,
    ) -> None:
        if not all(1 <= number <= MOST_COOKS for number in (cooks, ovens)):
            raise InputError(f"There may be from 1 to {MOST_COOKS} cooks, and as many ovens.")
        self._serve_at = _time_of_day(serve_at) if isinstance(serve_at, str) else serve_at
        self._servings, self._cooks, self._ovens = checked_servings(servings), cooks, ovens
        self._lexicon, self._units = knowledge.lexicon, units
        self._dishes, self._served, self._notes = list[_PlannedDish](), list[_PlannedDish](), list[str]()

    def add(self, flow: Flow, find: FindSubRecipe) -> None:
        """Add a dish, with the recipes that it links to."""
        servings = self._servings
        if servings and (flow.serves_estimated or not flow.serves):
            how = f"scaled from an estimate of {flow.serves:g}" if flow.serves else "left at its own size"
            self._notes.append(f"{flow.recipe.title or 'A recipe'} states no servings, so it is {how}.")
        self._served.append(self._add(flow, servings / flow.serves if servings and flow.serves else 1, find, ()))

    def plan(self) -> Plan:
        """Schedule the dishes, and list what to buy."""
        serve_at, dishes = self._serve_at, self._dishes
        shopper = Shopper([dish.uses for dish in dishes], self._units)
        tasks = self._with_like_preparation_merged(shopper)
        if serve_at:
            self._spare_the_night(tasks, serve_at.hour * _HOUR + serve_at.minute * 60)
        report = ScheduleReport([dish.uses for dish in dishes], tasks, self._cooks, self._ovens, serve_at)
        guesses = (f"{dish.title}: {note}" for dish in dishes for note in slow_guesses(dish.uses))
        notes = tuple(dict.fromkeys((*self._oven_notes(report), *self._waiting_notes(report), *self._notes, *guesses)))
        clock = f"{serve_at:%H:%M}" if serve_at else None
        title = ", ".join(dish.title for dish in self._served) + (f", for {clock}" if clock else "")
        recipes, shopping = tuple(dish.title for dish in dishes), shopper.items([dish.bought for dish in dishes])
        return report.timeline(Plan, title, notes, recipes=recipes, serve_at=clock, shopping=shopping)

    def _add(self, flow: Flow, factor: float, find: FindSubRecipe, users: tuple[Flow, ...]) -> _PlannedDish:
        linked = sub_recipe_shares(FlowUses(checked_dish(flow), self._lexicon), find)
        shares = [each for each in linked if each.flow not in (flow, *users)]
        if shares and len(users) >= DEEPEST:
            raise InputError(f"{flow.recipe.title} is linked through more than {DEEPEST} recipes.")
        parts = [self._add(each.flow, factor * each.times, find, (*users, flow)) for each in shares]
        actions = len(flow.actions) + sum(len(dish.uses.flow.actions) for dish in self._dishes)
        if len(self._dishes) >= MOST_DISHES or actions > MOST_ACTIONS:
            raise InputError(f"A plan takes at most {MOST_DISHES} recipes, with {MOST_ACTIONS:,} actions in all.")
        if factor != 1 or self._units:
            flow = timed(FlowUses(scaled(flow, self._lexicon, factor=factor, units=self._units), self._lexicon)).flow
        name, taken = flow.recipe.title or flow.recipe.id or "Untitled recipe", {dish.title for dish in self._dishes}
        title = next(each for n in count(1) if (each := f"{name} ({n})" if n > 1 else name) not in taken)
        uses = FlowUses(replace(flow, recipe=replace(flow.recipe, title=title)), self._lexicon)
        made = {each.ingredient.id for each in shares if each.ingredient}
        dish = _PlannedDish(title, uses, worded_tasks(uses), [each for each in flow.ingredients if each.id not in made])
        for task in dish.tasks:
            # A cake is made when it leaves the oven, but it is not ready for the table.
            if (action := task.action) and action.action == "cool" and task.step is not None and not task.seconds:
                task.seconds = 60 * round(ActionCues(uses).of(action, action.celsius).estimate())
        haste = max((1 + task.attended for task, _ in _last_heatings(dish)), default=0)
        for task in dish.tasks:
            task.dish, task.haste = len(self._dishes), haste
        for share, part in zip(shares, parts, strict=True):
            node, step = share.ingredient and share.ingredient.id, share.link.step or 0
            later = (task for task in dish.tasks if task.action and (task.step or 0) >= step)
            taking = (task for task in dish.tasks if task.action and node in task.action.inputs)
            for task in list(taking if node else later) or dish.tasks[-1:]:
                task.needs.append(part.tasks[-1])
        if flow.total_minutes is None:
            self._notes.append(f"{title} has no steps, so the timeline leaves its making out.")
        self._dishes.append(dish)
        return dish

    def _with_like_preparation_merged(self, shopper: Shopper) -> list[CookTask]:
        """Return all tasks. Where dishes cut or peel one food alike, on the same day, that is done once for all."""
        alike: dict[object, list[tuple[_PlannedDish, Ingredient, list[CookTask]]]] = defaultdict(list)
        for dish in self._dishes:
            is_slow = any(task.seconds >= _LONG_WAIT for task in dish.tasks)
            for ingredient in dish.bought:
                if chain := _preparation(dish, ingredient):
                    verbs = tuple(task.action.action for task in chain if task.action)
                    alike[ingredient.food, verbs, is_slow and dish.title].append((dish, ingredient, chain))
        instead, merged = dict[CookTask, CookTask](), list[CookTask]()
        for (first, ingredient, kept), *others in (group for group in alike.values() if len(group) > 1):
            for _, _, chain in others:
                for task, same in zip(chain, kept, strict=True):
                    instead[task] = same
                    same.seconds += max(task.seconds - 30, 0)  # The board and the knife are out already.
            doing = " and ".join(task.action.action.replace("_", " ") for task in kept if task.action)
            amount = shopper.summed([ingredient, *(each for _, each, _ in others)], ingredient.food.name)
            titles = dict.fromkeys(dish.title for dish in (first, *(dish for dish, _, _ in others)))
            kept[0].text, kept[0].needs = f"{doing} {amount}, for {' and '.join(titles)}.", []
            for task in kept[1:]:
                task.text = ""
            merged += kept
        tasks = [task for dish in self._dishes for task in dish.tasks if task not in instead]
        for task in tasks:
            task.needs = list(dict.fromkeys(instead.get(each, each) for each in task.needs))
            task.follows = None if task.follows in instead else task.follows
        return list(dict.fromkeys((*merged, *tasks)))

    def _spare_the_night(self, tasks: Sequence[CookTask], serve_at: int) -> None:
        """Start in the evening any long cold wait that would have to be started at night."""
        schedule(tasks, self._cooks, self._ovens)
        for task in tasks:
            dish, start = self._dishes[task.dish], (serve_at + task.start) % _DAY
            is_cold = task.action and dish.uses.does(task.action, "chill", "soak")
            if is_cold and task.seconds >= _LONG_WAIT and not _MORNING <= start <= _BEDTIME:
                task.seconds += (start - _EVENING) % _DAY
                self._notes.append(f"{dish.title} waits longer than it has to, so that nothing is done at night.")

    def _oven_notes(self, report: ScheduleReport) -> Iterator[str]:
        """Say where dishes share an oven at a heat that is not their own, and where one has to go in first."""
        baked = [task for task in report.tasks if task.in_oven and task.seconds and task.celsius]
        for one, other in pairwise(sorted(baked, key=lambda task: task.oven)):
            apart, pause = abs((one.celsius or 0) - (other.celsius or 0)), other.start - one.end
            if one.dish != other.dish and one.oven == other.oven:
                first, second = (f"{self._dishes[t.dish].title} ({t.setting})" for t in (one, other))
                if apart > SAME_HEAT and pause < 2 * OVEN_CHANGE:
                    yield f"{first} cannot share the oven with {second}, so it goes in first."
                elif apart > SAME_HEAT / 3 and pause < 0:
                    yield f"{second} shares the oven with {first} at the latter's heat: check it as it cooks."

    def _waiting_notes(self, report: ScheduleReport) -> Iterator[str]:
        for dish in self._served:
            idle, end = max(((-task.end - work, task.end) for task, work in _last_heatings(dish)), default=(0, 0))
            if idle > _LONGEST_UNNOTED_WAIT:
                when = f"{report.clock(end)} and waits {idle // 60} min"
                yield f"{dish.title} comes off the heat at {when}: keep it warm, or reheat it."


def _last_heatings(dish: _PlannedDish) -> Iterator[tuple[CookTask, int]]:
    """Yield the last time that each part of a dish is on the heat, with the seconds of work that follow it."""
    after, superseded = defaultdict[CookTask, int](int), set[CookTask]()
    for task in reversed(dish.tasks):
        is_last = task not in superseded
        if (action := task.action) and action.step is not None and task.seconds:
            is_heating = dish.uses.does(action, "heat", "steep") and action.action not in _GETTING_READY
            if is_last and is_heating:
                yield task, after[task]
            is_last &= not (is_heating or (dish.uses.does(action, "chill") and task.seconds > 10 * 60))
        superseded.update(() if is_last else task.needs)
        after.update((needed, max(after[needed], after[task] + task.seconds)) for needed in task.needs)


def _preparation(dish: _PlannedDish, ingredient: Ingredient) -> list[CookTask]:
    """The tasks that only cut or peel an ingredient, before it meets any other."""
    chain, node = list[CookTask](), ingredient.id
    for task in dish.tasks if ingredient.amount else ():
        if (action := task.action) and node in action.inputs:
            is_plain = action.action != "cut" and dish.uses.does(action, "cut", "peel", "core", "seed")
            is_alone = all(each == node or each[0] == "e" for each in action.inputs)
            if not (is_plain and is_alone) or (action.step is not None and len(task.text.split()) > 5):
                break
            chain, node = [*chain, task], action.id
    # Its place in a step must not tie it to other work.
    return chain if all(each in chain or each.action is None for task in chain for each in task.needs) else []
