"""The baselines of the paper's SparseTable 1 that learn from triples."""

from collections.abc import Callable
from dataclasses import replace

import torch
from pykeen.nn.modules import (
    ComplExInteraction,
    ConvKBInteraction,
    DistMultInteraction,
    RotatEInteraction,
    TransEInteraction,
)
from torch import Tensor, nn

from embed.common.progress import TrainingProgress
from embed.flow.learn.eatpim_network import FlowInteraction
from embed.flow.learn.graph_attention import EntityEncoder, RelationEncoder
from embed.flow.learn.loop import fit, seeded
from embed.flow.learn.triple_network import Algebra, SparseTable, TripleNetwork
from embed.flow.saved import TrainingRecord
from embed.flow.settings import TripleSettings
from embed.flow.triples import TripleGraph

Validate = Callable[[TripleNetwork], float]

FILTERS = 8
DECODER_NEGATIVES = 16
SPREAD = 0.1
"""The standard deviation of a new vector's entries."""


def _undo(t: Tensor, r: Tensor) -> Tensor:
    return t * r.conj()


def _real(vectors: Tensor) -> Tensor:
    return torch.view_as_real(vectors).flatten(1) if vectors.is_complex() else vectors


TRANSLATION = Algebra(torch.add, torch.sub, FlowInteraction.against)
ROTATION = Algebra(torch.mul, _undo, lambda expected, others: FlowInteraction.against(_real(expected), _real(others)))
PRODUCT = Algebra(torch.mul, _undo, lambda expected, others: _real(expected) @ _real(others).T)


def standard(row: str, graph: TripleGraph, settings: TripleSettings) -> TripleNetwork:
    """An untrained `transe`, `rotate`, `distmult` or `complex`. The dimension counts real numbers."""
    entities = SPREAD * torch.randn(graph.size, settings.dimension)
    relations = SPREAD * torch.randn(len(graph.relations), settings.dimension)
    if row == "transe":
        tables = SparseTable(entities), SparseTable(relations)
        return TripleNetwork("TransE", graph, TransEInteraction(p=2), tables, TRANSLATION, settings)
    if row == "distmult":
        tables = SparseTable(entities), SparseTable(1 + relations)
        return TripleNetwork("DistMult", graph, DistMultInteraction(), tables, PRODUCT, settings)
    if row == "rotate":
        tables = SparseTable(entities, _paired), SparseTable(relations[:, ::2].contiguous(), _turns)
        return TripleNetwork("RotatE", graph, RotatEInteraction(), tables, ROTATION, settings)
    relations[:, ::2] += 1
    tables = SparseTable(entities, _paired), SparseTable(relations, _paired)
    return TripleNetwork("ComplEx", graph, ComplExInteraction(), tables, PRODUCT, settings)


def fit_standard(
    row: str, graph: TripleGraph, settings: TripleSettings, validate: Validate, progress: TrainingProgress | None
) -> tuple[TripleNetwork, TrainingRecord]:
    """Train one of the `standard` rows."""
    with seeded(settings.seed):
        network = standard(row, graph, settings)
    return network, fit(network, settings, lambda: validate(network), progress=progress)


def fit_attention(
    graph: TripleGraph, settings: TripleSettings, validate: Validate, progress: TrainingProgress | None
) -> tuple[TripleNetwork, TrainingRecord]:
    """Nathani et al.'s three stages: TransE, a graph-attention encoder started from it, and ConvKB started from that.

    Each stage may use an equal share of the time that is left.
    """
    records: list[TrainingRecord] = []

    def train(network: TripleNetwork) -> tuple[Tensor, Tensor]:
        share = settings.cpu_seconds
        if share is not None:
            share = max(share - sum(record.seconds for record in records), share / 100) / (3 - len(records))
        stage = replace(network.settings, cpu_seconds=share)
        records.append(fit(network, stage, lambda: validate(network), progress=progress))
        with torch.no_grad():
            return network.entities(None).cpu().clone(), network.relations(None).cpu().clone()

    with seeded(settings.seed):
        entities, relations = train(standard("transe", graph, settings))
        turned = RelationEncoder(relations)
        encoders = EntityEncoder(graph, entities, turned), turned
        entities, relations = train(
            TripleNetwork("the attention encoder", graph, TransEInteraction(p=2), encoders, TRANSLATION, settings)
        )
        decoder = TripleNetwork(
            "the ConvKB decoder",
            graph,
            Convolution(embedding_dim=settings.dimension, num_filters=FILTERS),
            (SparseTable(entities), SparseTable(relations)),
            replace(TRANSLATION, compare=None),
            replace(settings, negatives=DECODER_NEGATIVES),
        )
        train(decoder)
    return decoder, replace(
        records[2],
        parameters=records[1].parameters + records[2].parameters,
        epochs=sum(record.epochs for record in records),
        seconds=round(sum(record.seconds for record in records), 2),
    )


class Convolution(ConvKBInteraction):
    """PyKEEN's ConvKB, without copying each pair of relation and tail once for every candidate head."""

    def reset_parameters(self) -> None:
        """Start as the TransE distance that the encoder was trained for: |x| = relu(x) + relu(-x), at several kinks."""
        signs = 1 - 2 * (torch.arange(self.num_filters) % 2)
        self.conv.weight.data = (signs[:, None] * torch.tensor([1.0, 1.0, -1.0])).view_as(self.conv.weight)
        self.conv.bias = nn.Parameter(-0.5 * (torch.arange(self.num_filters) // 2))
        nn.init.constant_(self.linear.weight, -0.5 / self.num_filters)
        nn.init.zeros_(self.linear.bias)

    def forward(self, h: Tensor, r: Tensor, t: Tensor) -> Tensor:
        """The same score."""
        assert self.conv.bias is not None
        a, b, c = self.conv.weight.view(-1, 3, 1).unbind(dim=1)
        maps = a * h[..., None, :] + (b * r[..., None, :] + c * t[..., None, :] + self.conv.bias[:, None])
        return self.linear.forward(maps.relu_().flatten(-2)).squeeze(-1)


def _paired(rows: Tensor) -> Tensor:
    return torch.view_as_complex(torch.unflatten(rows, -1, (-1, 2)))


def _turns(angles: Tensor) -> Tensor:
    return torch.polar(torch.ones_like(angles), angles)
