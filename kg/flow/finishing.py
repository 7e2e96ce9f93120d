"""Adds to a flow all that can be read off its graph and its text."""

import re
from dataclasses import replace

from kg.core import Flow
from kg.flow.grams import LineWeigher
from kg.flow.jobs import Jobs
from kg.flow.nutrition import NutrientCounter
from kg.flow.timing import timed
from kg.flow.uses import FlowUses
from kg.flow.validate import MOST_SERVINGS
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WordLists
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_FEWEST_PIECES = 4
""" "24 cookies" are servings, but "2 pies" are not."""


def finished(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its weights, times, temperatures, nutrients and jobs."""
    uses = timed(FlowUses(with_quantities(flow, knowledge), knowledge.lexicon))
    figures, jobs = NutrientCounter(None).nutrition(uses), knowledge.lexicon.view(Jobs)
    return replace(
        uses.flow,
        ingredients=tuple([replace(each, job=jobs.read(uses, each)) for each in uses.flow.ingredients]),
        nutrition=tuple(sorted((name, x) for name, x in figures.total.items() if x is not None and figures.reliable)),
        serves=figures.servings,
        serves_estimated=figures.servings_estimated,
    )


def with_quantities(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its grams, and the servings that it states."""
    lexicon = knowledge.lexicon
    ingredients, serves = lexicon.view(LineWeigher).weighed(flow), servings_in(flow.recipe.servings, lexicon)
    return replace(flow, ingredients=ingredients, serves=serves, serves_estimated=False)


def servings_in(text: str | None, lexicon: Lexicon) -> float | None:
    """Return 4 for "Serves 4-6" and 24 for "2 dozen cookies", but None for "1 loaf", "2 cups" and "0 servings"."""
    words, text = lexicon.view(WordLists), (text or "")[:200]
    pieces = None
    for count in lexicon.view(Quantities).read(text):
        number, unit = count.measure.low, count.measure.unit
        before = words.stems(text[: count.start])[-2:]
        after = words.stems(re.split(r"[\d(,;]", text[count.measure.number_end :])[0])
        is_measure = unit and not (unit.key in words["single_portion"] or unit.key in words["servings"])
        is_negative = text[: count.start].strip() == "-"
        if count.kind is not QuantityKind.COUNT or is_measure or is_negative or not 1 <= number <= MOST_SERVINGS:
            continue
        if words["servings"].within(before + after[:3]) or text[count.start : count.end] == text.strip(" ."):
            return number
        if pieces is None and number >= _FEWEST_PIECES:
            pieces = number
    return pieces
