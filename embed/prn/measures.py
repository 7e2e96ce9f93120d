"""Accuracy, with intervals that allow for the likeness of questions on one recipe."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from embed.common.arrays import Flags, Floats
from embed.common.intervals import Interval, resampled_means
from embed.prn.data import ChoiceQuestion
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
