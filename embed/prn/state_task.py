"""The state task: after each step, which state is each ingredient in, and did the step act on it?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from embed.common.arrays import Flags, Floats, Ints
from embed.common.intervals import resampled_means
from embed.prn.batches import Batcher
from embed.prn.data import EncodedRecipes, Procedure
from embed.prn.measures import RESAMPLES, Estimate, estimate
from embed.prn.networks import StaticBidaf
from embed.prn.settings import NetworkSettings

_PADDING = -100


@dataclass(frozen=True, eq=False)
class StateGuess:
    """What a network says of one recipe of T steps and K ingredients."""

    states: Ints
    """[T, K]"""
    acted_on: Flags
    """[T, K]"""


def trackable(library: EncodedRecipes, numbers: Iterable[int], settings: NetworkSettings) -> list[Procedure]:
    """Return those of some procedures that have labels, and no step so long that the memory would miss its end."""
    procedures = (library.procedures[number] for number in numbers)
    return [each for each in procedures if each.states and max(map(len, each.steps)) <= settings.words_remembered]


def state_loss(network: StaticBidaf, batcher: Batcher, procedures: Sequence[Procedure]) -> Tensor:
    """Return the cross-entropy of the states plus that of being acted on, as the mean over steps and ingredients."""
    logits = network.state_logits(batcher.texts(procedures))
    labels = np.full((2, *logits.shape[:3]), _PADDING)
    for row, procedure in enumerate(procedures):
        labels[:, row, : len(procedure.steps), : len(procedure.entities)] = procedure.states, procedure.acted_on
    states, acted_on = torch.from_numpy(labels).to(logits.device)
    real = states != _PADDING
    known = logits[real]
    return cross_entropy(known[:, 1:], states[real]) + binary_cross_entropy_with_logits(
        known[:, 0], acted_on[real].float()
    )


def guess_states(network: StaticBidaf, batcher: Batcher, procedures: Sequence[Procedure]) -> list[StateGuess]:
    """Return the network's answers for each procedure, in order."""
    network.eval()
    guesses = {}
    with torch.no_grad():
        for group in recipe_groups(procedures, network.settings.batch_size):
            logits = network.state_logits(batcher.texts([procedures[number] for number in group])).cpu().numpy()
            for number, padded in zip(group, logits, strict=True):
                own = padded[: len(procedures[number].steps), : len(procedures[number].entities)]
                guesses[number] = StateGuess(own[..., 1:].argmax(-1), own[..., 0] > 0)
    return [guesses[number] for number in range(len(procedures))]


def state_marks(procedure: Procedure, guess: StateGuess) -> Flags:
    """Return whether each state was right, from an ingredient's first change on. Before that, "raw" is too easy."""
    truth = np.array(procedure.states)
    return np.asarray((guess.states == truth)[truth != 0])


def state_accuracy(network: StaticBidaf, batcher: Batcher, procedures: Sequence[Procedure]) -> float:
    """Return the share of right states over some labelled procedures."""
    marks = np.concatenate(list(map(state_marks, procedures, guess_states(network, batcher, procedures))))
    return float(marks.mean()) if len(marks) else 0.0


def state_estimate(marks: Sequence[Flags | Floats]) -> Estimate:
    """Return the mean of some recipes' marks, with its interval from resampling the recipes."""
    values, recipes = np.concatenate(marks).astype(float), np.repeat(range(len(marks)), list(map(len, marks)))
    return estimate(float(values.mean()), resampled_means(values, recipes, seed=0, resamples=RESAMPLES), len(values))


def recipe_groups(
    procedures: Sequence[Procedure], size: int, random: np.random.Generator | None = None
) -> Iterator[list[int]]:
    """Yield the numbers of the procedures in batches of similar shape, which wastes less on padding."""
    blur = random.uniform(0.8, 1.25, len(procedures)) if random else np.ones(len(procedures))
    longest = [max(map(len, each.steps), default=0) for each in procedures] * blur
    order = np.lexsort((longest, np.array([min(len(each.steps), 12) for each in procedures]))).tolist()
    return (order[start : start + size] for start in range(0, len(order), size))
