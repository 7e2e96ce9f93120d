"""Makes cloze, coherence and ordering questions from procedures whose steps have items, and keeps splits apart."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.random import Generator

from embed.common.arrays import Floats, Ints, unit
from embed.prn.data import BLANK, SHOWN, ChoiceQuestion, Member, Procedure, Questions, in_order
from embed.prn.settings import Task

POOL = 1024
"""How many items of other recipes are weighed as distractors for one recipe."""
NEAR = 8
"""A distractor is drawn from this many of the best suited, so that questions vary."""
SAME = 0.999
"""Above this cosine, two items cannot be told apart."""
WRONG_ORDERS = list(permutations(range(SHOWN)))[1:]
PER_EPOCH, PER_TEST = 2048, 1024
"""About how many questions are made, if one for each recipe and task would be fewer."""
MOST = 8
"""Questions for one recipe and task. More would mostly repeat each other."""


class QuestionMaker:
    """Makes questions on some procedures, with distractors from those procedures alone.

    Matched distractors come from the same stage of another recipe, and resemble the shown items about as much as the
    true item does, as often more as less. So neither the stage nor the likeness points to the answer, as far as the
    other recipes offer such items. Unmatched distractors are drawn at random.
    """

    def __init__(self, items: Floats, procedures: Iterable[Procedure], *, matched: bool = True) -> None:
        self._matched, self._directions = matched, unit(items)
        self._steps = {procedure: [rows for rows in procedure.items if rows] for procedure in procedures}
        staged = [(rows, _stage(n, steps)) for steps in self._steps.values() for n, rows in enumerate(steps)]
        self._rows = np.array([row for rows, _ in staged for row in rows], dtype=np.int64)
        self._stages = np.array([stage for rows, stage in staged for _ in rows])

    def make(self, tasks: Sequence[Task], count: int, random: Generator, most_recipes: int | None = None) -> Questions:
        """Make up to `count` different questions of each task for each procedure that has four steps with items.

        With `most_recipes`, they are made for a random sample of the procedures.
        """
        made: list[ChoiceQuestion | None] = []
        procedures = [procedure for procedure in self._steps if procedure.can_be_asked]
        if most_recipes is not None and len(procedures) > most_recipes:
            procedures = in_order(procedures, random.choice(len(procedures), most_recipes, replace=False))
        for procedure in procedures:
            pool = self._pool([row for rows in procedure.items for row in rows], random)
            made += [self._ask(task, procedure, pool, random) for task in tasks for _ in range(count)]
        return list(dict.fromkeys(filter(None, made)))

    def _pool(self, own: list[int], random: Generator) -> Ints:
        """Places in `_rows` of different items, none of which could pass for one of a recipe's `own`."""
        places = random.choice(len(self._rows), min(POOL, len(self._rows)), replace=False)
        places = places[np.unique(self._rows[places], return_index=True)[1]]
        twins = (self._directions[self._rows[places]] @ self._directions[own].T).max(1) > SAME
        return np.asarray(places[~twins & ~np.isin(self._rows[places], own)])

    def _ask(self, task: Task, procedure: Procedure, pool: Ints, random: Generator) -> ChoiceQuestion | None:
        def shuffled(shown: tuple[int, ...], *right_then_wrong: tuple[int, ...]) -> ChoiceQuestion:
            order = random.permutation(SHOWN).tolist()
            return ChoiceQuestion(task, procedure, shown, tuple(in_order(right_then_wrong, order)), order.index(0))

        steps = self._steps[procedure]
        chosen = np.sort(random.choice(len(steps), SHOWN, replace=False))
        rows = [steps[step][random.integers(len(steps[step]))] for step in chosen]
        if len(set(rows)) < SHOWN or (np.triu(self._directions[rows] @ self._directions[rows].T, 1) > SAME).any():
            return None
        if task == "ordering":
            orders = in_order(WRONG_ORDERS, random.choice(len(WRONG_ORDERS), SHOWN - 1, replace=False))
            return shuffled((), tuple(rows), *(tuple(in_order(rows, order)) for order in orders))
        if len(pool) < SHOWN - 1:
            return None
        place = int(random.integers(SHOWN))
        before, true, after = rows[:place], rows[place], rows[place + 1 :]
        foreign = self._at_stage(pool, _stage(chosen[place], steps))
        if task == "cloze":
            wrong = self._distractors(foreign, before + after, true, random)
            return shuffled((*before, BLANK, *after), (true,), *((row,) for row in wrong.tolist()))
        shown = (*before, self._odd_item(foreign, before + after, random), *after)
        return ChoiceQuestion(task, procedure, shown, tuple((row,) for row in shown), place)

    def _at_stage(self, pool: Ints, stage: float) -> Ints:
        if not self._matched:
            return self._rows[pool]
        distances = np.abs(self._stages[pool] - stage)
        return self._rows[pool[np.argsort(distances, kind="stable")[: max(NEAR, int((distances <= 0.15).sum()))]]]

    def _distractors(self, foreign: Ints, shown: list[int], true: int, random: Generator) -> Ints:
        """Return three foreign items, among which the true item takes a random rank by likeness to the shown."""
        if not self._matched:
            return random.choice(foreign, SHOWN - 1, replace=False)
        centre = self._directions[shown].mean(0)
        lead = self._directions[foreign] @ centre - self._directions[true] @ centre
        closest = np.argsort(np.abs(lead))
        above, below = closest[lead[closest] > 0][:NEAR], closest[lead[closest] <= 0][:NEAR]
        rank = int(np.clip(random.integers(SHOWN), SHOWN - 1 - len(below), len(above)))
        return foreign[[*random.permutation(above)[:rank], *random.permutation(below)[: SHOWN - 1 - rank]]]

    def _odd_item(self, foreign: Ints, shown: list[int], random: Generator) -> int:
        """Return a foreign item that takes a random rank among the four items by likeness to the other three."""
        if not self._matched:
            return int(random.choice(foreign))
        own = self._directions[shown]
        across = self._directions[foreign] @ own.T
        lead = across.sum(1, keepdims=True) - (across + (own @ own.T).sum(1) - 1)
        miss = np.abs((lead > 0).sum(1) - random.integers(SHOWN))
        suited = np.flatnonzero(miss == miss.min())
        # Of those, the ones that stand out least: a rank alone would admit an item that is last by far.
        suited = suited[np.argsort(np.abs(lead[suited]).min(1))[:NEAR]]
        return int(foreign[random.choice(suited)])


