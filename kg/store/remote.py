"""A store on any SPARQL 1.1 server."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, zip_longest
from pathlib import Path

import pyoxigraph
from pyoxigraph import NamedNode, Quad, QueryResultsFormat, RdfFormat, Triple, parse, parse_query_results, serialize

from kg.core import Progress, StoreError, batched, log
from kg.core.files import replace_text, replacing
from kg.store import graphs
from kg.store.embedded import EmbeddedStore
from kg.store.endpoint import DeniedError, Endpoint, Parameters, RefusedError
from kg.store.folder import UNSENT, writer_lock
from kg.store.interface import Change, Dataset, Result, RolledBackError, graph_pattern, joined, nquads_of
from kg.store.query_text import query_form, query_tokens
from kg.store.sparql import all_quads, select, solutions

_RESULTS = "application/sparql-results+json"
_TRIPLES = "application/n-triples, text/turtle;q=0.9"

STATEMENTS_AN_OPERATION = 400
"""Virtuoso compiles each operation to SQL, and refuses one that is a few times larger."""
REQUEST_SIZE = 100_000
"""The most characters in a request of several operations. Virtuoso hangs on megabytes rather than refuse them."""
_WITNESSES = 3


class RemoteStore:
    """A `Store` behind a URL. The writer's lock is in the local folder, so it holds among this machine's processes."""

    recipes_a_write = 200
    state = None

    def __init__(self, url: str, folder: Path) -> None:
        self._endpoint = Endpoint(url)
        self.folder = folder
        self._rows_allowed = 0
        """The most rows that the server has been seen to send at once."""
        self._row_cap: int | None = None
        self._takes_several = True
        self._journal = folder / UNSENT

    def query(self, sparql: str, dataset: Dataset | None = None) -> Result:
        """Run a query. An answer that the server caps is read in pages, or else is an error."""
        form, words = query_form(sparql), {each.text.upper(): each.start for each in reversed(query_tokens(sparql))}
        default, named = dataset or (((), ()) if "FROM" in words else (graphs.ALL, graphs.ALL))
        seen = [("default-graph-uri", each.value) for each in default]
        seen += [("named-graph-uri", each.value) for each in named]
        if form == "ASK":
            return parse_query_results(self._endpoint.query(sparql, _RESULTS, seen, _boolean), QueryResultsFormat.JSON)
        if form in ("CONSTRUCT", "DESCRIBE"):
            quads = self._endpoint.query(sparql, _TRIPLES, seen, lambda body: list(parse(body, RdfFormat.TURTLE)))
            if self._is_capped(len(quads)):
                raise self._too_many("triples")
            return [quad.triple for quad in quads]
        body, rows = self._endpoint.query(sparql, _RESULTS, seen, _counted)
        if self._is_capped(rows):
            if "FROM" in words or "ORDER" in words:
                raise self._too_many("rows")
            body = self._paged(sparql, words["SELECT"], json.loads(body)["head"]["vars"], seen, rows)
        return parse_query_results(body, QueryResultsFormat.JSON)

    def triples(self, graph: NamedNode) -> Iterator[Triple]:
        """Stream all of one graph, some subjects at a time."""
        for batch in batched((NamedNode(iri) for (iri,) in select(self, "graph-subjects", graph=graph)), 1000):
            yield from (Triple(*row) for row in solutions(self, "graph-statements", graph=graph, subjects=batch))

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """Become this machine's one writer, and first send the rest of a change that was cut short."""
        with writer_lock(self.folder, progress):
            if self._journal.exists():
                self._send_journal()
            yield

    def apply(self, change: Change) -> None:
        """Send a change in requests of bounded size, and confirm that it arrived.

        Several requests are no transaction, so they are saved in the folder until the last has been sent.
        """
        updates = list(_operations(change))
        if len(updates) > 1:
            replace_text(self._journal, json.dumps(updates))
        for number, group in enumerate(_requests(updates)):
            try:
                self._send(group)
            except DeniedError:
                if not number:  # Nothing has arrived, so there is nothing to finish.
                    self._journal.unlink(missing_ok=True)
                raise
        self._journal.unlink(missing_ok=True)
        if any(bool(self.query(question)) != answer for question, answer in _confirmations(change)):
            raise StoreError(
                f"{self._endpoint.update_url} answered an update as if it had worked, but {self._endpoint.url} does "
                "not show it. Check COOKGRAPH_UPDATE_URL, and whether the server wants a login."
            )

    def load(self, nquads: Iterable[bytes], *, trusted: bool = True) -> None:
        """Send statements, some megabytes at a time. No block is left in part."""
        for block in joined(nquads, 8_000_000):
            change = Change()
            for name, part in groupby(parse(block, RdfFormat.N_QUADS), lambda quad: quad.graph_name):
                change.add(name if isinstance(name, NamedNode) else graphs.USER, (quad.triple for quad in part))
            self.apply(change)

    def replace_with(self, folder: Path) -> None:
        """Replace cookgraph's graphs, leaving the server's others alone. After a failure, put the old ones back."""
        previous = folder / "previous.nq"
        try:
            if not previous.exists():
                with replacing(previous) as draft:
                    serialize(all_quads(self), draft, RdfFormat.N_QUADS)
        except (KeyboardInterrupt, StoreError, OSError) as error:
            raise RolledBackError from error
        try:
            with closing(EmbeddedStore(folder)) as source:
                self._replace(all_quads(source))
        except (KeyboardInterrupt, StoreError, OSError) as error:
            log.warning("Putting the server's graph back as it was.")
            self._put_back(previous)
            raise RolledBackError from error

    def publish(self) -> None:
        """Do nothing: a server shows each write at once."""

    def catch_up(self) -> bool:
        """Return True: every query sees the server as it is, so there may always be something new."""
        return True

    def close(self) -> None:
        """Do nothing: nothing is held between requests."""

    def _send_journal(self) -> None:
        try:
            for group in _requests(json.loads(self._journal.read_bytes())):
                self._send(group)
        except RefusedError as error:
            advice = f"This is an earlier write, saved in {self._journal}. Delete that to give it up."
            raise StoreError(f"{error}\n{advice}") from None
        self._journal.unlink()

    def _send(self, group: list[str]) -> None:
        """Send some operations: in one request, until the server has refused one of several."""
        if self._takes_several and len(group) > 1:
            try:
                self._endpoint.update(";\n".join(group))
                return
            except RefusedError:
                self._takes_several = False
        for update in group:
            self._endpoint.update(update)

    def _replace(self, quads: Iterable[Quad]) -> None:
        self._journal.unlink(missing_ok=True)
        for graph in graphs.ALL:
            self.apply(Change().clear(graph))
        self.load(nquads_of(quads))

    def _put_back(self, previous: Path) -> None:
        """Make the graph what a file holds. A server that takes no writes may hold just that already."""
        pairs = zip_longest(parse(path=previous, format=RdfFormat.N_QUADS), all_quads(self))
        if any(old != now for old, now in pairs):
            self._replace(parse(path=previous, format=RdfFormat.N_QUADS))

    def _is_capped(self, rows: int) -> bool:
        """Tell whether an answer of this size may have been cut. Servers need not say so, so ask for more and count."""
        if self._row_cap is None and rows and rows >= self._rows_allowed:
            wanted = max(2 * rows, 100)
            digits = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(len(str(wanted))))
            probe = f"SELECT ?d0 {{ {digits} }} LIMIT {wanted}"
            _, self._rows_allowed = self._endpoint.query(probe, _RESULTS, [], _counted)
            if self._rows_allowed < wanted:
                self._row_cap = self._rows_allowed
        return self._row_cap is not None and rows >= self._row_cap

    def _paged(self, sparql: str, start: int, variables: list[str], dataset: Parameters, size: int) -> bytes:
        prologue, body = sparql[:start], sparql[start:]
        columns = " ".join(f"?{name}" for name in variables)
        # Sorting in a query of its own keeps clear of Virtuoso's limit on OFFSET after ORDER BY.
        ordered = f"{prologue} SELECT {columns} {{ {{ SELECT {columns} {{ {{ {body}\n}} }} ORDER BY {columns} }} }}"
        rows: list[object] = []
        while True:
            reply = self._endpoint.query(f"{ordered} OFFSET {len(rows)} LIMIT {size}", _RESULTS, dataset, json.loads)
            rows += (page := reply["results"]["bindings"])
            if len(page) < size:
                return json.dumps({"head": {"vars": variables}, "results": {"bindings": rows}}).encode()

    def _too_many(self, what: str) -> StoreError:
        cap = f"The server at {self._endpoint.url} sends at most {self._row_cap:,} {what}, and this answer reaches that"
        advice = "It cannot be read in pages: add a LIMIT, leave out ORDER BY, or raise the server's limit."
        return StoreError(f"{cap}. {advice}")


