"""Brings a store that an earlier cookgraph wrote up to the present format.

The weights of its models mean nothing to the flow model. What stays of each is the name, the id, the record and the
vectors, with a mark that it is to be trained again when it is next needed.
"""

import json
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import StoreError, log
from kg.core.files import replace_bytes
from kg.store import graphs, settings
from kg.store.backup import write_backup
from kg.store.interface import Change, Store
from kg.store.sparql import select
from kg.vocabulary import CG, RDF, RDFS
from kg.workspace import model_folders
from kg.workspace.loaded_sources import record_earlier_statements
from kg.workspace.model_folders import DEFAULT_NAME, FOLDER, FORMAT, INDEX, MANIFEST, ModelIndex, remove_unlisted
from kg.workspace.saved_substitutes import upgrade_from_format_1
from kg.workspace.writer import Writer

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
_DOCUMENT = re.compile(r"\.(pdf|docx|odt|rtf|eml|mht|mhtml)$", re.IGNORECASE)
_NOTES_DROPPED = "it was stored by a cookgraph that dropped notes; `cookgraph ingest` its source again"
_TEXT_DROPPED = "it was stored by a cookgraph that missed parts of such documents; `cookgraph ingest` it again"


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


def _doubt_documents(store: Store) -> Change:
    files = select(store, "property-values", graph=graphs.RECIPES, predicate=CG.file)
    documents = {iri for iri, file in files if _DOCUMENT.search(file)}
    return _doubting(store, _TEXT_DROPPED, lambda iri, _: iri in documents)


STEPS: dict[int, tuple[Callable[[Store], Change], ...]] = {
    1: (upgrade_from_format_1, lambda store: _doubting(store, _NOTES_DROPPED, lambda *_: True)),
    2: (without_json_records, _doubt_documents, record_earlier_statements),
}
"""For each past format, the changes that lead to the next. What is derived is renewed by the refresh that follows."""


def migrate(writer: Writer, *, back_up: bool = True) -> None:
    """Make a backup, then apply each format's steps in one transaction with the format that they lead to."""
    workspace, store = writer.workspace, writer.workspace.store
    recorded = workspace.metadata()
    if recorded is None or recorded.format == settings.FORMAT:
        return
    if recorded.format not in STEPS:
        raise StoreError(f"The store has format {recorded.format}, which no cookgraph wrote. Nothing was changed.")
    backups = workspace.folder / "backups"
    if back_up:
        copy = backups / f"format-{recorded.format}.zip"
        log.info("Moving the store to format %d. A backup of it as it was is kept at %s.", settings.FORMAT, copy)
        backups.mkdir(exist_ok=True)
        write_backup(store, workspace.folder, copy)
    if recorded.format == 2:
        store.apply(_doubt_unchanged_since(backups / "format-1.zip", store))
    migrate_models(workspace.folder)
    for version in range(recorded.format, settings.FORMAT):
        before, after = replace(recorded, format=version), replace(recorded, format=version + 1)
        change = upgrade(store, version)
        workspace.settings.set(format=version + 1)
        store.apply(change.remove(graphs.ABOUT, before.triples()).add(graphs.ABOUT, after.triples()))
    remove_unlisted(workspace.folder)
    for vectors in workspace.folder.glob("cache/recipes-*.safetensors"):  # Format 2 kept these, and nothing reads them.
        vectors.unlink()


def upgrade(store: Store, version: int) -> Change:
    """Return the change that leads a graph from one format to the next."""
    return reduce(Change.extend, (step(store) for step in STEPS[version]), Change())


def _doubt_unchanged_since(backup: Path, store: Store) -> Change:
    """Format 2 did not mark the recipes that it took over from format 1, but its backup of them tells which."""
    if not zipfile.is_zipfile(backup):
        return Change()
    with zipfile.ZipFile(backup) as archive, archive.open("graph.nq") as quads:
        stated = b"".join(line for line in quads if str(CG.revision).encode() in line)
    then = {tuple(getattr(term, "value", "") for term in quad)[:3:2] for quad in parse(stated, RdfFormat.N_QUADS)}
    return _doubting(store, _NOTES_DROPPED, lambda *version: version in then)


def _doubting(store: Store, doubt: str, is_reached: Callable[[str, str], bool]) -> Change:
    """Give recipes a doubt, and a revision that no source has, so that ingesting one again replaces it."""
    change = Change()
    for iri, revision in (row for row in select(store, "parsed-revisions") if is_reached(*row)):
        recipe = NamedNode(iri)
        change.remove(graphs.RECIPES, [Triple(recipe, CG.revision, Literal(revision))])
        stated = {CG.revision: f"{revision}-doubted", CG.doubt: doubt}
        change.add(graphs.RECIPES, (Triple(recipe, term, Literal(text)) for term, text in stated.items()))
    return change
