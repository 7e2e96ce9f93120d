"""Accuracy, with intervals that allow for the likeness of questions on one recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embed.common.intervals import Interval, resampled_means
from embed.prn.data import TASKS, ChoiceQuestion, Floats

Marks = NDArray[np.float64]
RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float
    questions: int


def right_answers(questions: Sequence[ChoiceQuestion], scores: Sequence[Floats]) -> Marks:
    """1 for each right answer and 0 for each wrong one. Choices that tie for the top share the mark."""
    tops = (row >= row.max() - 1e-6 for row in scores)
    return np.array([top[question.answer] / max(top.sum(), 1) for question, top in zip(questions, tops, strict=True)])


def average_accuracy(questions: Sequence[ChoiceQuestion], marks: Marks) -> float:
    """The mean over tasks of the mean mark."""
    tasks = np.array([question.task for question in questions])
    return float(np.mean([marks[tasks == task].mean() for task in TASKS if task in tasks]))


def estimates(questions: Sequence[ChoiceQuestion], marks: Marks) -> dict[str, Estimate]:
    """The mean mark for each task, and the `average` of several tasks. Intervals come from resampling recipes.

    Given the differences between two models' marks, this is a paired comparison.
    """
    recipes = np.array([question.procedure for question in questions])
    tasks = np.array([question.task for question in questions])
    found: dict[str, Estimate] = {}
    samples = []
    for task in (task for task in TASKS if task in tasks):
        own = tasks == task
        samples.append(resampled_means(marks, recipes, own.astype(float), seed=0, resamples=RESAMPLES))
        found[task] = estimate(float(marks[own].mean()), samples[-1], int(own.sum()))
    if len(found) > 1:
        found["average"] = estimate(average_accuracy(questions, marks), np.mean(samples, 0), len(questions))
    return found


def estimate(value: float, resampled: NDArray[np.floating[Any]], questions: int) -> Estimate:
    """Return a mean with the interval of its resampled values."""
    interval = Interval.around(value, resampled)
    return Estimate(interval.value, interval.low, interval.high, questions)
