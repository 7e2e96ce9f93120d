"""The backup file: a zip with the graph as N-Quads, and the store's settings, knowledge files and models."""

import json
import shutil
import zipfile
import zlib
from pathlib import Path

from kg.core import InputError, StoreError
from kg.core.files import writing_output
from kg.core.version import __version__
from kg.store.about import StoreMetadata
from kg.store.folder import MODEL_INDEX, own_files
from kg.store.interface import Store
from kg.store.settings import FILE_NAME, MADE, refuse_newer
from kg.store.sparql import all_nquads, select

_MANIFEST, _GRAPH, _FILES = "manifest.json", "graph.nq", "files"
_DATABASE_FILES = {"graph", "snapshots", "torn", "unpublished", "unfinished", MADE}


def write_backup(store: Store, folder: Path, target: Path, *, overwrite: bool = True) -> None:
    """Write a backup, all at once. The caller holds the writer's lock."""
    if (recorded := StoreMetadata.read(store)) is None:
        raise StoreError("The store is empty, so there is nothing to back up.")
    has_recipes = any(select(store, "recipe-iris"))
    manifest = {"format": recorded.format, "cookgraph": __version__, "has_recipes": has_recipes}
    if not overwrite and (lack := _lack(folder, has_recipes, target)):
        raise InputError(f"{lack}, so {target} may be the better backup. Name another file, or add --overwrite.")
    with (
        writing_output(target, overwrite=overwrite) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(manifest))
        with archive.open(_GRAPH, "w", force_zip64=True) as graph:
            graph.writelines(all_nquads(store))
        for name in own_files(folder):
            archive.write(folder / name, f"{_FILES}/{name.as_posix()}")


def _lack(folder: Path, has_recipes: bool, earlier: Path) -> str | None:
    """Say what a new backup would lack that an earlier one has: all recipes, or a model's file."""
    try:
        with zipfile.ZipFile(earlier) as archive:
            had_recipes = json.loads(archive.read(_MANIFEST)).get("has_recipes", True)
            sizes = {each.filename.removeprefix(f"{_FILES}/"): each.file_size for each in archive.infolist()}
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        return None
    if had_recipes and not has_recipes:
        return "The store holds no recipes"
    try:
        in_use = json.loads((folder / MODEL_INDEX).read_bytes())["folders"].values() if MODEL_INDEX in sizes else ()
    except (OSError, ValueError, KeyError):
        return f"The store's {MODEL_INDEX} is missing or damaged"
    for name, size in sizes.items():
        # A model's files never change, since its folder is named for their content.
        is_needed = any(name.startswith(f"models/{model}/") for model in in_use)
        if is_needed and not ((folder / name).exists() and (folder / name).stat().st_size >= size):
            return f"The store's {name} is missing or damaged"
    return None


def unpack_backup(source: Path, folder: Path) -> Path:
    """Check a backup, unpack its files as `folder`, and return the path of its graph, which lies beside that."""
    folder.parent.mkdir(exist_ok=True)
    try:
        with zipfile.ZipFile(source) as archive:
            _check_archive(archive, source, folder.parent)
            files = [name for name in archive.namelist() if name.startswith(f"{_FILES}/")]
            archive.extractall(folder.parent, [_GRAPH, *files])
        if strays := _DATABASE_FILES.intersection(path.name for path in (folder.parent / _FILES).iterdir()):
            raise ValueError(f"it holds {min(strays)!r}")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{source} is not a whole cookgraph backup ({error}).") from None
    (folder.parent / _FILES).rename(folder)
    return folder.parent / _GRAPH


def _check_archive(archive: zipfile.ZipFile, source: Path, folder: Path) -> None:
    with archive.open(_MANIFEST) as manifest:
        refuse_newer(f"The backup {source}", int(json.loads(manifest.read(10_000))["format"]))
    archive.getinfo(_GRAPH)
    archive.getinfo(f"{_FILES}/{FILE_NAME}")
    size = sum(member.file_size for member in archive.infolist())
    if size > max(200 * source.stat().st_size, 10**8):
        raise ValueError("it unpacks to far more than a backup of its size can")
    if size > shutil.disk_usage(folder).free:
        raise StoreError(f"{source} unpacks to {size / 1e9:.1f} GB, more than is free at {folder.parent}.")
