"""Hiding each ingredient in turn, and measuring where the flow model, or plain counting, ranks it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from embed.common.arrays import Flags, Floats, Interval, Ints, numbered, resampled_means, unit
from embed.flow.bags import Facts, output_term
from embed.flow.corpus import FlowGraph
from embed.flow.rows import HITS
from embed.flow.settings import LearningError
from embed.flow.vectors import FlowVectors

HiddenFoodRanker: TypeAlias = Callable[[str, FlowGraph], Floats]
"""From a recipe's id and flow to (foods, candidates) scores. Row i may not depend on the flow's food i."""


@dataclass(frozen=True)
class Ranks:
    """Where the right answers came, one entry for each question.

    Ties are counted fairly: each measure is its expected value when tied candidates are put in random order.
    """

    recipes: Ints
    """The number of the recipe that the question is about."""
    better: Ints
    """How many wrong candidates scored higher."""
    tied: Ints
    """How many candidates scored the same, the answer included."""

    def where(self, chosen: Flags) -> "Ranks":
        return Ranks(self.recipes[chosen], self.better[chosen], self.tied[chosen])

    def reciprocals(self) -> Floats:
        """1 / rank, for each question."""
        last = self.better + self.tied
        harmonic = np.concatenate([[0], np.cumsum(1 / np.arange(1, last.max(initial=0) + 1))])
        expected: Floats = (harmonic[last] - harmonic[self.better]) / self.tied
        return expected

    def hits(self, top: int) -> Floats:
        """Whether the answer is among the first `top`, for each question."""
        return np.clip((top - self.better) / self.tied, 0, 1)

    def mrr(self) -> float:
        return float(self.reciprocals().mean())

    def estimates(self, seed: int) -> dict[str, Interval]:
        """MRR and Hits@k. Whole recipes are resampled, since the questions about one recipe are not independent."""
        measures = {"mrr": self.reciprocals()} | {f"hits@{top}": self.hits(top) for top in HITS}
        return {
            name: Interval.around(values.mean(), resampled_means(values, self.recipes, seed=seed, resamples=1000))
            for name, values in measures.items()
        }


def rank_hidden(ranker: HiddenFoodRanker, flows: Mapping[str, FlowGraph], candidates: Sequence[str]) -> Ranks:
    """Rank each food of each flow among the candidates, with the flow's other foods filtered out."""
    columns = numbered(candidates)
    recipes, better, tied = [], [], []
    for number, (recipe, listed) in enumerate(flows.items()):
        flow = listed.with_distinct_foods()
        scores, answers = ranker(recipe, flow), [columns[food] for food in flow.foods]
        if np.isnan(scores).any():
            raise LearningError(f"A score for the recipe {recipe!r} is not a number.")
        inside = scores[:, answers]
        right = inside.diagonal()[:, None]
        recipes.append(np.full(len(answers), number))
        better.append((scores > right).sum(axis=1) - (inside > right).sum(axis=1))
        tied.append((scores == right).sum(axis=1) - (inside == right).sum(axis=1) + 1)
    return Ranks(np.concatenate(recipes), np.concatenate(better), np.concatenate(tied))


def food_counts(flows: Iterable[FlowGraph]) -> Counter[str]:
    """How many of the flows have each food."""
    return Counter(food for flow in flows for food in dict.fromkeys(flow.foods))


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
