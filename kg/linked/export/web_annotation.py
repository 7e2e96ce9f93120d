"""The words of steps that name foods, mixtures, tools and actions, as W3C Web Annotations."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import Flow
from kg.linked.answer import write_triples
from kg.linked.export.selection import Selection
from kg.store.identity import node_iri, step_iri
from kg.vocabulary import FOOD, OA, SCHEMA, XSD


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write Turtle, with the text of each step. Bodies and sources have the IRIs that they have in the graph."""
    triples = (each for stored in selection.flows() for each in _annotations(stored.flow, stored.iri))
    write_triples(triples, output, RdfFormat.TURTLE)


def _annotations(flow: Flow, recipe: NamedNode) -> Iterator[Triple]:
    bodies: dict[tuple[int, int, int], list[NamedNode]] = defaultdict(list)
    for span in flow.spans:
        named = [node_iri(recipe, node) for node in span.nodes if span.is_mention]
        if span.food and span.part == "step" and span.sense in ("unlisted", "choice"):
            named.append(FOOD[span.food.key])
        if named:
            bodies[span.index, span.start, span.end] += named
    for action in flow.actions:
        if action.step is not None and action.span:
            bodies[action.step, *action.span].append(node_iri(recipe, action.id))
    yield from (Triple(step_iri(recipe, n), SCHEMA.text, Literal(text)) for n, text in enumerate(flow.recipe.steps))
    for (index, start, end), nodes in sorted(bodies.items()):
        step, body = step_iri(recipe, index), ", ".join(map(str, dict.fromkeys(nodes)))
        turtle = f"""PREFIX oa: <{OA.iri}> PREFIX xsd: <{XSD.iri}> PREFIX : <{step.value}/words/{start}-{end}#>
            <{step.value}/words/{start}-{end}> a oa:Annotation ; oa:motivatedBy oa:identifying ;
                oa:hasBody {body} ; oa:hasTarget :target .
            :target a oa:SpecificResource ; oa:hasSource {step} ; oa:hasSelector :position, :quote .
            :position a oa:TextPositionSelector ;
                oa:start "{start}"^^xsd:nonNegativeInteger ; oa:end "{end}"^^xsd:nonNegativeInteger .
            :quote a oa:TextQuoteSelector ; oa:exact {Literal(flow.recipe.steps[index][start:end])} ."""
        yield from (quad.triple for quad in parse(turtle, RdfFormat.TURTLE))
