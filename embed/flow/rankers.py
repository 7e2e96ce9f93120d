"""The NumPy models, and plain counting, as rankers of hidden ingredients."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from embed.common.arrays import Floats, numbered
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.eatpim import EatPim
from embed.flow.ranks import HiddenFoodRanker, food_counts
from embed.flow.slot import SlotModel


def by_popularity(flows: Iterable[FlowGraph], candidates: Sequence[str]) -> HiddenFoodRanker:
    """Rank foods by how many of the flows have them."""
    counts = food_counts(flows)
    scores = np.array([counts[food] for food in candidates], dtype=np.float64)
    return lambda _, flow: np.broadcast_to(scores, (len(flow.foods), len(scores)))


def by_cooccurrence(flows: Iterable[FlowGraph], candidates: Sequence[str]) -> HiddenFoodRanker:
    """The paper's COOC: the sum, over the recipe's other foods, of P(candidate | that food)."""
    from scipy.sparse import csr_array

    columns = numbered(candidates)
    pairs = np.array([(row, columns[food]) for row, flow in enumerate(flows) for food in dict.fromkeys(flow.foods)])
    has = csr_array((np.ones(len(pairs)), pairs.T), shape=(pairs[-1, 0] + 1, len(columns)))
    together, counts = (has.T @ has).tocsr(), np.maximum(has.sum(axis=0), 1)

    def rank(_: str, flow: FlowGraph) -> Floats:
        present = [columns[food] for food in flow.foods]
        scores: Floats = (1 - np.eye(len(present))) @ (together[present].toarray() / counts[present, None])
        return scores

    return rank


def by_slot(model: SlotModel, candidates: Sequence[str], facts: Mapping[str, FoodFacts]) -> HiddenFoodRanker:
    """Rank by the slot model."""
    prepared = model.candidates(candidates, facts)
    return lambda _, flow: model.score(flow, prepared, facts)


def by_output(
    model: EatPim, candidates: Sequence[str], facts: Mapping[str, FoodFacts], *, learned: bool, path_only: bool = False
) -> HiddenFoodRanker:
    """Rank by EaT-PIM, against each recipe's learned output, or else against one guessed from its other foods."""
    prepared = model.candidates(candidates, facts)

    def rank(recipe: str, flow: FlowGraph) -> Floats:
        targets = model.learned_output(recipe) if learned else model.guessed_outputs(flow, facts)
        return model.fill_by_path(flow, prepared, targets) if path_only else model.fill(flow, prepared, facts, targets)

    return rank
