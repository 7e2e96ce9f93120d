"""A trained EaT-PIM model, and the paper's section 4.2: scoring a swap by what it does to the dish's vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embed.common.arrays import Floats, Ints, numbered, unit
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.saved import SavedModel
from embed.flow.shape import fingerprint, node_weights, path_matrix

TINY = 1e-300
"""Keeps a division by the length of a zero vector finite."""
MEMBER, MATCH, SUBCLASS = RELATIONS = ("hasIngredient", "match", "subClassOf")


@dataclass(frozen=True)
class EatPimCandidates:
    """Foods that may fill a slot, ready to be scored."""

    columns: Floats
    """(dimension, foods), in float64."""
    squares: Floats
    """The squared length of each."""

    def only(self, numbers: Ints) -> "EatPimCandidates":
        """Some of them."""
        return EatPimCandidates(self.columns[:, numbers], self.squares[numbers])


@dataclass(frozen=True)
class _OutputParts:
    """A flow's output, taken apart: `weights @ foods + rest`."""

    foods: Floats
    weights: Floats
    rest: Floats

    def output(self) -> Floats:
        return self.weights @ self.foods + self.rest

    def without_each(self) -> Floats:
        """The output with each food left out in turn. Subtracting the food would leave its trace in the rounding."""
        return (self.weights * (1 - np.eye(len(self.weights)))) @ self.foods + self.rest


