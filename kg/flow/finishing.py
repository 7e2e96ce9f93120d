"""Adds to a flow all that can be read off its graph and its text."""

from dataclasses import replace

from kg.core.flow import Flow
from kg.flow.grams import LineWeigher
from kg.flow.jobs import with_jobs
from kg.flow.nutrition import nutrition
from kg.flow.servings import servings_in
from kg.flow.timing import with_timing
from kg.foods.knowledge import Knowledge


def finished(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its weights, times, temperatures, nutrients and jobs."""
    for add in (with_quantities, with_timing, with_nutrition, with_jobs):
        flow = add(flow, knowledge)
    return flow


def with_quantities(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its grams, and the servings that it states."""
    lexicon = knowledge.lexicon
    ingredients, serves = lexicon.view(LineWeigher).weighed(flow), servings_in(flow.recipe.servings, lexicon)
    return replace(flow, ingredients=ingredients, serves=serves, serves_estimated=False)


def with_nutrition(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a flow that has its grams and times with its nutrients, and an estimate of servings if it states none."""
    figures = nutrition(flow, knowledge.lexicon)
    known = sorted((name, amount) for name, amount in figures.total.items() if amount is not None and figures.reliable)
    return replace(flow, nutrition=tuple(known), serves=figures.servings, serves_estimated=figures.servings_estimated)
