"""Looking after a store."""

import os
from dataclasses import dataclass
from pathlib import Path

from kg.api.base import Base
from kg.core.errors import InputError
from kg.core.progress import Progress, silent
from kg.store import graphs
from kg.store.backup import is_backup, write_backup
from kg.store.iris import last_part
from kg.workspace.verification import verify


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
        """Say what the store holds. It is quick at any size.

        Raises:
            StoreError: The store cannot be read.

        Example:
            >>> graph.status().exists
            True
        """
        workspace = self._workspace
        counts = {what: int(count) for what, count in workspace.select("counts")}
        about = workspace.metadata()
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
        """Count the triples in each named graph. It reads the whole store.

        Raises:
            StoreError: The store cannot be read.

        Example:
            >>> graph.triple_counts()["recipes"] > 10_000
            True
        """
        workspace = self._workspace
        rows = ((graph, workspace.select("triple-count", graph=graph)) for graph in graphs.ALL)
        return {last_part(graph.value): int(count) for graph, counts in rows for (count,) in counts}

    def verify(self, progress: Progress = silent) -> list[str]:
        """Check the store against Definition 1 and the SHACL shapes, and return what is wrong.

        Args:
            progress: Told how many flows have been checked.

        Raises:
            StoreError: There is no store.

        Example:
            >>> small = CookGraph("small-store")
            >>> _ = small.ingest({"title": "Ice", "ingredients": ["1 cup water"]})
            >>> small.verify()
            []
        """
        return verify(self._workspace.existing(), progress)

    def backup(self, file: str | os.PathLike[str], progress: Progress = silent, *, overwrite: bool = False) -> None:
        """Write the graph, the settings, the FoodOn index, the lexicon files and the models to one portable file.

        Args:
            file: Where to write. An earlier backup there is replaced.
            progress: Told what is being done.
            overwrite: Replace `file` even if it is not a backup.

        Raises:
            InputError: `file` holds something else, and `overwrite` is false.
            StoreError: There is no store.

        Example:
            >>> graph.backup("kitchen.zip")
        """
        workspace, target = self._workspace.existing(), Path(file)
        if not overwrite and target.is_file() and target.stat().st_size and not is_backup(target):
            raise InputError(f"{target} exists and is not a cookgraph backup. Name another file, or add --overwrite.")
        with workspace.writing(progress):
            progress("Writing the backup", 0)
            write_backup(workspace.store, workspace.folder, target)

    def restore(self, file: str | os.PathLike[str], *, overwrite: bool = False, progress: Progress = silent) -> int:
        """Make this store what a backup holds, wholly or not at all, and return the number of its recipes.

        Files in the store's folder that are not cookgraph's are left alone.

        Args:
            file: A backup, from this cookgraph or an earlier one.
            overwrite: Replace a store that exists.
            progress: Told what is being done.

        Raises:
            InputError: `file` is not a whole backup.
            StoreError: The store exists and `overwrite` is false, or it cannot be written.

        Example:
            >>> graph.backup("kitchen.zip")
            >>> graph.restore("kitchen.zip", overwrite=True) == len(graph.recipes())
            True
        """
        return self._opened.restore(Path(file), overwrite, progress)
