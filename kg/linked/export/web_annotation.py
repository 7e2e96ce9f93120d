"""The words of steps that name foods, mixtures, tools and actions, as W3C Web Annotations."""

from collections.abc import Iterator
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple

from kg.core.flow import Flow
from kg.linked.answer import write_triples
from kg.linked.export.selection import Selection
from kg.store.iris import node_iri, step_iri
from kg.vocabulary import FOOD, OA, RDF, SCHEMA, XSD


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write Turtle, with the text of each step. Bodies and sources have the IRIs that they have in the graph."""
    triples = (each for stored in selection.flows() for each in _annotations(stored.flow, stored.iri))
    write_triples(triples, output, RdfFormat.TURTLE)


def _annotations(flow: Flow, recipe: NamedNode) -> Iterator[Triple]:
    bodies: dict[tuple[int, int, int], dict[NamedNode, None]] = {}
    for span in flow.spans:
        named = [node_iri(recipe, node) for node in span.nodes if span.is_mention]
        if span.food and span.part == "step" and span.sense in ("unlisted", "choice"):
            named.append(FOOD[span.food.key])
        if named:
            bodies.setdefault((span.index, span.start, span.end), {}).update(dict.fromkeys(named))
    for action in flow.actions:
        if action.step is not None and action.span:
            bodies.setdefault((action.step, *action.span), {})[node_iri(recipe, action.id)] = None
    yield from (Triple(step_iri(recipe, n), SCHEMA.text, Literal(text)) for n, text in enumerate(flow.recipe.steps))
    for (index, start, end), nodes in sorted(bodies.items()):
        step = step_iri(recipe, index)
        annotation, target, position, quote = (
            NamedNode(f"{step.value}/words/{start}-{end}{part}") for part in ("", "#target", "#position", "#quote")
        )
        yield Triple(annotation, RDF.type, OA.Annotation)
        yield Triple(annotation, OA.motivatedBy, OA.identifying)
        yield from (Triple(annotation, OA.hasBody, node) for node in nodes)
        yield Triple(annotation, OA.hasTarget, target)
        yield Triple(target, RDF.type, OA.SpecificResource)
        yield Triple(target, OA.hasSource, step)
        yield from (Triple(target, OA.hasSelector, selector) for selector in (position, quote))
        yield Triple(position, RDF.type, OA.TextPositionSelector)
        yield Triple(position, OA.start, Literal(str(start), datatype=XSD.nonNegativeInteger))
        yield Triple(position, OA.end, Literal(str(end), datatype=XSD.nonNegativeInteger))
        yield Triple(quote, RDF.type, OA.TextQuoteSelector)
        yield Triple(quote, OA.exact, Literal(flow.recipe.steps[index][start:end]))
