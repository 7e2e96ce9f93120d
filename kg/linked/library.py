"""The named queries in `queries/`, the parameters that a query declares, and the recipes that one selects."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pyoxigraph import QuerySolutions

from kg.core import InputError, NotFoundError
from kg.linked import terms
from kg.resources import bundled
from kg.store.query_text import QueryToken, query_form, words
from kg.store.sparql import Value, bind, with_prefixes
from kg.workspace.catalogue import find
from kg.workspace.workspace import Workspace

_DECLARATION = re.compile(
    r"^[ \t]*+#[ \t]*+\$(\w+) *+\((\w+)\):?[ \t]*+(.{0,500}?) ?(?:\[default: *+([^\]\n]*+)\])?[ \t\r]*+$", re.MULTILINE
)
_ALL = "all"
"""A parameter with this default stays a variable, and so matches anything, unless it is given a value."""
SLOW_NEGATION = (
    "NOT EXISTS runs its pattern again for every row, which can take minutes in a large store. "
    "MINUS { ... } gives the same rows at once, if the pattern shares a variable with the rest."
)


@dataclass(frozen=True, slots=True)
class QueryParameter:
    """Declared as `# $food (food): what it is for [default: cheese]`."""

    name: str
    kind: str
    description: str
    default: str | None


@dataclass(frozen=True, slots=True)
class NamedQuery:
    """A query of the library."""

    name: str
    summary: str
    parameters: tuple[QueryParameter, ...]
    text: str


@cache
def library() -> Mapping[str, NamedQuery]:
    """The bundled queries, by name."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(bundled("queries").glob("*.rq"))}
    summaries = {name: text.partition("\n")[0].lstrip("# ") for name, text in texts.items()}
    return {name: NamedQuery(name, summaries[name], declared_parameters(text), text) for name, text in texts.items()}


def declared_parameters(text: str) -> tuple[QueryParameter, ...]:
    return tuple(QueryParameter(*match.groups()) for match in _DECLARATION.finditer(text))


def prepare(workspace: Workspace, query: str, given: Mapping[str, str]) -> str:
    """Plain SPARQL from a query's name or text: our prefixes declared, and a term in the place of each parameter."""
    if re.fullmatch(r"[\w./-]*", query) and query not in library():
        raise NotFoundError.among("query or file", query, library(), "`cookgraph query` lists the queries.")
    text = library()[query].text if query in library() else query
    declared = {parameter.name: parameter for parameter in declared_parameters(text)}
    known = declared.keys() | {word[1:] for word in words(text) if word.startswith("$")}
    for name in given.keys() - known:
        raise NotFoundError.among("parameter", name, known, f"The query takes: {', '.join(sorted(known)) or 'none'}.")
    values = {name: terms.guessed(value) for name, value in given.items() if name not in declared}
    for name, parameter in declared.items():
        if (value := given.get(name, parameter.default)) is None:
            raise InputError(f"The query needs --param {name}=...: {parameter.description}")
        if parameter.kind not in _KINDS:
            raise NotFoundError.among("kind of parameter", parameter.kind, _KINDS)
        if not value == parameter.default == _ALL:
            values[name] = _KINDS[parameter.kind](workspace, value)
    return with_prefixes(bind(_DECLARATION.sub("#", text), values))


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


def limit_notice(query: str, given: Mapping[str, str], rows: int) -> str | None:
    """Return a notice if an answer of so many rows has reached a `$limit` that the user did not set."""
    text = library()[query].text if query in library() else query
    default = next((each.default for each in declared_parameters(text) if each.name == "limit"), None)
    if default is None or "limit" in given or not default.isdecimal() or rows < int(default):
        return None
    return f"The query stopped at its default limit of {default}, so there may be more. Raise its `limit` parameter."


def has_slow_negation(tokens: list[QueryToken]) -> bool:
    """Tell whether a NOT EXISTS holds more than one triple pattern, or a path."""
    size = None
    for token in tokens:
        if token.text.upper() == "EXISTS" and token.before in ("NOT", "!"):
            size = 0
        elif size is not None and "EXISTS" in token.blocks:
            size += token.text not in "{."
            if size > 3:
                return True
        else:
            size = None
    return False


_KINDS: dict[str, Callable[[Workspace, str], Value]] = {
    "recipe": lambda workspace, name: workspace.iri(find(workspace, name)),
    "food": terms.food,
    "action": terms.action,
    "equipment": terms.equipment,
    "diet": terms.diet,
    "column": terms.column,
    "class": terms.foodon_class,
    "text": lambda _, text: text,
    "integer": lambda _, text: terms.integer(text),
}
