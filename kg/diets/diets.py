"""Verdicts on foods, ingredients and recipes."""

from collections.abc import Iterable
from functools import lru_cache

from kg.diets.avoid import Avoid, resolve
from kg.diets.judge import Judge
from kg.diets.verdicts import FoodCheck, RecipeCheck, Verdict, worst
from kg.flow.graph import Flow, Ingredient
from kg.foods.food import Food
from kg.foods.knowledge import Knowledge


class Diets:
    """Says whether foods and recipes are without what someone avoids."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._verdict = lru_cache(1 << 16)(Judge(knowledge).verdict)

    def avoid(self, names: str | Iterable[str]) -> Avoid:
        """What `names` stand for: allergens, diets, foods, or FoodOn classes by id or label."""
        return resolve([names] if isinstance(names, str) else names, self._knowledge)

    def food_verdict(self, food: Food, avoid: Avoid) -> Verdict:
        """The worst verdict on `food` over all that is avoided."""
        found = worst(self._verdict(food, concern) for concern in avoid.concerns)
        return Verdict("clear", f"{food.name} has none of what is avoided") if found.verdict == "clear" else found

    def ingredient_verdict(self, ingredient: Ingredient, avoid: Avoid) -> Verdict:
        """The verdict on all that a line names. "Oil or butter" is unknown for milk: it depends on the cook."""
        own = self.food_verdict(ingredient.food, avoid)
        named = [self.food_verdict(food, avoid) for food in ingredient.also_names]
        offered = [self.food_verdict(food, avoid) for food in ingredient.alternatives]
        doubts = [Verdict("unknown", f"it depends on your choice: {why}") for level, why in offered if level != "clear"]
        words = self._knowledge.foods.words
        if avoid and ingredient.preparation and words["adding"].within(words.stems(ingredient.preparation)):
            doubts.append(Verdict("unknown", f'"{ingredient.preparation}" may bring in other food'))
        found = worst([own, *named, *doubts])
        return own if found.verdict == "clear" else found

    def check(self, flow: Flow, avoid: Avoid) -> RecipeCheck:
        """The verdict on each ingredient of a recipe, and on each food that only its steps name."""
        recipe = flow.recipe
        ingredients = (
            FoodCheck(recipe.ingredients[each.line], each.food.name, *self.ingredient_verdict(each, avoid))
            for each in flow.ingredients
        )
        in_steps = (FoodCheck(food.name, food.name, *self.food_verdict(food, avoid)) for food in flow.unlisted)
        return RecipeCheck(
            id=recipe.id,
            title=recipe.title,
            avoid=avoid.names,
            ingredients=tuple(ingredients),
            in_steps=tuple(in_steps),
        )
