"""Tell the links that lead to other recipes from those that lead to shops, pictures or notes about a food."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from kg.core import SubRecipe
from kg.core.decoding import decode
from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.readers import clues, fields
from kg.readers.document import HEAD_SIZE, Document

WIKI = "wiki:"
"""The start of a link's target that was written as `[[Note]]`."""

_FOLDERS_SEARCHED = 2_000
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.I)
_PAGES = ("", ".md", ".markdown", ".mdx", ".html", ".htm", ".cook", ".org", ".txt", ".json")


def recipe_links(links: Iterable[SubRecipe], document: Document, *, any_url: bool = False) -> tuple[SubRecipe, ...]:
    """Return the links that may lead to a recipe, each with a path that starts with a dot or a slash, a URL or a title.

    A URL counts if it says that it is of a recipe, or with `any_url`.
    """
    found = (replace(link, target=_target(link, document, any_url)) for link in links)
    return tuple(link for link in found if link.target)


def _target(link: SubRecipe, document: Document, any_url: bool) -> str:
    target = link.target.partition("#")[0]
    if target.startswith(WIKI):
        return _note(target.removeprefix(WIKI).strip(), document)
    if target.lower().startswith(("http://", "https://")):
        return target if any_url or re.search(r"(?i)recipe|home-?made", f"{target} {link.name}") else ""
    is_page = target and not _SCHEME.match(target) and PurePosixPath(target).suffix.lower() in _PAGES
    if not is_page or (isinstance(document.base, Path) and _is_other_note(document.base / target)):
        return ""
    return target if target.startswith(("./", "../", "/")) else f"./{target}"


def _note(name: str, document: Document) -> str:
    """In a vault, `[[Onion]]` is as often a note about a food, or no note at all, as it is a recipe."""
    stem = name.rpartition("/")[2].removesuffix(".md")
    if isinstance(document.base, Path):
        paths = _notes_around(document.base, document.notes_by_folder).get(stem.casefold(), [])
        if recipes := [path for path in paths if not _is_other_note(path)]:
            relative = Path(os.path.relpath(recipes[0], document.base)).as_posix()
            return relative if relative.startswith("../") else f"./{relative}"
        if paths:
            return ""
    foods = load_lexicon().view(Foods)
    is_plain = foods.known(foods.food(stem)) or "/" in name or clues.names_equipment(stem) or clues.is_order(stem)
    return "" if is_plain else stem


def _notes_around(folder: Path, known: dict[Path, dict[str, list[Path]]]) -> dict[str, list[Path]]:
    """Return the notes of the vault that a folder is in, or else of the folder, by name."""
    folder = folder.absolute()
    root = next((parent for parent in (folder, *folder.parents) if os.path.isdir(parent / ".obsidian")), folder)  # noqa: PTH112
    if root not in known:
        notes = known[root] = {}
        for parent, folders, files in islice(os.walk(root), _FOLDERS_SEARCHED):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(files):
                if name.lower().endswith(".md"):
                    notes.setdefault(name[:-3].casefold(), []).append(Path(parent, name))
    return known[root]


def _is_other_note(path: Path) -> bool:
    """Return True if a Markdown file is there and has neither a heading for ingredients nor a line with an amount."""
    if path.suffix.lower() != ".md" or not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on long names)
        return False
    try:
        with path.open("rb") as file:
            lines = decode(file.read(HEAD_SIZE)).splitlines()[:500]
    except OSError:
        return False
    texts = [fields.without_bullet(line.strip()).replace("*", "") for line in lines]
    return not any(clues.opens_main_section(text) or clues.look(text) is clues.Look.AMOUNT for text in texts)
