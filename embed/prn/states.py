"""What a PRN's memory holds for each ingredient after each step."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from embed.prn.batches import Batcher
from embed.prn.data import EncodedRecipes, Floats
from embed.prn.networks import ChoiceNetwork, Prn

BATCH = 32


@dataclass(frozen=True, eq=False)
class MemoryTrace:
    """The memory while it reads one recipe of T steps and K ingredients."""

    states: Floats
    """[T + 1, K, width]. Row 0 is before the first step."""
    attention: Floats
    """[T, heads, K, K + 1]: from each ingredient to each ingredient and, last, to the step."""


def traces(network: Prn, library: EncodedRecipes) -> Iterator[MemoryTrace]:
    """The trace of each procedure, in order."""
    batcher = Batcher.of(library, network.settings, network.device)
    network.eval()
    for start in range(0, len(library.procedures), BATCH):
        procedures = library.procedures[start : start + BATCH]
        texts = batcher.texts(procedures)
        with torch.no_grad():
            states, attention = (part.cpu().numpy() for part in network.follow(texts, network.words(texts)))
        for procedure, own_states, own_attention in zip(procedures, states, attention, strict=True):
            steps, slots = len(procedure.steps), len(procedure.entities)
            yield MemoryTrace(
                own_states[: steps + 1, :slots].copy(), own_attention[:steps, :, :slots][..., [*range(slots), -1]]
            )


def read_changes(network: ChoiceNetwork, changes: Floats) -> Floats:
    """Return what some movements of slots say has happened, as vectors of length 1 or less.

    A network that was trained on states reads them itself: each vector is the root of its belief in each state, and
    no movement is no vector. Any other network's movements are only scaled.
    """
    if not isinstance(network, Prn) or not network.settings.states:
        return np.asarray(changes / max(float(np.linalg.norm(changes, axis=1).mean()), 1e-9), dtype=np.float32)
    with torch.no_grad():
        beliefs = network.read_movement(torch.from_numpy(changes))[:, 1:].softmax(-1).sqrt().numpy()
    return np.asarray(beliefs * changes.any(1, keepdims=True), dtype=np.float32)
