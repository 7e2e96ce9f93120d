"""A trained dish model: a recipe's vector, computed from its flow alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embed.common.arrays import Floats, Tensors, numbered, unit
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.dish_features import WeightedNode, flow_nodes, food_terms, title_nodes
from embed.flow.saved import SavedModel

_NO_FACTS = FoodFacts(())


@dataclass(frozen=True)
class Dish:
    """A flow's vector, and the weight that each of its nodes has in it."""

    vector: Floats
    """Not scaled to length 1."""
    weights: Floats


class DishModel(SavedModel):
    """The aggregated-flow model: vector(flow) = sum over nodes of exp(sum of gates) * (sum of the terms' vectors).

    A title's vector is made in the same way from its words, and training turns each flow towards its own title.
    `embed.flow.dish_features` lists the terms and gates. One that the model lacks adds nothing.
    """

    name = "dish"
    tables = ("terms", "gates")

    @property
    def dimension(self) -> int:
        """The length of its vectors."""
        return int(self.arrays["terms"].shape[1])

    def dish(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> Dish:
        """Aggregate a flow."""
        return self._aggregate(nodes_with_foods(flow, facts))

    def title_vector(self, words: Sequence[str]) -> Floats:
        """Return the vector of a title or description; zero if none of its words is known."""
        return self._aggregate(title_nodes(words)).vector

    def vectors(self, foods: Sequence[str], facts: Mapping[str, FoodFacts]) -> Floats:
        """Return a float32 row for each food: what it adds to a dish, whatever is done to it."""
        bags = [self._known(food_terms(food, facts.get(food, _NO_FACTS))) for food in foods]
        sums = np.zeros((len(foods), self.dimension), np.float32)
        for place, rows in enumerate(bags):
            sums[place] = self.table[rows].sum(axis=0)
        return sums

    def terms_under(self, prefix: str) -> dict[str, Floats]:
        """Return the vectors of the terms of one kind, such as `does` for the actions, by the rest of their names."""
        table, start = self.table, f"{prefix} "
        found = ((term, row) for term, row in self._terms.items() if term.startswith(start))
        return {term.removeprefix(start): table[row] for term, row in found}

    def _aggregate(self, nodes: Sequence[WeightedNode]) -> Dish:
        gate, row_of = self._gates.get, self._terms.get
        weights, rows, shares = [], [], []
        for terms, (a, b, c, d) in nodes:
            weight = math.exp(gate(a, 0.0) + gate(b, 0.0) + gate(c, 0.0) + gate(d, 0.0))
            weights.append(weight)
            for term in terms:
                if (row := row_of(term)) is not None:
                    rows.append(row)
                    shares.append(weight)
        return Dish(np.array(shares, np.float32) @ self.table.take(rows, axis=0), np.array(weights, np.float32))

    def _known(self, terms: Sequence[str]) -> list[int]:
        return [self._terms[term] for term in terms if term in self._terms]

    @cached_property
    def _terms(self) -> dict[str, int]:
        return numbered(self.keys["terms"])

    @cached_property
    def table(self) -> Floats:
        """The float32 vector of each term."""
        vectors: Floats = self.arrays["terms"] * self.arrays["scales"]
        return vectors

    @cached_property
    def _gates(self) -> dict[str, float]:
        return dict(zip(self.keys["gates"], self.arrays["gates"].tolist(), strict=True))


def quantised(table: Floats) -> Tensors:
    """Return the arrays that hold a table of terms in one byte a number, with a scale for each row."""
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True) / 127, 1e-12).astype(np.float32)
    return {"terms": np.round(table / scales).astype(np.int8), "scales": scales}


def nodes_with_foods(flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> list[WeightedNode]:
    """Return the flow's nodes, each ingredient with its food's terms too."""
    nodes = flow_nodes(flow)
    for node, food in zip(nodes, flow.foods, strict=False):
        node.terms.extend(food_terms(food, facts.get(food, _NO_FACTS)))
    return nodes


def swap_effects(dish: Dish, slot: int, present: Floats, candidates: Floats) -> tuple[Floats, Floats]:
    """Measure what each candidate does to a dish in the place of the food in a slot.

    Returns 1 - the cosine between the dish after and before, and the candidate's cosine with the rest of the dish.
    """
    rest = dish.vector - dish.weights[slot] * present
    moved = 1 - unit(rest + dish.weights[slot] * candidates) @ unit(dish.vector)
    return np.maximum(moved, 0), unit(candidates) @ unit(rest)
