"""Trains a model on a store: first the flow models, then the ranker that blends them."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from embed.flow.corpus import Corpus
from embed.flow.errors import CheckpointError, LearningError, TooFewRecipesError
from embed.flow.learn.dish import train_dish
from embed.flow.learn.eatpim import train_eatpim
from embed.flow.learn.slot import SHAPE, train_slot
from embed.flow.saved import SavedModel
from embed.rank.model import RankModel
from kg.core.errors import ModelError
from kg.core.flow import Flow
from kg.core.food import Food
from kg.core.progress import Progress, silent
from kg.store.flow_reader import read_foods
from kg.store.iris import last_part
from kg.substitute.feedback import all_feedback, context_key
from kg.substitute.learning import RankerTrainer, Tried
from kg.substitute.model import DEFAULT_NAME, FOLDER, Model, publish, refuse_newer_model, starter
from kg.substitute.questions import Asked, read_asked
from kg.substitute.usage import ListedFoods, short_digest
from kg.training.records import record_models
from kg.training.reports import PART_NAMES, TrainReport
from kg.training.runs import summaries, summary
from kg.training.settings import FLOW_PARTS, Chosen
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

CHECKPOINTS = ".checkpoints"
_TRAINERS: Mapping[str, Callable[..., SavedModel]] = {"eatpim": train_eatpim, "slot": train_slot, "dish": train_dish}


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
    flows = corpus(workspace, plan.recipe_ids)
    recipe_ids = set(flows.flows)
    records, newest = all_feedback(workspace)
    if not recipe_ids and not records:
        raise ModelError(
            "The store has no recipes and no feedback to learn from. Add some with `cookgraph ingest` or "
            "`cookgraph feedback`. Until then, the starter model answers."
        )
    with _alone(workspace):
        model, notes = flow_models(flows, plan, workspace.folder / CHECKPOINTS, progress)
        del flows
        trainer = RankerTrainer(model, workspace.knowledge, plan.seed, progress, plan.chosen)
        trainer.count(listed_in(workspace, recipe_ids))
        trainer.learn_offers(offering_flows(workspace, recipe_ids))
        trainer.learn_feedback(list(_tried(records, workspace)))
        run: dict[str, Any] = {
            "name": plan.name,
            "recipes": len(recipe_ids),
            "feedback": len(records),
            "started_from": None if plan.from_scratch else starter().id,
        }
        model = replace(
            trainer.model,
            record={**model.record, **trainer.record},
            run=run | {"query": plan.query, "created": datetime.now(UTC).isoformat(timespec="seconds")},
            feedback_until=newest if trainer.model.rank.feedback.network else "",
        )
        with workspace.writing(progress) as writer:
            model = publish(model, workspace.folder, plan.name, use=plan.use)
            record_models(writer, summaries(workspace.folder))
            in_use = summary(workspace.folder, plan.name).in_use
        shutil.rmtree(workspace.folder / CHECKPOINTS, ignore_errors=True)
    notes += [
        f"No epoch beat the start for the {PART_NAMES[name]}, so it keeps the weights that it began with."
        for name, part in model.record.items()
        if part.get("best_epoch") == 0
    ]
    return TrainReport(model=model.id, parts=model.record, in_use=in_use, notes=tuple(notes), **run)


def flow_models(
    flows: Corpus, plan: TrainingPlan, checkpoints: Path, progress: Progress = silent
) -> tuple[Model, list[str]]:
    """Train the three flow models. Return them with the ranker to start from, and notes for the user."""
    parts: dict[str, Any] = {}
    records: dict[str, dict[str, Any]] = {}
    notes: list[str] = []
    for name, train_part in _TRAINERS.items():
        chosen = plan.chosen.get(name, {})
        settings = replace(FLOW_PARTS[name], **{"seed": plan.seed, **chosen})
        start = None if plan.from_scratch else getattr(starter(), name)
        if start and (changed := [key for key in SHAPE if key in chosen and chosen[key] != start.record.settings[key]]):
            notes.append(f"The {PART_NAMES[name]} began from nothing, since the starter's has another {changed[0]}.")
            start = None
        try:
            parts[name] = train_part(
                flows, settings, start=start, checkpoints=checkpoints, resume=plan.resume, progress=progress
            )
            records[name] = part_record(parts[name])
        except TooFewRecipesError as error:
            if start is None and name != "dish":
                advice = "leave out --from-scratch" if plan.from_scratch else "keep the starter's dimension and shape"
                raise ModelError(
                    f"{error} Ingest or select more, or {advice} to build on the starter model."
                ) from error
            parts[name], records[name] = getattr(starter(), name), {"settings": {}, "data": {}, "scores": {}}
            needed = f"{error.needed:,} recipes" + " with titles" * (name == "dish")
            notes.append(f"The {PART_NAMES[name]} is the starter's: to train it takes {needed}.")
        except CheckpointError as error:
            raise ModelError(f"{error} Leave out --resume to begin again.") from error
        except LearningError as error:
            raise ModelError(str(error)) from error
    return Model(**parts, rank=RankModel() if plan.from_scratch else starter().rank, record=records), notes


def part_record(part: SavedModel) -> dict[str, Any]:
    """Return the settings, data size, scores and epochs of a flow model."""
    record = asdict(part.record)
    return {key: record[key] for key in ("settings", "data", "scores", "epochs", "best_epoch")}


def listed_in(workspace: Workspace, recipe_ids: Collection[str]) -> list[ListedFoods]:
    """Return the lines and foods of some stored recipes. A line that many have is held once."""
    foods = read_foods(workspace.store, (iri for iri, _ in workspace.select("foods-in-use")))
    pairs: dict[tuple[str, Food], tuple[str, Food]] = {}
    ingredients: dict[str, list[tuple[str, Food]]] = defaultdict(list)
    for ingredient, food, line in workspace.select("ingredient-lines"):
        if (recipe_id := ingredient.rsplit("/", 2)[1]) in recipe_ids:
            pair = line, foods[food]
            ingredients[recipe_id].append(pairs.setdefault(pair, pair))
    digests = sorted((last_part(iri), digest) for iri, digest in workspace.select("recipe-digests"))
    return [ListedFoods(short_digest(digest), ingredients[key]) for key, digest in digests if key in recipe_ids]


def offering_flows(workspace: Workspace, recipe_ids: Collection[str]) -> Iterator[tuple[int, Flow]]:
    """Yield those of some stored recipes that have an "x or y" line, each with its digest."""
    ids = {ingredient.rsplit("/", 2)[1] for (ingredient,) in workspace.select("offering-ingredients")}
    for stored in workspace.flows(sorted(ids.intersection(recipe_ids, workspace.recipe_ids()))):
        yield short_digest(stored.identity.content), stored.flow


def _tried(records: list[dict[str, Any]], workspace: Workspace) -> Iterator[Tried]:
    """Feedback without a recipe is placed in a recipe of its one ingredient."""
    placed = (record | {"recipe": record["recipe"] or {"ingredients": [record["replace"]]}} for record in records)
    for asked in read_asked(placed, workspace):
        if isinstance(asked, Asked):
            digest = short_digest(context_key(asked.flow.recipe))
            yield Tried(asked.flow, asked.ingredient, digest, asked.record["with"], asked.record["accepted"])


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
