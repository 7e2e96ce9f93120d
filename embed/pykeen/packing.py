"""Many bags as flat arrays of numbers. As text, a place would take kilobytes."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn

from embed.flow.bags import MOST_GATES, Bag


class PackedBags:
    """Takes bags one at a time, and numbers their terms and gates. Gate 0 is no gate."""

    def __init__(self) -> None:
        self.terms: dict[str, int] = defaultdict(count().__next__)
        self._gate_sets: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self.entries, self.weights = array("i"), array("f")
        """The term of each entry, and the weight of each part."""
        self.entry_counts, self.part_counts, self._part_gates = array("i"), array("i"), array("i")

    def __len__(self) -> int:
        return len(self.part_counts)

    def add(self, bag: Bag) -> None:
        """Append one bag."""
        number = self.terms.__getitem__
        for terms, gates, weight in bag:
            self.entries.extend(map(number, terms))
            self.entry_counts.append(len(terms))
            self._part_gates.append(self._gate_sets[gates])
            self.weights.append(weight)
        self.part_counts.append(len(bag))

    def gates(self) -> list[str]:
        """Return the names of the gates."""
        return sorted({gate for gates in self._gate_sets for gate in gates})

    def gate_table(self, numbers: dict[str, int]) -> tuple[Tensor, Tensor]:
        """Return the distinct sets of gates, padded with 0, and the set of each part."""
        sets = [[numbers[gate] for gate in gates] + [0] * (MOST_GATES - len(gates)) for gates in self._gate_sets]
        return torch.tensor(sets), torch.from_numpy(np.frombuffer(self._part_gates, np.int32))

    def uses(self) -> list[int]:
        """Return how often each term occurs."""
        pieces = np.array_split(np.frombuffer(self.entries, np.int32), 16)  # `bincount` copies to 64 bits.
        return [*map(int, np.sum([np.bincount(piece, minlength=len(self.terms)) for piece in pieces], axis=0))]


class Runs(nn.Module):
    """Finds runs of different lengths in a flat array."""

    starts: Tensor

    def __init__(self, lengths: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("starts", torch.from_numpy(np.concatenate([[0], np.cumsum(lengths)])), persistent=False)

    def forward(self, runs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the positions of the runs' entries, and the place in `runs` that each belongs to."""
        starts = self.starts[runs]
        lengths = self.starts[runs + 1] - starts
        owners = torch.repeat_interleave(lengths)
        return torch.arange(len(owners), device=runs.device) + (starts + lengths - lengths.cumsum(0))[owners], owners


def distinct(numbers: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Like `unique(return_inverse=True)` for numbers under a limit, without its sort."""
    present = torch.zeros(limit, dtype=torch.bool, device=numbers.device)
    present[numbers] = True
    found = present.nonzero().squeeze(1)
    places = torch.empty(limit, dtype=torch.long, device=numbers.device)
    places[found] = torch.arange(len(found), device=numbers.device)
    return found, places[numbers]
