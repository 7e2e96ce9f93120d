"""The verdicts of many stored recipes on one avoid list."""

from collections.abc import Sequence
from functools import cached_property

from pyoxigraph import NamedNode

from kg.core.food import Food
from kg.diets import Avoid, Diets
from kg.diets.avoid import DietNames
from kg.diets.verdicts import Level
from kg.search.index import SearchIndex
from kg.store.iris import last_part
from kg.vocabulary import CG, DIET, FOOD
from kg.workspace.sub_recipes import SubRecipeFinder


class Suitability:
    """Reads the stored verdicts for allergens and diets. For a single food or class, it checks recipes on request."""

    def __init__(self, index: SearchIndex, avoid: Avoid) -> None:
        self._index, self._avoid = index, avoid
        self._diets = Diets(index.workspace.knowledge)
        self._sub_recipes = SubRecipeFinder(index.workspace)
        keys = [index.workspace.lexicon.view(DietNames).key_of(name) for name in avoid.names]
        self._stored = [DIET[key] for key in keys if key]
        self._all_stored = all(keys)
        self._checked: dict[str, Level] = {}

    def at_best(self, recipe: str) -> Level:
        """Return the best verdict that a recipe can have, without reading it. It is exact if `is_settled`."""
        if recipe in self._checked:
            return self._checked[recipe]
        if all(recipe in clear for clear in self._clear) and recipe not in self._with_avoided_food:
            return "clear"
        return "conflict" if recipe in self._with_avoided_food or recipe in self._conflicting else "unknown"

    def is_settled(self, recipe: str) -> bool:
        """Tell whether a recipe's verdict is known."""
        return self._all_stored or recipe in self._checked or self.at_best(recipe) == "conflict"

    def verdicts(self, recipes: Sequence[str]) -> list[Level]:
        """Return the verdicts that `check` gives."""
        for stored in self._index.workspace.flows([each for each in recipes if not self.is_settled(each)]):
            self._checked[stored.identity.id] = self._diets.check(
                stored.flow, self._avoid, self._sub_recipes.find
            ).verdict
        return [self.at_best(recipe) for recipe in recipes]

    @cached_property
    def _clear(self) -> list[set[str]]:
        return [self._having(CG.clearSet, diet) for diet in self._stored]

    @cached_property
    def _conflicting(self) -> set[str]:
        return set[str]().union(*(self._having(CG.conflictSet, diet) for diet in self._stored))

    def _having(self, kind: NamedNode, diet: NamedNode) -> set[str]:
        return {last_part(iri) for (iri,) in self._index.workspace.select("recipes-with-verdict", kind=kind, diet=diet)}

    @cached_property
    def _with_avoided_food(self) -> frozenset[str]:
        index, foods = self._index, self._index.workspace.knowledge.foods
        if self._all_stored:
            return frozenset()
        avoided = (FOOD[concern.key] for concern in self._avoid.concerns if concern.kind == "food")
        kinds = {
            iri: foods.by_key(FOOD(iri)) or Food(FOOD(iri), index.food_names.get(iri, FOOD(iri)))
            for food in avoided
            for iri in index.kinds_of(food)
        }
        sure = (iri for iri, kind in kinds.items() if self._diets.food_verdict(kind, self._avoid).verdict == "conflict")
        return frozenset().union(*index.recipes_using(CG.food, sure).values())
