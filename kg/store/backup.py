"""Backups: one zip file with the graph as N-Quads, and the store's settings, FoodOn index and models.

A restore unpacks and checks everything beside the store first. From the rename that ends that, it counts as done:
if it is cut short later, the next command finishes it.
"""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse, serialize

from kg.core.errors import InputError, StoreError
from kg.core.files import replacing
from kg.core.version import __version__
from kg.store import graphs
from kg.store.about import About
from kg.store.interface import Store
from kg.store.settings import FILE_NAME, refuse_newer

BACKUPS = "backups"

_MANIFEST, _GRAPH, _FILES, _STAGE = "manifest.json", "graph.nq", "files", ".restore"
_NOT_KEPT = {"graph", "graph.draft", "graph.old", "snapshots", "unpublished", "writer.lock", "writer.txt", "lost+found"}
_NOT_KEPT |= {"torn", "cache", BACKUPS}


def all_quads(store: Store) -> Iterator[Quad]:
    """The whole store, graph by graph."""
    for graph in graphs.ALL:
        for triple in store.triples(graph):
            yield Quad(triple.subject, triple.predicate, triple.object, graph)


def write_backup(store: Store, folder: Path, target: Path) -> None:
    """Write a backup, all at once. The caller holds the writer's lock."""
    about = About.read(store)
    if about is None:
        raise StoreError("The store is empty, so there is nothing to back up.")
    files = [path for entry in _kept(folder) for path in (entry, *sorted(entry.rglob("*"))) if path.is_file()]
    with replacing(target) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(_MANIFEST, json.dumps({"format": about.format, "cookgraph": __version__}))
        with archive.open(_GRAPH, "w", force_zip64=True) as graph:
            serialize(all_quads(store), graph, RdfFormat.N_QUADS)
        for path in files:
            if path != target.absolute():
                archive.write(path, f"{_FILES}/{path.relative_to(folder).as_posix()}")


def stage_restore(source: Path, folder: Path) -> None:
    """Unpack and check a backup inside `folder`, ready for `finish_restore`. The caller holds the writer's lock."""
    draft = folder / f"{_STAGE}.draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with zipfile.ZipFile(source) as archive:
            _check_archive(archive, source, folder)
            archive.extractall(draft)
        for _ in parse(path=draft / _GRAPH, format=RdfFormat.N_QUADS):
            pass
        shutil.rmtree(folder / _STAGE, ignore_errors=True)
        draft.rename(folder / _STAGE)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, SyntaxError) as error:
        raise InputError(f"{source} is not a whole cookgraph backup ({error}). Nothing was changed.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_restoring(folder: Path) -> bool:
    """Whether a restore is waiting to be finished."""
    return (folder / _STAGE).exists()


def finish_restore(store: Store, folder: Path) -> None:
    """Put a staged backup in the place of the store's graph and files."""
    stage, done = folder / _STAGE, folder / f"{_STAGE}.draft"
    for entry in _kept(folder):
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name != FILE_NAME:  # It marks the folder as a store, so it is overwritten and never missing.
            entry.unlink()
    for entry in _kept(stage / _FILES):
        if entry.is_dir():
            shutil.copytree(entry, folder / entry.name)
        else:
            with replacing(folder / entry.name) as draft:
                shutil.copyfile(entry, draft)
    store.replace_all(stage / _GRAPH)
    shutil.rmtree(done, ignore_errors=True)
    shutil.rmtree(stage.rename(done))


def _kept(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name not in _NOT_KEPT and not path.name.startswith("."))


def _check_archive(archive: zipfile.ZipFile, source: Path, folder: Path) -> None:
    with archive.open(_MANIFEST) as manifest:
        refuse_newer(f"The backup {source}", int(json.loads(manifest.read(10_000))["format"]))
    archive.getinfo(_GRAPH)
    archive.getinfo(f"{_FILES}/{FILE_NAME}")
    size = sum(member.file_size for member in archive.infolist())
    if size > max(200 * source.stat().st_size, 10**8):
        raise ValueError("it unpacks to far more than a backup of its size can")
    if size > shutil.disk_usage(folder).free:
        raise StoreError(
            f"{source} unpacks to {size / 1e9:.1f} GB, more than is free at {folder}. Nothing was changed."
        )
