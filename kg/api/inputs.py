"""From files, folders, URLs and a program's objects to flows."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kg.core.batches import batched
from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.outputs import PathLike
from kg.core.recipe import Recipe, Skipped
from kg.flow.validate import faults, no_recipe_warning
from kg.parse.supplied import completed
from kg.readers import read, recipe_from_json
from kg.readers.admission import admit, storable
from kg.readers.records import is_flow, to_flow
from kg.workspace.statements import parsed_or_skipped
from kg.workspace.workspace import Workspace

_log = logging.getLogger("cookgraph")


def read_all(
    sources: Iterable[PathLike | Recipe | Flow | Mapping[str, Any]],
    input_format: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Recipe | Flow | Skipped]:
    """Yield the recipes in files, folders and URLs, and those that are given as they are."""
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
    try:
        if is_flow(recipe):
            return to_flow(recipe)
        return admit(recipe, recipe.file) if isinstance(recipe, Recipe) else recipe_from_json(dict(recipe))
    except InputError as error:
        name = recipe.file or recipe.title if isinstance(recipe, Recipe) else recipe.get("title")
        return Skipped(storable(name[:80]) if name and isinstance(name, str) else "recipe", str(error))


def parsed(workspace: Workspace, items: Iterable[Recipe | Flow | Skipped]) -> Iterator[Flow | Skipped]:
    """Yield the items, in order, with a flow in the place of each recipe."""
    for batch in batched(items, 200):
        flows = parsed_or_skipped(workspace.parser, [item for item in batch if isinstance(item, Recipe)])
        for item in batch:
            if isinstance(item, Flow) and item.supplied_by:
                yield completed(item, workspace.knowledge)
            elif isinstance(item, Recipe):
                if isinstance(flow := next(flows), Flow) and (warning := no_recipe_warning(flow, workspace.knowledge)):
                    _log.warning("%s", warning)
                yield flow
            else:
                yield item
