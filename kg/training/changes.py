"""Which answers a new model changes."""

import hashlib
from collections.abc import Iterable

from kg.diets import Diets
from kg.substitute.model import Model
from kg.substitute.ranking import BLEND, Asking, Ranker
from kg.training.reports import ChangedAnswer
from kg.workspace.workspace import Workspace

_MOST_RECIPES, _MOST_QUESTIONS, _TOP = 100, 300, 3


def changed_answers(
    workspace: Workspace, before: Model, after: Model, recipe_ids: Iterable[str]
) -> tuple[int, list[ChangedAnswer]]:
    """Ask both models about each food and job in a sample of recipes. Return how many were asked, and the changes.

    Those with a new first answer come first, then those with a new food in the list. Feedback and diets play no part.
    """
    knowledge = workspace.knowledge
    old, new = (
        Asking(Ranker(each, knowledge, Diets(knowledge).avoid([])), lambda _: (), _TOP, BLEND)
        for each in (before, after)
    )
    sample = sorted(recipe_ids, key=lambda recipe: hashlib.sha256(recipe.encode()).digest())[:_MOST_RECIPES]
    asked, changes = set[object](), []
    for stored in workspace.flows(sample):
        flow = stored.flow
        fresh = {(each.food, each.job): each for each in flow.ingredients if (each.food, each.job) not in asked}
        if len(asked) + len(fresh) > _MOST_QUESTIONS:
            continue
        asked.update(fresh)
        for one, other in zip(*(each.answers(flow, [*fresh.values()]) for each in (old, new)), strict=True):
            was, now = (tuple(each.name for each in answer.suggestions) for answer in (one, other))
            if was != now:
                changes.append(ChangedAnswer(stored.identity.id, flow.recipe.title, one.line, was, now))
    return len(asked), sorted(
        changes, key=lambda each: (each.before[:1] == each.after[:1], {*each.before} == {*each.after})
    )
