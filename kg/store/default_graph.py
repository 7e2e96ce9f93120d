"""Makes recipes that lie in Oxigraph's default graph, where they take half the room, pass for `graph:recipes`."""

from collections.abc import Iterator
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode

from kg.core import InputError
from kg.store.graphs import RECIPES
from kg.store.interface import Dataset
from kg.store.query_text import QueryToken, query_tokens

_CANNOT_MIX = (
    "In a store on disk, GRAPH graph:recipes and GRAPH ?variable cannot stand inside another GRAPH, nor beside a "
    "pattern that is in none. Leave that GRAPH out, since a plain pattern sees the whole store, or give every pattern "
    "a GRAPH of its own."
)


def place_of(graph: NamedNode) -> NamedNode | DefaultGraph:
    """Return where Oxigraph has one of our graphs."""
    return DefaultGraph() if graph == RECIPES else graph


def as_placed(nquads: bytes) -> bytes:
    """Move the recipes' statements in some N-Quads, as we write them, to the default graph."""
    return nquads.replace(f" {RECIPES} .\n".encode(), b" .\n")


def translated(sparql: str, dataset: Dataset | None) -> tuple[str, dict[str, Any]]:
    """Return the query and the options with which Oxigraph gives the answer that named graphs would give.

    GRAPH cannot name the default graph. So the pattern is taken out of its GRAPH, and the query sees no union.
    """
    tokens = query_tokens(sparql)
    dataset = dataset or _own_dataset(tokens)
    options: dict[str, Any] = {"use_default_graph_as_union": True}
    if dataset:
        named = [graph for graph in dataset.named if graph != RECIPES]
        options = {"default_graph": list(map(place_of, dataset.default)), "named_graphs": named}
    local = [token for token in tokens if "SERVICE" not in token.blocks]
    clauses = [n for n, token in enumerate(local) if token.before == "GRAPH" and _may_be_recipes(token)]
    if not clauses or (dataset and RECIPES not in dataset.named):
        return sparql, options
    needs_union = any(map(_reads_default_graph, local)) and not (dataset and dataset.default == [RECIPES])
    if needs_union or any("GRAPH" in local[n].blocks for n in clauses):
        raise InputError(_CANNOT_MIX)
    options |= {"use_default_graph_as_union": False, "default_graph": DefaultGraph()}
    return "".join(_without_graph(sparql, local, clauses)), options


def _own_dataset(tokens: list[QueryToken]) -> Dataset | None:
    default, named = ([each.iri for each in tokens if each.before == word and each.iri] for word in ("FROM", "NAMED"))
    try:
        return Dataset([*map(NamedNode, default)], [*map(NamedNode, named)]) if default or named else None
    except ValueError as error:
        raise InputError(f"This is not a valid SPARQL query: {error}") from None


def _may_be_recipes(name: QueryToken) -> bool:
    return name.text[0] in "?$" or name.iri == RECIPES.value


def _reads_default_graph(token: QueryToken) -> bool:
    is_term = token.iri is not None or token.text[0] in "?$["
    is_named = token.before in ("GRAPH", "SERVICE", "SILENT") or "GRAPH" in token.blocks
    return token.text.upper() == "DESCRIBE" or (is_term and token.in_pattern and not is_named and not token.in_values)


def _without_graph(sparql: str, tokens: list[QueryToken], clauses: list[int]) -> Iterator[str]:
    done = 0
    for n in clauses:
        keyword, name = tokens[n - 1 : n + 1]
        end = next((each.start + 1 for each in tokens[n:] if each.text == "}" and each.blocks == name.blocks), None)
        if end is not None:
            group, before = sparql[name.start + len(name.text) : end], sparql[done : keyword.start]
            either = f"{{ {{ GRAPH {name.text} {group} }} UNION {{ VALUES {name.text} {{ {RECIPES} }} {group} }} }}"
            yield f"{before} {group if name.iri else either}"
            done = end
    yield sparql[done:]
