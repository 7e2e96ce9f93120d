"""What all parts of `CookGraph` share: the workspace, and the ways to name a recipe and to read one."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, TypeVar

from kg.core import Flow, InputError, Recipe, Skipped, batched, log
from kg.core.files import PathLike
from kg.flow.validate import faults, no_recipe_warning
from kg.workspace.catalogue import find
from kg.workspace.source_files import SourceFiles
from kg.workspace.workspace import Workspace

if TYPE_CHECKING:
    from kg.diets import FindRecipe

Value = TypeVar("Value")
RecipeLike: TypeAlias = str | os.PathLike[str] | Recipe | Flow | Mapping[str, Any]
"""A stored recipe's id or title; a file; a `Recipe` or `Flow`; or a recipe as its JSON object.

A `str` names a file if there is such a file. Pass text from people whom you do not trust through `find` first.
"""
Names: TypeAlias = str | Iterable[str]
"""One name, or several."""


def read_all(
    sources: Iterable[PathLike | Recipe | Flow | Mapping[str, Any]],
    input_format: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Recipe | Flow | Skipped]:
    """Yield the recipes in files, folders and URLs, and those that are given as they are."""
    from kg.readers import read  # A stored recipe needs neither readers nor parser.

    for source in sources:
        if isinstance(source, Flow):
            found = faults(source)
            yield Skipped(source.recipe.title[:80] or "flow", "; ".join(found[:5])) if found else source
        elif isinstance(source, Recipe | Mapping):
            yield _given(source)
        else:
            yield from read([os.fspath(source)], input_format=input_format, columns=columns)


def _given(recipe: Recipe | Mapping[str, Any]) -> Recipe | Flow | Skipped:
    """Put a recipe that a program made through the checks that one from a file passes."""
    from kg.readers import recipe_from_json
    from kg.readers.admission import admit, storable
    from kg.readers.records import is_flow, to_flow

    try:
        if is_flow(recipe):
            return to_flow(recipe)
        return admit(recipe, recipe.file) if isinstance(recipe, Recipe) else recipe_from_json(dict(recipe))
    except InputError as error:
        name = recipe.file or recipe.title if isinstance(recipe, Recipe) else recipe.get("title")
        return Skipped(storable(name[:80]) if name and isinstance(name, str) else "recipe", str(error))


def parsed(workspace: Workspace, items: Iterable[Recipe | Flow | Skipped]) -> Iterator[Flow | Skipped]:
    """Yield the items, in order, with a flow in the place of each recipe."""
    from kg.parse.parser import completed
    from kg.workspace.statements import parsed_or_skipped

    for batch in batched(items, 200):
        flows = parsed_or_skipped(workspace.parser, [item for item in batch if isinstance(item, Recipe)])
        for item in batch:
            if isinstance(item, Flow) and item.supplied_by:
                yield completed(item, workspace.knowledge)
            elif isinstance(item, Recipe):
                if isinstance(flow := next(flows), Flow) and (warning := no_recipe_warning(flow, workspace.knowledge)):
                    log.warning("%s", warning)
                yield flow
            else:
                yield item


class NamedRecipe(NamedTuple):
    """What a `RecipeLike` stands for."""

    flow: Flow
    stored_id: str | None
    find: "FindRecipe"
    """Leads to its sub-recipes. Only those of a file are looked for on disk."""

    @property
    def id(self) -> str | None:
        """Its id in the store, or else the one that it came with."""
        return self.stored_id or self.flow.recipe.id


def listed(names: Names) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


class Base:
    """Opens a store. Nothing is written, or made, until a method has something to write."""

    def __init__(self, store: str | os.PathLike[str] | None = None, *, base: str | None = None) -> None:
        """Open a store.

        Args:
            store: A folder or the URL of a SPARQL endpoint; by default `COOKGRAPH_STORE`, or the user's own store.
            base: The prefix of the IRIs of a store that is yet to be made.

        Raises:
            InputError: `base` is not an absolute IRI.
            StoreError: A later cookgraph wrote the store.

        Example:
            >>> CookGraph("kitchen").status().exists
            False
        """
        self._opened = Workspace(store, base)

    def close(self) -> None:
        """Let go of the store's files. A `with` block does this at its end.

        Example:
            >>> graph.close()
        """
        self._opened.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def _workspace(self) -> Workspace:
        """The workspace, refreshed if it was stale, and seeing all that has been written. Take it once in a method."""
        workspace = self._unrefreshed_workspace
        workspace.refresh_if_stale()
        return workspace

    @property
    def _unrefreshed_workspace(self) -> Workspace:
        """The workspace, for methods that read nothing derived, or that refresh it themselves by writing."""
        self._opened.catch_up()
        return self._opened

    def _resolve(self, recipe: RecipeLike) -> NamedRecipe:
        """Resolve what must be just one recipe."""
        found = self._resolve_all([recipe])
        first = next(found, Skipped(str(recipe), "holds no recipe"))
        if isinstance(first, Skipped):
            raise InputError(str(first))
        if next(found, None) is not None:
            raise InputError(f"{recipe} holds more than one recipe. Ingest it, then name the recipe by its title.")
        return first

    def _resolve_all(self, recipes: Iterable[RecipeLike]) -> Iterator[NamedRecipe | Skipped]:
        """Resolve every recipe of every file or folder named. Bad records come as `Skipped`."""
        from kg.workspace.sub_recipes import SubRecipeFinder  # It loads the diets, which a query does not need.

        workspace = self._workspace
        in_store, on_disk = SubRecipeFinder(workspace).find, SubRecipeFinder(workspace, on_disk=True).find
        for recipe in recipes:
            if isinstance(recipe, str) and not _names_input(workspace, recipe):
                [stored] = workspace.flows([find(workspace, recipe)])
                yield NamedRecipe(SourceFiles(workspace).as_of_now(stored), stored.identity.id, in_store)
            elif isinstance(recipe, Flow) and not recipe.supplied_by and not faults(recipe):
                yield NamedRecipe(recipe, None, in_store)
            else:
                finder = on_disk if isinstance(recipe, str | os.PathLike) else in_store
                for item in parsed(workspace, read_all([recipe])):
                    yield item if isinstance(item, Skipped) else NamedRecipe(item, None, finder)

    def _each(self, work: Callable[[NamedRecipe], Value], recipes: Iterable[RecipeLike]) -> Iterator[Value | Skipped]:
        return (item if isinstance(item, Skipped) else work(item) for item in self._resolve_all(recipes))


def _names_input(workspace: Workspace, name: str) -> bool:
    """Tell whether a name is something to read. A stored recipe comes before a folder or a URL of the same name."""
    if name == "-" or os.path.isfile(name):  # noqa: PTH113 - Path raises on a title that is too long for a file name
        return True
    if not name.startswith(("http://", "https://")) and not (os.path.exists(name) and Path(name).name):  # noqa: PTH110
        return False
    with suppress(InputError):
        find(workspace, name)
        return False
    return True
