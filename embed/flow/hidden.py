"""The flow model, and plain counting, as rankers of hidden ingredients."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from embed.common.arrays import Floats, numbered, unit
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph
from embed.flow.ranks import HiddenFoodRanker
from embed.flow.vectors import FlowVectors, output_term


def by_popularity(counts: Mapping[str, int], candidates: Sequence[str]) -> HiddenFoodRanker:
    """Rank foods by how often training had them."""
    scores = np.array([counts.get(food, 0) for food in candidates], dtype=np.float64)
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


def by_place(
    model: FlowVectors, candidates: Sequence[str], facts: Facts, *, company_only: bool = False
) -> HiddenFoodRanker:
    """Rank by the chance of each food at the place."""
    directions, priors = unit(model.foods(candidates, facts)).T, model.priors(candidates)
    return lambda _, flow: (
        model.places(flow, range(len(flow.foods)), facts, company_only=company_only) @ directions + priors
    )


def by_output(
    model: FlowVectors, candidates: Sequence[str], facts: Facts, *, learned: bool, path_only: bool = False
) -> HiddenFoodRanker:
    """Rank by EaT-PIM, against each recipe's learned output, or else against one guessed from its other foods."""
    foods = model.foods(candidates, facts)
    unseen = np.where(foods.any(axis=1), 0, -np.inf)

    def rank(recipe: str, flow: FlowGraph) -> Floats:
        targets = model.look_up([output_term(recipe, None)]) if learned else model.guessed_outputs(flow, facts)
        if path_only:
            return model.by_path(flow, foods, targets) + unseen
        return model.gains(flow, range(len(flow.foods)), foods, facts, targets) + unseen

    return rank
