"""A trained slot model: what belongs at a place in a flow, given the actions there and the rest of the recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, numbered
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.places import describe, food_features
from embed.flow.saved import SavedModel

NETWORK = "network."
"""The prefix of the arrays that are the network's weights."""
UNSEEN_COUNT = 0.5
"""Added to every food's count, so that one never seen is possible."""
FOOD_GAIN = 4
"""A place sums many more vectors than a food does, and would drown the food that is in it."""
EPSILON = 1e-5


@dataclass(frozen=True)
class SlotCandidates:
    """Foods that may fill a slot, ready to be scored."""

    columns: Floats
    """(dimension, foods)."""
    priors: Floats
    """The logarithm of each one's count."""


class SlotModel(SavedModel):
    """The NumPy twin of `embed.flow.learn.slot_network`, which gives the formula.

    `facts` is only asked about foods that the model has not learned.
    """

    name = "slot"
    tables = ("foods", "food_features", "place_features")

    def vectors(self, foods: Sequence[str], facts: Mapping[str, FoodFacts]) -> Floats:
        """A float32 row for each food. A new food is the sum of its words and classes."""
        rows = self._food_rows(foods)
        vectors = self.arrays["foods"][rows].astype(np.float32)
        for place in np.flatnonzero(rows < 0).tolist():
            vectors[place] = self.composed(facts.get(foods[place], FoodFacts(())))
        return vectors

    def composed(self, facts: FoodFacts) -> Floats:
        """What a food's words and classes alone say of it."""
        rows = self._rows["food_features"]
        known = [(rows[feature], weight) for feature, weight in food_features(facts) if feature in rows]
        table = self.arrays["food_features"][[row for row, _ in known]].astype(np.float32)
        return np.array([weight for _, weight in known], dtype=np.float32) @ table

    def counts(self, foods: Sequence[str]) -> Floats:
        """How often training met each food."""
        rows = self._food_rows(foods)
        return np.where(rows < 0, 0, self.arrays["counts"][rows]).astype(np.float32)

    def candidates(self, foods: Sequence[str], facts: Mapping[str, FoodFacts]) -> SlotCandidates:
        """Prepare foods for scoring, once for any number of flows."""
        columns = np.ascontiguousarray(self.vectors(foods, facts).T)
        return SlotCandidates(columns, np.log(self.counts(foods) + UNSEEN_COUNT))

    def score(
        self,
        flow: FlowGraph,
        candidates: SlotCandidates,
        facts: Mapping[str, FoodFacts],
        slots: Sequence[int] | None = None,
    ) -> Floats:
        """The (slots, candidates) log-probabilities, up to a constant for each slot.

        A slot is blind to its own food, wherever the recipe lists it. The recipe's other foods are not marked down.
        """
        query_vectors = self.query_vectors(flow, facts)
        scores: Floats = (query_vectors if slots is None else query_vectors[list(slots)]) @ candidates.columns
        scores += candidates.priors
        return scores

    def query_vectors(self, flow: FlowGraph, facts: Mapping[str, FoodFacts]) -> Floats:
        """For each slot, the vector whose product with a food's says how well that food suits it."""
        settings = self.record.settings
        places = describe(flow, settings["flow_features"])
        state = self._sums(places.slots) + self._sums([places.recipe])
        others = self._norm("others", FOOD_GAIN * self.vectors(flow.foods, facts) + self._linear("where", state))
        numbers = numbered(flow.foods)
        same = np.equal.outer(*[[numbers[food] for food in flow.foods]] * 2)
        for layer in range(settings["layers"]):
            name = f"layers.{layer}"
            state = state + self._gather(name, self._norm(f"{name}.first", state), others, places.relations, same)
            hidden = np.maximum(self._linear(f"{name}.expand", self._norm(f"{name}.second", state)), 0)
            state = state + self._linear(f"{name}.contract", hidden)
        return self._linear("wish", self._norm("last", state))

    def _gather(self, name: str, state: Floats, others: Floats, relations: Ints, same: Flags) -> Floats:
        """What each slot takes from the other foods."""
        bias = self._weights[f"{name}.bias"]
        heads = bias.shape[1]

        def by_head(part: str, vectors: Floats) -> Floats:
            split = self._linear(f"{name}.{part}", vectors).reshape(len(vectors), heads, self.dimension // heads)
            return split.transpose(1, 0, 2)

        logits = bias[relations].transpose(2, 0, 1)
        if f"{name}.query.weight" in self._weights:
            matches = by_head("query", state) @ by_head("key", others).transpose(0, 2, 1)
            logits = logits + matches * (self.dimension // heads) ** -0.5
        logits = np.where(same, np.float32(-np.inf), logits)
        # One more entry, with logit 0 and no value, lets a slot attend to nothing.
        top = logits.max(axis=2, keepdims=True, initial=0)
        shares = np.exp(logits - top)
        shares /= shares.sum(axis=2, keepdims=True) + np.exp(-top)
        gathered = (shares @ by_head("value", others)).transpose(1, 0, 2)
        return self._linear(f"{name}.merge", gathered.reshape(len(state), self.dimension))

    def _sums(self, bags: Sequence[Sequence[str]]) -> Floats:
        rows, table = self._rows["place_features"], self.arrays["place_features"]
        found = [[rows[feature] for feature in bag if feature in rows] for bag in bags]
        owners = np.repeat(np.arange(len(bags)), [len(bag) for bag in found])
        members = np.equal.outer(np.arange(len(bags)), owners).astype(np.float32)
        sums: Floats = members @ table[[row for bag in found for row in bag]].astype(np.float32)
        return sums

    def _linear(self, name: str, vectors: Floats) -> Floats:
        return vectors @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _norm(self, name: str, vectors: Floats) -> Floats:
        centred = vectors - vectors.sum(axis=1, keepdims=True) / self.dimension
        spread = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / self.dimension + EPSILON)
        normed: Floats = centred / spread * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return normed

    def _food_rows(self, foods: Sequence[str]) -> Ints:
        rows = self._rows["foods"]
        return np.array([rows.get(food, -1) for food in foods], dtype=np.intp)

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        return {table: numbered(self.keys[table]) for table in self.tables}

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        """The network in float32, with its matrices turned for products from the right."""
        return {
            name.removeprefix(NETWORK): np.ascontiguousarray(array.T if name.endswith("weight") else array, np.float32)
            for name, array in self.arrays.items()
            if name.startswith(NETWORK)
        }
