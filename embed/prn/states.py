"""What a memory holds for each ingredient after each step, and the state task, which teaches it.

The task asks after each step which state each ingredient is in, and whether the step acted on it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from embed.common.arrays import Flags, Floats
from embed.prn.data import Procedure, recipe_batches
from embed.prn.networks import ChoiceNetwork, Prn, StaticBidaf
from embed.prn.settings import NetworkSettings

_PADDING = -100


@dataclass(frozen=True, eq=False)
class MemoryTrace:
    """The memory while it reads one recipe of T steps and K ingredients."""

    states: Floats
    """[T + 1, K, width]. Row 0 is before the first step."""
    attention: Floats
    """[T, heads, K, K + 1]: from each ingredient to each ingredient and, last, to the step."""


@torch.no_grad()
def traces(network: StaticBidaf, procedures: Sequence[Procedure]) -> Iterator[tuple[Procedure, MemoryTrace]]:
    """Yield each procedure with its trace, the short ones first."""
    network.eval()
    for batch in recipe_batches(procedures, network.settings.batch_size):
        texts = network.texts(batch)
        followed = (part.cpu().numpy() for part in network.follow(texts, network.words(texts)))
        for procedure, states, attention in zip(batch, *followed, strict=True):
            steps, slots = len(procedure.steps), len(procedure.entities)
            trace = MemoryTrace(states[: steps + 1, :slots].copy(), attention[:steps, :, :slots, [*range(slots), -1]])
            yield procedure, trace


@torch.no_grad()
def read_changes(network: ChoiceNetwork, changes: Floats) -> Floats:
    """Return what some movements of slots say has happened, as vectors of length 1 or less.

    A network that was trained on states reads them itself: each vector is the root of its belief in each state, and
    no movement is no vector. Any other network's movements are only scaled.
    """
    if not isinstance(network, Prn) or not network.settings.states:
        return np.asarray(changes / max(float(np.linalg.norm(changes, axis=1).mean()), 1e-9), dtype=np.float32)
    beliefs = network.state_logits(changes)[:, 1:].softmax(-1).sqrt().numpy()
    return np.asarray(beliefs * changes.any(1, keepdims=True), dtype=np.float32)


def trackable(procedures: Iterable[Procedure], settings: NetworkSettings) -> list[Procedure]:
    """Return the procedures that have labels, and no step so long that the memory would miss its end."""
    return [each for each in procedures if each.states and max(map(len, each.words)) <= settings.words_remembered]


def state_loss(network: StaticBidaf, procedures: Sequence[Procedure]) -> Tensor:
    """Return the cross-entropy of the states plus that of being acted on, as the mean over steps and ingredients."""
    texts = network.texts(procedures)
    slots, _ = network.follow(texts, network.words(texts))
    logits = network.state_logits(slots[:, 1:] - slots[:, :1])
    labels = np.full((2, *logits.shape[:3]), _PADDING)
    for row, procedure in enumerate(procedures):
        labels[:, row, : len(procedure.steps), : len(procedure.entities)] = procedure.states, procedure.acted_on
    states, acted_on = torch.from_numpy(labels).to(logits.device)
    real = states != _PADDING
    of_states = cross_entropy(logits[real][:, 1:], states[real])
    return of_states + binary_cross_entropy_with_logits(logits[real][:, 0], acted_on[real].float())


@torch.no_grad()
def state_marks(network: StaticBidaf, procedures: Sequence[Procedure]) -> list[Flags]:
    """Return for each procedure whether each state is named rightly, from an ingredient's first change on.

    Before that, "raw" is too easy.
    """
    marks = {}
    for procedure, trace in traces(network, procedures):
        guesses = network.state_logits(trace.states[1:] - trace.states[0])[..., 1:].argmax(-1).cpu().numpy()
        truth = np.array(procedure.states)
        marks[procedure] = (guesses == truth)[truth != 0]
    return [marks[procedure] for procedure in procedures]
