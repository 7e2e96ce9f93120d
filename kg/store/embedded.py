"""The on-disk Oxigraph store: one writer under a lock, and any number of readers on snapshots.

The folder holds the graph twice, as the writer's database and as its last snapshot, and each can mend the other.
Recipes lie in the default graph. A store from before format 3 has them in a named one until it is first opened.
"""

import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyoxigraph
from pyoxigraph import NamedNode, RdfFormat, Triple

from kg.core import InputError, Progress, StoreError, log, silent
from kg.core.files import replace_text
from kg.store.default_graph import as_placed, place_of, translated
from kg.store.folder import UNPUBLISHED, writer_lock
from kg.store.graphs import RECIPES
from kg.store.interface import Change, Dataset, Result, as_nquads, graph_pattern, joined, nquads_of
from kg.store.settings import MADE, DamagedStoreError
from kg.store.snapshots import Snapshot, Snapshots, drop_logs

_SECONDS_BETWEEN_SNAPSHOTS = 60
_BULK = 25_000
"""From this many statements on, the bulk loader pays: it costs under half of what a transaction does."""
_BYTES_A_LOAD = 48_000_000
"""The bulk loader needs five times as much memory as the N-Quads that it is given."""
_COMPACT_FROM = 50_000_000
"""A writer that has added this many bytes, and as many as it found, compacts the graph. Reading is then up to twice
as fast, and since the graph has to double each time, the cost for each recipe stays the same."""


