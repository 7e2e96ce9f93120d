"""Brings a store that an earlier cookgraph wrote up to the present format."""

import logging
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core.errors import StoreError
from kg.store import graphs, settings
from kg.store.backup import write_backup
from kg.store.change import Change
from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import CG
from kg.workspace.earlier_models import migrate_models, without_json_records
from kg.workspace.loaded_sources import record_earlier_statements
from kg.workspace.model_folders import remove_unlisted
from kg.workspace.saved_substitutes import upgrade_from_format_1
from kg.workspace.writer import Writer

_DOCUMENT = re.compile(r"\.(pdf|docx|odt|rtf|eml|mht|mhtml)$", re.IGNORECASE)
_NOTES_DROPPED = "it was stored by a cookgraph that dropped notes; `cookgraph ingest` its source again"
_TEXT_DROPPED = "it was stored by a cookgraph that missed parts of such documents; `cookgraph ingest` it again"

_log = logging.getLogger("cookgraph")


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
        _log.info("Moving the store to format %d. A backup of it as it was is kept at %s.", settings.FORMAT, copy)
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
