"""Trains a model on a store, and keeps it."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace

from filelock import FileLock, Timeout

from embed.flow.errors import CheckpointError, LearningError
from embed.flow.splits import FEWEST_RECIPES
from embed.pykeen.training import Checkpoint
from kg.core.errors import ModelError
from kg.core.progress import Progress
from kg.substitute.feedback import all_feedback
from kg.substitute.model import Model, starter
from kg.training.data import TrainingData
from kg.training.keeping import keep
from kg.training.learning import Learner
from kg.training.reports import TrainReport
from kg.training.settings import Chosen
from kg.workspace.model_folders import FOLDER, refuse_newer_model
from kg.workspace.workspace import Workspace

CHECKPOINTS = ".checkpoints"
_MAY_CHANGE = ("patience", "cpu_seconds", "device")
"""A run may be resumed with more time, or on another machine."""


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
    checkpoint = Checkpoint(workspace.folder / CHECKPOINTS / "flow.safetensors", digest, resume)
    (workspace.folder / FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        # Two runs would share their checkpoints. Other commands may read and write the store meanwhile.
        with FileLock(workspace.folder / ".train.lock", timeout=0):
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
