"""Accuracy, with intervals that allow for the likeness of questions on one recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from embed.prn.data import TASKS, Floats, Question

Marks = NDArray[np.float64]
RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float
    questions: int


def right_answers(questions: Sequence[Question], scores: Sequence[Floats]) -> Marks:
    """1 for each right answer and 0 for each wrong one. Choices that tie for the top share the mark."""
    tops = (row >= row.max() - 1e-6 for row in scores)
    return np.array([top[question.answer] / max(top.sum(), 1) for question, top in zip(questions, tops, strict=True)])


def average_accuracy(questions: Sequence[Question], marks: Marks) -> float:
    """The mean over tasks of the mean mark."""
    tasks = np.array([question.task for question in questions])
    return float(np.mean([marks[tasks == task].mean() for task in TASKS if task in tasks]))


def estimates(questions: Sequence[Question], marks: Marks) -> dict[str, Estimate]:
    """The mean mark for each task, and the `average` of several tasks. Intervals come from resampling recipes.

    Given the differences between two models' marks, this is a paired comparison.
    """
    recipes = np.unique([question.procedure for question in questions], return_inverse=True)[1]
    count = int(recipes.max()) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    tasks = np.array([question.task for question in questions])
    found: dict[str, Estimate] = {}
    samples = []
    for task in (task for task in TASKS if task in tasks):
        own = tasks == task
        sums, sizes = draws @ np.bincount(recipes, marks * own), draws @ np.bincount(recipes, own)
        samples.append(np.where(sizes > 0, sums / np.maximum(sizes, 1), marks[own].mean()))
        found[task] = _estimate(float(marks[own].mean()), samples[-1], int(own.sum()))
    if len(found) > 1:
        found["average"] = _estimate(average_accuracy(questions, marks), np.mean(samples, 0), len(questions))
    return found


def _estimate(value: float, samples: Marks, questions: int) -> Estimate:
    low, high = np.percentile(samples, [2.5, 97.5])
    return Estimate(value, float(low), float(high), questions)
