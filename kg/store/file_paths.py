"""The paths of files, as a store keeps them.

The graph is served and exported, so it has a digest in the place of each folder's name: `/#a1b2c3d4e5f6/pie.md`.
The names are in a file of the store's folder.
"""

# os.path throughout, because Path raises on a name that is too long, and drops parts that the user gave.
# ruff: noqa: PTH110, PTH111, PTH113, PTH118, PTH120

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kg.core import Recipe
from kg.core.files import replace_text
from kg.store.folder import FOLDER_NAMES

_DIGEST = re.compile("#[0-9a-f]{12}")


def located(file: str | None) -> str | None:
    """Return the absolute path of a file or of an archive's member. A URL, or a name that is not on disk, stays."""
    if file is None or not holder_of(file):
        return file
    folder, name = os.path.split(file)
    return os.path.join(os.path.realpath(folder), name)


def holder_of(file: str) -> str | None:
    """Return the file itself, or the archive that has it as a member; None if neither is on disk."""
    while file and file != os.path.dirname(file) and not os.path.exists(file):
        file = os.path.dirname(file)
    return file if file != "-" and os.path.isfile(file) else None


def with_paths(recipe: Recipe, convert: Callable[[str], str], *, is_adapted: bool) -> Recipe:
    """Convert a recipe's file and photos. An adaptation's links are whole paths too; others are as they were typed."""
    links = (replace(link, target=convert(link.target)) if is_adapted else link for link in recipe.sub_recipes)
    return replace(
        recipe,
        file=recipe.file and convert(recipe.file),
        image=recipe.image and convert(recipe.image),
        step_images=tuple((step, convert(image)) for step, image in recipe.step_images),
        sub_recipes=tuple(links),
    )


def as_stored(path: str) -> str:
    """Write the home folder of an absolute path as `~`, and its other folders as digests."""
    if not path.startswith("/"):
        return path
    start, *folders, name = ("~" + path.removeprefix(_home()) if path.startswith(f"{_home()}/") else path).split("/")
    return "/".join([start, *map(_digest, folders), name])


def from_stored(text: str, names: Mapping[str, str]) -> str:
    """Undo `as_stored`, for the folders whose names are known."""
    path = "/".join(names.get(part, part) for part in text.split("/"))
    return _home() + path[1:] if path.startswith("~/") else path


def names_in(paths: Iterable[str]) -> dict[str, str]:
    """Return the name of each folder in some paths, by its digest."""
    names = {name for path in paths for name in path.split("/")[:-1]}
    return {digest: name for name in names if (digest := _digest(name)) != name}


def folder_names(store_folder: Path) -> dict[str, str]:
    """Read the names that a store knows. Without them its files count as gone, until they are ingested again."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return dict(json.loads((store_folder / FOLDER_NAMES).read_bytes()))
    return {}


def remember_folders(store_folder: Path, paths: Iterable[str]) -> None:
    """Keep the names of some paths' folders, before the graph gets their digests. Only the writer may."""
    new = names_in(path for path in paths if path.startswith("/"))
    if new and not new.keys() <= (known := folder_names(store_folder)).keys():
        replace_text(store_folder / FOLDER_NAMES, json.dumps(known | new, sort_keys=True))


def _digest(name: str) -> str:
    return name if not name or _DIGEST.fullmatch(name) else f"#{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}"


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))
