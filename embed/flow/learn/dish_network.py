"""The dish model as a PyKEEN model. `embed.flow.dish` computes the same in NumPy."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import count

import numpy as np
import torch
from pykeen.losses import CrossEntropyLoss
from pykeen.nn import Representation
from pykeen.triples import KGInfo
from pykeen.utils import NoRandomSeedNecessary
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import numbered
from embed.flow.dish import DishModel, quantised
from embed.flow.dish_features import GATES, WeightedNode
from embed.flow.learn.bags import Runs, distinct
from embed.flow.learn.loop import Learner
from embed.flow.learn.optimizer import RowAdam
from embed.flow.learn.slot_network import SlotInteraction
from embed.flow.saved import TrainingRecord
from embed.flow.settings import DishSettings

MOST_TERMS = 24_000
"""The commonest are kept."""
SPREAD = 0.01


class PackedNodes:
    """The nodes of many flows and titles, as flat arrays of numbers. It reads them one at a time, and keeps no text."""

    def __init__(self, items: Iterable[Sequence[WeightedNode]]) -> None:
        self.term_numbers: dict[str, int] = defaultdict(count().__next__)
        self.gate_numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        terms, gates, term_counts, node_counts = array("i"), array("i"), array("i"), array("i")
        for nodes in items:
            terms.extend([self.term_numbers[term] for node in nodes for term in node.terms])
            gates.extend([self.gate_numbers[gate] for node in nodes for gate in node.gates])
            term_counts.extend([len(node.terms) for node in nodes])
            node_counts.append(len(nodes))
        self.terms, self.gates, self.term_counts, self.node_counts = (
            np.frombuffer(values, np.int32) for values in (terms, gates, term_counts, node_counts)
        )

    def common_terms(self, fewest: int) -> list[str]:
        """Return the terms that are used at least so often, commonest first."""
        uses = np.bincount(self.terms, minlength=len(self.term_numbers)).tolist()
        ranked = sorted((-uses[number], term) for term, number in self.term_numbers.items() if uses[number] >= fewest)
        return [term for _, term in ranked[:MOST_TERMS]]


class GatedRepresentation(Representation):
    """Flows and titles as gated sums of their nodes' terms. A batch of them is one sparse product."""

    rows: Tensor
    nodes: Tensor
    node_gates: Tensor

    def __init__(self, packed: PackedNodes, terms: Sequence[str], gates: Sequence[str], settings: DishSettings) -> None:
        super().__init__(max_id=len(packed.node_counts), shape=settings.dimension, unique=False)
        term_rows, gate_rows = numbered(terms), numbered(gates)
        rows = np.array([term_rows.get(term, -1) for term in packed.term_numbers], np.int32)[packed.terms]
        nodes = np.repeat(np.arange(len(packed.term_counts), dtype=np.int32), packed.term_counts)[rows >= 0]
        ends = np.searchsorted(nodes, np.cumsum(packed.node_counts, dtype=np.int32))
        node_gates = np.array([gate_rows[gate] for gate in packed.gate_numbers], np.int32)[packed.gates]
        self.runs = Runs(np.diff(ends, prepend=0))
        data = {"rows": rows[rows >= 0], "nodes": nodes, "node_gates": node_gates.reshape(-1, GATES)}
        for name, values in data.items():
            self.register_buffer(name, torch.from_numpy(values), persistent=False)
        self.table = nn.Parameter(torch.empty(len(terms), settings.dimension))
        self.gates = nn.Parameter(torch.empty(len(gates)))
        self.term_dropout = settings.dropout

    def reset_parameters(self) -> None:
        """Start with small vectors and equal weights."""
        nn.init.normal_(self.table, std=SPREAD)
        nn.init.zeros_(self.gates)

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            indices = torch.arange(self.max_id, device=self.table.device)
        positions, owners, _ = self.runs(indices.reshape(-1))
        if self.training:
            # Flows come first. A title is too short to spare a word.
            is_title = indices.reshape(-1)[owners] >= self.max_id // 2
            kept = is_title | (torch.rand(len(positions), device=positions.device) >= self.term_dropout)
            positions, owners = positions[kept], owners[kept]
        offsets = torch.searchsorted(owners, torch.arange(indices.numel(), device=owners.device))
        used, rows = distinct(self.rows[positions].long(), len(self.table))
        gates = self.node_gates[self.nodes[positions]]
        weights = (self.gates.index_select(0, gates.flatten()).view_as(gates) * (gates > 0)).sum(dim=1).exp()
        local = functional.embedding(used, self.table, sparse=True)
        sums = functional.embedding_bag(rows, local, offsets, mode="sum", per_sample_weights=weights)
        return sums.view(*indices.shape, *self.shape)


