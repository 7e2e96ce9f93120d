"""Adds to a flow all that can be read off its graph and its text."""

from dataclasses import replace

from kg.core import Flow
from kg.flow.grams import LineWeigher
from kg.flow.jobs import Jobs
from kg.flow.nutrition import NutrientCounter
from kg.flow.timing import timed
from kg.flow.uses import FlowUses
from kg.foods.knowledge import Knowledge
from kg.quantities.reading import servings_in


def finished(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its weights, times, temperatures, nutrients and jobs."""
    lexicon = knowledge.lexicon
    ingredients, serves = lexicon.view(LineWeigher).weighed(flow), servings_in(flow.recipe.servings, lexicon)
    uses = timed(FlowUses(replace(flow, ingredients=ingredients, serves=serves, serves_estimated=False), lexicon))
    figures, jobs = NutrientCounter(None).nutrition(uses), lexicon.view(Jobs)
    return replace(
        uses.flow,
        ingredients=tuple([replace(each, job=jobs.read(uses, each)) for each in uses.flow.ingredients]),
        nutrition=tuple(sorted((name, x) for name, x in figures.total.items() if x is not None and figures.reliable)),
        serves=figures.servings,
        serves_estimated=figures.servings_estimated,
    )
