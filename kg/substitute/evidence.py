"""Finds the stored recipes that bear a swap out: they are like the asked one, and have the substitute at its place."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from embed.common.arrays import best
from kg.core import Flow, Food, Ingredient
from kg.substitute.answers import CitedRecipe
from kg.substitute.model import Model
from kg.workspace.recipe_vectors import IndexEntry, embedded_flow, recipe_index
from kg.workspace.workspace import Workspace

_NEAREST, _LEAST_COSINE = 60, 0.4
"""Which recipes count as like one."""
_MOST_CITED = 3
_SHARE_FACTOR = 3
"""Two shares of a dish's weight agree while neither is this many times the other."""


class _Leaf(NamedTuple):
    """One of an entry's `places`."""

    food: str
    first: str
    meeting: str
    share: str


class EvidenceFinder:
    """Looks through one store with one model. The store is first read when a recipe is asked about."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self._workspace, self._model, self._foods = workspace, model.flow, workspace.knowledge.foods
        self._index = cache(lambda: recipe_index(workspace, model.flow) if workspace.exists else None)
        self._family = cache(lambda key: self._foods.base(self._foods.by_key(key) or Food(key, "")).key)
        self._flow: Flow | None = None
        self._places: list[_Leaf] = []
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
            vector, asked = embedded_flow(self._workspace, self._model, flow)
            self._places, scores = _leaves(asked), index.vectors @ vector
            for entry in (index.entries[row] for row in best(scores, _NEAREST) if scores[row] >= _LEAST_COSINE):
                for family in set(map(self._family, entry.foods.split())):
                    self._having.setdefault(family, []).append(entry)

    def _shows(self, entry: IndexEntry, place: _Leaf, foods: Sequence[Food]) -> bool:
        """A variant stands for its food, unless the swap is between two variants. Only the main food has the share."""
        same = str if self._family(main := foods[0].key) == self._family(place.food) else self._family
        there = [leaf for leaf in _leaves(entry) if leaf.first == place.first or leaf.meeting == place.meeting]
        keys = {same(leaf.food) for leaf in there}
        shares = (sorted(map(float, (leaf.share, place.share))) for leaf in there if same(leaf.food) == same(main))
        has_share = any(not low or high < _SHARE_FACTOR * low for low, high in shares)
        return has_share and same(place.food) not in keys and keys.issuperset(same(food.key) for food in foods)


def _leaves(entry: IndexEntry) -> list[_Leaf]:
    return [_Leaf(*place.split(":")) for place in entry.places.split()]
