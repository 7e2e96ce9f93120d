"""The links from foods to FoodOn, as an SSSOM mapping set."""

import json
from typing import IO

from kg.linked.answer import write_csv
from kg.linked.export.selection import Selection
from kg.store.identity import last_part
from kg.vocabulary import FOOD, OBO

_COLUMNS = "subject_id subject_label predicate_id object_id object_label mapping_justification confidence comment"
_CREDITS = ("license: https://creativecommons.org/licenses/by/4.0/", "mapping_tool: cookgraph")
_JUSTIFICATIONS = {
    "correction": "ManualMappingCuration",
    "label": "LexicalMatching",
    "tfidf": "LexicalSimilarityThresholdMatching",
    "broader": "MappingChaining",
}
"""The lexicon's links are model-labelled, which SSSOM has no term for: they count as unspecified."""


def write(selection: Selection, output: IO[bytes]) -> None:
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
