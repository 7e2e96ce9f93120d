"""The interaction that aggregates a flow, as one sparse product for a batch."""

import torch
from pykeen.nn import Interaction, Representation
from torch import Tensor, nn
from torch.nn import functional

from embed.flow.learn.bags import Runs, distinct
from embed.pykeen.factory import FlowNodes

Entity = tuple[Tensor, Tensor]
"""An entity's own vector (..., d) and its id (..., 1)."""


def swapped_ids(flows: Tensor, foods: Tensor, leaves: Tensor, entities: int) -> Tensor:
    """Return ids for flows with one food replaced. `leaves` counts through a flow's foods, and wraps around."""
    return flows + entities * (1 + foods + entities * leaves)


class EntityIds(Representation):
    """Hands the interaction the id of each entity, by which it finds the entity's flow."""

    everything: Tensor

    def __init__(self, max_id: int) -> None:
        super().__init__(max_id=max_id, shape=1, unique=False)
        self.register_buffer("everything", torch.arange(max_id), persistent=False)

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        return (self.everything if indices is None else indices)[..., None]


class AggregatingInteraction(Interaction[Entity, Tensor, Entity]):
    """Replaces each flow's vector by the weighted sum of its leaves and actions, then scores with `base`.

    The weights are those of EaT-PIM's Algorithm 1. With `learn_weights`, a node's weight is instead
    softmax(gate[kind of node] + depth * log(Algorithm 1's weight)) over its flow, with `gate` and `depth` learned.
    """

    entity_shape = ("d", "i")
    rows: Tensor
    weights: Tensor
    food_counts: Tensor

    def __init__(
        self,
        base: Interaction[Tensor, Tensor, Tensor],
        nodes: FlowNodes,
        entities: Representation,
        relations: Representation,
        learn_weights: bool = False,
    ) -> None:
        super().__init__()
        self.base, self.entities, self.relations = base, entities, relations
        self.runs = Runs(torch.bincount(nodes.flows, minlength=entities.max_id).tolist())
        foods = torch.bincount(nodes.flows[nodes.is_food], minlength=entities.max_id)
        for name, values in (("rows", nodes.rows), ("weights", nodes.weights), ("food_counts", foods)):
            self.register_buffer(name, values, persistent=False)
        self.gates = nn.Parameter(torch.zeros(entities.max_id + relations.max_id)) if learn_weights else None
        self.depth = nn.Parameter(torch.zeros(())) if learn_weights else None

    def reset_parameters(self) -> None:
        """Start learned weights as equal shares. The model resets the two tables itself."""
        self.base.reset_parameters()  # type: ignore[no-untyped-call]
        for weights in self.parameters(recurse=False):
            nn.init.zeros_(weights)

    def forward(self, h: Entity, r: Tensor, t: Entity) -> Tensor:
        """Score, broadcasting over all but the last axis."""
        scores: Tensor = self.base(h=self.aggregate(*h), r=r, t=self.aggregate(*t))
        return scores

    def aggregate(self, vectors: Tensor, ids: Tensor) -> Tensor:
        """Return `vectors` with each flow's replaced by its aggregate. A flow that comes many times is summed once."""
        size, codes = self.entities.max_id, ids.reshape(-1)
        (places,) = self.runs.lengths[codes % size].nonzero(as_tuple=True)
        if not len(places):
            return vectors
        swaps, wanted = codes[places] // size, codes[places] % size
        flows, of_place = distinct(wanted, size)
        positions, owners, offsets = self.runs(flows)
        used, rows = distinct(self.rows[positions], size + self.relations.max_id)
        table = torch.cat([self.entities(used[used < size]), self.relations(used[used >= size] - size)])
        weights = self._weights(positions, owners, len(flows))
        sums = functional.embedding_bag(rows, table, offsets, mode="sum", per_sample_weights=weights)
        sums = functional.embedding(of_place, sums)
        (swapped,) = ((swaps > 0) & (self.food_counts[wanted] > 0)).nonzero(as_tuple=True)
        if len(swapped):
            swaps = swaps[swapped] - 1
            leaves = offsets[of_place[swapped]] + swaps // size % self.food_counts[wanted[swapped]]
            change = self.entities(swaps % size) - functional.embedding(rows[leaves], table)
            sums = sums.index_add(0, swapped, weights[leaves, None] * change)
        return vectors.reshape(len(codes), -1).index_copy(0, places, sums).view_as(vectors)

    def _weights(self, positions: Tensor, owners: Tensor, flows: int) -> Tensor:
        weights = self.weights[positions]
        if self.gates is None or self.depth is None:
            return weights
        logits = self.gates[self.rows[positions]] + self.depth * weights.clamp_min(1e-12).log()
        shares = logits.clamp(-30, 30).exp()
        return shares / shares.new_zeros(flows).index_add(0, owners, shares)[owners]
