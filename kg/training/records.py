"""States training runs in the graph, with their queries, settings and scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.store import graphs
from kg.store.change import Change
from kg.training.reports import ModelSummary
from kg.vocabulary import CG, DCTERMS, PROV, RDF, XSD
from kg.workspace.earlier_models import FIGURES, figure_triples
from kg.workspace.model_folders import STARTER
from kg.workspace.writer import Writer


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
    for field, term in (("epochs", CG.epochs), ("best_epoch", CG.bestEpoch)):
        if field in record:
            yield Triple(part, term, Literal(record[field]))
    for field in FIGURES:
        yield from figure_triples(part, field, record[field])
