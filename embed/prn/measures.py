"""Accuracy, with intervals that allow for the likeness of questions on one recipe, and two untrained baselines."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from embed.common.arrays import Flags, Floats, Interval, resampled_means, unit
from embed.prn.data import BLANK, ChoiceQuestion
from embed.prn.settings import TASKS

AVERAGE = "average"
_resampled = partial(resampled_means, seed=0, resamples=2000)


def right_answers(questions: Sequence[ChoiceQuestion], scores: Sequence[Floats]) -> Floats:
    """1 for each right answer and 0 for each wrong one. Choices that tie for the top share the mark."""
    tops = (row >= row.max() - 1e-6 for row in scores)
    return np.array([top[question.answer] / max(top.sum(), 1) for question, top in zip(questions, tops, strict=True)])


def average_accuracy(questions: Sequence[ChoiceQuestion], marks: Floats) -> float:
    """The mean over tasks of the mean mark."""
    tasks = np.array([question.task for question in questions])
    return float(np.mean([marks[tasks == task].mean() for task in TASKS if task in tasks]))


def estimates(questions: Sequence[ChoiceQuestion], marks: Floats) -> dict[str, Interval]:
    """The mean mark for each task, and the average of several tasks. Intervals come from resampling recipes.

    Given the differences between two models' marks, this is a paired comparison.
    """
    numbers = {recipe: number for number, recipe in enumerate(question.procedure for question in questions)}
    recipes = np.array([numbers[question.procedure] for question in questions])
    tasks = np.array([question.task for question in questions])
    samples = {task: _resampled(marks, recipes, (tasks == task).astype(float)) for task in TASKS if task in tasks}
    found: dict[str, Interval] = {task: Interval.around(marks[tasks == task].mean(), samples[task]) for task in samples}
    if len(found) > 1:
        found[AVERAGE] = Interval.around(average_accuracy(questions, marks), np.mean(list(samples.values()), 0))
    return found


def state_estimate(marks: Sequence[Flags | Floats]) -> Interval:
    """The mean of the marks of some recipes, an array for each."""
    values, recipes = np.concatenate(marks).astype(float), np.repeat(range(len(marks)), list(map(len, marks)))
    return Interval.around(values.mean(), _resampled(values, recipes))


def hasty_student(items: Floats, question: ChoiceQuestion) -> Floats:
    """Scores that ignore the recipe (Yagcioglu et al., 2018).

    It picks the item most like those shown, the one least like the rest, or the order with the most alike neighbours.
    """
    choices = unit(items[np.array(question.choices)])
    if question.task == "ordering":
        return np.asarray((choices[:, 1:] * choices[:, :-1]).sum((1, 2)))
    shown = unit(items[[row for row in question.shown if row != BLANK]])
    likeness = np.asarray(choices[:, 0] @ shown.mean(0))
    return likeness if question.task == "cloze" else -likeness


def match_steps(items: Floats, steps: Floats, question: ChoiceQuestion) -> Floats:
    """Scores from items and steps [T, features] that share a space, as SigLIP's photos and texts do.

    Each choice implies a sequence of items: with the blank filled, without the odd one, or in that order. Its score
    is the mean cosine of that sequence's best alignment with the steps.
    """
    described = unit(steps)
    sequences = (_implied(question, choice) for choice in question.choices)
    return np.array([_alignment(unit(items[rows]) @ described.T) for rows in sequences], dtype=np.float32)


def _implied(question: ChoiceQuestion, choice: Sequence[int]) -> list[int]:
    if question.task == "cloze":
        return [choice[0] if row == BLANK else row for row in question.shown]
    if question.task == "coherence":
        return [row for row in question.shown if row != choice[0]] or list(choice)
    return list(choice)


def _alignment(cosines: Floats) -> float:
    """The best mean of one cosine from each row, with the columns rising; they may repeat if there are too few."""
    count, steps = cosines.shape
    best = cosines[0]
    for row in cosines[1:]:
        so_far = np.maximum.accumulate(best)
        best = row + (np.append(-np.inf, so_far[:-1]) if steps >= count else so_far)
    return float(best.max() / count)
