"""Lists of candidates with one right answer each: what the blending network learns from."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from embed.common.arrays import Flags, Floats, Ints
from embed.rank.network import BlendNetwork

WIDTH = 56
LEADERS = 35
"""So many of a shortlist's first candidates are always in a list; the rest of its width is a sample."""


@dataclass(frozen=True)
class Lists:
    """The right answer is the first candidate of each list."""

    names: tuple[str, ...]
    """The name of each signal."""
    signals: Floats
    """(lists, WIDTH, signals), in float16."""
    stands_for: Floats
    """(lists, WIDTH): how many of the shortlist each candidate represents; 0 for padding."""
    held_out: Flags
    missed: int = 0
    """Held-out examples whose answer was not in the shortlist. They have no list, and count as failures."""

    def without(self, names: Collection[str]) -> "Lists":
        """The same lists with some signals silenced, for an ablation."""
        return replace(self, signals=self.signals * np.array([name not in names for name in self.names], np.float16))


def draw(shortlist: int, answer: int, generator: np.random.Generator) -> tuple[Ints, Floats]:
    """The positions in a shortlist that make one list, and how many candidates each stands for.

    Weighting the sample keeps the softmax an estimate of the one over the whole shortlist.
    """
    others = np.delete(np.arange(shortlist), answer)
    leaders, rest = others[:LEADERS], others[LEADERS:]
    sample = generator.permutation(rest)[: WIDTH - 1 - LEADERS]
    positions, stands_for = np.full(WIDTH, answer), np.zeros(WIDTH, np.float32)
    certain = 1 + len(leaders)
    positions[1 : certain + len(sample)] = np.concatenate([leaders, sample])
    stands_for[:certain] = 1
    stands_for[certain : certain + len(sample)] = len(rest) / max(len(sample), 1)
    return positions, stands_for


def mean_reciprocal_rank(network: BlendNetwork, lists: Lists) -> float:
    """Over the held-out examples. A tie counts as half a place."""
    rows = np.flatnonzero(lists.held_out)
    total = 0.0
    for part in np.array_split(rows, len(rows) // 256 + 1):
        signals = lists.signals[part].astype(np.float32)
        scores = network.score(signals.reshape(-1, len(lists.names))).reshape(signals.shape[:2])
        ahead = (1 + np.sign(scores[:, 1:] - scores[:, :1])) / 2
        total += float((1 / (1 + (ahead * lists.stands_for[part, 1:]).sum(axis=1))).sum())
    return total / max(len(rows) + lists.missed, 1)
