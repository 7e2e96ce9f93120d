"""Trains a model on a store, and keeps it."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from filelock import FileLock, Timeout

from embed.flow.errors import CheckpointError, LearningError
from embed.flow.splits import FEWEST_RECIPES
from embed.pykeen.training import Checkpoint
from kg.core.errors import ModelError
from kg.core.progress import Progress
from kg.substitute.feedback import all_feedback
from kg.substitute.model import Model, starter
from kg.training.data import TrainingData
from kg.training.learning import Learner
from kg.training.reports import TrainReport
from kg.training.runs import keep
from kg.training.settings import Chosen
from kg.workspace.model_folders import DEFAULT_NAME, FOLDER, refuse_newer_model
from kg.workspace.workspace import Workspace

CHECKPOINTS = ".checkpoints"
_MAY_CHANGE = ("patience", "cpu_seconds", "device")
"""A run may be resumed with more time, or on another machine."""


@dataclass(frozen=True, kw_only=True)
class TrainingPlan:
    """What to train on, and how."""

    recipe_ids: Collection[str] | None = None
    """None for all."""
    query: str | None = None
    name: str = DEFAULT_NAME
    chosen: Chosen = field(default_factory=dict)
    seed: int = 0
    resume: bool = False
    from_scratch: bool = False
    use: bool = True


def train(workspace: Workspace, plan: TrainingPlan, progress: Progress) -> TrainReport:
    """Train on the selected recipes and all feedback. The store's models change only at the very end."""
    refuse_newer_model(workspace.folder)
    progress("Reading the store", 0)
    start, (records, newest) = None if plan.from_scratch else starter(), all_feedback(workspace)
    data = TrainingData.of_store(workspace, plan.recipe_ids, set(start.seen.tolist() if start else ()))
    data.add_feedback(workspace, records)
    size = plan.chosen.get("flow", {}).get("dimension")
    warm = start is not None and size in (None, start.flow.dimension)
    _check_enough(data, plan, has_feedback=bool(records), warm=warm)
    with _alone(workspace):
        try:
            model = Learner(data, start, warm, plan.chosen, plan.seed, progress).model(
                _checkpoint(workspace, plan, data)
            )
        except CheckpointError as error:
            raise ModelError(f"{error} Leave out --resume to begin again.") from error
        except LearningError as error:
            raise ModelError(str(error)) from error
        run = {"query": plan.query, "recipes": len(data.digests), "feedback": len(records)}
        run["started_from"] = start.id if start else None
        model = replace(model, run=run, feedback_until=newest if model.rank.feedback else "")
        notes = list(_notes(model, start, warm))
        report = keep(workspace, model, plan.name, data.digests, notes, use=plan.use, progress=progress)
        shutil.rmtree(workspace.folder / CHECKPOINTS, ignore_errors=True)
    return report


def _check_enough(data: TrainingData, plan: TrainingPlan, *, has_feedback: bool, warm: bool) -> None:
    count = sum(bool(flow.foods) for flow in data.corpus.flows.values())
    if not count and not has_feedback:
        raise ModelError(
            "The store has no recipes and no feedback to learn from. Add some with `cookgraph ingest` or "
            "`cookgraph feedback`. Until then, the starter model answers."
        )
    if count < FEWEST_RECIPES and not warm:
        advice = "leave out --from-scratch" if plan.from_scratch else "keep the starter's dimension"
        raise ModelError(
            f"This needs at least {FEWEST_RECIPES} recipes with ingredients, and there are {count}. "
            f"Ingest or select more, or {advice} to build on the starter model."
        )


def _checkpoint(workspace: Workspace, plan: TrainingPlan, data: TrainingData) -> Checkpoint:
    fixed = {key: value for key, value in plan.chosen.get("flow", {}).items() if key not in _MAY_CHANGE}
    run = (sorted(fixed.items()), plan.seed, plan.from_scratch or starter().id, workspace.knowledge.version)
    digest = hashlib.sha256(repr((run, sorted(data.digests.items()), [swap[3:] for swap in data.feedback])).encode())
    return Checkpoint(workspace.folder / CHECKPOINTS / "flow.safetensors", digest.hexdigest(), plan.resume)


def _notes(model: Model, start: Model | None, warm: bool) -> Iterator[str]:
    record = model.record["flow"]
    if start and not warm:
        yield "The vectors began from nothing, since the starter's have another dimension."
    if record["data"]["recipes"] and not record["data"]["validation_recipes"]:
        yield "No recipes were held out, so there is no score: fewer than ten are new to the starter model."
    if not record["best_epoch"]:
        yield "No epoch beat the start, so the vectors are those that it began with. The counts of swaps are new."


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Two runs would share their checkpoints. Other commands may read and write the store meanwhile."""
    (workspace.folder / FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace.folder / ".train.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ModelError("Another `cookgraph train` is running on this store. Wait until it ends.") from None
    try:
        yield
    finally:
        lock.release()
