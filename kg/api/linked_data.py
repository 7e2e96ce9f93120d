"""SPARQL, and exports for other tools."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING

from kg.api.base import Base, Names, RecipeLike, listed
from kg.core import InputError, log
from kg.core.files import PathLike
from kg.linked.answer import Answer
from kg.linked.library import SLOW_NEGATION, NamedQuery, has_slow_negation, library, prepare
from kg.linked.screening import is_update
from kg.store.query_text import query_tokens
from kg.vocabulary import PREFIXES
from kg.workspace.catalogue import find

if TYPE_CHECKING:
    from networkx import DiGraph
    from rdflib import Graph

    from kg.linked.food_tables import TableJoin


class LinkedData(Base):
    """The store as RDF."""

    def queries(self) -> list[NamedQuery]:
        """List the library of named queries.

        Example:
            >>> "no-oven" in [each.name for each in graph.queries()]
            True
        """
        return list(library().values())

    def sparql(self, query: str, parameters: Mapping[str, str] | None = None) -> str:
        """Return the plain SPARQL that `query` would run, for use in any other tool. The arguments are `query`'s.

        Example:
            >>> graph.sparql("ASK { ?food a cg:Food }")
            'PREFIX cg: <https://w3id.org/cookgraph/ns#> ASK { ?food a cg:Food }'
        """
        return prepare(self._workspace, query, parameters or {})

    def query(self, query: str, parameters: Mapping[str, str] | None = None) -> Answer:
        """Run a query of the library by its name, or SPARQL text, in which cookgraph's prefixes are known.

        Args:
            query: The name or the text.
            parameters: The value of each `$name`. Values are made into terms; they are never pasted in.

        Raises:
            InputError: The query is unknown, malformed or an update, or a parameter is missing.

        Example:
            >>> [row["title"] for row in graph.query("recipes-with", {"food": "leek"})]
            ['Potato Leek Soup']
        """
        workspace = self._workspace.existing()
        text = prepare(workspace, query, parameters or {})
        if is_update(text):
            raise InputError("This is an update, and `query` only reads. To add statements, ingest an RDF file.")
        if query not in library() and has_slow_negation(query_tokens(text)):
            log.warning(SLOW_NEGATION)
        return Answer(workspace.store.query(text), workspace.base)

    def join(self, table: PathLike, *, source: str | None = None, food_column: str | None = None) -> "TableJoin":
        """Give foods the values in a table of prices, footprints or anything else by food name.

        Each column becomes a property, such as `column:price`. A food with no value gets that of its nearest kind.

        Args:
            table: A CSV, TSV, .xlsx or .ods file with a header row. Its values replace those that it gave before.
            source: A name for it. All that was loaded under that name is replaced.
            food_column: The header above the foods; by default the column that names the most.

        Raises:
            InputError: The table cannot be read, or gives no value for any food. Then nothing changes.

        Example:
            >>> with open("prices.csv", "w") as file:
            ...     _ = file.write("Food,Price\\nButter,9.50\\nZorblat,3\\n")
            >>> joined = graph.join("prices.csv")
            >>> joined.columns[0].term, [(row.name, row.status) for row in joined.remarks]
            ('column:price', [('Zorblat', 'unmatched')])
        """
        from kg.linked.food_tables import join_table

        if not os.path.isfile(table):  # noqa: PTH113 - Path raises on a name that is too long
            raise InputError(f"There is no file {os.fspath(table)}.")
        return join_table(self._workspace, Path(table), source, food_column)

    def remove_source(self, name: str) -> int:
        """Take out the RDF or the table that a source loaded, and return how many statements went.

        A statement that another source made too stays. So do recipes, which `remove` takes out.

        Args:
            name: The name that it was loaded with, or its file. `status` lists them.

        Raises:
            NotFoundError: There is no such source.

        Example:
            >>> with open("notes.ttl", "w") as file:
            ...     _ = file.write("<urn:a> <urn:b> 1 .")
            >>> _ = graph.ingest("notes.ttl")
            >>> graph.remove_source("notes.ttl")
            1
        """
        from kg.workspace.loaded_sources import remove_source
        from kg.workspace.refresh import refresh

        with self._workspace.existing().writing() as writer:
            removed = remove_source(writer, name)
            refresh(writer)  # It may have held link corrections.
        return removed

    def export(
        self, output: PathLike | IO[bytes], format: str | None = None, *, recipes: Names = (), overwrite: bool = False
    ) -> None:
        """Write the store, or some recipes with all that they point to, for other tools.

        Args:
            output: A binary stream, or a file, which is replaced only once the export is whole. For `neo4j`, a name
                that does not end in `.zip` is a folder.
            format: `turtle`, `trig`, `ntriples`, `nquads`, `jsonld`, `rdfxml`, `void`, `schema-org`, `sssom`, `pykeen`,
                `word2vec`, `graphml`, `neo4j`, `event-log`, `xes` or `web-annotation`. By default the file's name
                chooses, and else it is `turtle`.
            recipes: Stored recipes, by title or id; by default all.
            overwrite: Replace a file that is not an earlier export of the same kind.

        Raises:
            NotFoundError: The format or a recipe is unknown.

        Example:
            >>> graph.export("omelette.nq", recipes=["Omelette"])
            >>> "/graph/recipes> ." in open("omelette.nq", encoding="utf-8").read()
            True
        """
        from kg.linked.export.formats import export
        from kg.linked.export.selection import Selection

        workspace = self._workspace.existing()
        ids = list(dict.fromkeys(find(workspace, name) for name in listed(recipes)))
        export(Selection(workspace, ids or None), output, format, overwrite=overwrite)

    def to_rdflib(self, *recipes: str) -> "Graph":
        """Copy the store, or some recipes with all that they point to, into an rdflib graph in memory.

        Args:
            recipes: Stored recipes, by title or id; by default the whole store.

        Raises:
            NotFoundError: A recipe is unknown.

        Example:
            >>> graph.to_rdflib("Omelette").query("ASK { ?recipe schema:name 'Omelette' }").askAnswer
            True
        """
        from rdflib import Graph

        text, graph = io.BytesIO(), Graph()
        self.export(text, "ntriples", recipes=recipes)
        for prefix, iri in PREFIXES.items():
            graph.bind(prefix, iri, replace=True)
        return graph.parse(data=text.getvalue(), format="nt")

    def to_networkx(self, *recipes: RecipeLike) -> "DiGraph[str]":
        """Return flows as one NetworkX graph, with an edge from each input to its action.

        Args:
            recipes: By default all that are stored. Nodes are named by their IRIs; those of a recipe that is not
                stored by `i0`, `a0` and so on, so such a recipe must be the only one.

        Raises:
            InputError: A recipe cannot be found or read.

        Example:
            >>> {kind for _, kind in graph.to_networkx("Omelette").nodes(data="kind")} >= {"Ingredient", "Action"}
            True
        """
        from kg.linked.export.property_graph import to_networkx

        workspace = self._workspace
        if not recipes:
            return to_networkx((stored.flow, stored.iri.value) for stored in workspace.existing().flows())
        found = [self._resolve(recipe) for recipe in recipes]
        if len(found) > 1 and any(stored_id is None for _, stored_id, _ in found):
            raise InputError("Recipes that are not stored have no IRIs to tell their nodes apart. Give one at a time.")
        return to_networkx((flow, stored_id and workspace.iri(stored_id).value) for flow, stored_id, _ in found)
