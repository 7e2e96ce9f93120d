"""The links from foods to FoodOn, as an SSSOM mapping set."""

import csv
import io
import json
from typing import IO

from kg.linked.export.selection import Selection
from kg.store.iris import last_part
from kg.vocabulary import FOOD, OBO

_COLUMNS = "subject_id subject_label predicate_id object_id object_label mapping_justification confidence comment"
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
        flows = selection.workspace.flows(selection.recipe_ids)
        used = {ingredient.food.key for stored in flows for ingredient in stored.flow.ingredients}
        rows = [row for row in rows if FOOD(row[0]) in used]
    sources = sorted({_curie(iri).partition(":")[0] for _, _, iri, *_ in rows})
    text = io.TextIOWrapper(output, encoding="utf-8", newline="")
    text.write("#curie_map:\n")
    for prefix, iri in ({"food": FOOD.iri} | {source: f"{OBO.iri}{source}_" for source in sources}).items():
        text.write(f"#  {prefix}: {iri}\n")
    text.write(f"#mapping_set_id: {json.dumps(selection.workspace.base + 'foodon-links')}\n")
    text.write("#license: https://creativecommons.org/licenses/by/4.0/\n#mapping_tool: cookgraph\n")
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(_COLUMNS.split())
    for food, name, iri, label, close, method, confidence in rows:
        match = "skos:closeMatch" if close else "skos:broadMatch"
        justification = "semapv:" + _JUSTIFICATIONS.get(method, "UnspecifiedMatching")
        table.writerow((f"food:{FOOD(food)}", name, match, _curie(iri), label, justification, confidence, method))
    text.detach()


def _curie(iri: str) -> str:
    return last_part(iri).replace("_", ":", 1)
