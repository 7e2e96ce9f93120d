"""Weighted sums of table rows, kept as one sparse matrix."""

from array import array
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Runs(nn.Module):
    """Finds runs of different lengths in a flat array."""

    starts: Tensor
    lengths: Tensor

    def __init__(self, lengths: Iterable[int]) -> None:
        super().__init__()
        sizes = torch.from_numpy(np.fromiter(lengths, dtype=np.int64))
        self.register_buffer("lengths", sizes, persistent=False)
        self.register_buffer("starts", sizes.cumsum(0) - sizes, persistent=False)

    def forward(self, runs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The positions of the runs' entries, the place in `runs` that each belongs to, and where each run begins."""
        lengths = self.lengths[runs]
        offsets = lengths.cumsum(0) - lengths
        owners = torch.repeat_interleave(lengths)
        return torch.arange(len(owners), device=runs.device) + (self.starts[runs] - offsets)[owners], owners, offsets


class Bags(nn.Module):
    """For each of many things, the rows of a table that it is the sum of, and their weights."""

    rows: Tensor
    weights: Tensor

    def __init__(self, bags: Iterable[Iterable[tuple[int, float]]]) -> None:
        super().__init__()
        rows, weights, lengths = array("i"), array("f"), array("i")
        for bag in bags:
            before = len(rows)
            for row, weight in bag:
                rows.append(row)
                weights.append(weight)
            lengths.append(len(rows) - before)
        self.runs = Runs(lengths)
        self.register_buffer("rows", torch.from_numpy(np.frombuffer(rows, np.int32)), persistent=False)
        self.register_buffer("weights", torch.from_numpy(np.frombuffer(weights, np.float32)), persistent=False)

    def __len__(self) -> int:
        return len(self.runs.lengths)

    def forward(self, table: Tensor, bags: Tensor) -> Tensor:
        """The (bags, dimension) sums. The table's gradient is sparse, with one row for each that was used."""
        positions, _, offsets = self.runs(bags)
        used, rows = distinct(self.rows[positions], len(table))
        local = functional.embedding(used, table, sparse=True)
        return functional.embedding_bag(rows, local, offsets, mode="sum", per_sample_weights=self.weights[positions])


def distinct(numbers: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Like `unique(return_inverse=True)` for numbers under a limit, without its sort."""
    present = torch.zeros(limit, dtype=torch.bool, device=numbers.device)
    present[numbers] = True
    return present.nonzero().squeeze(1), present.cumsum(0)[numbers] - 1
