"""The ingest itself: read, admit, parse and write, with a bounded number of batches in between."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, islice

from kg.core.batches import batched
from kg.core.recipe import Skipped
from kg.ingest.admission import Admission, Admitted, Item
from kg.ingest.parsing import to_rdf, to_rdf_in_worker
from kg.store.flow_writer import RecipeRdf
from kg.workspace.workers import Kit, dask_pool, local_pool
from kg.workspace.writer import Writer

BATCH = 200

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, kw_only=True)
class IngestReport:
    """What became of the inputs."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    duplicates: int = 0
    statements: int = 0
    """Triples from RDF files that are not a part of a recipe."""
    skipped: tuple[Skipped, ...] = ()

    def __add__(self, other: "IngestReport") -> "IngestReport":
        return IngestReport(
            **{each.name: getattr(self, each.name) + getattr(other, each.name) for each in fields(self)}
        )


class Ingest:
    """One run. Each batch is a transaction, so running it again after an interruption does only what is left."""

    def __init__(self, writer: Writer, source: str | None) -> None:
        self._writer = writer
        self._workspace = writer.workspace
        self._admission = Admission(writer.workspace, source)
        self._outcomes: Counter[str] = Counter()
        self._skipped: list[Skipped] = []
        self._parsed: list[tuple[Admitted, RecipeRdf]] = []
        self._written = 0

    def run(self, items: Iterable[Item | Skipped], workers: int | None, dask: str | None) -> IngestReport:
        """Store the items. `workers` is the number of parsing processes: by default, one for each core."""
        batches = batched(self._to_store(items), BATCH)
        head = list(islice(batches, 2))
        if head and (dask or (len(head) > 1 and workers != 1)):
            self._parse_elsewhere(chain(head, batches), workers, dask)
        else:
            for batch in chain(head, batches):
                self._take(batch, to_rdf(self._workspace.parser, self._workspace.base, batch))
        self._write()
        counts = self._outcomes
        return IngestReport(
            added=counts["added"],
            replaced=counts["replaced"],
            unchanged=counts["unchanged"],
            duplicates=counts["duplicate"],
            skipped=tuple(self._skipped),
        )

    def _to_store(self, items: Iterable[Item | Skipped]) -> Iterator[Admitted]:
        for batch in batched(self._readable(items), BATCH):
            for admitted in self._admission.admit(batch):
                if admitted.outcome in ("added", "replaced"):
                    yield admitted
                else:
                    self._outcomes[admitted.outcome] += 1
            self._show_progress()

    def _readable(self, items: Iterable[Item | Skipped]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Skipped):
                _log.warning("Skipped %s", item)
                self._skipped.append(item)
            else:
                yield item

    def _parse_elsewhere(self, batches: Iterable[list[Admitted]], workers: int | None, dask: str | None) -> None:
        work = partial(to_rdf_in_worker, Kit.of(self._workspace), self._workspace.base)
        with dask_pool(dask) if dask else local_pool(workers) as pool:
            for batch, recipes in pool.map(work, batches):
                self._take(batch, recipes)

    def _take(self, batch: list[Admitted], recipes: list[RecipeRdf]) -> None:
        """Writes double in size, since large ones cost less, up to what the store likes. Replacements stay small."""
        replaces = any(admitted.outcome == "replaced" for admitted in batch)
        if replaces:
            self._write()
        self._parsed += zip(batch, recipes, strict=True)
        self._outcomes.update(admitted.outcome for admitted in batch)
        self._show_progress()
        if replaces or len(self._parsed) >= min(self._written, self._workspace.store.recipes_a_write):
            self._write()

    def _write(self) -> None:
        self._writer.put_recipes(recipe for _, recipe in self._parsed)
        self._admission.arrived(admitted for admitted, _ in self._parsed)
        self._written += len(self._parsed)
        self._parsed = []

    def _show_progress(self) -> None:
        self._writer.progress("Ingesting recipes", self._outcomes.total())
