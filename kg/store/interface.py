"""What cookgraph needs of a triple store, embedded or remote."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, Triple

from kg.core.errors import StoreError
from kg.core.progress import Progress
from kg.store.change import Change

Result: TypeAlias = QuerySolutions | QueryBoolean | Iterable[Triple]
"""The answer to a SELECT, an ASK, or a CONSTRUCT or DESCRIBE. Use it on the thread that asked."""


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
