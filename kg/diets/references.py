"""Decides which recipe a reference to a sub-recipe means: by path, URL, id or title."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath, PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from kg.core import Recipe, SubRecipe
from kg.lexicon.words import words_of

Found = TypeVar("Found")

_SUFFIX = re.compile(r"\.[A-Za-z]{2,14}$")
_UNIQUE_ID = 16
"""An id of this length, such as a UUID, means the same recipe in any file."""


class RecipeNames(NamedTuple):
    """What a recipe can be referred to by. A missing name is ''."""

    file: str
    id: str
    url: str
    title: str

    @classmethod
    def of(cls, recipe: Recipe) -> "RecipeNames":
        return cls(recipe.file or "", recipe.id or "", recipe.url or "", recipe.title)


class ReferenceIndex(Generic[Found]):
    """Finds the one recipe that a reference means. Where several fit equally well, it finds none."""

    def __init__(self, recipes: Iterable[tuple[RecipeNames, Found]]) -> None:
        self._by: dict[tuple[str, str], list[tuple[RecipeNames, Found]]] = defaultdict(list)
        for each in recipes:
            file, key, url, title = each[0]
            for way in (("path", path_key(file)), ("id", key), ("url", _url_key(url)), ("title", _plain(title))):
                self._by[way] += [each] if way[1] else []

    def find(self, user: Recipe, link: SubRecipe) -> Found | None:
        """The recipe that `link` in `user` leads to."""
        found = next(filter(None, self._fitting(user, link)), [])
        return found[0][1] if len(found) == 1 else None

    def _fitting(self, user: Recipe, link: SubRecipe) -> Iterator[list[tuple[RecipeNames, Found]]]:
        """The recipes that fit in each way, the surest way first."""
        file, target = user.file or "", link.target
        if is_address(target):
            yield self._by.get(("url", _url_key(target)), [])
            return
        titles = {_plain(target), _plain(link.name)} - {""}
        by_id = self._by.get(("id", target), [])
        by_title = [each for title in sorted(titles) for each in self._by.get(("title", title), [])]
        if not is_path(target):
            yield [each for each in by_id if each[0].file == file or len(target) >= _UNIQUE_ID]
            yield [each for each in by_title if each[0].file == file]
        for path in paths_meant(file, target):
            in_file = self._by.get(("path", path), [])
            yield [each for each in in_file if _plain(each[0].title) in titles] or in_file
        if is_path(target):
            return  # A recipe of the same name elsewhere is another recipe.
        yield [each for each in by_id if _is_one_export(file, each[0].file) and _has_no_other_name(each[0], link)]
        yield [each for each in by_title if _is_one_export(file, each[0].file)]
        if _plain(link.name) in ("", _plain(target)):
            yield by_title


def is_address(target: str) -> bool:
    """Whether a reference is a URL."""
    return target.lower().startswith(("http://", "https://"))


def is_path(target: str) -> bool:
    """Whether a reference can only be a path. A bare name may be a title or an id as well."""
    return target.startswith(("./", "../", "/")) or bool(_SUFFIX.search(target))


def path_key(path: str) -> str:
    """A path in one spelling and without its suffix, as a link to `stock.html` means `stock.md`."""
    return _SUFFIX.sub("", posixpath.normpath(PurePath(path).as_posix())) if path else ""


def paths_meant(file: str, target: str) -> list[str]:
    """The keys of the paths that a reference in `file` may mean, nearest first.

    Cooklang's "./" and a site's "/" start at the root of the collection, which is one of the folders above.
    """
    if not file or is_address(file):
        return [path_key(target)] if not file and target.startswith("/") else []
    folders = list(PurePosixPath(PurePath(file).as_posix()).parents)
    from_root = target.startswith("/") or (target.startswith("./") and file.endswith(".cook"))
    relative = target.replace("\\", "/").lstrip("/")
    return [path_key(f"{folder}/{relative}") for folder in (folders if from_root else folders[:1])]


def has_own_folder(file: str) -> bool:
    """Whether an export keeps each recipe in a folder: `Pesto/recipe.json`, or `pesto/pesto.json`."""
    path = PurePath(file)
    return path.stem in ("recipe", path.parent.name)


def _is_one_export(file: str, other: str) -> bool:
    one, two = PurePath(file), PurePath(other)
    are_cousins = has_own_folder(file) and has_own_folder(other) and one.parent.parent == two.parent.parent
    return bool(file and other) and one.suffix == two.suffix and (one.parent == two.parent or are_cousins)


def _has_no_other_name(names: RecipeNames, link: SubRecipe) -> bool:
    """Whether a short id is borne out by the title. Two exports in one folder both have a recipe 1."""
    return _plain(link.name) == _plain(names.title) if link.name else has_own_folder(names.file)


def _url_key(url: str) -> str:
    return url.partition("://")[2].partition("#")[0].removeprefix("www.").rstrip("/")


def _plain(title: str) -> str:
    return " ".join(words_of(title))