class EmbeddedStore:
    """A `Store` in a folder. Until something is written, it is empty and leaves no file."""

    recipes_a_write = 5000
    """Each write makes the database merge its files, so fewer cost less. A crash loses the work since the last."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._snapshots = Snapshots(folder / "snapshots")
        self._snapshot: Snapshot | None = None
        self._live: pyoxigraph.Store | None = None
        self._published_at = 0.0
        self._unpublished = folder / UNPUBLISHED
        # Exists while the live graph may hold a part of a change. The next writer starts again from the snapshot.
        self._torn = folder / "torn"

    @property
    def state(self) -> str | None:
        """The name of the snapshot that queries see; None while writing."""
        self._graph()
        return self._snapshot.name if self._snapshot and self._live is None else None

    def query(self, sparql: str, dataset: Dataset | None = None) -> Result:
        sparql, options = translated(sparql, dataset)
        try:
            return self._graph().query(sparql, **options)
        except SyntaxError as error:
            raise InputError(f"This is not a valid SPARQL query: {error}") from None

    def triples(self, graph: NamedNode) -> Iterator[Triple]:
        return (quad.triple for quad in self._graph().quads_for_pattern(None, None, None, place_of(graph)))

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """Become the one writer, and publish what was written at the end, also after an error."""
        with writer_lock(self.folder, progress):
            with self._failing_as("open"):
                self._live, self._snapshot = self._open_live(), None
            self._published_at, found = time.monotonic(), self._size()
            try:
                yield
            except BaseException:
                with suppress(StoreError):  # The first error names the cause.
                    self.publish()
                raise
            else:
                self.publish()
                self._tidy(found, progress)
            finally:
                self._live = self._snapshot = None

    def apply(self, change: Change) -> None:
        """Write a change in one transaction."""
        if not change.removes and sum(map(len, change.added.values())) >= _BULK:
            self.load(as_nquads(change.added))
            return
        with self._failing_as("write to"):
            self._unpublished.touch()
            live = self._writable()
            if change.removes:
                live.update(_as_update(change))
            else:  # N-Quads are parsed much faster than SPARQL is.
                live.load(as_placed(b"".join(as_nquads(change.added))), RdfFormat.N_QUADS, lenient=True)
        if time.monotonic() - self._published_at > _SECONDS_BETWEEN_SNAPSHOTS:
            self.publish()

    def load(self, nquads: Iterable[bytes], *, trusted: bool = True) -> None:
        """Bulk-load statements. The loader has no transactions, so the snapshots before and after it make one."""
        live = self._writable()
        self.publish()
        with self._failing_as("write to"):
            replace_text(self._torn, "")
            _bulk_load(nquads, live, trusted=trusted)
            self._snapshots.publish(live)
            self._torn.unlink()

    def replace_with(self, folder: Path) -> None:
        """Take over another embedded store's database and last snapshot, by renaming them."""
        self._snapshot = None
        with self._failing_as("write to"):
            if (folder / "graph").exists():
                self._torn.unlink(missing_ok=True)
                self._unpublished.unlink(missing_ok=True)
                if (self.folder / "graph").exists():
                    (self.folder / "graph").rename(folder / "graph.old")
                (folder / "graph").rename(self.folder / "graph")
            self._snapshots.adopt(Snapshots(folder / "snapshots"))
            (self.folder / MADE).touch()

    def publish(self) -> None:
        """Make a snapshot, unless the last one has all that was written."""
        if self._live is not None and self._unpublished.exists() and not self._torn.exists():
            with self._failing_as("write to"):
                self._snapshots.publish(self._live)
                self._unpublished.unlink(missing_ok=True)
        self._published_at = time.monotonic()

    def catch_up(self) -> bool:
        """Move on to the last snapshot published. If that is damaged, mend the store first."""
        if self._live is not None or (self._snapshot and self._snapshot.name == self._snapshots.latest()):
            return False
        if self._snapshot is None and not self._is_made():
            return False
        snapshot = self._last_snapshot()
        if not (snapshot and snapshot.is_checked):
            with self._failing_as("mend"), self.writing(silent):
                snapshot = self._snapshots.open()
        self._snapshot = snapshot
        return True

    def close(self) -> None:
        self._snapshot = None

    def _writable(self) -> pyoxigraph.Store:
        if self._live is None:
            raise StoreError("The store is not open for writing.")
        return self._live

    def _tidy(self, found: int, progress: Progress) -> None:
        """Compact a graph that has doubled, if there is room, and leave it with the same files as its snapshot."""
        size, path = self._size(), self.folder / "graph"
        if self._torn.exists():
            return
        with self._failing_as("compact"):
            if size - found >= max(_COMPACT_FROM, found) and shutil.disk_usage(path).free >= 2 * size:
                progress("Compacting the store", 0)
                self._writable().optimize()
            if self._snapshots.outlasts(path):
                self._snapshots.publish(self._writable())
            self._live = None
            drop_logs(path)

    def _size(self) -> int:
        total = 0
        for path in (self.folder / "graph").glob("*.sst"):
            with suppress(FileNotFoundError):  # The database merges its files in the background.
                total += path.stat().st_size
        return total

    def _graph(self) -> pyoxigraph.Store:
        if self._live is not None:
            return self._live
        if self._snapshot is None:
            self.catch_up()
        return self._snapshot.graph if self._snapshot else pyoxigraph.Store()

    def _is_made(self) -> bool:
        return any((self.folder / name).exists() for name in (MADE, "graph", "snapshots/latest"))

    def _last_snapshot(self) -> Snapshot | None:
        """Open the last snapshot, unless it is missing or damaged."""
        with suppress(OSError, RuntimeError, ValueError):
            return self._snapshots.open()
        return None

    def _open_live(self) -> pyoxigraph.Store:
        """Open the writer's database, made anew from the snapshot unless it holds more than that does."""
        path, draft = self.folder / "graph", self.folder / "graph.draft"
        shutil.rmtree(draft, ignore_errors=True)
        if not self._is_made():
            self._snapshots.publish(pyoxigraph.Store(draft))
            shutil.rmtree(draft)
        snapshot = self._last_snapshot()
        if source := self._source(snapshot):
            source.graph.backup(str(draft))
            if path.exists():
                shutil.rmtree(path)
            draft.rename(path)
            self._unpublished.unlink(missing_ok=True)
            self._torn.unlink(missing_ok=True)
        graph = pyoxigraph.Store(path)
        if graph.contains_named_graph(RECIPES):
            _bulk_load(nquads_of(graph), moved := pyoxigraph.Store(draft))
            self._snapshots.publish(moved)
            self._unpublished.unlink(missing_ok=True)
            del graph, moved
            return self._open_live()
        if not (snapshot and snapshot.is_checked):
            self._snapshots.publish(graph)
        if not snapshot:
            log.warning("The store's snapshot was missing or damaged, and has been made again from its database.")
        (self.folder / MADE).touch()
        return graph

    def _source(self, snapshot: Snapshot | None) -> Snapshot | None:
        """Return the snapshot if a writer should start from it, or None for the database. Nothing is changed."""
        is_ahead = self._unpublished.exists()
        if snapshot and snapshot.is_checked and not is_ahead:
            return snapshot
        in_database = in_snapshot = 0
        with suppress(OSError, RuntimeError):  # Opened for writing, a damaged database may be replaced by a new one.
            in_database = 0 if self._torn.exists() else len(pyoxigraph.Store.read_only(str(self.folder / "graph")))
        with suppress(OSError, RuntimeError):
            in_snapshot = len(snapshot.graph) if snapshot else 0
        if in_database and (is_ahead or in_database >= in_snapshot):
            return None
        if snapshot and (in_snapshot or snapshot.is_checked):
            return snapshot
        raise DamagedStoreError.at(self.folder, "neither graph/ nor snapshots/ can be read")

    @contextmanager
    def _failing_as(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise StoreError(f"Cannot {verb} the store at {self.folder}: {error}") from None


def _bulk_load(nquads: Iterable[bytes], store: pyoxigraph.Store, *, trusted: bool = True) -> None:
    for block in joined(map(as_placed, nquads), _BYTES_A_LOAD):
        store.bulk_load(block, RdfFormat.N_QUADS, lenient=trusted)


def _as_update(change: Change) -> str:
    patterns = [(graph, "?s ?p ?o") for graph in change.cleared]
    patterns += ((graph, f"{subject} ?p ?o") for graph, subjects in change.forgotten.items() for subject in subjects)
    parts = [("DELETE WHERE", *each) for each in patterns]
    for verb, part in (("DELETE DATA", change.removed), ("INSERT DATA", change.added)):
        parts += ((verb, graph, "\n".join(statements)) for graph, statements in part.items() if statements)
    return ";\n".join(f"{verb} {graph_pattern(place_of(graph), body)}" for verb, graph, body in parts)