@dataclass(frozen=True)
class TrainingSplit:
    """Given questions, and more that are made where steps have items. No recipe's items cross to another side."""

    procedures: Sequence[Procedure]
    items: Floats
    tasks: Sequence[Task]
    given: Sequence[ChoiceQuestion] = ()
    most_recipes: int | None = None
    """Questions for an epoch, or for validation, are made for at most so many recipes."""

    def epoch_questions(self, side: Sequence[Procedure]) -> Callable[[Generator], Questions]:
        """Return what gives an epoch's questions. Made ones are new every time, so they cannot be learned by heart.

        A given question is left out if one of its distractors belongs only to procedures of other sides.
        """
        inside = set(side)
        owned = {(each, row) for each in self.procedures for rows in each.items for row in rows}
        owned |= {(question.procedure, row) for question in self.given for row in _own_items(question)}
        foreign = {row for _, row in owned} - {row for procedure, row in owned if procedure in inside}
        given = [each for each in questions_on(side, self.given) if all(map(foreign.isdisjoint, each.choices))]
        make = self._maker(side, PER_EPOCH)
        return lambda random: [*given, *make(random)]

    def fixed_questions(self, side: Sequence[Procedure]) -> list[ChoiceQuestion]:
        """The given questions and made ones, the same every time. A few hundred alone would pick an epoch by luck."""
        return [*questions_on(side, self.given), *self._maker(side, PER_TEST)(np.random.default_rng(0))]

    def _maker(self, side: Sequence[Procedure], wanted: int) -> Callable[[Generator], Questions]:
        # Matching would hide what a test of given questions rewards, such as that a first step lists ingredients.
        maker = QuestionMaker(self.items, side, matched=not self.given)
        wanted = wanted if self.most_recipes is None else self.most_recipes * len(self.tasks)
        count = min(MOST, -(-wanted // max(len(side) * len(self.tasks), 1)))
        return lambda random: maker.make(self.tasks, count, random, self.most_recipes)


def questions_on(procedures: Iterable[Procedure], questions: Iterable[ChoiceQuestion]) -> list[ChoiceQuestion]:
    """Those of the questions that are about one of the procedures."""
    inside = set(procedures)
    return [question for question in questions if question.procedure in inside]


def split(procedures: Sequence[Member], shares: Sequence[float], seed: int = 0) -> list[list[Member]]:
    """The procedures, divided at random in the given proportions. Each part keeps their order."""
    shuffled = np.random.default_rng(seed).permutation(len(procedures))
    ends = np.round(np.cumsum(shares) / max(sum(shares), 1e-9) * len(shuffled)).astype(int)
    return [in_order(procedures, np.sort(part)) for part in np.split(shuffled, ends[:-1])]


def _own_items(question: ChoiceQuestion) -> set[int]:
    right = set(question.choices[question.answer or 0])
    return set(question.shown) - right if question.task == "coherence" else (set(question.shown) | right) - {BLANK}


def _stage(step: int, steps: Sequence[object]) -> float:
    return step / max(len(steps) - 1, 1)
