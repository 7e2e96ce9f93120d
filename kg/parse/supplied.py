"""Completes a flow that was not parsed here: it gets foods, spans and numbers, and keeps its graph."""

from dataclasses import replace

from kg.core.flow import Flow, Ingredient
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.lexicon.kinds import Actions, Equipments
from kg.parse.lines import read_lines
from kg.parse.spans import with_spans


def completed(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a given flow with all that can be read off it. Nothing is made up for a procedure that is no recipe."""
    if flow.recipe.domain:
        return flow
    return finished(with_spans(_in_our_terms(flow, knowledge) if flow.supplied_by else flow, knowledge), knowledge)


def _in_our_terms(flow: Flow, knowledge: Knowledge) -> Flow:
    """Look the supplier's names up in the lexicon: "Scallions" are green onions, and "sauté" heats."""
    actions, tools, foods = knowledge.lexicon.view(Actions), knowledge.lexicon.view(Equipments), knowledge.foods

    def with_foods(ingredient: Ingredient) -> Ingredient:
        line = flow.recipe.ingredients[ingredient.line]
        if ingredient.food.name == line and (read := read_lines([line], knowledge.lexicon)):  # Only a text was given.
            measured = ingredient if ingredient.amount is not None else read[0]
            ingredient = replace(ingredient, food=read[0].food, amount=measured.amount, unit=measured.unit)
        offered = {foods.food(each.name) for each in ingredient.alternatives}
        return replace(ingredient, food=foods.food(ingredient.food.name), alternatives=tuple(sorted(offered)))

    keys = [actions.known_as(each.action) for each in flow.actions]
    return replace(
        flow,
        ingredients=tuple(map(with_foods, flow.ingredients)),
        equipment=tuple(replace(each, kind=tools.known_as(each.kind)) for each in flow.equipment),
        actions=tuple(
            replace(each, action=key, heats=each.heats or actions.heats(key))
            for each, key in zip(flow.actions, keys, strict=True)
        ),
    )
