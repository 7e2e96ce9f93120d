"""Exports of links: from foods to FoodOn as an SSSOM mapping set, and from words to nodes as W3C Web Annotations."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import Flow
from kg.linked.answer import write_csv, write_triples
from kg.linked.export.selection import Selection
from kg.store.identity import last_part, node_iri, step_iri
from kg.vocabulary import FOOD, OA, OBO, SCHEMA, XSD

_COLUMNS = "subject_id subject_label predicate_id object_id object_label mapping_justification confidence comment"
_CREDITS = ("license: https://creativecommons.org/licenses/by/4.0/", "mapping_tool: cookgraph")
_JUSTIFICATIONS = {
    "correction": "ManualMappingCuration",
    "label": "LexicalMatching",
    "tfidf": "LexicalSimilarityThresholdMatching",
    "broader": "MappingChaining",
}
"""The lexicon's links are model-labelled, which SSSOM has no term for: they count as unspecified."""


def write_sssom(selection: Selection, output: IO[bytes]) -> None:
    """Write a TSV file with its metadata embedded."""
    rows = sorted({row[0]: row for row in selection.workspace.select("links")}.values())
    if selection.recipe_ids is not None:
        used = {ingredient.food.key for stored in selection.flows() for ingredient in stored.flow.ingredients}
        rows = [row for row in rows if FOOD(row[0]) in used]
    sources = sorted({_curie(iri).partition(":")[0] for _, _, iri, *_ in rows})
    curies = {"food": FOOD.iri} | {source: f"{OBO.iri}{source}_" for source in sources}
    lines = ["curie_map:", *(f"  {prefix}: {iri}" for prefix, iri in curies.items())]
    lines += [f"mapping_set_id: {json.dumps(selection.workspace.base + 'foodon-links')}", *_CREDITS]
    output.write("".join(f"#{line}\n" for line in lines).encode())
    write_csv(output, _COLUMNS.split(), (_mapping(*row) for row in rows), delimiter="\t", lineterminator="\n")


def _mapping(food: str, name: str, iri: str, label: str, close: str, method: str, confidence: str) -> list[str]:
    match, why = "skos:closeMatch" if close else "skos:broadMatch", _JUSTIFICATIONS.get(method, "UnspecifiedMatching")
    return [f"food:{FOOD(food)}", name, match, _curie(iri), label, f"semapv:{why}", confidence, method]


def _curie(iri: str) -> str:
    return last_part(iri).replace("_", ":", 1)


def write_annotations(selection: Selection, output: IO[bytes]) -> None:
    """Write the steps, and their words that name foods, mixtures, tools and actions, with the graph's own IRIs."""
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
