"""`train`: from the store to a model in use. The flow models come first, then the ranker that blends them."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock, Timeout
from pyoxigraph import Literal, NamedNode, Triple

from embed.flow.corpus import Corpus
from embed.flow.errors import CheckpointError, LearningError, TooFewRecipesError
from embed.flow.learn.eatpim import train_eatpim
from embed.flow.learn.slot import train_slot
from embed.flow.settings import EatPimSettings, SlotSettings
from embed.rank.model import RankModel
from kg.core.errors import ModelError
from kg.core.flow import Flow, node_order
from kg.core.food import Food
from kg.core.progress import Progress
from kg.store import graphs
from kg.store.change import Change
from kg.store.flow_reader import read_foods
from kg.store.iris import last_part
from kg.substitute.feedback import all_feedback, context_key
from kg.substitute.learning import RankerTrainer, Tried
from kg.substitute.model import FOLDER, Model, publish, refuse_newer_model, starter
from kg.substitute.questions import Asked, read_asked
from kg.substitute.usage import Listed, short_digest
from kg.vocabulary import CG, DCTERMS, PROV, RDF, XSD
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

CHECKPOINTS = ".checkpoints"


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainReport:
    """What `train` made."""

    model: str
    started_from: str | None
    recipes: int
    feedback: int
    parts: Mapping[str, Mapping[str, Any]]
    """The `settings`, `data` and `scores` of `eatpim`, `slot`, `offers` and `feedback`. One with no scores had too
    little to learn from, and is as it was."""


def train(workspace: Workspace, *, seed: int, resume: bool, from_scratch: bool, progress: Progress) -> TrainReport:
    """Train on all that the store holds. The model in use changes only at the very end."""
    refuse_newer_model(workspace.folder)
    progress("Reading the store", 0)
    flows = corpus(workspace)
    records, newest = all_feedback(workspace)
    if not flows.flows and not records:
        raise ModelError(
            "The store has no recipes and no feedback to learn from. Add some with `cookgraph ingest` or "
            "`cookgraph feedback`. Until then, the starter model answers."
        )
    start = None if from_scratch else starter()
    with _alone(workspace):
        model = flow_models(flows, start, workspace, seed=seed, resume=resume, progress=progress)
        learner = RankerTrainer(model, workspace.knowledge, seed, progress)
        learner.count(listed_in(workspace))
        learner.learn_offers(offering_flows(workspace))
        learner.learn_feedback(list(_tried(records, workspace)))
        parts = flow_records(model, start) | learner.record
        model = replace(
            learner.model, record=parts, feedback_until=newest if learner.model.rank.feedback.network else ""
        )
        with workspace.writing(progress) as writer:
            model = publish(model, workspace.folder)
            report = TrainReport(
                model=model.id,
                started_from=start.id if start else None,
                recipes=len(flows.flows),
                feedback=len(records),
                parts=parts,
            )
            outdated = [NamedNode(node) for (node,) in workspace.select("model-records")]
            writer.commit(Change().forget(graphs.ABOUT, outdated).add(graphs.ABOUT, _triples(report, workspace.base)))
        shutil.rmtree(workspace.folder / CHECKPOINTS, ignore_errors=True)
    return report


def flow_models(
    flows: Corpus, start: Model | None, workspace: Workspace, *, seed: int, resume: bool, progress: Progress
) -> Model:
    """EaT-PIM and the slot model, trained on from `start`; or `start` itself, where the recipes are too few."""
    shared: dict[str, Any] = {"checkpoints": workspace.folder / CHECKPOINTS, "resume": resume, "progress": progress}
    try:
        eatpim = train_eatpim(flows, EatPimSettings(seed=seed), start=start.eatpim if start else None, **shared)
        slot = train_slot(flows, SlotSettings(seed=seed), start=start.slot if start else None, **shared)
    except TooFewRecipesError as error:
        if start:
            return start
        raise ModelError(f"{error} Ingest more, or leave out --from-scratch to build on the starter model.") from error
    except CheckpointError as error:
        raise ModelError(f"{error} Leave out --resume to begin again.") from error
    except LearningError as error:
        raise ModelError(str(error)) from error
    return Model(eatpim=eatpim, slot=slot, rank=start.rank if start else RankModel())


def flow_records(model: Model, start: Model | None) -> dict[str, dict[str, Any]]:
    """The settings, data size and scores of the flow models; all empty for one that was not trained."""
    records = {"eatpim": asdict(model.eatpim.record), "slot": asdict(model.slot.record)}
    return {
        name: {field: {} if model is start else record[field] for field in ("settings", "data", "scores")}
        for name, record in records.items()
    }


def listed_in(workspace: Workspace) -> list[Listed]:
    """The lines and foods of every stored recipe."""
    rows = sorted(workspace.select("ingredient-lines"), key=lambda row: node_order(last_part(row[0])))
    foods = read_foods(workspace.store, {food for _, food, _ in rows})
    ingredients: dict[str, list[tuple[str, Food]]] = defaultdict(list)
    for ingredient, food, line in rows:
        ingredients[ingredient.rpartition("/")[0]].append((line, foods[food]))
    return [
        Listed(short_digest(digest), ingredients[iri]) for iri, digest in sorted(workspace.select("recipe-digests"))
    ]


def offering_flows(workspace: Workspace) -> Iterator[tuple[int, Flow]]:
    """The stored recipes that have an "x or y" line, each with its digest."""
    ids = {ingredient.rsplit("/", 2)[1] for (ingredient,) in workspace.select("offering-ingredients")}
    for stored in workspace.flows(sorted(ids.intersection(workspace.recipe_ids()))):
        yield short_digest(stored.identity.content), stored.flow


def _tried(records: list[dict[str, Any]], workspace: Workspace) -> Iterator[Tried]:
    """Feedback in general stands in a recipe of its one ingredient."""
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


def _triples(report: TrainReport, base: str) -> Iterator[Triple]:
    model = NamedNode(f"{base}model/{report.model}")
    yield Triple(model, RDF.type, CG.Model)
    yield Triple(model, DCTERMS.identifier, Literal(report.model))
    yield Triple(model, PROV.generatedAtTime, Literal(datetime.now(UTC).isoformat(), datatype=XSD.dateTime))
    if report.started_from:
        yield Triple(model, PROV.wasDerivedFrom, NamedNode(f"{base}model/{report.started_from}"))
    yield Triple(model, CG.dataSize, Literal(json.dumps({"recipes": report.recipes, "feedback": report.feedback})))
    for name, record in report.parts.items():
        part = NamedNode(f"{model.value}/{name}")
        yield Triple(model, DCTERMS.hasPart, part)
        yield Triple(part, RDF.type, CG.Model)
        yield Triple(part, DCTERMS.identifier, Literal(name))
        for field, term in (("settings", CG.settings), ("data", CG.dataSize), ("scores", CG.scores)):
            if record[field]:
                yield Triple(part, term, Literal(json.dumps(record[field], sort_keys=True)))
