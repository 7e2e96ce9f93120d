"""How much of each linked recipe goes into a dish."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe, SubRecipe
from kg.flow.uses import FlowUses
from kg.quantities.reading import Quantities

FindSubRecipe = Callable[[Flow, SubRecipe], Flow | None]

DEEPEST = 8
"""Links are followed no further than this."""
_MOST_BATCHES = 3
"""A larger count, as in "8 tortillas", is of pieces."""


class SubRecipeShare(NamedTuple):
    """A linked recipe, and how many times it is made."""

    link: SubRecipe
    flow: Flow
    times: float
    ingredient: Ingredient | None
    """What stands for it in the dish; None if only a step links to it."""


def sub_recipe_shares(uses: FlowUses, find: FindSubRecipe | None) -> Iterator[SubRecipeShare]:
    """Yield each recipe that a line or a step links to and that can be found. What it is only served with is none."""
    flow, linked = uses.flow, set[Recipe]()
    if not (find and flow.recipe.sub_recipes):
        return
    on_line, steps = {each.line: each for each in reversed(flow.ingredients)}, {each.step for each in flow.actions}
    only_serving = steps - {each.step for each in flow.actions if each.action != "serve"}
    for link in sorted(flow.recipe.sub_recipes, key=lambda link: link.line is None):
        ingredient = None if link.line is None else on_line.get(link.line)
        found = find(flow, link) if ingredient or (link.step is not None and link.step not in only_serving) else None
        if found and (ingredient or found.recipe not in linked):
            linked.add(found.recipe)
            yield SubRecipeShare(link, found, link.times or _times(ingredient, found, uses), ingredient)


def _times(ingredient: Ingredient | None, made: Flow, uses: FlowUses) -> float:
    """The line's amount over what the recipe makes: in servings, in the unit of its yield, or else by weight."""
    if ingredient is None or not (amount := ingredient.amount):
        return 1.0
    unit, serves = uses.units.get(ingredient.unit), None if made.serves_estimated else made.serves
    weight = sum(each.grams or 0 for each in made.ingredients)
    if unit and unit.is_exact:
        needed = amount * (unit.size or 0)
        for stated in (each.measure for each in uses.lexicon.view(Quantities).read(made.recipe.servings or "")):
            if stated.unit and stated.unit.is_exact and stated.low and bool(unit.grams) == bool(stated.unit.grams):
                return needed / (stated.middle * (stated.unit.size or 1))
        return (ingredient.grams or needed) / weight if weight else 1.0
    said = (made.recipe.servings or "").lower()
    makes_pieces = serves and any(map(str.isalpha, said)) and "serv" not in said  # "12 tortillas", not "serves 4"
    if unit.key == "recipe" if unit else amount <= _MOST_BATCHES and not makes_pieces:
        return amount
    if not unit or unit.key in ("serving", "slice", "piece"):
        return amount / (serves or made.serves or amount)
    return ingredient.grams / weight if ingredient.grams and weight else 1.0
