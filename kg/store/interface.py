"""What cookgraph needs of a triple store, embedded or remote, and a transaction described as data."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from pyoxigraph import DefaultGraph, NamedNode, Quad, QueryBoolean, QuerySolutions, RdfFormat, Triple, serialize

from kg.core import Food, Progress, StoreError, batched

Result: TypeAlias = QuerySolutions | QueryBoolean | Iterable[Triple]
"""The answer to a SELECT, an ASK, or a CONSTRUCT or DESCRIBE. Use it on the thread that asked."""


class Change:
    """What to remove and what to add, in that order. Applying a change twice is the same as applying it once."""

    def __init__(self) -> None:
        self.cleared: list[NamedNode] = []
        self.forgotten: dict[NamedNode, list[NamedNode]] = defaultdict(list)
        self.removed: dict[NamedNode, list[str]] = defaultdict(list)
        self.added: dict[NamedNode, list[str]] = defaultdict(list)
        """N-Triples statements, each without its line end."""
        self.foods: set[Food] = set()
        self.paths: set[str] = set()
        """The paths whose folders it states as digests."""

    def clear(self, graph: NamedNode) -> "Change":
        """Remove all of a graph."""
        self.cleared.append(graph)
        return self

    def forget(self, graph: NamedNode, subjects: Iterable[NamedNode]) -> "Change":
        """Remove every statement that `graph` makes about each subject."""
        self.forgotten[graph] += subjects
        return self

    def remove(self, graph: NamedNode, triples: Iterable[Triple]) -> "Change":
        self.removed[graph] += (f"{triple} ." for triple in triples)
        return self

    def add(self, graph: NamedNode, triples: Iterable[Triple], foods: Iterable[Food] = ()) -> "Change":
        """Add statements. Name the `foods` that they point to, so that the store describes those too."""
        return self.add_statements(graph, (f"{triple} ." for triple in triples), foods)

    def add_statements(self, graph: NamedNode, statements: Iterable[str], foods: Iterable[Food] = ()) -> "Change":
        """Add statements that are already written as N-Triples."""
        self.added[graph] += statements
        self.foods.update(foods)
        return self

    def extend(self, other: "Change") -> "Change":
        """Also do all that another change does."""
        self.cleared += other.cleared
        for graph, subjects in other.forgotten.items():
            self.forgotten[graph] += subjects
        for graph, statements in other.removed.items():
            self.removed[graph] += statements
        for graph, statements in other.added.items():
            self.add_statements(graph, statements, other.foods)
        return self

    @property
    def removes(self) -> bool:
        """Whether it takes anything away."""
        return bool(self.cleared) or any(self.forgotten.values()) or any(self.removed.values())

    def __bool__(self) -> bool:
        return self.removes or any(self.added.values())


def as_nquads(statements: Mapping[NamedNode, list[str]]) -> Iterator[bytes]:
    """Write N-Triples statements, by graph, as blocks of N-Quads."""
    for graph, lines in statements.items():
        yield from (in_graph("\n".join([*part, ""]).encode(), graph) for part in batched(lines, 10_000))


def in_graph(ntriples: bytes, graph: NamedNode) -> bytes:
    """Turn N-Triples, as we write them, into N-Quads."""
    return ntriples.replace(b" .\n", f" {graph} .\n".encode())


def joined(blocks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Join whole blocks into ones of at most `size` bytes. A larger one stays as it is."""
    waiting = io.BytesIO()
    for block in blocks:
        if waiting.tell() and waiting.tell() + len(block) > size:
            yield waiting.getvalue()
            waiting = io.BytesIO()
        waiting.write(block)
    yield waiting.getvalue()


def nquads_of(quads: Iterable[Quad]) -> Iterator[bytes]:
    """Write quads as blocks of N-Quads."""
    return (serialize(batch, format=RdfFormat.N_QUADS) or b"" for batch in batched(quads, 10_000))


def graph_pattern(graph: NamedNode | DefaultGraph, pattern: str) -> str:
    """Write a pattern or some statements for an update."""
    return f"{{ GRAPH {graph} {{\n{pattern}\n}} }}" if isinstance(graph, NamedNode) else f"{{\n{pattern}\n}}"


class RolledBackError(StoreError):
    """Replacing a graph failed, and the graph is as it was. The cause is in `__cause__`."""


class Dataset(NamedTuple):
    """The graphs that a query sees, whatever its FROM says, as in the SPARQL protocol."""

    default: list[NamedNode]
    named: list[NamedNode]


class Store(Protocol):
    """A SPARQL store whose default graph is the union of cookgraph's named graphs."""

    folder: Path
    """The local folder that holds its files."""
    recipes_a_write: int
    """How many new recipes it is best given in one change."""

    @property
    def state(self) -> str | None:
        """A name for what queries see now, the same in every process; None if there is none, as during a write."""

    def query(self, sparql: str, dataset: Dataset | None = None) -> Result:
        """Run a query, and return its whole answer."""

    def triples(self, graph: NamedNode) -> Iterator[Triple]:
        """Stream all of one graph."""

    def writing(self, progress: Progress) -> AbstractContextManager[None]:
        """Become the one writer. Inside the block, queries see what `apply` has written."""

    def apply(self, change: Change) -> None:
        """Write a change. Only inside `writing`."""

    def load(self, nquads: Iterable[bytes], *, trusted: bool = True) -> None:
        """Add blocks of N-Quads as fast as the store can, inside `writing`. Unless `trusted`, IRIs are validated."""

    def replace_with(self, folder: Path) -> None:
        """Take over the graph of the embedded store in `folder`, which is used up. The caller holds the lock.

        It is safe to repeat after a crash. It raises `RolledBackError` if it failed and left the graph as it was.
        """

    def publish(self) -> None:
        """Let other processes see what the writer has written so far, without waiting for it to end."""

    def catch_up(self) -> bool:
        """Start to see what other processes have written; tell whether there may be anything new."""

    def close(self) -> None:
        """Let go of files and connections."""
