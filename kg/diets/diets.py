"""Verdicts on foods, ingredients and recipes."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.diets.avoid import Avoid, resolve
from kg.diets.contents import Contents
from kg.diets.judge import Judge
from kg.diets.verdicts import FoodCheck, RecipeCheck, Verdict, worst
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
            in_notes=tuple(self._in_notes(flow, avoid)),
        )

    def _in_notes(self, flow: Flow, avoid: Avoid) -> Iterator[FoodCheck]:
        """A bare "Sesame oil" may be a heading or an ingredient, and a wrong guess must not make the recipe clear."""
        read = {each.line for each in flow.ingredients}
        judged = {food for each in flow.ingredients for food in (each.food, *each.alternatives, *each.also_names)}
        contents = self._knowledge.lexicon.view(Contents)
        for number, line in enumerate(flow.recipe.ingredients):
            if number in read or line.rstrip().endswith(":"):
                continue
            for food in dict.fromkeys(span.food for span in self._knowledge.foods.find(line)):
                verdict, why = self.food_verdict(food, avoid)
                # A mere group, such as "Sauce", is surely a heading.
                if verdict != "clear" and food not in judged and contents.of(food).complete:
                    yield FoodCheck(line, food.name, "unknown", f"read as a heading or note, but {why}")
