"""Flows as plain triples with explicit intermediate nodes: what the paper's standard baselines learn from."""

from collections.abc import Mapping, Sequence

import numpy as np

from embed.common.arrays import numbered
from embed.flow.corpus import MATCH, Corpus, FlowGraph
from embed.flow.splits import foods_of

INGREDIENT_OF = "ingredientOf"


class TripleGraph:
    """(input, action, result) for every edge, (food, ingredientOf, output) for every member, and FoodOn's triples.

    Of a `held` recipe it has only the edges that no food is on, and the membership of the foods that `members` gives.
    So it knows as much about that recipe's foods as EaT-PIM does, and never the triple that it will be asked for.
    """

    def __init__(self, training: Corpus, held: Mapping[str, FlowGraph], members: Mapping[str, Sequence[str]]) -> None:
        self.foods = numbered(
            sorted({*foods_of(training.flows), *(food for foods in members.values() for food in foods)})
        )
        """The foods are the first entities."""
        self.size = len(self.foods)
        self.relations: dict[str, int] = {}
        self.first_results: dict[str, int] = {}
        """For each recipe, the entity that is the result of its first action. The other results follow."""
        self.others: dict[str, int] = {}
        """Equipment and classes."""
        edges, facts = [], []
        for recipe, flow in {**training.flows, **held}.items():
            edges += self._edges(recipe, flow, with_foods=recipe not in held)
            output = self.first_results[recipe] + len(flow.actions) - 1
            foods = members[recipe] if recipe in held else dict.fromkeys(flow.foods)
            facts += [(self.foods[food], self._relation(f" {INGREDIENT_OF}"), output) for food in foods]
        for head, kind, tail in training.triples:
            if kind != MATCH or head in self.foods:
                entity = self.foods[head] if kind == MATCH else self._other(head)
                facts.append((entity, self._relation(f" {kind}"), self._other(tail)))
        self.triples = np.array(edges + facts, dtype=np.int64)
        self.flow_edges = self.triples[: len(edges)]

    def _edges(self, recipe: str, flow: FlowGraph, with_foods: bool) -> list[tuple[int, int, int]]:
        tools = [self._other(key) for key in flow.equipment]
        first = self.first_results[recipe] = self.size
        self.size += len(flow.actions)
        nodes = [*(self.foods[food] if with_foods else -1 for food in flow.foods), *tools, *range(first, self.size)]
        actions = [self._relation(key) for key in flow.actions]
        return [
            (nodes[node], actions[action], first + action)
            for action, inputs in enumerate(flow.inputs)
            for node in inputs
            if nodes[node] >= 0
        ]

    def _relation(self, key: str) -> int:
        """The keys of relations that are not actions begin with a space, which no action's does."""
        return self.relations.setdefault(key, len(self.relations))

    def _other(self, key: str) -> int:
        if key not in self.others:
            self.others[key] = self.size
            self.size += 1
        return self.others[key]