def _counted(body: bytes) -> tuple[bytes, int]:
    table = parse_query_results(body, QueryResultsFormat.JSON)
    if not isinstance(table, pyoxigraph.QuerySolutions):
        raise ValueError("a table was expected")
    return body, sum(1 for _ in table)


def _boolean(body: bytes) -> str:
    reply = json.loads(body)
    if "boolean" not in reply:  # Virtuoso answers with a table, which is empty or holds 0 for no.
        cells = [cell["value"] for row in reply["results"]["bindings"] for cell in row.values()]
        reply = {"boolean": any(cell not in ("0", "false") for cell in cells)}
    return json.dumps({"head": {}, "boolean": reply["boolean"]})


def _operations(change: Change) -> Iterator[str]:
    """Yield a change's operations, in an order that never leaves a part of a recipe that counts as a recipe."""
    yield from (f"CLEAR SILENT GRAPH {graph}" for graph in change.cleared)
    for graph, statements in change.removed.items():
        yield from _data("DELETE", graph, statements)
    for graph, subjects in change.forgotten.items():
        for part in batched(map(str, subjects), STATEMENTS_AN_OPERATION):
            pattern = f"GRAPH {graph} {{ ?s ?p ?o }}"
            yield f"DELETE {{ {pattern} }} WHERE {{ VALUES ?s {{ {' '.join(part)} }} {pattern} }}"
    for graph in sorted(change.added, key=lambda graph: (graph == graphs.ABOUT, graphs.ALL.index(graph))):
        yield from _data("INSERT", graph, change.added[graph])


