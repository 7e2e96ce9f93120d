"""How much of each linked recipe goes into a dish."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.recipe import SubRecipe
from kg.foods.units import Units
from kg.lexicon.loading import Lexicon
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


def sub_recipe_shares(flow: Flow, lexicon: Lexicon, find: FindSubRecipe | None) -> Iterator[SubRecipeShare]:
    """Yield each recipe that a line or a step links to and that can be found. What it is only served with is none."""
    linked = []
    for link in sorted(flow.recipe.sub_recipes, key=lambda link: link.line is None):
        ingredient = next((each for each in flow.ingredients if each.line == link.line), None)
        is_serving = {action.action for action in flow.actions if action.step == link.step} == {"serve"}
        if not find or not (ingredient or (link.step is not None and not is_serving)):
            continue
        if (found := find(flow, link)) and (ingredient or found not in linked):
            linked.append(found)
            yield SubRecipeShare(link, found, link.times or _times(ingredient, found, lexicon), ingredient)


def _times(ingredient: Ingredient | None, made: Flow, lexicon: Lexicon) -> float:
    """The line's amount over what the recipe makes: in servings, in the unit of its yield, or else by weight."""
    if ingredient is None or not ingredient.amount:
        return 1.0
    units, amount = lexicon.view(Units), ingredient.amount
    unit, serves = units.get(ingredient.unit), None if made.serves_estimated else made.serves
    weight = sum(each.grams or 0 for each in made.ingredients)
    if unit and unit.is_exact:
        needed = amount * (unit.size or 0)
        for stated in (each.measure for each in lexicon.view(Quantities).read(made.recipe.servings or "")):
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
