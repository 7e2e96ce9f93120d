"""Trains a model on a store, keeps it, and finds the answers that it changes."""

import hashlib
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from embed.flow.corpus import FEWEST_RECIPES
from embed.flow.settings import CheckpointError, LearningError
from embed.pykeen.training import Checkpoint
from kg.core import ModelError, Progress, silent
from kg.core.files import replace_bytes
from kg.diets import Avoid
from kg.substitute.feedback import all_feedback
from kg.substitute.model import Model, model_in_use, publish, starter
from kg.substitute.ranking import BLEND, Ranker, SubstitutionSession
from kg.training.data import TrainingData
from kg.training.learning import Learner
from kg.training.runs import ChangedAnswer, TrainReport, record_models, summary
from kg.training.settings import Chosen
from kg.workspace.model_folders import refuse_newer_model
from kg.workspace.workspace import Workspace

_MAY_CHANGE = ("patience", "cpu_seconds", "device")
"""A run may be resumed with more time, or on another machine."""
_MOST_RECIPES, _MOST_QUESTIONS, _TOP = 100, 300, 3


def train(
    workspace: Workspace,
    recipe_ids: Collection[str] | None,
    query: str | None,
    name: str,
    chosen: Chosen,
    progress: Progress,
    *,
    seed: int,
    resume: bool,
    from_scratch: bool,
    use: bool,
) -> TrainReport:
    """Train on the selected recipes and all feedback. The store's models change only at the very end."""
    refuse_newer_model(workspace.folder)
    progress("Reading the store", 0)
    start, (records, newest) = None if from_scratch else starter(), all_feedback(workspace)
    data = TrainingData.of_store(workspace, recipe_ids, set(start.seen.tolist() if start else ()))
    data.add_feedback(workspace, records)
    warm = start is not None and chosen["flow"].get("dimension") in (None, start.flow.dimension)
    count = sum(bool(flow.foods) for flow in data.corpus.flows.values())
    if not count and not records:
        raise ModelError(
            "The store has no recipes and no feedback to learn from. Add some with `cookgraph ingest` or "
            "`cookgraph feedback`. Until then, the starter model answers."
        )
    if count < FEWEST_RECIPES and not warm:
        advice = "leave out --from-scratch" if from_scratch else "keep the starter's dimension"
        raise ModelError(
            f"This needs at least {FEWEST_RECIPES} recipes with ingredients, and there are {count}. "
            f"Ingest or select more, or {advice} to build on the starter model."
        )
    fixed = sorted(pair for pair in chosen["flow"].items() if pair[0] not in _MAY_CHANGE)
    inputs = (start and start.id, workspace.knowledge.version, sorted(data.digests.items()))
    digest = hashlib.sha256(repr((fixed, seed, inputs, [swap[3:] for swap in data.feedback])).encode()).hexdigest()
    checkpoint = Checkpoint(workspace.folder / ".checkpoints" / "flow.safetensors", digest, resume, replace_bytes)
    try:
        # Two runs would share their checkpoints. Other commands may read and write the store meanwhile.
        with FileLock(workspace.folder / ".train.lock", timeout=0):
            checkpoint.path.parent.mkdir(exist_ok=True)
            model = Learner(data, start, warm, chosen, seed, progress).model(checkpoint)
            run = {"query": query, "recipes": len(data.digests), "feedback": len(records)}
            run["started_from"] = start.id if start else None
            model = replace(model, run=run, feedback_until=newest if model.rank.feedback else "")
            report = keep(workspace, model, name, data.digests, use=use, progress=progress)
            shutil.rmtree(checkpoint.path.parent, ignore_errors=True)
    except Timeout:
        raise ModelError("Another `cookgraph train` is running on this store. Wait until it ends.") from None
    except LearningError as error:
        advice = " Leave out --resume to begin again." * isinstance(error, CheckpointError)
        raise ModelError(f"{error}{advice}") from error
    return replace(report, notes=tuple(_notes(model, start, warm)))


def _notes(model: Model, start: Model | None, warm: bool) -> Iterator[str]:
    record = model.record["flow"]
    if start and not warm:
        yield "The vectors began from nothing, since the starter's have another dimension."
    if record["data"]["recipes"] and not record["data"]["validation_recipes"]:
        yield "No recipes were held out, so there is no score: fewer than ten are new to the starter model."
    if not record["best_epoch"]:
        yield "No epoch beat the start, so the vectors are those that it began with. The counts of swaps are new."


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
    rankers = (Ranker(each, workspace.knowledge, Avoid()) for each in (before, after))
    old, new = (SubstitutionSession(ranker, lambda _: (), _TOP, BLEND) for ranker in rankers)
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
    changes.sort(key=lambda each: (each.before[:1] == each.after[:1], {*each.before} == {*each.after}))
    return len(asked), changes