def _data(verb: str, graph: NamedNode, statements: list[str]) -> Iterator[str]:
    parts = map("\n".join, batched(statements, STATEMENTS_AN_OPERATION))
    return (f"{verb} DATA {graph_pattern(graph, part)}" for part in parts)


def _requests(updates: Iterable[str]) -> list[list[str]]:
    """Group consecutive operations into requests of at most `REQUEST_SIZE` characters, or of one operation."""
    groups: list[list[str]] = []
    for update in updates:
        if not groups or len(update) + sum(map(len, groups[-1])) > REQUEST_SIZE:
            groups.append([])
        groups[-1].append(update)
    return groups


def _confirmations(change: Change) -> Iterator[tuple[str, bool]]:
    """Yield ASK queries about a few of a change's statements, each with its answer once the change is applied."""
    last = ((graph, each) for graph, added in change.added.items() for each in _comparable(added)[-_WITNESSES:])
    if present := [f"GRAPH {graph} {{ {statement} }}" for graph, statement in last]:
        yield f"ASK {{ {' '.join(present)} }}", True
    if absent := [f"{{ GRAPH {graph} {{ {pattern} }} }}" for graph, pattern in _gone(change)]:
        yield f"ASK {{ {' UNION '.join(absent)} }}", False


def _gone(change: Change) -> Iterator[tuple[object, str]]:
    """Yield, for each graph and each way of removing, one pattern that the change leaves without a match."""
    yield from ((graph, "?s ?p ?o") for graph in change.cleared if not change.added.get(graph))
    for graph, statements in change.removed.items():
        added = set(change.added.get(graph, ()))
        yield from [(graph, statement) for statement in _comparable(statements) if statement not in added][-1:]
    for graph, subjects in change.forgotten.items():
        restated = {subject for subject, _ in groupby(each.partition(" ")[0] for each in change.added.get(graph, ()))}
        yield from [(graph, f"{subject} ?p ?o") for subject in subjects if str(subject) not in restated][-1:]


def _comparable(statements: Iterable[str]) -> list[str]:
    """Keep the statements that a server stores as they are written. It may rewrite numbers, dates and escapes."""
    return [statement for statement in statements if '"^^<' not in statement and "\\" not in statement]
