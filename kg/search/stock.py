"""What a recipe needs that is not in the kitchen."""

from collections.abc import Iterable, Sequence
from functools import cache

from kg.core import Flow, Food
from kg.diets import Avoid
from kg.linked import terms
from kg.search.index import SearchIndex
from kg.search.request import PHRASES, Shortfall
from kg.substitute.rules import SwapRule, SwapRules
from kg.vocabulary import FOOD

_MOST_READ = 100
"""Swaps are looked for in this many recipes, those that they could bring nearest."""


class Stock:
    """Some foods and the staples. Nothing counts as a substitute unless it is clear of what is avoided."""

    def __init__(self, index: SearchIndex, names: Iterable[str], avoid: Avoid) -> None:
        self._index, self._avoid = index, avoid
        self._foods, self._rules = index.workspace.knowledge.foods, index.workspace.knowledge.lexicon.view(SwapRules)
        self._named = {index.food(terms.food(index.workspace, name).value) for name in names}
        staples = set(map(self._foods.food, PHRASES["pantry"]["staples"]))
        self._bases = {self._foods.base(food) for food in self._named | staples}
        self._kinds = {kind for food in self._named | staples for kind in self._foods.ancestors(food)}
        self._has, self._swaps = cache(self._is_there), cache(self._rules_in_stock)

    def shortfalls(self, recipes: Sequence[str]) -> dict[str, Shortfall]:
        """Return what each of some recipes lacks, by id. An optional ingredient is never missing."""
        needs, meets = self._index.needs, cache(self._meets)
        lacking = {each: {food for need in needs.get(each, ()) for food in meets(need)[0]} for each in recipes}
        used = {each: {food for need in needs.get(each, ()) for food in meets(need)[1]} for each in recipes}
        found = {each: Shortfall(_names(lacking[each]), {}, len(used[each])) for each in recipes}
        hopeful = [each for each in recipes if any(map(self._swaps, lacking[each]))]
        hopeful.sort(key=lambda each: (sum(not self._swaps(food) for food in lacking[each]), -len(used[each])))
        for stored in self._index.workspace.flows(hopeful[:_MOST_READ]):
            recipe = stored.identity.id
            swaps = self._safe_swaps(stored.flow, lacking[recipe])
            names = {food.name: name for food, name in sorted(swaps.items())}
            found[recipe] = Shortfall(_names(lacking[recipe] - swaps.keys()), names, len(used[recipe]))
        return found

    def _meets(self, need: str) -> tuple[list[Food], list[Food]]:
        """Return the food that is lacking for one of `SearchIndex.needs`, if any, and the named ones that it uses."""
        keys, _, optional = need.partition(" ")
        foods = [self._index.food(FOOD.iri + key) for key in keys.split("|")]
        return [] if optional or any(map(self._has, foods)) else foods[:1], list(filter(self._is_named, foods))

    def _safe_swaps(self, flow: Flow, lacking: set[Food]) -> dict[Food, str]:
        """Return, for each food that can be replaced in all its uses here, what is in stock to replace it."""
        asked = [each for each in flow.ingredients if each.food in lacking and self._swaps(each.food)]
        fitting: dict[Food, list[SwapRule]] = {}
        for ingredient, matches in zip(asked, self._rules.all_matches(flow, asked), strict=True):
            count = 0 if ingredient.unit else ingredient.amount or 0
            rules = [m.rule for m in matches if m.fit in ("suits", "general") and count <= (m.rule.best_count or count)]
            before = fitting.get(ingredient.food, self._swaps(ingredient.food))
            fitting[ingredient.food] = [rule for rule in rules if rule.foods in [each.foods for each in before]]
        return {food: rules[0].name for food, rules in fitting.items() if rules}

    def _rules_in_stock(self, food: Food) -> list[SwapRule]:
        rules = (rule for rule in self._rules.for_food(food) if rule.confidence != "low")
        return [rule for rule in rules if all(self._has(part) and self._is_clear(part) for part in rule.foods)]

    def _is_clear(self, food: Food) -> bool:
        return self._index.diets.food_verdict(food, self._avoid).verdict == "clear"

    def _is_there(self, food: Food) -> bool:
        """Cheddar will do for "cheese", and someone who has "chicken" may mean its thighs."""
        return self._foods.base(food) in self._bases or food in self._kinds or self._is_named(food)

    def _is_named(self, food: Food) -> bool:
        return not self._named.isdisjoint((food, self._foods.base(food), *self._foods.ancestors(food)))


def _names(foods: Iterable[Food]) -> tuple[str, ...]:
    return tuple(sorted(food.name for food in foods))
