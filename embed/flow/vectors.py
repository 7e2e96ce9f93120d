"""A trained flow model: one table of vectors, and all that is scored with it. It needs NumPy alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from embed.common.arrays import Floats, Tensors, numbered, unit
from embed.flow import bags
from embed.flow.bags import Bag, BagPart, Facts, FlowPlaces
from embed.flow.corpus import FlowGraph, FoodName

FLOW, EATPIM, FOODS = "flow", "eatpim", "foods"
"""The layouts: the flow model's triples, the EaT-PIM paper's, and the food vectors of any other model."""
NO_FLOW, PATHS = "no-flow", "paths"
"""Two more for `evaluate`: places that know only the other foods, and EaT-PIM without aggregation."""
AT_PLACE, TITLED, SAME_DISH, REPLACED_BY, KIND_OF, MEMBER = "food", "title", "dish", "swap", "kind", "hasIngredient"
"""The relations, beside FoodOn's two and EaT-PIM's actions."""
SHARPNESS = 12.0
"""Cosines are multiplied by it before a softmax."""
UNSEEN_COUNT = 0.5
"""Added to every count, so that what was never seen is possible."""


@dataclass(frozen=True, eq=False)
class FlowVectors:
    """A vector for each term, and a number for each gate. `embed.flow.bags` says how they add up.

    A term or gate that it lacks adds nothing. Relations are terms too: "relation swap".
    """

    layout: str
    terms: Sequence[str]
    arrays: Tensors
    """`table`, in one byte a number, and the `scales` of its rows."""
    gates: Mapping[str, float] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    """How often training met each food."""

    @classmethod
    def of(
        cls, layout: str, terms: Sequence[str], table: Floats, gates: Mapping[str, float], counts: Mapping[str, int]
    ) -> "FlowVectors":
        """Make the model from a table of floats."""
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True) / 127, 1e-12).astype(np.float32)
        return cls(layout, terms, {"table": np.round(table / scales).astype(np.int8), "scales": scales}, gates, counts)

    @property
    def dimension(self) -> int:
        return int(self.arrays["table"].shape[1])

    @cached_property
    def rows(self) -> dict[str, int]:
        return numbered(self.terms)

    @cached_property
    def centre(self) -> Floats:
        """The mean direction of the commonest foods' own terms. All foods share it, so a cosine is taken without it."""
        common = sorted(self.counts, key=self.counts.__getitem__, reverse=True)[:200]
        centre: Floats = unit(self.look_up(f"food {key}" for key in common)).sum(axis=0) / max(len(common), 1)
        return centre

    def look_up(self, terms: Iterable[str]) -> Floats:
        """Return a float32 row for each term."""
        rows = np.array([self.rows.get(term, -1) for term in terms], np.intp)
        found: Floats = self.arrays["table"][rows] * (self.arrays["scales"][rows] * (rows >= 0)[:, None])
        return found

    def weight(self, part: BagPart) -> float:
        """Return what the sum of a part's terms is multiplied by."""
        return part.weight * math.exp(sum([self.gates.get(gate, 0.0) for gate in part.gates]))

    def sums(self, many: Iterable[Bag]) -> Floats:
        """Return a float32 row for each bag."""
        row_of, table, scales = self.rows.get, self.arrays["table"], self.arrays["scales"][:, 0]
        rows, weights, starts = list[int](), list[float](), list[int]()
        for bag in many:
            starts.append(len(rows))
            rows.append(0)  # `reduceat` cannot sum nothing.
            weights.append(0.0)
            for part in bag:
                known = [row for term in part.terms if (row := row_of(term)) is not None]
                rows += known
                weights += [self.weight(part)] * len(known)
        terms = table[rows] * (np.array(weights, np.float32) * scales[rows])[:, None]
        return np.add.reduceat(terms, starts) if starts else terms

    def foods(self, keys: Iterable[str], facts: Facts) -> Floats:
        """Return a row for each food. Where the model has only whole foods, an unseen one takes its nearest kind's."""
        if self.layout == FLOW:
            return self.sums(bags.food_bag(key, facts) for key in keys)
        return self.look_up(next(filter(self.rows.__contains__, bags.food_terms(key, facts)), "") for key in keys)

    def priors(self, keys: Iterable[str]) -> Floats:
        """Return the logarithm of each food's count."""
        return np.asarray(np.log(np.array([self.counts.get(key, 0) for key in keys], np.float32) + UNSEEN_COUNT))

    def places(self, flow: FlowGraph, leaves: Sequence[int], facts: Facts, *, company_only: bool = False) -> Floats:
        """Return a row for each place: its product with a food's direction, plus the food's prior, is a log-chance.

        A model without places has only the mean of the other foods.
        """
        if self.layout != FLOW:
            return unit(self._others(flow, leaves) @ unit(self.foods(flow.foods, facts))) * SHARPNESS
        places = FlowPlaces(flow)
        return self._heads(map(places.company if company_only else places.bag, leaves), AT_PLACE)

    def replacements(self, flow: FlowGraph, leaf: int, source: FoodName, facts: Facts) -> Floats:
        """Return the vector whose product with a name's direction says how readily people swap that in here."""
        return np.ravel(self._heads([bags.swap_bag(flow, leaf, source, facts)], REPLACED_BY))

    def names(self, names: Sequence[FoodName], foods: Floats) -> Floats:
        """Return the direction of each name, given the vector of its food."""
        return unit(foods + math.exp(self.gates.get("name", 0.0)) * self.look_up(f"name {name.name}" for name in names))

    def nodes(self, flow: FlowGraph, facts: Facts) -> tuple[Floats, Floats]:
        """Return the vector and the weight of each node. The dish is the weighted sum, and so linear in the foods."""
        parts = bags.dish_bag(flow, facts) if self.layout == FLOW else bags.paper_bag(flow)
        vectors = self.sums([BagPart(part.terms)] for part in parts)
        if self.layout != FLOW:
            vectors[: len(flow.foods)] = self.foods(flow.foods, facts)
        weights = np.ones(len(parts)) if self.layout == FOODS else np.array([*map(self.weight, parts)])
        return vectors, weights

    def title(self, words: Sequence[str]) -> Floats:
        """Return the vector whose product with a dish's direction says how well a title suits it."""
        return np.ravel(self._heads([bags.title_bag(words)], TITLED))

    def results(self, flow: FlowGraph, facts: Facts) -> Floats:
        """Return the vector of every node by EaT-PIM's Algorithm 1: the mean of its inputs, plus its action's."""
        nodes = self.look_up(bags.node_terms(flow))
        nodes[: len(flow.foods)] = self.foods(flow.foods, facts)
        for node, inputs in enumerate(flow.inputs, len(nodes) - len(flow.actions)):
            nodes[node] += nodes[list(inputs)].mean(axis=0)
        return nodes

    def learned_output(self, recipe: str | None, flow: FlowGraph) -> Floats | None:
        """Return the vector that EaT-PIM learned for a recipe, if it was trained on it as it now is."""
        term = bags.output_term(recipe or "", flow)
        return np.ravel(self.look_up([term])) if term in self.rows else None

    def guessed_outputs(self, flow: FlowGraph, facts: Facts) -> Floats:
        """Return, for each food hidden in turn, the output that best fits the membership triples of the others."""
        others = self._others(flow, range(len(flow.foods))) / max(len(flow.foods) - 1, 1)
        guessed: Floats = others @ self.foods(flow.foods, facts) - self.look_up([f"relation {MEMBER}"])
        return guessed

    def gains(self, flow: FlowGraph, leaves: Sequence[int], foods: Floats, facts: Facts, targets: Floats) -> Floats:
        """Measure how far each food, in the place of each leaf, turns the dish towards a target (the paper's 4.2).

        It is the change in cosine from the dish without the leaf, divided by the leaf's weight. A leaf far up a flow
        hardly moves the dish, so the division is done in the algebra, which keeps the order right at any depth.
        """
        vectors, weights = self.nodes(flow, facts)
        # Subtracting the leaf from the whole dish would leave its trace in the rounding.
        rest = (weights * np.not_equal.outer(leaves, range(len(weights)))) @ vectors
        foods, targets, weight = foods.astype(np.float64), unit(np.atleast_2d(targets)), weights[list(leaves), None]
        growth = 2 * rest @ foods.T + weight * np.square(foods).sum(axis=1)
        before = np.linalg.norm(rest, axis=1, keepdims=True)
        after = np.sqrt(np.maximum(before**2 + weight * growth, 1e-300))
        cosine = (unit(rest) * targets).sum(axis=1, keepdims=True)
        gains: Floats = (targets @ foods.T - cosine * growth / (before + after)) / after
        return gains

    def swapped(
        self, flow: FlowGraph, leaf: int, foods: Floats, facts: Facts, recipe: str | None
    ) -> tuple[Floats, Floats]:
        """Return the cosine between the dish after each swap and before, and beside it a score in the same order.

        The dish before is the learned output, if there is one for this `recipe`. Far up a flow all cosines round to
        one value, and only the score tells them apart.
        """
        vectors, weights = self.nodes(flow, facts)
        dish, changes = weights @ vectors, weights[leaf] * (foods - self.foods([flow.foods[leaf]], facts))
        if (learned := self.learned_output(recipe, flow)) is not None:
            return unit(dish + changes) @ unit(learned), self.gains(flow, [leaf], foods, facts, learned)[0]
        along = changes @ unit(dish)
        across = np.linalg.norm(changes - np.outer(along, unit(dish)), axis=1)
        angles = np.arctan2(across, np.linalg.norm(dish) + along)
        return np.cos(angles), -angles

    def by_path(self, flow: FlowGraph, foods: Floats, targets: Floats) -> Floats:
        """Return, for each leaf, minus the squared distance to the target from each food plus the leaf's actions."""
        actions = self.look_up(f"does {key}" for key in flow.actions)
        wanted = targets - np.array([actions[path].sum(axis=0) for path in flow.paths()])
        scores: Floats = 2 * wanted @ foods.T - np.square(foods).sum(axis=1)
        return np.asarray(scores - np.square(wanted).sum(axis=1, keepdims=True))

    def _heads(self, many: Iterable[Bag], relation: str) -> Floats:
        return unit(self.sums(many)) * self.look_up([f"relation {relation}"]) * SHARPNESS

    @staticmethod
    def _others(flow: FlowGraph, leaves: Iterable[int]) -> Floats:
        return np.array([[food != flow.foods[leaf] for food in flow.foods] for leaf in leaves], np.float32)
