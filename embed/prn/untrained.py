"""The two baselines that need no training."""

from collections.abc import Sequence

import numpy as np

from embed.common.arrays import Floats, unit
from embed.prn.data import BLANK, ChoiceQuestion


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
