"""The baselines of the paper's Table 1 that learn from triples."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from pykeen.nn import Interaction
from pykeen.nn.modules import (
    ComplExInteraction,
    ConvKBInteraction,
    DistMultInteraction,
    RotatEInteraction,
    TransEInteraction,
)
from torch import Tensor

from embed.flow.learn.graph_attention import EntityEncoder, RelationEncoder
from embed.flow.learn.loop import Progress, fit, seeded
from embed.flow.learn.triple_network import Table, TripleNetwork
from embed.flow.saved import Record
from embed.flow.settings import TripleSettings
from embed.flow.triples import TripleGraph

Validate = Callable[[TripleNetwork], float]

FILTERS = 16
SPREAD = 0.1
"""The standard deviation of a new vector's entries."""


def fit_standard(
    row: str, graph: TripleGraph, settings: TripleSettings, validate: Validate, progress: Progress | None
) -> tuple[TripleNetwork, Record]:
    """Train `transe`, `rotate`, `distmult` or `complex`. The dimension counts real numbers."""
    with seeded(settings.seed):
        entities = SPREAD * torch.randn(graph.size, settings.dimension)
        relations = SPREAD * torch.randn(len(graph.relations), settings.dimension)
        interaction: Interaction[Any, Any, Any]
        if row == "transe":
            title, interaction, tables = "TransE", TransEInteraction(p=2), (Table(entities), Table(relations))
        elif row == "distmult":
            title, interaction, tables = "DistMult", DistMultInteraction(), (Table(entities), Table(1 + relations))
        elif row == "rotate":
            angles = relations[:, ::2].contiguous()
            title, interaction, tables = (
                "RotatE",
                RotatEInteraction(),
                (Table(entities, _paired), Table(angles, _turns)),
            )
        else:
            relations[:, ::2] += 1
            title, interaction = "ComplEx", ComplExInteraction()
            tables = Table(entities, _paired), Table(relations, _paired)
        network = TripleNetwork(
            title, graph, interaction, tables, torch.add if row == "transe" else torch.mul, settings
        )
    return network, fit(network, settings, lambda: validate(network), progress=progress)


def fit_attention(
    graph: TripleGraph, settings: TripleSettings, validate: Validate, progress: Progress | None
) -> tuple[TripleNetwork, Record]:
    """Nathani et al.'s three stages: TransE, a graph-attention encoder started from it, and ConvKB started from that.

    Each stage may use an equal share of the time that is left.
    """
    records: list[Record] = []

    def share() -> TripleSettings:
        if settings.cpu_seconds is None:
            return settings
        left = max(settings.cpu_seconds - sum(record.seconds for record in records), settings.cpu_seconds / 100)
        return replace(settings, cpu_seconds=left / (3 - len(records)))

    def train(title: str, interaction: Interaction[Any, Any, Any], vectors: Any) -> TripleNetwork:
        network = TripleNetwork(title, graph, interaction, vectors, torch.add, settings)
        records.append(fit(network, share(), lambda: validate(network), progress=progress))
        return network

    with seeded(settings.seed):
        start, record = fit_standard("transe", graph, share(), validate, progress)
        records.append(record)
        entities, relations = _vectors(start)
        turned = RelationEncoder(relations)
        encoder = train(
            "the attention encoder", TransEInteraction(p=2), (EntityEncoder(graph, entities, turned), turned)
        )
        convolution = ConvKBInteraction(embedding_dim=settings.dimension, num_filters=FILTERS)
        decoder = train("the ConvKB decoder", convolution, tuple(map(Table, _vectors(encoder))))
    totals = {name: sum(getattr(record, name) for record in records) for name in ("epochs", "seconds")}
    return decoder, replace(records[2], parameters=records[1].parameters + records[2].parameters, **totals)


@torch.no_grad()
def _vectors(network: TripleNetwork) -> tuple[Tensor, Tensor]:
    return network.entities(None).cpu().clone(), network.relations(None).cpu().clone()


def _paired(rows: Tensor) -> Tensor:
    return torch.view_as_complex(rows.unflatten(-1, (-1, 2)))


def _turns(angles: Tensor) -> Tensor:
    return torch.polar(torch.ones_like(angles), angles)