class DishNetwork(Learner):  # type: ignore[no-untyped-call]
    """Three InfoNCE losses by cosine, each among the recipes of a batch.

    A flow picks out its title, a title its flow, and another flow for the same dish picks out this one. `packed` holds
    the flows, and then their titles in the same order. `dishes` numbers each flow's dish, and `gates` begins with "".
    """

    title = "the dish model"
    dishes: Tensor
    by_dish: Tensor

    def __init__(
        self,
        packed: PackedNodes,
        dishes: Sequence[int],
        terms: Sequence[str],
        gates: Sequence[str],
        settings: DishSettings,
    ) -> None:
        vectors = GatedRepresentation(packed, terms, gates, settings)
        super().__init__(
            triples_factory=KGInfo(vectors.max_id, 0, create_inverse_triples=False),
            interaction=SlotInteraction(),
            entity_representations=vectors,
            relation_representations=[],
            loss=CrossEntropyLoss(),
            random_seed=NoRandomSeedNecessary,
        )
        self.vectors, self.settings, self.examples = vectors, settings, vectors.max_id // 2
        self.keys = {"terms": terms, "gates": gates}
        self.register_buffer("dishes", torch.tensor(dishes), persistent=False)
        self.register_buffer("by_dish", self.dishes.argsort(stable=True), persistent=False)
        self.dish_runs = Runs(torch.bincount(self.dishes).tolist())

    def optimizer(self) -> torch.optim.Optimizer:
        """Steps on the gates, and on the touched rows of the table."""
        rate = self.settings.learning_rate
        return RowAdam([self.vectors.table], [self.vectors.gates], rate, rate, self.settings.weight_decay)

    def batch_loss(self, examples: Tensor) -> Tensor:
        """The mean of the two losses on titles, plus the weighted loss on flows for the same dish."""
        dishes = self.dishes[examples]
        draws = torch.randint(2**62, dishes.shape, device=dishes.device) % self.dish_runs.lengths[dishes]
        (paired,) = (self.dish_runs.lengths[dishes] > 1).nonzero(as_tuple=True)
        others = self.by_dish[self.dish_runs.starts[dishes] + draws][paired]
        vectors = functional.normalize(self.vectors(torch.cat([examples, examples + self.examples, others])))
        flows, titles, same = vectors.tensor_split([len(examples), 2 * len(examples)])
        flows = flows / self.settings.temperature
        scores = flows @ titles.T
        loss = -(scores.log_softmax(dim=1).diagonal() + scores.log_softmax(dim=0).diagonal()).mean() / 2
        if len(paired):
            loss = loss + self.settings.same_dish_weight * functional.cross_entropy(same @ flows.T, paired)
        return loss

    def export(self) -> DishModel:
        """Return the present weights, for NumPy."""
        arrays = {
            **quantised(self.vectors.table.detach().cpu().numpy()),
            "gates": self.vectors.gates.detach().cpu().numpy().copy(),
        }
        return DishModel(self.keys, arrays, TrainingRecord(settings=asdict(self.settings)))
