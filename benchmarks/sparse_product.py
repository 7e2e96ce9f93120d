"""How much faster EaT-PIM is as one sparse product than as the paper's recursion.

    OMP_NUM_THREADS=1 python benchmarks/sparse_product.py STORE

Both sides run in this process, with the same flows, dimension and number of negatives, and are timed in CPU seconds.
The recursion is given every advantage that leaves it one: it takes all of a flow's corrupted leaves in one pass,
computes a shared node once, and has a sparse optimiser.
"""

import random
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from embed.common.arrays import numbered, unit
from embed.flow.bags import node_terms
from embed.flow.corpus import Corpus, FlowGraph, foods_of, part
from embed.flow.settings import EatPimSettings
from embed.flow.vectors import EATPIM, FlowVectors
from embed.pykeen.training import train_vectors
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

SETTINGS = EatPimSettings(device="cpu", epochs=3)
SAMPLE = 200


def timed(job: Callable[[], object]) -> float:
    """Return the CPU seconds that a job takes."""
    started = time.process_time()
    job()
    return time.process_time() - started


def recursive_loss(table: Tensor, rows: list[int], output_row: int, flow: FlowGraph) -> Tensor:
    """Return one recipe's loss, by Algorithm 1 as the paper writes it. The table's last row is `hasIngredient`."""
    leaves = flow.leaves

    def vectors(wanted: list[int] | Tensor) -> Tensor:
        return functional.embedding(torch.as_tensor(wanted), table, sparse=True)

    def output(slot: int | None) -> Tensor:
        @cache
        def aggregate(node: int) -> Tensor:
            if node < leaves:
                return wrong_foods if node == slot else vectors([rows[node]])
            inputs = torch.broadcast_tensors(*map(aggregate, flow.inputs[node - leaves]))
            return torch.stack(inputs).mean(dim=0) + vectors([rows[node]])

        return aggregate(len(rows) - 1)

    def loss(right: Tensor, *wrong: Tensor) -> Tensor:
        near = functional.logsigmoid(SETTINGS.margin - right.norm(dim=1)).mean()
        return -near - sum(functional.logsigmoid(gaps.norm(dim=1) - SETTINGS.margin).mean() for gaps in wrong)

    wrong_foods, wrong_outputs = vectors(torch.randint(len(table), (2, SETTINGS.negatives // 2)))
    calculated, learned, corrupted = output(None), vectors([output_row]), output(random.randrange(len(flow.foods)))
    centre = learned + vectors([len(table) - 1])
    membership = loss(centre - vectors(rows[: len(flow.foods)]), centre - wrong_foods)
    return loss(calculated - learned, calculated - wrong_outputs, corrupted - learned) + membership


def training(flows: Corpus) -> FlowVectors:
    """Compare training, and return the model that it gave."""
    model, record = train_vectors(flows, EATPIM, SETTINGS, None)
    rows = numbered([*flows.flows, *(term for flow in flows.flows.values() for term in node_terms(flow)), ""])
    table = torch.randn(len(rows), SETTINGS.dimension, requires_grad=True)
    optimizer = torch.optim.SparseAdam([table])

    def recursively() -> None:
        for recipe, flow in random.choices([*flows.flows.items()], k=SAMPLE):
            optimizer.zero_grad()
            recursive_loss(table, [rows[term] for term in node_terms(flow)], rows[recipe], flow).backward()
            optimizer.step()

    slow, fast = SAMPLE / timed(recursively), record.epochs * len(flows.flows) / record.seconds
    print(f"training: {fast:,.0f} graphs a second batched, {slow:,.0f} by recursion: {fast / slow:,.0f} times")
    return model


def recomputed_cosines(model: FlowVectors, flow: FlowGraph, candidates: np.ndarray) -> list[float]:
    """Section 4.2 as the paper writes it, for the first leaf: Algorithm 1 again for each candidate."""
    vectors, leaves = model.look_up(node_terms(flow)), flow.leaves

    def output(food: np.ndarray) -> np.ndarray:
        nodes = [food, *vectors[1:leaves]]
        for action, inputs in zip(vectors[leaves:], flow.inputs, strict=True):
            nodes.append(np.mean([nodes[node] for node in inputs], axis=0) + action)
        return unit(nodes[-1])

    original = output(vectors[0])
    return [float(output(candidate) @ original) for candidate in candidates]


def scoring(model: FlowVectors, flows: Corpus) -> None:
    """Compare scoring every food for a slot."""
    foods, few, expected = model.foods(foods_of(flows.flows), {}), random.choices([*flows.flows.values()], k=3), []
    slow = timed(lambda: expected.extend(recomputed_cosines(model, flow, foods) for flow in few)) / len(few)
    np.testing.assert_allclose([model.swapped(flow, 0, foods, {}, None)[0] for flow in few], expected, atol=1e-4)
    fast = timed(lambda: [model.swapped(flow, 0, foods, {}, None) for flow in few * 20]) / len(few) / 20
    print(f"{len(foods):,} foods: {1000 * fast:.1f} ms, {1000 * slow:,.0f} by recursion: {slow / fast:,.0f} times")


if __name__ == "__main__":
    stored = corpus(Workspace(sys.argv[1]))
    usable = replace(part(stored, [recipe for recipe, flow in stored.flows.items() if flow.foods]), triples=())
    random.seed(0)
    print(f"{len(usable.flows):,} flows, {SETTINGS.dimension} dimensions, {SETTINGS.negatives} negatives")
    scoring(training(usable), usable)
