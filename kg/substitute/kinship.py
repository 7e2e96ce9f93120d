"""How two foods are related in the lexicon, and how often authors offer one for the other."""

from functools import lru_cache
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
        self._offers, self._foods = model.rank.offers, foods
        self.between = lru_cache(1 << 17)(self._between)

    def _between(self, food: Food, other: Food) -> Kinship:
        foods = self._foods
        if food.domain:
            return Kinship(False, "", 0)
        ours, theirs = foods.base(foods.nearest(food) or food), foods.base(foods.nearest(other) or other)
        above, their_above = foods.ancestors(ours), foods.ancestors(theirs)
        counts = self._offers.between_families
        offers = counts[ours.key, theirs.key] + counts[theirs.key, ours.key] if ours != theirs else 0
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