class EatPim(SavedModel):
    """Vectors for foods, equipment, actions, FoodOn classes and the outputs of the recipes that it was trained on.

    Shirai and Kim, "EaT-PIM: Substituting Entities in Procedural Instructions Using Flow Graphs and Embeddings", 2022.
    `facts` is only asked about foods that the model has not learned.
    """

    name = "eatpim"
    tables = ("foods", "equipment", "actions", "classes", "relations", "outputs")

    def vectors(self, foods: Sequence[str], facts: Mapping[str, FoodFacts]) -> Floats:
        """A float32 row for each food."""
        rows = np.array([self._rows["foods"].get(food, -1) for food in foods], dtype=np.intp)
        vectors = self.arrays["foods"][rows].astype(np.float32)
        for place in np.flatnonzero(rows < 0).tolist():
            vectors[place] = self._guess(facts.get(foods[place], FoodFacts(())))
        return vectors

    def candidates(self, foods: Sequence[str], facts: Mapping[str, FoodFacts]) -> EatPimCandidates:
        """Prepare foods for scoring, once for any number of flows."""
        columns = self.vectors(foods, facts).astype(np.float64).T
        return EatPimCandidates(columns, np.einsum("dn,dn->n", columns, columns))

    def has_output(self, recipe: str | None, flow: FlowGraph) -> bool:
        """Whether an output was learned for this recipe, as it now is."""
        row = self._output_rows.get(recipe) if recipe is not None else None
        return row is not None and int(self.arrays["fingerprints"][row]) == fingerprint(flow)

    def without_outputs(self) -> "EatPim":
        """The model without its recipes' outputs: all that other collections can use."""
        emptied = {name: self.arrays[name][:0] for name in ("outputs", "fingerprints")}
        return replace(self, keys={**self.keys, "outputs": []}, arrays={**self.arrays, **emptied})

    def calculated_output(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> Floats:
        """The flow's vector by Algorithm 1."""
        return self._parts(flow, facts).output()

    def node_vectors(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> Floats:
        """The vector of every node, in the flow's order: the leaves, then the result of each action."""
        tables = [self.vectors(flow.foods, facts), self.known("equipment", flow.equipment)]
        nodes = np.concatenate([*tables, self.known("actions", flow.actions)])
        for node, inputs in enumerate(flow.inputs, len(nodes) - len(flow.actions)):
            nodes[node] += nodes[list(inputs)].mean(axis=0)
        return nodes

    def learned_output(self, recipe: str) -> Floats:
        """The vector that training gave to a recipe's output."""
        return np.asarray(self.arrays["outputs"][self._output_rows[recipe]], dtype=np.float64)

    def score(
        self,
        flow: FlowGraph,
        candidates: EatPimCandidates,
        facts: Mapping[str, FoodFacts],
        slots: Sequence[int] | None = None,
        recipe: str | None = None,
    ) -> Floats:
        """The (slots, candidates) cosines between the output after each swap and the original output.

        The original is the learned one if `recipe` has one, and else the calculated one. A slot far up the flow hardly
        moves the output, so that even float64 cosines may tie: rank by `gain`.
        """
        gain, scale, before = self._swap(flow, candidates, facts, slots, recipe)
        return before + scale[:, None] * gain

    def gain(
        self,
        flow: FlowGraph,
        candidates: EatPimCandidates,
        facts: Mapping[str, FoodFacts],
        slots: Sequence[int] | None = None,
        recipe: str | None = None,
    ) -> Floats:
        """What each swap adds to `score`, on a scale that does not shrink with the slot's weight.

        It is the change in cosine divided by the weight (by its square against the calculated output, where the change
        is of second order). The division is done in the algebra, so the order is right at any depth.
        """
        return self._swap(flow, candidates, facts, slots, recipe)[0]

    def fill(
        self, flow: FlowGraph, candidates: EatPimCandidates, facts: Mapping[str, FoodFacts], targets: Floats
    ) -> Floats:
        """For each food hidden in turn, how much each candidate in its place turns the output towards the target."""
        parts = self._parts(flow, facts)
        return _approach(parts.without_each(), parts.weights, unit(targets), candidates)

    def fill_by_path(self, flow: FlowGraph, candidates: EatPimCandidates, targets: Floats) -> Floats:
        """Like `fill` without aggregation: minus the squared distance from candidate + path to the target."""
        wanted = targets - self.path_vectors(flow)
        scores: Floats = 2 * wanted @ candidates.columns - candidates.squares - (wanted**2).sum(axis=1, keepdims=True)
        return scores

    def path_vectors(self, flow: FlowGraph) -> Floats:
        """For each food, the sum of the actions on its way to the output."""
        return path_matrix(flow) @ self.known("actions", flow.actions)

    def guessed_outputs(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> Floats:
        """For each food hidden in turn, the output that best fits the membership triples of the other foods."""
        others = (1 - np.eye(len(flow.foods))) / max(len(flow.foods) - 1, 1)
        guessed: Floats = others @ self.vectors(flow.foods, facts) - self.known("relations", [MEMBER])
        return guessed

    def known(self, table: str, keys: Sequence[str]) -> Floats:
        """The float64 rows of a table. What it lacks adds nothing to a flow: its row is zero."""
        rows = self._rows[table]
        return self._padded[table][[rows.get(key, -1) for key in keys]]

    def _swap(
        self,
        flow: FlowGraph,
        candidates: EatPimCandidates,
        facts: Mapping[str, FoodFacts],
        slots: Sequence[int] | None,
        recipe: str | None,
    ) -> tuple[Floats, Floats, float]:
        """The gains, the factor for each slot that makes them changes in cosine, and the cosine before any swap."""
        parts = self._parts(flow, facts)
        chosen = slice(None) if slots is None else list(slots)
        output, weights, present = parts.output(), parts.weights[chosen], parts.foods[chosen]
        if recipe is None or not self.has_output(recipe, flow):
            return _stay(output, weights, present, candidates), weights**2, 1.0
        target = unit(self.learned_output(recipe))
        bases = output - weights[:, None] * present
        own = _approach(bases, weights, target, EatPimCandidates(present.T, (present**2).sum(axis=1)))
        gain = _approach(bases, weights, target, candidates) - own.diagonal()[:, None]
        return gain, weights, float(unit(output) @ target)

    def _parts(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> _OutputParts:
        weights, count = np.array(node_weights(flow)), len(flow.foods)
        others = np.concatenate([self.known("equipment", flow.equipment), self.known("actions", flow.actions)])
        return _OutputParts(
            self.vectors(flow.foods, facts).astype(np.float64), weights[:count], weights[count:] @ others
        )

    def _guess(self, facts: FoodFacts) -> Floats:
        """A vector for a new food, from its nearest known class and the known food that its name ends in."""
        classes, foods = self._rows["classes"], self._rows["foods"]
        endings = ("_".join(facts.words[start:]) for start in range(len(facts.words)))
        kind = next((foods[ending] for ending in endings if ending in foods), None)
        nearest = next((classes[iri] for iri in facts.classes if iri in classes), None)
        hints = [] if kind is None else [self.arrays["foods"][kind].astype(np.float64)]
        if nearest is not None:
            hints.append(self.arrays["classes"][nearest] - self.known("relations", [MATCH])[0])
        return sum(hints[1:], hints[0]) / len(hints) if hints else self._average_food

    @cached_property
    def _average_food(self) -> Floats:
        return np.asarray(self.arrays["foods"].mean(axis=0, dtype=np.float64))

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        return {table: numbered(self.keys[table]) for table in self.tables if table != "outputs"}

    @cached_property
    def _output_rows(self) -> dict[str, int]:
        return numbered(self.keys["outputs"])

    @cached_property
    def _padded(self) -> dict[str, Floats]:
        zero = np.zeros((1, self.dimension))
        return {table: np.concatenate([self.arrays[table], zero]) for table in ("equipment", "actions", "relations")}


def _approach(bases: Floats, weights: Floats, targets: Floats, candidates: EatPimCandidates) -> Floats:
    """(cos(base + weight * candidate, target) - cos(base, target)) / weight, with no difference of near-equals."""
    targets = np.atleast_2d(targets)
    products = np.concatenate([bases, targets]) @ candidates.columns
    weight, before = weights[:, None], np.linalg.norm(bases, axis=1, keepdims=True)
    growth = 2 * products[: len(bases)] + weight * candidates.squares
    after = np.sqrt(np.maximum(before**2 + weight * growth, TINY))
    cosine = (unit(bases) * targets).sum(axis=1, keepdims=True)
    gain: Floats = (products[len(bases) :] - cosine * growth / (before + after)) / after
    return gain


def _stay(output: Floats, weights: Floats, present: Floats, candidates: EatPimCandidates) -> Floats:
    """(cos(output + weight * (candidate - present), output) - 1) / weight^2, by cos - 1 = -sin^2 / (1 + cos)."""
    direction, weight = unit(output), weights[:, None]
    level = present @ direction
    flat = present - level[:, None] * direction
    products = np.concatenate([direction[None], flat]) @ candidates.columns
    across = candidates.squares - products[0] ** 2 - 2 * products[1:] + (flat**2).sum(axis=1, keepdims=True)
    np.maximum(across, 0, out=across)
    along = np.linalg.norm(output) + weight * (products[0] - level[:, None])
    square = along**2 + weight**2 * across
    gain: Floats = -across / np.maximum(square + along * np.sqrt(square), TINY)
    return gain
