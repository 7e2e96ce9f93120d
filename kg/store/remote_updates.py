"""Turns a `Change` into SPARQL updates of bounded size, and into a query that shows whether they arrived."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from pyoxigraph import NamedNode

from kg.core.batches import batched
from kg.store import graphs
from kg.store.change import Change, graph_pattern

STATEMENTS_AN_OPERATION = 400
"""Virtuoso compiles each operation to SQL, and refuses one that is a few times larger."""
REQUEST_SIZE = 100_000
"""The most characters in a request of several operations. Virtuoso hangs on megabytes rather than refuse them."""
_WITNESSES = 3


def operations(change: Change) -> Iterator[str]:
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


def requests(updates: Iterable[str]) -> list[list[str]]:
    """Group consecutive operations into requests of at most `REQUEST_SIZE` characters, or of one operation."""
    groups: list[list[str]] = []
    for update in updates:
        if not groups or len(update) + sum(map(len, groups[-1])) > REQUEST_SIZE:
            groups.append([])
        groups[-1].append(update)
    return groups


def confirmations(change: Change) -> Iterator[tuple[str, bool]]:
    """Yield ASK queries about a few of a change's statements, each with its answer once the change is applied."""
    present = [
        f"GRAPH {graph} {{ {statement} }}"
        for graph, statements in change.added.items()
        for statement in _comparable(statements)[-_WITNESSES:]
    ]
    if present:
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
