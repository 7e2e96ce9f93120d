"""A store that can be read and written: what every feature works on."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kg.core import Progress, StoreError, log, silent
from kg.store.folder import claim_folder, is_locked, is_pending, is_unfinished
from kg.workspace.reader import WorkspaceReader

if TYPE_CHECKING:
    from kg.workspace.writer import Writer


class Workspace(WorkspaceReader):
    """Adds writing to `WorkspaceReader`. Only `writing`, `refresh_if_stale` and `restore` change anything."""

    def __init__(self, location: str | os.PathLike[str] | None = None, base: str | None = None) -> None:
        super().__init__(location, base)
        self.generation = 0
        """Goes up whenever the store may have changed, so that caches can tell."""
        self._fresh_generation: int | None = None
        self._writer: Writer | None = None
        self._one_thread = threading.RLock()

    def catch_up(self) -> None:
        """Start to see what other processes have written, to the graph or the lexicon, since this was last called."""
        is_edited = self._knowledge is not None and self._file_states() != self._loaded_files
        if self._writer is None and (self.store.catch_up() or is_edited):
            self.generation += 1
            if self._knowledge:
                self.reload_knowledge()

    def refresh_if_stale(self, progress: Progress = silent) -> None:
        """Migrate and refresh the store if it is out of date, and finish a write that was cut short.

        If another writer is at work, it is doing the same, and the last state that it published stands until it ends.
        """
        if self._writer or self._fresh_generation == self.generation:
            return
        must_write = is_pending(self.folder) or bool((about := self.metadata()) and about.is_stale(self.knowledge))
        if (must_write or is_unfinished(self.folder)) and not is_locked(self.folder):
            try:
                with self.writing(progress):
                    pass
            except (StoreError, OSError) as error:
                if must_write:
                    raise
                log.warning("The last write to the store was cut short, and cannot be finished now: %s", error)
        self._fresh_generation = self.generation

    @contextmanager
    def writing(self, progress: Progress = silent, *, loading_foodon: bool = False) -> Iterator["Writer"]:
        """Become the store's one writer, first making, migrating or refreshing the store. It may be nested."""
        from kg.workspace import migrations, refresh, restoring, writer  # Reading starts sooner without them.

        with self._one_thread:
            if self._writer:
                yield self._writer
                return
            claim_folder(self.folder)
            if is_pending(self.folder):
                restoring.finish_pending(self, progress)
                self._base = self._asked_base = None
            with self.store.writing(progress):
                self._writer = writer.Writer(self, progress)
                try:
                    migrations.migrate(self._writer)
                    refresh.refresh(self._writer, loading_foodon=loading_foodon)
                    yield self._writer
                    self._writer.finish()
                finally:
                    self._writer = None
                    self.generation += 1

    def restore(self, backup: Path, overwrite: bool, progress: Progress) -> int:
        """Make the store what a backup holds, and return the number of its recipes."""
        from kg.workspace import restoring

        with self._one_thread:
            claim_folder(self.folder)
            recipes = restoring.restore(self, backup, overwrite, progress)
            self._base = self._asked_base = self._knowledge = None
            self.generation += 1
            return recipes
