"""What cookgraph needs of a triple store, embedded or remote."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, Triple

from kg.core.progress import Progress
from kg.store.change import Change

Result: TypeAlias = QuerySolutions | QueryBoolean | Iterable[Triple]
"""The answer to a SELECT, an ASK, or a CONSTRUCT or DESCRIBE. Use it on the thread that asked."""


class Dataset(NamedTuple):
    """The graphs that a query sees, whatever its FROM says, as in the SPARQL protocol."""

    default: list[NamedNode]
    named: list[NamedNode]


class Store(Protocol):
    """A SPARQL store whose default graph is the union of cookgraph's named graphs."""

    recipes_a_write: int
    """How many new recipes it is best given in one change."""

    def query(self, sparql: str, dataset: Dataset | None = None) -> Result:
        """The whole answer to a query."""

    def triples(self, graph: NamedNode) -> Iterator[Triple]:
        """All of one graph, streamed."""

    def writing(self, progress: Progress) -> AbstractContextManager[None]:
        """Become the one writer. Inside the block, queries see what `apply` has written."""

    def apply(self, change: Change) -> None:
        """Write a change. Only inside `writing`."""

    def replace_all(self, nquads: Path) -> None:
        """Make the store hold just what an N-Quads file does. Only inside `writing`; safe to repeat after a crash."""

    def publish(self) -> None:
        """Let other processes see what the writer has written so far, without waiting for it to end."""

    def catch_up(self) -> bool:
        """Start to see what other processes have written; tell whether there may be anything new."""

    def close(self) -> None:
        """Let go of files and connections."""
