"""The vectors of entities, as weighted sums of the rows of one table. A batch of them is one sparse product."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from pykeen.nn import Representation
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import numbered
from embed.flow.vectors import SAME_DISH, TITLED, FlowVectors
from embed.pykeen.factory import RELATIONS, FlowTriplesFactory

_SPREAD = 0.01
_FIXED_RELATIONS = {f"relation {name}": 0.75 for name in (TITLED, SAME_DISH)}
"""Left to learn, these would grow, and so sharp a softmax over flows and titles learns each recipe by heart."""
_RELATION_STARTS = {f"relation {name}": 1.0 for name in RELATIONS} | _FIXED_RELATIONS
_FEWEST_PARTS_TO_DROP = 5
"""A food or a title is too short to spare a term."""

unsaved = partial(nn.Buffer, persistent=False)
"""Marks a tensor that moves with its module, but follows from the triples, so is no part of the saved state."""


class Runs(nn.Module):
    """Finds runs of different lengths in a flat array."""

    def __init__(self, starts: Sequence[int]) -> None:
        super().__init__()
        self.starts = unsaved(torch.from_numpy(np.asarray(starts)))

    def forward(self, runs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the positions of the runs' entries, and the place in `runs` that each belongs to."""
        starts = self.starts[runs].long()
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


def swapped_ids(heads: Tensor, foods: Tensor, leaves: Tensor, entities: int) -> Tensor:
    """Return ids for EaT-PIM's heads with one food replaced. `leaves` counts through a head's foods, cyclically."""
    return heads + entities * (1 + foods + entities * leaves)


class BagRepresentation(Representation):
    """Sums the bag of each entity, as `embed.flow.bags` says. Terms that are not in `terms` add nothing."""

    def __init__(
        self,
        factory: FlowTriplesFactory,
        terms: Sequence[str],
        dimension: int,
        *,
        dropout: float,
        learn_gates: bool,
        start: FlowVectors | None,
    ) -> None:
        packed = factory.entities.bags
        super().__init__(max_id=len(packed), shape=dimension, unique=False)
        self.terms, self.gate_names = list(terms), ["", *sorted({*packed.gates(), *(start.gates if start else ())})]
        self.relation_starts = {} if factory.entities.leaves else _RELATION_STARTS
        self.fixed = {self.terms.index(term): value for term, value in _FIXED_RELATIONS.items() if self.relation_starts}
        self.term_dropout, self.start = dropout, start
        self._everything: tuple[int, Tensor] | None = None
        self.table = nn.Parameter(torch.empty(len(terms), dimension))
        self.gates = nn.Parameter(torch.empty(len(self.gate_names)), requires_grad=learn_gates)
        self.parts, self.part_entries = Runs(packed.part_starts), Runs(packed.entry_starts)
        rows, leaves = numbered(terms), factory.entities.leaves
        self.entries = unsaved(torch.from_numpy(np.frombuffer(packed.entries, np.int32)))
        self.term_rows = unsaved(torch.tensor([rows.get(term, -1) for term in packed.terms]))
        self.weights = unsaved(factory.part_weights())
        self.gate_sets, self.part_gates = map(unsaved, packed.gate_table(numbered(self.gate_names)))
        self.leaf_counts = unsaved(torch.zeros(len(packed), dtype=torch.int16))
        self.leaf_counts[list(leaves)] = torch.tensor([len(foods) for _, foods in leaves.values()], dtype=torch.int16)
        is_head = torch.zeros(len(packed), dtype=torch.bool).index_fill(0, factory.mapped_triples[:, 0], True)
        self.is_droppable = unsaved(is_head & (self.parts.starts.diff() >= _FEWEST_PARTS_TO_DROP))

    @torch.no_grad()
    def reset_parameters(self) -> None:
        """Start from small random vectors and equal gates, or from an earlier model. What that lacks starts small."""
        nn.init.normal_(self.table, std=_SPREAD)
        for term, value in self.relation_starts.items():
            self.table[self.terms.index(term)] = value
        nn.init.zeros_(self.gates)
        if self.start is not None:
            known = torch.tensor([term in self.start.rows for term in self.terms], device=self.table.device)
            self.table.copy_(self.table.new_tensor(self.start.look_up(self.terms)).where(known[:, None], self.table))
            self.gates.copy_(torch.tensor([self.start.gates.get(name, 0.0) for name in self.gate_names]))

    @torch.no_grad()
    def post_parameter_update(self) -> None:
        """Undo the step for the relations that are fixed."""
        for row, value in self.fixed.items():
            self.table[row] = value

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if self.training or (self._everything and self._everything[0] != self.table._version):
            self._everything = None
        if indices is None:
            return self._all_sums()
        ids, swaps = indices.reshape(-1) % self.max_id, indices.reshape(-1) // self.max_id
        (swapped,) = swaps.nonzero(as_tuple=True)
        if not len(swapped):
            return self._sums(ids).view(*indices.shape, *self.shape)
        plain, places = torch.unique(ids, return_inverse=True)
        heads, foods, leaves = ids[swapped], (swaps[swapped] - 1) % self.max_id, (swaps[swapped] - 1) // self.max_id
        old, new = self.parts.starts[heads] + leaves % self.leaf_counts[heads], self.parts.starts[foods]
        rows = self.term_rows[self.entries[self.part_entries.starts[torch.stack([new, old])]]]
        change = -functional.embedding(rows, self.table).diff(dim=0)[0] * self._weights(old)[:, None]
        sums = functional.embedding(places, self._sums(plain)).index_add(0, swapped, change)
        return sums.view(*indices.shape, *self.shape)

    def _all_sums(self) -> Tensor:
        """An evaluator asks for them once a batch, so they are kept for as long as the weights stay."""
        if self._everything and not torch.is_grad_enabled():
            return self._everything[1]
        ids = torch.arange(self.max_id, device=self.table.device)
        sums = torch.cat([self._sums(some) for some in torch.split(ids, 8192)])
        self._everything = None if self.training else (self.table._version, sums.detach())
        return sums

    def _sums(self, ids: Tensor) -> Tensor:
        parts, owners = self.parts(ids)
        positions, of_part = self.part_entries(parts)
        rows, owners = self.term_rows[self.entries[positions]], owners[of_part]
        kept = rows >= 0
        if self.training and self.term_dropout:
            kept &= (torch.rand(len(rows), device=rows.device) >= self.term_dropout) | ~self.is_droppable[ids][owners]
        (chosen,) = kept.nonzero(as_tuple=True)
        offsets = torch.searchsorted(owners[chosen], torch.arange(len(ids), device=ids.device))
        weights = self._weights(parts).index_select(0, of_part[chosen])
        return functional.embedding_bag(rows[chosen], self.table, offsets, mode="sum", per_sample_weights=weights)

    def _weights(self, parts: Tensor) -> Tensor:
        gates = self.gate_sets[self.part_gates[parts]]
        logs = self.gates.index_select(0, gates.flatten()).view_as(gates) * (gates > 0)
        return self.weights[parts] * logs.sum(dim=1).exp()


class RowRepresentation(Representation):
    """Single rows of the same table. So in EaT-PIM an action is one vector, as a relation and inside a flow."""

    def __init__(self, entities: BagRepresentation, terms: Sequence[str]) -> None:
        super().__init__(max_id=len(terms), shape=entities.shape, unique=False)
        self.table, rows = entities.table, numbered(entities.terms)
        self.rows = unsaved(torch.tensor([rows[term] for term in terms]))

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        rows = functional.embedding(self.rows, self.table, sparse=True)  # A dense gradient would fill the whole table.
        return rows if indices is None else functional.embedding(indices, rows)
