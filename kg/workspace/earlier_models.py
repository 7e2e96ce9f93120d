"""Migrates the models of formats 1 and 2, which had a set of files for each of several parts.

Their weights mean nothing to the one flow model. What stays is the name, the id, the record and the vectors, with a
mark that the model is to be trained again when it is next needed.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.files import replace_bytes
from kg.store import graphs
from kg.store.change import Change
from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import CG, RDF, RDFS
from kg.workspace import model_folders
from kg.workspace.model_folders import DEFAULT_NAME, FOLDER, FORMAT, INDEX, MANIFEST, ModelIndex

FIGURES = {"settings": CG.hasSetting, "data": CG.hasDataCount, "scores": CG.hasScore}
"""The term for each kind of value in the record of a model's part."""
_JSON_TERMS = {"settings": CG.settings, "data": CG.dataSize, "scores": CG.scores}
_KEPT = "earlier-vectors.safetensors"
_TABLES = (
    ("foods", "slot", "foods", ""),
    ("actions", "slot", "place_features", "step0 "),
    ("equipment", "slot", "place_features", "in "),
    *((kind, "eatpim", kind, "") for kind in ("foods", "actions", "equipment", "classes")),
)
"""For a kind of vectors and a part: the table that has them, and what its keys for them begin with."""


def migrate_models(store_folder: Path) -> None:
    """Give each model a new folder, and then switch to those by one rename. The old folders are left as they are."""
    models, format_1_index = store_folder / FOLDER, store_folder / FOLDER / "in-use"
    index = ModelIndex.read(store_folder)
    if format_1_index.is_file() and not (models / INDEX).is_file():
        only = Path(format_1_index.read_text(encoding="utf-8", errors="replace").strip()).name
        index = ModelIndex({DEFAULT_NAME: only}, DEFAULT_NAME)
    if index.folders:
        folders = {name: _migrated(models / folder, name).name for name, folder in index.folders.items()}
        ModelIndex(folders, index.in_use).write(store_folder)
    format_1_index.unlink(missing_ok=True)


def earlier_vectors(store_folder: Path, name: str | None, kind: str, part: str) -> tuple[list[str], Any] | None:
    """Return the keys and vectors that a model had before its migration, until it is trained again."""
    if not (path := model_folders.model_folder(store_folder, name) / _KEPT).is_file():
        return None
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        keys = file.metadata().get(f"{kind} {part}")
        return (json.loads(keys), file.get_tensor(f"{kind} {part}").astype("float32")) if keys else None


def figure_triples(part: NamedNode, field: str, values: Mapping[str, Any]) -> Iterator[Triple]:
    """State the settings, counts or scores of a model's part, each as a node with a label and a typed value."""
    for name, value in values.items():
        if value is not None:
            node = NamedNode(f"{part.value}/{field}/{name}")
            yield Triple(part, FIGURES[field], node)
            yield Triple(node, RDFS.label, Literal(name))
            yield Triple(node, RDF.value, Literal(json.dumps(value) if isinstance(value, list | tuple) else value))


def without_json_records(store: Store) -> Change:
    """Return the change that takes the JSON out of the records of models. Format 1 had its values only there."""
    change = Change()
    for field, term in _JSON_TERMS.items():
        for iri, text in select(store, "property-values", graph=graphs.ABOUT, predicate=term):
            node, values = NamedNode(iri), json.loads(text)
            change.remove(graphs.ABOUT, [Triple(node, term, Literal(text))])
            if values.keys() == {"recipes", "feedback"}:
                counts = {CG.recipeCount: values["recipes"], CG.feedbackCount: values["feedback"]}
                change.add(graphs.ABOUT, (Triple(node, each, Literal(count)) for each, count in counts.items()))
            else:
                change.add(graphs.ABOUT, figure_triples(node, field, values))
    return change


def _migrated(folder: Path, name: str) -> Path:
    """Return the model's new folder. A damaged model stays as it is, and is reported when it is used."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file, save

    with suppress(OSError, ValueError, KeyError, TypeError, SafetensorError):
        manifest, new = json.loads((folder / MANIFEST).read_bytes()), folder.with_name(f"{folder.name}-{FORMAT}")
        if manifest["format"] >= FORMAT:
            return folder
        arrays, keys, record = {}, {}, manifest["record"]
        for kind, part, table, prefix in _TABLES:
            names = json.loads((folder / f"{part}.json").read_bytes())["keys"][table]
            rows = [row for row, key in enumerate(names) if key.startswith(prefix)]
            arrays[f"{kind} {part}"] = load_file(folder / f"{part}.safetensors")[table][rows]
            keys[f"{kind} {part}"] = json.dumps([names[row].removeprefix(prefix) for row in rows])
        new.mkdir(exist_ok=True)
        replace_bytes(new / _KEPT, save(arrays, keys))
        sizes, swaps = (record.get(part, {}).get("data", {}) for part in ("slot", "feedback"))
        recipes = sizes.get("recipes", 0) + sizes.get("validation_recipes", 0)
        run = {"name": name, "recipes": recipes, "feedback": swaps.get("swaps", 0), **manifest.get("run", {})}
        kept = {"id": manifest["id"], "record": record, "run": run | {"outdated": True}, "feedback_until": ""}
        model_folders.write_manifest(new, kept)
        return new
    return folder
