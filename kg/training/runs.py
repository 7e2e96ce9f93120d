"""The models that a store keeps: listing, comparing, choosing and removing them, and their records in the graph."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import InputError, ModelError, Result
from kg.store import graphs
from kg.store.interface import Change
from kg.substitute.model import model_in_use
from kg.vocabulary import CG, DCTERMS, PROV, RDF, XSD
from kg.workspace.migrations import FIGURES, figure_triples
from kg.workspace.model_folders import STARTER, ModelIndex, read_manifest
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer


@dataclass(frozen=True, slots=True)
class ChangedAnswer:
    """An ingredient for which a new model's first three substitutes differ from those of the one that was in use."""

    recipe: str
    """The recipe's id."""
    title: str
    line: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainReport(Result):
    """What `train` made, or `add_model` kept."""

    model: str
    """The model's id."""
    started_from: str | None
    recipes: int
    feedback: int
    parts: Mapping[str, Mapping[str, Any]]
    """The `settings`, `data` and `scores` of `flow`, `offers` and `feedback`, or of `pykeen`; of the vectors, also
    `epochs` and `best_epoch`. A ranker with no scores was not trained, and only counts its swaps."""
    name: str = ""
    in_use: bool = True
    compared: int = 0
    """How many ingredients both this model and the one before were asked about."""
    changed: tuple[ChangedAnswer, ...] = ()
    """Those that have a new first substitute come first."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSummary(Result):
    """A model that a store keeps, or the starter."""

    name: str
    id: str
    """Empty if its files cannot be read."""
    in_use: bool
    recipes: int = 0
    """How many were selected."""
    feedback: int = 0
    query: str | None = None
    """The SPARQL that selected the recipes; None for all."""
    created: str | None = None
    started_from: str | None = None
    parts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """As in `TrainReport`."""
    outdated: bool = False
    """An earlier cookgraph made it, so it is trained again when it is next needed."""


def check_name(name: str) -> None:
    """Raise InputError unless a training run may have this name."""
    if name == STARTER or not re.fullmatch(r"\w[\w.-]{0,63}", name):
        advice = f"Use up to 64 letters, digits, '.', '-' and '_', and not {STARTER!r}."
        raise InputError(f"A model cannot be called {name[:80]!r}. {advice}")


def summary(store_folder: Path, name: str | None = None) -> ModelSummary:
    """Describe a model by its name, or else the one in use."""
    index = ModelIndex.read(store_folder)
    name = index.in_use if name is None else name
    manifest = read_manifest(index.folder(store_folder, name))
    run = {key: value for key, value in manifest["run"].items() if key != "name"}
    return ModelSummary(name=name, id=manifest["id"], in_use=name == index.in_use, parts=manifest["record"], **run)


def summaries(store_folder: Path) -> list[ModelSummary]:
    """Describe the store's own models by name, after the starter if that is in use. A damaged one has no id."""
    index = ModelIndex.read(store_folder)
    found = []
    for name in [STARTER] * (index.in_use == STARTER) + sorted(index.folders):
        found.append(ModelSummary(name=name, id="", in_use=name == index.in_use))
        with suppress(ModelError):
            found[-1] = summary(store_folder, name)
    return found


def comparison(models: Sequence[ModelSummary]) -> dict[str, list[Any]]:
    """Set models side by side: all their scores, and the other facts in which they differ."""
    own = ("id", "recipes", "feedback", "query", "started_from")
    facts = [{key: getattr(model, key) for key in own} | dict(dotted(model.parts)) for model in models]
    rows = {key: [each.get(key) for each in facts] for fact in facts for key in fact}
    return {key: row for key, row in rows.items() if ".scores." in key or any(value != row[0] for value in row)}


def use_model(workspace: Workspace, name: str) -> None:
    """Put a kept model, or the starter, into use. It is read first, so a damaged one is refused."""
    with workspace.writing() as writer:
        model_in_use(workspace.folder, name)
        replace(ModelIndex.read(workspace.folder), in_use=name).write(workspace.folder)
        record_models(writer)


def remove_model(workspace: Workspace, name: str) -> None:
    """Delete a model. If it was in use, the starter is from now on."""
    if name == STARTER:
        raise InputError("The starter model comes with cookgraph, and cannot be removed.")
    with workspace.writing() as writer:
        index = ModelIndex.read(workspace.folder)
        folder = index.folder(workspace.folder, name)
        others = {key: kept for key, kept in index.folders.items() if key != name}
        ModelIndex(others, STARTER if name == index.in_use else index.in_use).write(workspace.folder)
        record_models(writer)
        if folder.name.startswith("model-"):
            shutil.rmtree(folder, ignore_errors=True)


def record_models(writer: Writer) -> None:
    """Make the graph describe the kept models and those that an annotation cites, and mark the one in use."""
    workspace, change = writer.workspace, Change()
    prefix = f"{workspace.base}model/"
    kept = {prefix + model.id: model for model in summaries(workspace.folder) if model.id and model.name != STARTER}
    wanted = {*kept, *(iri for (iri,) in workspace.select("models-cited"))}
    nodes = workspace.select("model-records", prefix=prefix)
    owners = {node: prefix + node[len(prefix) :].split("/")[0] for (node,) in nodes}
    change.forget(graphs.ABOUT, [NamedNode(node) for node, owner in owners.items() if owner not in wanted])
    names = workspace.select("model-names")
    change.remove(graphs.ABOUT, [Triple(NamedNode(iri), CG.modelName, Literal(name)) for iri, name in names])
    for iri in sorted(wanted.intersection([*owners, *kept])):
        node, model = NamedNode(iri), kept.get(iri)
        in_use = model is not None and model.in_use
        change.remove(graphs.ABOUT, [Triple(node, CG.inUse, Literal(not in_use))])
        change.add(graphs.ABOUT, [Triple(node, CG.inUse, Literal(in_use))])
        if model is not None:
            change.add(graphs.ABOUT, [Triple(node, CG.modelName, Literal(model.name))])
            if iri not in owners:
                change.add(graphs.ABOUT, _model_triples(node, model, prefix))
    writer.commit(change)


def _model_triples(node: NamedNode, model: ModelSummary, prefix: str) -> Iterator[Triple]:
    facts: dict[NamedNode, NamedNode | Literal | None] = {
        RDF.type: CG.Model,
        DCTERMS.identifier: Literal(model.id),
        CG.recipeCount: Literal(model.recipes),
        CG.feedbackCount: Literal(model.feedback),
        PROV.generatedAtTime: Literal(model.created, datatype=XSD.dateTime) if model.created else None,
        PROV.wasDerivedFrom: NamedNode(prefix + model.started_from) if model.started_from else None,
        CG.selectionQuery: Literal(model.query) if model.query else None,
    }
    yield from (Triple(node, term, value) for term, value in facts.items() if value is not None)
    for name, record in model.parts.items():
        part = NamedNode(f"{node.value}/{name}")
        yield Triple(node, DCTERMS.hasPart, part)
        yield Triple(part, DCTERMS.identifier, Literal(name))
        yield Triple(part, RDF.type, CG.Model)
        epochs = {"epochs": CG.epochs, "best_epoch": CG.bestEpoch}
        yield from (Triple(part, term, Literal(record[key])) for key, term in epochs.items() if key in record)
        yield from (triple for field in FIGURES for triple in figure_triples(part, field, record[field]))


def dotted(source: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the values of nested mappings under names such as `flow.epochs`."""
    for key, value in source.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{str(key).strip()}", value
