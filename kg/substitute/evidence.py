"""Finds the stored recipes that bear a swap out: they are like the asked one, and have the substitute at its place."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from embed.common.arrays import best
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.substitute.answers import CitedRecipe
from kg.substitute.model import Model
from kg.workspace.recipe_vectors import IndexEntry, LeafPlace, embedded, recipe_index
from kg.workspace.subgraphs import flow_facts, graph_of
from kg.workspace.workspace import Workspace

_NEAREST, _LEAST_COSINE = 60, 0.4
"""Which recipes count as like one."""
_MOST_CITED = 3


class EvidenceFinder:
    """Looks through one store with one model. The store is first read when a recipe is asked about."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self._model, self._foods = model, workspace.knowledge.foods
        self._index = cache(lambda: recipe_index(workspace, model.flow) if workspace.exists else None)
        self._family = cache(lambda key: self._foods.base(self._foods.by_key(key) or Food(key, "")).key)
        self._flow: Flow | None = None
        self._places: list[LeafPlace] = []
        self._having: dict[str, list[IndexEntry]] = {}
        """The recipes that are like the last flow, nearest first, under each of their foods' families."""

    def cited(self, flow: Flow, ingredient: Ingredient, foods: Sequence[Food]) -> tuple[CitedRecipe, ...]:
        """Return the nearest recipes that have all of some foods where this one has the ingredient, and not that."""
        if flow is not self._flow:
            self._find_neighbours(flow)
        if not foods or not (having := self._having.get(self._family(foods[0].key))):
            return ()
        place = self._places[flow.ingredients.index(ingredient)]
        found = (entry for entry in having if self._shows(entry, place, foods))
        return tuple(CitedRecipe(entry.id, entry.title) for entry in islice(found, _MOST_CITED))

    def _find_neighbours(self, flow: Flow) -> None:
        self._flow, self._having = flow, {}
        if (index := self._index()) and index.entries:
            vector, asked = embedded(self._model.flow, graph_of(flow), flow_facts(flow, self._foods))
            self._places, scores = asked.leaves(), index.vectors @ vector
            for entry in (index.entries[row] for row in best(scores, _NEAREST) if scores[row] >= _LEAST_COSINE):
                for family in set(map(self._family, entry.foods.split())):
                    self._having.setdefault(family, []).append(entry)

    def _shows(self, entry: IndexEntry, place: LeafPlace, foods: Sequence[Food]) -> bool:
        """A variant stands for its food, unless the swap is between two variants. Only the main food has the share."""
        same = str if self._family(foods[0].key) == self._family(place.food) else self._family
        there = [leaf for leaf in entry.leaves() if leaf.is_handled_like(place)]
        keys = {same(leaf.food) for leaf in there}
        has_share = any(same(leaf.food) == same(foods[0].key) and leaf.weighs_like(place) for leaf in there)
        return has_share and same(place.food) not in keys and keys.issuperset(same(food.key) for food in foods)
