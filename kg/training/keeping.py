"""Keeps a new model, and finds the answers that it changes."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from kg.core.errors import ModelError
from kg.core.progress import Progress, silent
from kg.diets import Avoid
from kg.substitute.model import Model, model_in_use, publish, starter
from kg.substitute.ranking import BLEND, Asking, Ranker
from kg.training.reports import ChangedAnswer, TrainReport
from kg.training.runs import record_models, summary
from kg.workspace.model_folders import refuse_newer_model
from kg.workspace.workspace import Workspace

_MOST_RECIPES, _MOST_QUESTIONS, _TOP = 100, 300, 3


def keep(
    workspace: Workspace, model: Model, name: str, recipe_ids: Iterable[str], *, use: bool, progress: Progress = silent
) -> TrainReport:
    """Keep a new model under a name, put it on record, and report which answers it changes in some recipes."""
    refuse_newer_model(workspace.folder)
    before, created = starter(), datetime.now(UTC).isoformat(timespec="seconds")
    with suppress(ModelError):
        before = model_in_use(workspace.folder)
    with workspace.writing(progress) as writer:
        progress("Comparing the answers", 0)
        compared, changed = _changed_answers(workspace, before, model, {*recipe_ids} & {*workspace.recipe_ids()})
        publish(replace(model, run={**model.run, "name": name, "created": created}), workspace.folder, name, use=use)
        record_models(writer)
        kept = summary(workspace.folder, name)
    facts = {key: getattr(kept, key) for key in ("name", "in_use", "started_from", "recipes", "feedback", "parts")}
    return TrainReport(model=kept.id, compared=compared, changed=tuple(changed), **facts)


def _changed_answers(
    workspace: Workspace, before: Model, after: Model, recipe_ids: Iterable[str]
) -> tuple[int, list[ChangedAnswer]]:
    """Ask both models about each food and job in a sample of recipes. Return how many were asked, and the changes.

    Those with a new first answer come first, then those with a new food in the list. Feedback and diets play no part.
    """
    old, new = (
        Asking(Ranker(each, workspace.knowledge, Avoid()), lambda _: (), _TOP, BLEND) for each in (before, after)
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
