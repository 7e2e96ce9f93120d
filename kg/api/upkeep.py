"""Looking after a store."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from kg.api.base import Base
from kg.core import Progress, Result, silent
from kg.core.files import PathLike, check_output
from kg.store import graphs
from kg.store.backup import write_backup
from kg.store.identity import last_part
from kg.workspace.loaded_sources import LoadedSource, loaded_sources
from kg.workspace.source_files import SourceFiles
from kg.workspace.verification import verify


@dataclass(frozen=True, kw_only=True)
class Status(Result):
    """What a store holds."""

    folder: str
    exists: bool
    format: int | None
    base: str
    recipes: int
    foods: int
    linked_foods: int
    annotated: bool
    changed: int
    """How many recipes have a file that has changed since it was ingested, or use such a recipe."""
    gone: int
    """How many recipes are no longer found in the file that they came from."""
    foodon: str | None
    """The release that is loaded. Until one is, the bundled lexicon's links serve."""
    model: str | None
    """The trained model in use. Until there is one, the starter model serves."""
    sources: tuple[LoadedSource, ...] = ()
    """The RDF and the tables that the user loaded."""


class Upkeep(Base):
    """Status, checks and backups."""

    def status(self) -> Status:
        """Say what the store holds.

        Raises:
            StoreError: The store cannot be read.

        Example:
            >>> graph.status().exists
            True
        """
        workspace = self._workspace
        counts = {what: int(count) for what, count in workspace.select("counts")}
        about, files = workspace.metadata(), Counter(SourceFiles(workspace).out_of_date().values())
        return Status(
            folder=str(workspace.folder),
            exists=about is not None,
            format=about.format if about else None,
            base=workspace.base,
            recipes=counts.get("recipes", 0),
            foods=counts.get("foods", 0),
            linked_foods=counts.get("linked", 0),
            annotated=bool(counts.get("annotated")),
            changed=files["changed"],
            gone=files["gone"],
            foodon=about.foodon_release if about and about.foodon else None,
            model=model[0][0] if (model := list(workspace.select("model-in-use"))) else None,
            sources=loaded_sources(workspace.store),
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

    def backup(self, file: PathLike, progress: Progress = silent, *, overwrite: bool = False) -> None:
        """Write the graph, the settings, the FoodOn index, the lexicon files and the models to one portable file.

        Args:
            file: Where to write. An earlier backup there is replaced.
            progress: Told what is being done.
            overwrite: Replace `file` even if it is not a backup, or holds recipes or a model that the store has lost.

        Raises:
            InputError: `file` holds something else, or more, and `overwrite` is false.
            StoreError: There is no store.

        Example:
            >>> graph.backup("kitchen.zip")
        """
        workspace, target = self._workspace.existing(), Path(file)
        check_output(target, overwrite=overwrite)
        with workspace.writing(progress):
            progress("Writing the backup", 0)
            write_backup(workspace.store, workspace.folder, target, overwrite=overwrite)

    def restore(self, file: PathLike, *, overwrite: bool = False, progress: Progress = silent) -> int:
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
            >>> graph.restore("kitchen.zip", overwrite=True) == graph.search().total
            True
        """
        return self._opened.restore(Path(file), overwrite, progress)
