"""How two foods are related in the lexicon, and how often authors offer one for the other."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from kg.core.food import Food
from kg.foods.names import Foods
from kg.substitute.model import Model


class Kinship(NamedTuple):
    """What one food has to do with another."""

    close: bool
    """They are forms of one food, or have the same parent."""
    words: str
    """The relation for a cook, such as "also a kind of nut"; empty if there is none."""
    offers: int
    """How many recipes offer a choice between their families."""


class Kinships:
    """Looks up and caches the kinship of pairs of foods."""

    def __init__(self, model: Model, foods: Foods) -> None:
        self._model, self._foods = model, foods
        self.between = lru_cache(1 << 17)(self._between)

    def _between(self, food: Food, other: Food) -> Kinship:
        foods = self._foods
        ours, theirs = foods.base(foods.nearest(food) or food), foods.base(foods.nearest(other) or other)
        above, their_above = foods.ancestors(ours), foods.ancestors(theirs)
        offers = self._offers[min(ours.key, theirs.key), max(ours.key, theirs.key)] if ours != theirs else 0
        if ours == theirs:
            return Kinship(True, f"another form of {ours.name}", offers)
        if ours in their_above:
            return Kinship(True, f"a kind of {ours.name}", offers)
        if theirs in above:
            return Kinship(True, f"{food.name} is a kind of it", offers)
        # Vegan cheese is no cheese in the lexicon, but its name says what it stands for.
        imitates = any(other.name.endswith(f" {kind.name}") for kind in (ours, *above))
        if group := next((group for group in above[:2] if group in their_above[:3]), None):
            return Kinship(imitates or above[0] in their_above[:2], f"also a kind of {group.name}", offers)
        roles = sorted(foods.roles(food) & foods.roles(other))
        return Kinship(imitates, f"has the same role ({', '.join(roles)})" if roles else "", offers)

    @cached_property
    def _offers(self) -> Counter[tuple[str, str]]:
        """How many recipes offer a choice between two families, in either order."""
        offers = self._model.rank.offers
        families = [term.family for term in offers.swaps.terms]
        rows = zip(offers.swaps.source.tolist(), offers.swaps.target.tolist(), offers.recipes.tolist(), strict=True)
        pairs = ((families[source], families[target], recipe) for source, target, recipe in rows)
        return Counter((one, two) for one, two, _ in {(min(a, b), max(a, b), recipe) for a, b, recipe in pairs})
