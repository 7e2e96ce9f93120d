"""All that is known about foods in one store: the lexicon, FoodOn if it is loaded, and the user's corrections."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from kg.core.food import Food, Link
from kg.foods.linking import Linker
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon

if TYPE_CHECKING:
    from kg.foods.foodon import FoodOn

_RULES = 1
"""Raise it when a change to linking gives other links, so that stores refresh theirs."""

_WPATH_K = 0.8


class Knowledge:
    """Links foods to FoodOn, and says how alike they are. `corrections` maps a food's key to its class, or to None."""

    def __init__(
        self, lexicon: Lexicon, foodon: "FoodOn | None" = None, corrections: Mapping[str, str | None] | None = None
    ) -> None:
        self.lexicon, self.foodon, self.corrections = lexicon, foodon, dict(corrections or {})
        self._links: dict[str, Link | None] = {}
        self._lineage = cache(self._find_lineage)

    @cached_property
    def foods(self) -> Foods:
        """The foods of the lexicon."""
        return self.lexicon.view(Foods)

    @cached_property
    def linker(self) -> Linker:
        """What finds the links, and the candidates that it weighs."""
        return Linker(self.foods, self.foodon, self.corrections)

    @cached_property
    def version(self) -> str:
        """Changes whenever something derived from this knowledge might."""
        parts = (_RULES, self.lexicon.version, self.foodon and self.foodon.digest, sorted(self.corrections.items()))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    def link(self, food: Food) -> Link | None:
        """The FoodOn class of `food`, if one can be trusted."""
        if food.key not in self._links:
            self._links[food.key] = self.linker.link(food)
        return self._links[food.key]

    def classes(self, food: Food) -> tuple[str, ...]:
        """The IRI of its class, then of that class's ancestors."""
        if not (link := self.link(food)):
            return ()
        return (link.iri, *self.foodon.ancestors(link.iri)) if self.foodon else (link.iri,)

    def similarity(self, one: Food, other: Food) -> float:
        """wpath (Zhu and Iglesias 2017), from 0 to 1: `1 / (1 + path length * k ** IC(common ancestor))`.

        The path runs through FoodOn where that holds both foods, and else through the lexicon's parents.
        """
        if one.key == other.key:
            return 1.0
        first, second = self._lineage(one), self._lineage(other)
        if self.foodon and first and second:
            information: Callable[[str], float] = self.foodon.information
        else:
            first, second = ({key: n for n, key in enumerate(self._kinds(food))} for food in (one, other))
            information = self._lexicon_information
        paths = ((steps + second[kind], information(kind)) for kind, steps in first.items() if kind in second)
        return max((1 / (1 + length * math.pow(_WPATH_K, content)) for length, content in paths), default=0.0)

    def _find_lineage(self, food: Food) -> dict[str, int]:
        """How many steps up each of its FoodOn classes is. A broad link is itself one step."""
        if not self.foodon or not (link := self.link(food)):
            return {}
        return {iri: steps + (link.match == "broad") for iri, steps in self.foodon.distances(link.iri).items()}

    def _kinds(self, food: Food) -> list[str]:
        return [kind.key for kind in (food, *self.foods.ancestors(food))]

    @cached_property
    def _lexicon_information(self) -> Callable[[str], float]:
        foods = self.foods.all()
        below = Counter(key for food in foods for key in self._kinds(food))
        return lambda key: math.log(len(foods) / below[key])
