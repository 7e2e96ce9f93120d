"""Adds the grams of each ingredient, and the servings and nutrients of the dish."""

from dataclasses import replace

from kg.core.flow import Flow, Ingredient
from kg.flow.grams import LineWeigher
from kg.flow.nutrition import nutrition
from kg.flow.servings import servings_in
from kg.foods.knowledge import Knowledge
from kg.foods.units import Units


def with_quantities(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its units, grams, servings and nutrients."""
    lexicon = knowledge.lexicon
    units, weigher = lexicon.view(Units), lexicon.view(LineWeigher)
    firsts = {ingredient.line: ingredient.id for ingredient in reversed(flow.ingredients)}

    def weighed(ingredient: Ingredient) -> Ingredient:
        unit, line = units.get(ingredient.unit), flow.recipe.ingredients[ingredient.line]
        weight = weigher.weigh(ingredient, line, first=firsts[ingredient.line] == ingredient.id)
        grams, method = (float(f"{weight.grams:.4g}"), weight.method) if weight else (None, None)
        return replace(ingredient, unit_key=unit.key if unit else None, grams=grams, grams_method=method)

    serves = servings_in(flow.recipe.servings, lexicon)
    flow = replace(flow, ingredients=tuple(map(weighed, flow.ingredients)), serves=serves)
    figures = nutrition(flow, lexicon)
    return replace(flow, nutrition=tuple(sorted(figures.total.items())) if figures.reliable else ())
