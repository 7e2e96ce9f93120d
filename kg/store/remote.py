"""A store on any SPARQL 1.1 server."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, QueryResultsFormat, QuerySolutions, RdfFormat, Triple, parse, parse_query_results

from kg.core.batches import batched
from kg.core.errors import StoreError
from kg.core.progress import Progress
from kg.store import graphs
from kg.store.change import Change
from kg.store.endpoint import Endpoint, Parameters, RefusedError
from kg.store.interface import Dataset, Result
from kg.store.lock import writer_lock
from kg.store.sparql import data_operation, keywords, select, solutions, split_prologue

_RESULTS = "application/sparql-results+json"
_TRIPLES = "application/n-triples, text/turtle;q=0.9"
_SMALL_UPDATE = 400
"""Statements or subjects in one request, for a server that refuses a whole change. Virtuoso compiles each to SQL."""


class RemoteStore:
    """A `Store` behind a URL. The writer's lock is in the local folder, so it holds among this machine's processes."""

    recipes_a_write = 200

    def __init__(self, url: str, folder: Path) -> None:
        self._endpoint = Endpoint(url)
        self._folder = folder
        self._rows_allowed = 0
        """The most rows that the server has been seen to send at once."""
        self._row_cap: int | None = None
        self._takes_whole_changes = True

    def query(self, sparql: str, dataset: Dataset | None = None) -> Result:
        """The whole answer to a query. One that the server caps is read in pages, or else is an error."""
        words = keywords(sparql)
        form = next((word for word in words if word in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")), "SELECT")
        seen = _graphs_seen(dataset, "FROM" in words)
        if form == "ASK":
            return parse_query_results(self._endpoint.query(sparql, _RESULTS, seen, _boolean), QueryResultsFormat.JSON)
        if form != "SELECT":
            triples = self._endpoint.query(sparql, _TRIPLES, seen, _triples)
            if self._is_capped(len(triples)):
                raise self._too_many("triples")
            return triples
        body, rows = self._endpoint.query(sparql, _RESULTS, seen, _counted)
        if self._is_capped(rows):
            if "FROM" in words or "ORDER" in words:
                raise self._too_many("rows")
            body = self._paged(sparql, json.loads(body)["head"]["vars"], seen, rows)
        return parse_query_results(body, QueryResultsFormat.JSON)

    def triples(self, graph: NamedNode) -> Iterator[Triple]:
        """All of one graph, some subjects at a time."""
        for batch in batched((NamedNode(iri) for (iri,) in select(self, "graph-subjects", graph=graph)), 1000):
            yield from (Triple(*row) for row in solutions(self, "graph-statements", graph=graph, subjects=batch))

    def writing(self, progress: Progress) -> AbstractContextManager[None]:
        """Become this machine's one writer."""
        return writer_lock(self._folder, progress)

    def apply(self, change: Change) -> None:
        """Send a change as one request, and so as one transaction; in small ones if the server refuses that."""
        if self._takes_whole_changes:
            try:
                self._endpoint.update(";\n".join(_operations(change)))
                return
            except RefusedError:
                self._takes_whole_changes = False
        for operation in _operations(change):
            self._endpoint.update(operation)

    def replace_all(self, nquads: Path) -> None:
        """Empty cookgraph's graphs, leaving the server's others alone, and fill them from the file."""
        for graph in graphs.ALL:
            self.apply(Change().clear(graph))
        for batch in batched(parse(path=nquads, format=RdfFormat.N_QUADS), 20_000):
            change = Change()
            for name, quads in groupby(batch, lambda quad: quad.graph_name):
                change.add(name if isinstance(name, NamedNode) else graphs.USER, (quad.triple for quad in quads))
            self.apply(change)

    def publish(self) -> None:
        """A server shows each write at once."""

    def catch_up(self) -> bool:
        """Every query sees the server as it is, so there may always be something new."""
        return True

    def close(self) -> None:
        """Nothing is held between requests."""

    def _is_capped(self, rows: int) -> bool:
        """Whether an answer of this size may have been cut. Servers need not say so, so ask for more and count."""
        if self._row_cap is None and rows and rows >= self._rows_allowed:
            wanted = max(2 * rows, 100)
            digits = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(len(str(wanted))))
            _, self._rows_allowed = self._endpoint.query(
                f"SELECT ?d0 {{ {digits} }} LIMIT {wanted}", _RESULTS, [], _counted
            )
            if self._rows_allowed < wanted:
                self._row_cap = self._rows_allowed
        return self._row_cap is not None and rows >= self._row_cap

    def _paged(self, sparql: str, variables: list[str], dataset: Parameters, size: int) -> bytes:
        prologue, body = split_prologue(sparql)
        columns = " ".join(f"?{name}" for name in variables)
        # Sorting in a query of its own keeps clear of Virtuoso's limit on OFFSET after ORDER BY.
        ordered = f"{prologue} SELECT {columns} {{ {{ SELECT {columns} {{ {{ {body}\n}} }} ORDER BY {columns} }} }}"
        rows: list[str] = []
        while True:
            reply = self._endpoint.query(f"{ordered} OFFSET {len(rows)} LIMIT {size}", _RESULTS, dataset, json.loads)
            page = reply["results"]["bindings"]
            rows += map(json.dumps, page)
            if len(page) < size:
                head, bindings = json.dumps({"vars": variables}), ",".join(rows)
                return f'{{"head": {head}, "results": {{"bindings": [{bindings}]}}}}'.encode()

    def _too_many(self, what: str) -> StoreError:
        return StoreError(
            f"The server at {self._endpoint.url} sends at most {self._row_cap:,} {what}, and this answer reaches that. "
            "It cannot be read in pages: add a LIMIT, leave out ORDER BY, or raise the server's limit."
        )


