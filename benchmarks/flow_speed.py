"""How much faster EaT-PIM is as one sparse product than as the paper's recursion.

    OMP_NUM_THREADS=1 python benchmarks/flow_speed.py STORE

Both sides run in this process, with the same flows, dimension, negatives, loss and optimiser, and are
timed in CPU seconds. The recursion is given every advantage that leaves it one: it takes all of a flow's corrupted
leaves in one pass, and computes a shared node once.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.eatpim import MEMBER, EatPim
from embed.flow.learn.eatpim_network import EatPimNetwork
from embed.flow.learn.loop import fit
from embed.flow.learn.slot import build
from embed.flow.settings import EatPimSettings, SlotSettings
from embed.flow.splits import foods_of, part
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

SETTINGS = EatPimSettings(device="cpu", epochs=5, patience=5)


def timed(job: Callable[[], object]) -> float:
    """The CPU seconds that a job takes."""
    started = time.process_time()
    job()
    return time.process_time() - started


def recursive_loss(network: EatPimNetwork, recipe: str, flow: FlowGraph) -> Tensor:
    """One recipe's loss, by Algorithm 1 as the paper writes it."""
    rows, leaves = list(network.layout.nodes(flow)), len(flow.foods) + len(flow.equipment)

    def vectors(wanted: list[int] | Tensor) -> Tensor:
        return functional.embedding(torch.as_tensor(wanted), network.vectors.table, sparse=True)

    def output(slot: int | None) -> Tensor:
        @cache
        def aggregate(node: int) -> Tensor:
            if node < leaves:
                return wrong_foods if node == slot else vectors([rows[node]])
            inputs = torch.broadcast_tensors(*map(aggregate, flow.inputs[node - leaves]))  # type: ignore[no-untyped-call]
            return torch.stack(inputs).mean(dim=0) + vectors([rows[node]])

        return aggregate(len(rows) - 1)

    def loss(right: Tensor, *wrong: Tensor) -> Tensor:
        near = functional.logsigmoid(SETTINGS.margin - right.norm(dim=1)).mean()
        return -near - sum(functional.logsigmoid(gaps.norm(dim=1) - SETTINGS.margin).mean() for gaps in wrong)

    wrong_foods, wrong_outputs = vectors(network.draw("foods")), vectors(network.draw("outputs"))
    calculated, learned = output(None), vectors([network.layout.rows["outputs"][recipe]])
    corrupted = output(random.randrange(len(flow.foods)))
    centre = learned + vectors([network.layout.rows["relations"][MEMBER]])
    membership = loss(centre - vectors(rows[: len(flow.foods)]), centre - wrong_foods)
    return (
        loss(calculated - learned, calculated - wrong_outputs, corrupted - learned)
        + SETTINGS.membership_weight * membership
    )


def training(flows: Corpus, steps: int) -> EatPim:
    """Compare training, and return the model that it gave."""
    network = EatPimNetwork(flows, SETTINGS, {})
    optimizer = network.optimizer()

    def recursively() -> None:
        for recipe in random.sample(list(flows.flows), steps):
            optimizer.zero_grad()
            torch.autograd.backward(recursive_loss(network, recipe, flows.flows[recipe]))
            optimizer.step()

    slow = steps / timed(recursively)
    fast = SETTINGS.epochs * len(flows.flows) / timed(lambda: fit(network, SETTINGS, time.process_time))
    print(f"training: {fast:,.0f} graphs a second batched, {slow:,.0f} by recursion: {fast / slow:,.0f} times")
    return network.export()


def recomputed_scores(model: EatPim, flow: FlowGraph, slot: int, candidates: np.ndarray) -> list[float]:
    """Section 4.2 as the paper writes it: Algorithm 1 again for each candidate."""
    leaves = [*model.vectors(flow.foods, {}).astype(np.float64), *model.known("equipment", flow.equipment)]
    actions = model.known("actions", flow.actions)

    def output(food: np.ndarray) -> np.ndarray:
        nodes = [*leaves[:slot], food, *leaves[slot + 1 :]]
        for action, inputs in zip(actions, flow.inputs, strict=True):
            nodes.append(np.mean([nodes[node] for node in inputs], axis=0) + action)
        return np.asarray(nodes[-1] / np.linalg.norm(nodes[-1]))

    original = output(leaves[slot])
    return [float(output(candidate) @ original) for candidate in candidates]


def scoring(model: EatPim, flows: Corpus, sample: list[FlowGraph]) -> None:
    """Compare scoring every food for a slot."""
    foods = foods_of(flows.flows)
    candidates, slots = model.candidates(foods, {}), sum(len(flow.foods) for flow in sample)
    vectors, few = np.ascontiguousarray(candidates.columns.T), sample[:10]
    expected: list[list[float]] = []
    slow = timed(lambda: expected.extend(recomputed_scores(model, flow, 0, vectors) for flow in few)) / len(few)
    np.testing.assert_allclose([model.score(flow, candidates, {}, [0])[0] for flow in few], expected, atol=1e-9)
    alone = timed(lambda: [model.score(flow, candidates, {}, [0]).max() for flow in few * 50]) / len(few) / 50
    together = timed(lambda: [model.score(flow, candidates, {}).max() for flow in sample]) / slots
    print(f"scoring {len(foods):,} foods for a slot: {1000 * slow:,.0f} ms by recomputing the flow")
    print(f"  one slot a call:          {1000 * alone:.3f} ms: {slow / alone:,.0f} times")
    print(f"  a flow's slots in a call: {1000 * together:.3f} ms: {slow / together:,.0f} times")
    slot_model = build(flows, SlotSettings()).export()
    prepared = slot_model.candidates(foods, {})
    each = timed(lambda: [slot_model.score(flow, prepared, {}).max() for flow in sample]) / slots
    print(f"  the slot model, likewise: {1000 * each:.3f} ms")


def main() -> None:
    """Run both comparisons."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", help="a store with some thousand recipes")
    stored = corpus(Workspace(parser.parse_args().store, None))
    flows = replace(part(stored, [recipe for recipe, flow in stored.flows.items() if flow.foods]), triples=())
    size = min(300, len(flows.flows))
    random.seed(0)
    print(f"{len(flows.flows):,} flows, {SETTINGS.dimension} dimensions, {SETTINGS.negatives} negatives of each kind")
    scoring(training(flows, size), flows, random.sample(list(flows.flows.values()), size))


if __name__ == "__main__":
    main()
