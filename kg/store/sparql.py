"""SPARQL as text: the bundled queries, our prefixes, and parameters that are terms, never pasted text."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import TypeAlias

from pyoxigraph import Literal, NamedNode, Quad, QueryResultsFormat, QuerySolutions, RdfFormat, serialize

from kg.core import StoreError, batched
from kg.resources import bundled
from kg.store import graphs
from kg.store.interface import Store, in_graph
from kg.store.query_text import TOKEN, words
from kg.vocabulary import CG, PREFIXES

Value: TypeAlias = NamedNode | Literal | str | int | float | bool
Parameter: TypeAlias = Value | Iterable[Value]
"""A `str` is a plain literal. Several values fill a `VALUES` block, or the list in `IN ($name)`."""
Row: TypeAlias = tuple[str, ...]
"""The IRI or text of each selected variable; empty where it is unbound."""


def with_prefixes(sparql: str) -> str:
    """Declare those of our prefixes that a query uses. They go on its first line, to keep line numbers true."""
    found = words(sparql)
    declared = {name for keyword, name in pairwise(found) if keyword.upper() == "PREFIX"}
    used = {word.partition(":")[0] for word in found if ":" in word}
    missing = [prefix for prefix in PREFIXES if prefix in used and f"{prefix}:" not in declared]
    return "".join(f"PREFIX {prefix}: <{PREFIXES[prefix]}> " for prefix in missing) + sparql


def bind(sparql: str, parameters: Mapping[str, Parameter]) -> str:
    """Put a term in the place of each `$name` that is among the parameters."""
    terms = {f"${name}": _serialised(value) for name, value in parameters.items()}

    def bound(token: re.Match[str]) -> str:
        separator = ", " if sparql.endswith("IN (", 0, token.start()) else " "
        return separator.join(terms.get(token[0], [token[0]]))

    return TOKEN.sub(bound, sparql) if terms else sparql


def _serialised(parameter: Parameter) -> list[str]:
    if isinstance(parameter, NamedNode | Literal) or type(parameter) is int:  # LIMIT takes only a bare number.
        return [str(parameter)]
    if isinstance(parameter, str | int | float):
        return [str(Literal(parameter))]
    return [term for each in parameter for term in _serialised(each)]


@cache
def _internal(name: str) -> str:
    return with_prefixes((bundled("queries") / "internal" / f"{name}.rq").read_text(encoding="utf-8"))


def solutions(store: Store, name: str, /, **parameters: Parameter) -> QuerySolutions:
    """Run the SELECT in `queries/internal/<name>.rq`."""
    result = store.query(bind(_internal(name), parameters))
    if not isinstance(result, QuerySolutions):
        raise StoreError(f"The store did not answer the query '{name}' with a table.")
    return result


def select(store: Store, name: str, /, **parameters: Parameter) -> Iterator[Row]:
    """Run an internal query, and yield its rows as plain text."""
    for solution in solutions(store, name, **parameters):
        yield tuple([getattr(term, "value", "") for term in solution])


def select_nodes(store: Store, name: str, parameter: str, values: Iterable[NamedNode]) -> list[NamedNode]:
    """Run a query with one column of IRIs for any number of values. Virtuoso refuses a few thousand at once."""
    return [NamedNode(iri) for batch in batched(values, 1000) for (iri,) in select(store, name, **{parameter: batch})]


def about(store: Store, subjects: Iterable[object]) -> Iterator[Quad]:
    """Yield what any graph says about some subjects."""
    for batch in batched((each for each in subjects if isinstance(each, NamedNode)), 500):
        yield from (Quad(*row) for row in solutions(store, "statements-about", subjects=batch))


@contextmanager
def scans(store: Store, *names: str) -> Iterator[list[Iterator[list[str]]]]:
    """Run internal queries with millions of rows of IRIs, all at once, since writing CSV needs no GIL."""
    with tempfile.TemporaryDirectory(prefix="cookgraph-") as folder, ExitStack() as files:

        def spool(name: str) -> Path:
            solutions(store, name).serialize(Path(folder, name), QueryResultsFormat.CSV)
            return Path(folder, name)

        with ThreadPoolExecutor() as threads:
            paths = list(threads.map(spool, names))
        tables = (csv.reader(files.enter_context(path.open(encoding="utf-8", newline=""))) for path in paths)
        yield [islice(table, 1, None) for table in tables]


def all_quads(store: Store) -> Iterator[Quad]:
    """Stream the whole store, graph by graph."""
    for graph in graphs.ALL:
        yield from (Quad(each.subject, each.predicate, each.object, graph) for each in store.triples(graph))


def all_nquads(store: Store) -> Iterator[bytes]:
    """Stream the whole store as blocks of N-Quads, which is a third quicker than making each quad."""
    for graph in graphs.ALL:
        for batch in batched(store.triples(graph), 10_000):
            yield in_graph(serialize(batch, format=RdfFormat.N_TRIPLES) or b"", graph)


def excerpt(
    store: Store, recipes: Sequence[NamedNode], others: Iterable[NamedNode] = (), *, with_cited: bool
) -> Iterator[Quad]:
    """Yield the statements about some recipes, their annotations and `others`, and about all that those point to.

    Unless `with_cited`, an annotation's evidence in any other recipe is left out, and with it that recipe.
    """
    nodes = select_nodes(store, "recipe-nodes", "recipes", recipes)
    annotations = select_nodes(store, "annotations-on", "nodes", [*recipes, *nodes])
    waiting = dict.fromkeys([*recipes, *annotations, *others, *(NamedNode(row[0]) for row in select(store, "about"))])
    seen, chosen = set[NamedNode](), set(recipes)
    while subjects := [each for each in waiting if each not in seen]:
        seen.update(subjects)
        waiting = {}
        for quad in about(store, subjects):
            if quad.predicate == CG.evidence and not with_cited and quad.object not in chosen:
                continue
            if isinstance(quad.object, NamedNode):
                waiting[quad.object] = None
            yield quad
