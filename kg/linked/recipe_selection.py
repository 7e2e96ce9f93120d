"""Selects recipes with a SPARQL query."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import QuerySolutions

from kg.core.errors import InputError
from kg.linked.library import prepare
from kg.store.query_text import query_form
from kg.workspace.workspace import Workspace


@dataclass(frozen=True)
class SelectedRecipes:
    """The ids of the recipes that a query gave, and the query as plain SPARQL. Both are None for the whole store."""

    ids: frozenset[str] | None = None
    sparql: str | None = None


def select_recipes(
    workspace: Workspace, query: str | os.PathLike[str] | None, parameters: Mapping[str, str] | None
) -> SelectedRecipes:
    """Run a SELECT given as a library name, a file or text. The first column that holds stored recipes counts."""
    if query is None:
        if parameters:
            raise InputError("Parameters belong to a query. Give one with --select.")
        return SelectedRecipes()
    # Path.is_file raises on a query that is too long for a file name.
    is_file = isinstance(query, os.PathLike) or os.path.isfile(query)  # noqa: PTH113
    text = Path(query).read_text(encoding="utf-8-sig", errors="replace") if is_file else str(query)
    sparql = prepare(workspace, text, parameters or {})
    result = workspace.existing().store.query(sparql) if query_form(sparql) == "SELECT" else None
    if not isinstance(result, QuerySolutions):
        raise InputError("The selection must be a SELECT query with recipes in its first column.")
    stored = {workspace.iri(recipe_id): recipe_id for recipe_id in workspace.recipe_ids()}
    columns: dict[int, set[str]] = defaultdict(set)
    for row in result:
        for n, term in enumerate(row):
            columns[n].update([stored[term]] if term in stored else ())
    if not (ids := next(filter(None, columns.values()), None)):
        cause = "none of its columns holds the IRI of a stored recipe" if columns else "it gives no rows"
        raise InputError(f"The selection is empty: {cause}. Try it with `cookgraph query`.")
    return SelectedRecipes(frozenset(ids), sparql)
