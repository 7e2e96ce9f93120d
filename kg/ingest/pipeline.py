"""The ingest itself: read, deduplicate, parse and write, with a bounded number of batches in between."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from kg.core.batches import batched
from kg.ingest.intake import IngestReport, Intake, Item
from kg.ingest.successors import Successors
from kg.store.flow_writer import RecipeRdf
from kg.workspace.statements import Submission, state_batches
from kg.workspace.writer import Writer

BATCH = 200
_MOST_WARNINGS = 10

_log = logging.getLogger("cookgraph")


class Ingest:
    """One run. Each write is a transaction, so running it again after an interruption does only what is left."""

    def __init__(self, writer: Writer, source: str | None) -> None:
        self._writer = writer
        self._workspace = writer.workspace
        self._intake = Intake(self._workspace, source, self._show_progress, to_store=True)
        self._parsed: list[RecipeRdf] = []
        self._written = self._warnings = 0

    def run(
        self, items: Iterable[Item], workers: int | None, dask: str | None, roots: Sequence[str] = ()
    ) -> IngestReport:
        """Store the items, which are all that the files and folders in `roots` hold.

        `workers` is the number of parsing processes: by default, one for each core.
        """
        successors = Successors(self._workspace, roots) if roots else None
        batches = batched(self._intake.to_write(items, successors), BATCH)
        with closing(state_batches(self._workspace, batches, workers, dask)) as results:
            for batch, recipes in results:
                self._take(batch, recipes)
        self._write()
        report = self._intake.report()
        if successors is None:
            return report
        change, left = successors.conclusion((each.id for each in report.replacements), report.skipped)
        self._writer.commit(change)
        return replace(report, left=tuple(left))

    def _take(self, batch: list[Submission], recipes: list[RecipeRdf]) -> None:
        """Collect a batch for writing. Large writes cost less, so they double in size, but replacements stay small."""
        replaces = any(each.identity.id in self._intake.decisions.replacements for each in batch)
        if replaces:
            self._write()
        self._parsed += recipes
        for warning in filter(None, (recipe.warning for recipe in recipes)):
            self._warnings += 1
            if self._warnings <= _MOST_WARNINGS:
                _log.warning("%s", warning)
        self._show_progress()
        if replaces or len(self._parsed) >= min(self._written, self._workspace.store.recipes_a_write):
            self._write()

    def _write(self) -> None:
        self._writer.put_recipes(self._parsed)
        self._written += len(self._parsed)
        self._parsed = []

    def _show_progress(self) -> None:
        passed_over = sum(self._intake.decisions.outcomes[each] for each in ("unchanged", "duplicates"))
        self._writer.progress("Ingesting recipes", passed_over + self._written + len(self._parsed))