def _graphs_seen(dataset: Dataset | None, has_from: bool) -> Parameters:
    default, named = (dataset.default, dataset.named) if dataset else ((), ()) if has_from else (graphs.ALL, graphs.ALL)
    return [
        *(("default-graph-uri", graph.value) for graph in default),
        *(("named-graph-uri", graph.value) for graph in named),
    ]


def _counted(body: bytes) -> tuple[bytes, int]:
    table = parse_query_results(body, QueryResultsFormat.JSON)
    if not isinstance(table, QuerySolutions):
        raise ValueError("a table was expected")
    return body, sum(1 for _ in table)


def _boolean(body: bytes) -> str:
    reply: Any = json.loads(body)
    if "boolean" not in reply:  # Virtuoso answers with a table, which is empty or holds 0 for no.
        cells = [cell["value"] for row in reply["results"]["bindings"] for cell in row.values()]
        reply = {"boolean": any(cell not in ("0", "false") for cell in cells)}
    return json.dumps({"head": {}, "boolean": reply["boolean"]})


def _triples(body: bytes) -> list[Triple]:
    return [quad.triple for quad in parse(body, RdfFormat.TURTLE)]


def _operations(change: Change) -> Iterator[str]:
    """In an order that, even without a transaction, never leaves a part of a recipe that counts as a recipe."""
    yield from (f"CLEAR SILENT GRAPH {graph}" for graph in change.cleared)
    for graph, statements in change.removed.items():
        yield from (data_operation("DELETE", graph, part) for part in batched(statements, _SMALL_UPDATE))
    for graph, subjects in change.forgotten.items():
        for part in batched(map(str, subjects), _SMALL_UPDATE):
            pattern = f"GRAPH {graph} {{ ?s ?p ?o }}"
            yield f"DELETE {{ {pattern} }} WHERE {{ VALUES ?s {{ {' '.join(part)} }} {pattern} }}"
    for graph in sorted(change.added, key=lambda graph: (graph == graphs.ABOUT, graphs.ALL.index(graph))):
        yield from (data_operation("INSERT", graph, part) for part in _whole_subjects(change.added[graph]))


def _whole_subjects(statements: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for _, about_one in groupby(statements, lambda statement: statement.partition(" ")[0]):
        part += about_one
        if len(part) >= _SMALL_UPDATE:
            yield part
            part = []
    if part:
        yield part
