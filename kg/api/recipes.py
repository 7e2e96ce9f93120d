"""Reading, keeping and finding recipes."""

from collections.abc import Iterator, Mapping
from typing import Any

from kg.api.base import Base, RecipeLike, parsed, read_all
from kg.core.flow import Flow
from kg.core.progress import Progress, silent
from kg.core.recipe import Skipped
from kg.flow.summary import flow_json
from kg.ingest.pipeline import Ingest, IngestReport
from kg.workspace.catalogue import find


class Recipes(Base):
    """The collection."""

    def parse(
        self, *sources: RecipeLike, input_format: str | None = None, columns: Mapping[str, str] | None = None
    ) -> Iterator[Flow | Skipped]:
        """The flows of the recipes in files, folders, archives or URLs, without storing them."""
        return parsed(self._workspace, read_all(sources, input_format, columns))

    def ingest(
        self,
        *sources: RecipeLike,
        source: str | None = None,
        input_format: str | None = None,
        columns: Mapping[str, str] | None = None,
        workers: int | None = None,
        dask: str | None = None,
        progress: Progress = silent,
    ) -> IngestReport:
        """Store recipes. One whose key is stored replaces it; a bad record is reported, and the rest goes in.

        An RDF file is loaded as it is: cookgraph's own export as recipes, and any other into the user's graph.

        `source` names the collection that ids belong to (by default, the file's name). Parsing uses `workers`
        processes (by default, one a core), or the Dask scheduler at the address `dask`.
        """
        from kg.linked.loading import load_rdf, split_rdf

        workspace = self._workspace
        rdf_files, others = split_rdf(sources, input_format)
        workspace.prefer_base(next((file.base for file in rdf_files if file.base), None))
        with workspace.writing(progress) as writer:
            report = Ingest(writer, source).run(read_all(others, input_format, columns), workers, dask)
            return sum((load_rdf(writer, file) for file in rdf_files), report)

    def remove(self, *recipes: str) -> list[str]:
        """Remove stored recipes with their annotations, and return their ids. Feedback and corrections stay."""
        workspace = self._workspace
        ids = list(dict.fromkeys(find(workspace, name) for name in recipes))
        with workspace.writing() as writer:
            writer.remove_recipes([workspace.iri(recipe_id) for recipe_id in ids])
        return ids

    def flow(self, recipe: RecipeLike) -> Flow:
        """The flow graph of one recipe, stored or not."""
        return self._flow(recipe)

    def flow_json(self, recipe: RecipeLike) -> dict[str, Any]:
        """The flow graph of one recipe with its FoodOn links, as `cookgraph parse --format jsonl` prints it."""
        return flow_json(recipe if isinstance(recipe, Flow) else self._flow(recipe), self._workspace.knowledge)
