"""Looking after a store."""

import os
from dataclasses import dataclass
from pathlib import Path

from kg.api.base import Base
from kg.core.errors import StoreError
from kg.core.progress import Progress, silent
from kg.store import backup, graphs
from kg.store.about import About
from kg.store.iris import last_part
from kg.store.lock import writer_lock


@dataclass(frozen=True, kw_only=True)
class Status:
    """What a store holds."""

    folder: str
    exists: bool
    format: int | None
    base: str
    recipes: int
    foods: int
    linked_foods: int
    annotated: bool
    foodon: str | None
    """The release that is loaded. Until one is, the bundled lexicon's links serve."""
    model: str | None
    """The trained model in use. Until there is one, the starter model serves."""


class Upkeep(Base):
    """Status, checks and backups."""

    def status(self) -> Status:
        """What the store holds. It is quick at any size."""
        workspace = self._workspace
        counts = {what: int(count) for what, count in workspace.select("counts")}
        about = About.read(workspace.store)
        return Status(
            folder=str(workspace.folder),
            exists=about is not None,
            format=about.format if about else None,
            base=workspace.base,
            recipes=counts.get("recipes", 0),
            foods=counts.get("foods", 0),
            linked_foods=counts.get("linked", 0),
            annotated=bool(counts.get("annotated")),
            foodon=about.foodon_release if about and about.foodon else None,
            model=model[0][0] if (model := list(workspace.select("model-in-use"))) else None,
        )

    def triple_counts(self) -> dict[str, int]:
        """The number of triples in each named graph. It reads the whole store."""
        workspace = self._workspace
        rows = ((graph, workspace.select("triple-count", graph=graph)) for graph in graphs.ALL)
        return {last_part(graph.value): int(count) for graph, counts in rows for (count,) in counts}

    def verify(self, progress: Progress = silent) -> list[str]:
        """Check the store against Definition 1 and the SHACL shapes, and return what is wrong."""
        from kg.workspace.verification import verify

        return verify(self._workspace.existing(), progress)

    def backup(self, file: str | os.PathLike[str], progress: Progress = silent) -> None:
        """Write the graph, the settings, the FoodOn index and the models to one portable file."""
        workspace = self._workspace.existing()
        with workspace.writing(progress):
            progress("Writing the backup", 0)
            backup.write_backup(workspace.store, workspace.folder, Path(file))

    def restore(self, file: str | os.PathLike[str], *, overwrite: bool = False, progress: Progress = silent) -> None:
        """Make this store what a backup holds. One that exists is replaced only with `overwrite`."""
        workspace = self._workspace
        workspace.claim_folder()
        with writer_lock(workspace.folder, progress):
            workspace.catch_up()
            # A restore that was cut short is no store of the user's yet.
            if not overwrite and not backup.is_restoring(workspace.folder) and workspace.exists:
                raise StoreError("The store is not empty. Restore into a new one with --store, or add --overwrite.")
            progress("Checking the backup", 0)
            backup.stage_restore(Path(file), workspace.folder)
        with workspace.writing(progress):
            pass
