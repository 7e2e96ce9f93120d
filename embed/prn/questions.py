"""Makes cloze, coherence and ordering questions from procedures whose steps have items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from embed.prn.data import BLANK, SHOWN, ChoiceQuestion, EncodedRecipes, Procedure, Task, unit

Rows = NDArray[np.int64]
POOL = 1024
"""How many items of other recipes are weighed as distractors for one recipe."""
NEAR = 8
"""A distractor is drawn from this many of the best suited, so that questions vary."""
SAME = 0.999
"""Above this cosine, two items cannot be told apart."""
WRONG_ORDERS = list(permutations(range(SHOWN)))[1:]


@dataclass(frozen=True)
class _QuestionDraft:
    """Four items of one recipe in order, the place of the one to be replaced, and what could replace it."""

    rows: list[int]
    place: int
    foreign_items: Rows

    @property
    def others(self) -> list[int]:
        return self.rows[: self.place] + self.rows[self.place + 1 :]

    def with_item(self, row: int) -> tuple[int, ...]:
        return (*self.rows[: self.place], row, *self.rows[self.place + 1 :])


class QuestionMaker:
    """Makes questions on some procedures, with distractors from those procedures alone.

    Matched distractors come from the same stage of another recipe, and resemble the shown items about as much as the
    true item does, as often more as less. So neither the stage nor the likeness points to the answer, as far as the
    other recipes offer such items. Unmatched distractors are drawn at random.
    """

    def __init__(self, library: EncodedRecipes, procedures: Iterable[int], *, matched: bool = True) -> None:
        self._matched = matched
        self._directions = unit(library.items)
        self._steps = {number: _pictured(library.procedures[number]) for number in procedures}
        placed = [
            (row, _stage(step, len(steps)))
            for steps in self._steps.values()
            for step, rows in enumerate(steps)
            for row in rows
        ]
        self._rows = np.array([row for row, _ in placed], dtype=np.int64)
        self._stages = np.array([stage for _, stage in placed])

    def make(
        self, tasks: Sequence[Task], count: int, random: np.random.Generator, most_recipes: int | None = None
    ) -> list[ChoiceQuestion]:
        """Make up to `count` different questions of each task for each procedure that has four steps with items.

        With `most_recipes`, they are made for a random sample of the procedures.
        """
        made: list[ChoiceQuestion | None] = []
        numbers = [number for number, steps in self._steps.items() if len(steps) >= SHOWN]
        if most_recipes is not None and len(numbers) > most_recipes:
            numbers = random.choice(numbers, most_recipes, replace=False).tolist()
        for number in numbers:
            pool = self._pool(self._steps[number], random)
            made += [self._ask(task, number, pool, random) for task in tasks for _ in range(count)]
        return list(dict.fromkeys(filter(None, made)))

    def _pool(self, steps: Sequence[Sequence[int]], random: np.random.Generator) -> Rows:
        """Places in `_rows` of different items, none of which could pass for one of these steps."""
        places = random.choice(len(self._rows), min(POOL, len(self._rows)), replace=False)
        places = places[np.unique(self._rows[places], return_index=True)[1]]
        own = [row for rows in steps for row in rows]
        twins = (self._directions[self._rows[places]] @ self._directions[own].T).max(1) > SAME
        return np.asarray(places[~twins & ~np.isin(self._rows[places], own)])

    def _ask(self, task: Task, number: int, pool: Rows, random: np.random.Generator) -> ChoiceQuestion | None:
        steps = self._steps[number]
        chosen = np.sort(random.choice(len(steps), SHOWN, replace=False))
        rows = [steps[step][random.integers(len(steps[step]))] for step in chosen]
        if len(set(rows)) < SHOWN or (np.triu(self._directions[rows] @ self._directions[rows].T, 1) > SAME).any():
            return None
        if task == "ordering":
            orders = [WRONG_ORDERS[n] for n in random.choice(len(WRONG_ORDERS), SHOWN - 1, replace=False)]
            return _shuffled(task, number, (), tuple(rows), [tuple(rows[n] for n in o) for o in orders], random)
        if len(pool) < SHOWN - 1:
            return None
        place = int(random.integers(SHOWN))
        draft = _QuestionDraft(rows, place, self._at_stage(pool, _stage(chosen[place], len(steps))))
        if task == "cloze":
            wrong = [(row,) for row in self._distractors(draft, random)]
            return _shuffled(task, number, draft.with_item(BLANK), (rows[place],), wrong, random)
        shown = draft.with_item(self._odd_item(draft, random))
        return ChoiceQuestion(task, number, shown, tuple((row,) for row in shown), place)

    def _at_stage(self, pool: Rows, stage: float) -> Rows:
        if not self._matched:
            return self._rows[pool]
        nearest = np.argsort(np.abs(self._stages[pool] - stage), kind="stable")
        distances = np.abs(self._stages[pool[nearest]] - stage)
        return self._rows[pool[nearest[: max(NEAR, int((distances <= 0.15).sum()))]]]

    def _distractors(self, draft: _QuestionDraft, random: np.random.Generator) -> list[int]:
        """Return three foreign items, among which the true item takes a random rank by likeness to the shown."""
        if not self._matched:
            return [int(row) for row in random.choice(draft.foreign_items, SHOWN - 1, replace=False)]
        centre = self._directions[draft.others].mean(0)
        lead = self._directions[draft.foreign_items] @ centre - self._directions[draft.rows[draft.place]] @ centre
        closest = np.argsort(np.abs(lead))
        above, below = closest[lead[closest] > 0][:NEAR], closest[lead[closest] <= 0][:NEAR]
        rank = int(np.clip(random.integers(SHOWN), SHOWN - 1 - len(below), len(above)))
        picks = [*random.permutation(above)[:rank], *random.permutation(below)[: SHOWN - 1 - rank]]
        return [int(draft.foreign_items[pick]) for pick in picks]

    def _odd_item(self, draft: _QuestionDraft, random: np.random.Generator) -> int:
        """Return a foreign item that takes a random rank among the four items by likeness to the other three."""
        if not self._matched:
            return int(random.choice(draft.foreign_items))
        own = self._directions[draft.others]
        across = self._directions[draft.foreign_items] @ own.T
        lead = across.sum(1, keepdims=True) - (across + (own @ own.T).sum(1) - 1)
        miss = np.abs((lead > 0).sum(1) - random.integers(SHOWN))
        suited = np.flatnonzero(miss == miss.min())
        # Of those, the ones that stand out least: a rank alone would admit an item that is last by far.
        suited = suited[np.argsort(np.abs(lead[suited]).min(1))[:NEAR]]
        return int(draft.foreign_items[random.choice(suited)])


def split(procedures: Sequence[int], shares: Sequence[float], seed: int = 0) -> list[list[int]]:
    """The procedures, shuffled and divided in the given proportions."""
    shuffled = np.random.default_rng(seed).permutation(np.array(procedures, dtype=np.int64))
    ends = np.round(np.cumsum(shares) / sum(shares) * len(shuffled)).astype(int)
    return [sorted(part.tolist()) for part in np.split(shuffled, ends[:-1])]


def confined(
    questions: Sequence[ChoiceQuestion], library: EncodedRecipes, procedures: Iterable[int]
) -> list[ChoiceQuestion]:
    """The questions on `procedures`, less those with a distractor that only other procedures own."""
    inside = set(procedures)
    owned = {(number, row) for number, each in enumerate(library.procedures) for rows in each.items for row in rows}
    owned |= {(question.procedure, row) for question in questions for row in _own_items(question)}
    foreign = {row for _, row in owned} - {row for number, row in owned if number in inside}
    return [q for q in questions if q.procedure in inside and not any(foreign.intersection(c) for c in q.choices)]


def _own_items(question: ChoiceQuestion) -> set[int]:
    right = set(question.choices[question.answer or 0])
    return set(question.shown) - right if question.task == "coherence" else (set(question.shown) | right) - {BLANK}


def _pictured(procedure: Procedure) -> list[tuple[int, ...]]:
    return [rows for rows in procedure.items if rows]


def _stage(step: int, steps: int) -> float:
    return step / max(steps - 1, 1)


def _shuffled(
    task: Task,
    number: int,
    shown: tuple[int, ...],
    right: tuple[int, ...],
    wrong: Sequence[tuple[int, ...]],
    random: np.random.Generator,
) -> ChoiceQuestion:
    choices = [right, *wrong]
    order = random.permutation(len(choices)).tolist()
    return ChoiceQuestion(task, number, shown, tuple(choices[n] for n in order), order.index(0))
