"""States training runs in the graph, with their queries, settings and scores."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.store import graphs
from kg.store.change import Change
from kg.substitute.model import STARTER
from kg.training.reports import ModelSummary
from kg.vocabulary import CG, DCTERMS, PROV, RDF, RDFS, XSD
from kg.workspace.writer import Writer

_FIELDS = (
    ("settings", CG.settings, CG.hasSetting),
    ("data", CG.dataSize, CG.hasDataCount),
    ("scores", CG.scores, CG.hasScore),
)
"""Each field of a part, with the term for all of it as JSON and the term for each of its values."""


def record_models(writer: Writer, models: Sequence[ModelSummary]) -> None:
    """Make the graph describe the kept models and those that an annotation cites, and mark the one in use."""
    workspace, change = writer.workspace, Change()
    prefix = f"{workspace.base}model/"
    kept = {prefix + model.id: model for model in models if model.id and model.name != STARTER}
    wanted = {*kept, *(iri for (iri,) in workspace.select("models-cited"))}
    owners = {
        node: prefix + node[len(prefix) :].split("/")[0] for (node,) in workspace.select("model-records", prefix=prefix)
    }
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
    yield Triple(node, RDF.type, CG.Model)
    yield Triple(node, DCTERMS.identifier, Literal(model.id))
    yield Triple(node, CG.dataSize, Literal(json.dumps({"recipes": model.recipes, "feedback": model.feedback})))
    yield Triple(node, CG.recipeCount, Literal(model.recipes))
    yield Triple(node, CG.feedbackCount, Literal(model.feedback))
    if model.created:
        yield Triple(node, PROV.generatedAtTime, Literal(model.created, datatype=XSD.dateTime))
    if model.started_from:
        yield Triple(node, PROV.wasDerivedFrom, NamedNode(prefix + model.started_from))
    if model.query:
        yield Triple(node, CG.selectionQuery, Literal(model.query))
    for name, record in model.parts.items():
        part = NamedNode(f"{node.value}/{name}")
        yield Triple(node, DCTERMS.hasPart, part)
        yield Triple(part, DCTERMS.identifier, Literal(name))
        yield from _part_triples(part, record)


def _part_triples(part: NamedNode, record: Mapping[str, Any]) -> Iterator[Triple]:
    yield Triple(part, RDF.type, CG.Model)
    if "best_epoch" in record:
        yield Triple(part, CG.epochs, Literal(record["epochs"]))
        yield Triple(part, CG.bestEpoch, Literal(record["best_epoch"]))
    for field, whole, each in _FIELDS:
        if record[field]:
            yield Triple(part, whole, Literal(json.dumps(record[field], sort_keys=True)))
        for name, value in record[field].items():
            if value is not None:
                node = NamedNode(f"{part.value}/{field}/{name}")
                yield Triple(part, each, node)
                yield Triple(node, RDFS.label, Literal(name))
                yield Triple(node, RDF.value, Literal(json.dumps(value) if isinstance(value, list) else value))
