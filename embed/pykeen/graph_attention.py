"""The encoder of Nathani et al., "Learning Attention-based Embeddings for Relation Prediction in Knowledge Graphs"."""

import numpy as np
import torch
from pykeen.nn import Representation
from torch import Tensor, nn
from torch.nn import functional

from embed.common.arrays import Ints
from embed.pykeen.representation import Runs, distinct, unsaved


class _Attention(nn.Module):
    """c = W [entity, neighbour, relation] for each triple into an entity, summed by softmax(LeakyReLU(a . c))."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.own, self.neighbour, self.relation = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.importance = nn.Linear(size // heads, heads, bias=False)

    def forward(self, own: Tensor, neighbours: Tensor, relations: Tensor, owners: Tensor) -> Tensor:
        """`neighbours` and `relations` have a row for each triple, and have been through their own matrices."""
        messages = (self.own(own).index_select(0, owners) + neighbours + relations).unflatten(1, (self.heads, -1))
        shares = functional.leaky_relu((messages * self.importance.weight).sum(dim=2), 0.2).clamp(-30, 30).exp()
        totals = shares.new_zeros(len(own), self.heads).index_add(0, owners, shares)
        sums = own.new_zeros(len(own), *messages.shape[1:]).index_add(0, owners, messages * shares[:, :, None])
        return functional.elu((sums / (totals[:, :, None] + 1e-12)).flatten(1))


class RelationEncoder(Representation):
    """G' = G W."""

    def __init__(self, initial: Tensor) -> None:
        super().__init__(max_id=len(initial), shape=initial.shape[1], unique=False)
        self.inputs = nn.Parameter(initial.clone())
        self.turn = nn.Parameter(torch.eye(initial.shape[1]))

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        turned = self.inputs @ self.turn
        return turned if indices is None else functional.embedding(indices, turned)


class EntityEncoder(Representation):
    """Two layers of attention over the triples into an entity, plus a linear map of its own vector.

    As in that paper, a path of two edges is a triple too, whose relation is the sum of the two. Only the part of the
    graph that the entities asked for depend on is computed.
    """

    def __init__(self, edges: Ints, inputs: Representation, relations: RelationEncoder) -> None:
        (size,) = inputs.shape
        super().__init__(max_id=inputs.max_id, shape=size, unique=False)
        self.inputs, self.relations = inputs, relations
        self.layers = nn.ModuleList([_Attention(size, heads=2), _Attention(size, heads=1)])
        self.skip = nn.Parameter(torch.eye(size))
        self.runs = Runs([0, *np.bincount(edges[:, 3], minlength=self.max_id).cumsum().tolist()])
        self.edges = unsaved(torch.from_numpy(edges[np.argsort(edges[:, 3], kind="stable")]))

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        if indices is None:
            indices = torch.arange(self.max_id, device=self.edges.device)
        entities, places = distinct(indices, self.max_id)
        encoded = self._encode(entities, len(self.layers)) + self.inputs(entities) @ self.skip
        return functional.embedding(places, encoded)

    def _encode(self, entities: Tensor, depth: int) -> Tensor:
        if not depth:
            return self.inputs.forward(entities)
        layer = self.layers[depth - 1]
        assert isinstance(layer, _Attention)
        positions, owners = self.runs(entities)
        edges = self.edges[positions]
        needed, places = distinct(torch.cat([entities, edges[:, 0]]), self.max_id)
        below = self._encode(needed, depth - 1)
        relations = layer.relation(self.relations.inputs if depth == 1 else self.relations(None))
        paths = functional.embedding_bag(edges[:, 1:3], functional.pad(relations, (0, 0, 0, 1)), mode="sum")
        own = below.index_select(0, places[: len(entities)])
        return layer.forward(own, layer.neighbour(below).index_select(0, places[len(entities) :]), paths, owners)
