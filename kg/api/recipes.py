"""Reading, keeping and finding recipes."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kg.api.base import Base, RecipeLike, parsed, read_all
from kg.core import Flow, Progress, Skipped, silent
from kg.core.files import PathLike
from kg.flow.summary import flow_json
from kg.ingest.pipeline import IngestReport, Item, ingest
from kg.ingest.sharding import LineBlock, ShardReport, is_json_lines, line_blocks, write_shards
from kg.linked.loading import load_rdf, split_rdf
from kg.workspace.catalogue import find


class Recipes(Base):
    """The collection."""

    def parse(
        self, *sources: RecipeLike, input_format: str | None = None, columns: Mapping[str, str] | None = None
    ) -> Iterator[Flow | Skipped]:
        """Yield the flow of each recipe in some sources, without storing it. A bad record comes as `Skipped`.

        Args:
            sources: Files, folders, archives, URLs, or recipes as objects.
            input_format: The format of the files, if it is not to be told from their content.
            columns: For a CSV file, the header of the column that holds each field.

        Raises:
            InputError: `input_format` or a field of `columns` is unknown.

        Example:
            >>> [flow] = graph.parse({"title": "Ice", "ingredients": ["1 cup water"]})
            >>> flow.ingredients[0].food.name
            'water'
        """
        return parsed(self._unrefreshed_workspace, read_all(sources, input_format, columns))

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
        """Store recipes. A new version of a stored recipe replaces it; a bad record is reported, and the rest goes in.

        RDF is loaded as it is: cookgraph's own exports and shards as recipes, and any other into the user's graph,
        where it replaces what the same file or `source` stated before.

        Args:
            sources: Files, folders, archives, URLs, or recipes as objects.
            source: The collection that the recipes' ids belong to, by default each file's name; for RDF, its name.
            input_format: The format of the files, if it is not to be told from their content.
            columns: For a CSV file, the header of the column that holds each field.
            workers: How many processes parse; by default, one for each core.
            dask: The address of a Dask scheduler, to parse on its cluster instead.
            progress: Told how many recipes are done.

        Raises:
            StoreError: The store cannot be written, or another writer holds it for too long.

        Example:
            >>> graph.ingest({"title": "Ice", "ingredients": ["1 cup water"]}).added
            1
        """
        workspace = self._unrefreshed_workspace
        rdf_sources, others = split_rdf(sources, input_format)
        workspace.prefer_base(next((each.base for each in rdf_sources if each.base), None))
        with workspace.writing(progress) as writer:
            roots = [os.fspath(each) for each in others if isinstance(each, str | os.PathLike)]
            report = ingest(writer, read_all(others, input_format, columns), source, workers, dask, roots)
            return report + load_rdf(writer, rdf_sources, source)

    def write_shards(
        self,
        folder: PathLike,
        *sources: RecipeLike,
        source: str | None = None,
        input_format: str | None = None,
        columns: Mapping[str, str] | None = None,
        compress: bool = False,
        workers: int | None = None,
        dask: str | None = None,
        progress: Progress = silent,
    ) -> ShardReport:
        """Parse recipes into N-Quads files that hold the graph which `ingest` would give in an empty store.

        The store supplies the knowledge and the base IRI, and is not written to. Files that an earlier call wrote
        for the same recipes are kept, and its other shards are deleted.

        Args:
            folder: Where the files go. With `dask`, every worker must see it under the same path.
            sources: Files, folders, archives, URLs, or recipes as objects.
            source: The collection that the recipes' ids belong to; by default, each file's name.
            input_format: The format of the files, if it is not to be told from their content.
            columns: For a CSV file, the header of the column that holds each field.
            compress: Write `.nq.gz` files.
            workers: How many processes parse; by default, one for each core.
            dask: The address of a Dask scheduler, to parse on its cluster instead.
            progress: Told how many recipes are done.

        Raises:
            CookgraphError: Workers keep dying, or do not share the folder.

        Example:
            >>> graph.write_shards("shards", {"title": "Ice", "ingredients": ["1 cup water"]}, workers=1).recipes
            1
        """

        def items() -> Iterator[Item | LineBlock]:
            for each in sources:
                if isinstance(each, str | os.PathLike) and input_format in (None, "jsonl") and is_json_lines(each):
                    yield from line_blocks(os.fspath(each))
                else:
                    yield from read_all([each], input_format, columns)

        workspace, path = self._unrefreshed_workspace, Path(folder)
        return write_shards(
            workspace, items(), path, source=source, compress=compress, workers=workers, dask=dask, progress=progress
        )

    def remove(self, *recipes: str) -> list[str]:
        """Remove stored recipes with their annotations, and return their ids. Feedback and corrections stay.

        Args:
            recipes: Titles, ids or URLs.

        Raises:
            NotFoundError: A name matches no recipe. Then none is removed.

        Example:
            >>> len(graph.remove("Guacamole"))
            1
        """
        workspace = self._workspace
        ids = list(dict.fromkeys(find(workspace, name) for name in recipes))
        with workspace.writing() as writer:
            writer.remove_recipes([workspace.iri(recipe_id) for recipe_id in ids])
        return ids

    def flow(self, recipe: RecipeLike) -> Flow:
        """Return the flow graph of one recipe.

        Args:
            recipe: A stored recipe's title or id, a file, or a recipe as an object.

        Raises:
            InputError: It names no recipe, or several.

        Example:
            >>> graph.flow("Hummus").recipe.title
            'Hummus'
        """
        return self._resolve(recipe).flow

    def flow_json(self, recipe: RecipeLike) -> dict[str, Any]:
        """Return the flow graph of one recipe with its FoodOn links, as `cookgraph parse --format jsonl` prints it.

        Args:
            recipe: A stored recipe's title or id, a file, or a recipe or flow as an object.

        Raises:
            InputError: It names no recipe, or several.

        Example:
            >>> graph.flow_json("Hummus")["title"]
            'Hummus'
        """
        flow = recipe if isinstance(recipe, Flow) else self._resolve(recipe).flow
        return flow_json(flow, self._unrefreshed_workspace.knowledge)
