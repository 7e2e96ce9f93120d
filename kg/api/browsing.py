"""Searching the stored recipes, looking up IRIs, and help with queries."""

import io
from collections.abc import Iterable, Mapping

from kg.api.base import Base, Names, listed
from kg.core import InputError
from kg.diets.avoid import resolve
from kg.diets.verdicts import Level
from kg.linked.export import void
from kg.linked.export.selection import Selection
from kg.linked.library import library
from kg.linked.query_hints import known_terms, query_hints
from kg.linked.resources import ResourceDescription, describe, labels_of
from kg.linked.screening import syntax_error
from kg.search.index import SearchIndex
from kg.search.request import SearchResults, bounds_of
from kg.search.searcher import SearchRun
from kg.workspace.catalogue import CatalogueEntry, find, titled


class Browsing(Base):
    """Searching the stored recipes, looking up IRIs, and help with queries."""

    # Each is kept with the generation of the store that it was read from.
    __index: tuple[int, SearchIndex] | None = None
    __void: tuple[int, bytes] | None = None

    @property
    def base(self) -> str:
        """The prefix of the IRIs of this store's recipes."""
        return self._workspace.base

    def search(
        self,
        words: str = "",
        *,
        foods: Names = (),
        classes: Names = (),
        techniques: Names = (),
        have: Names = (),
        avoid: Names = (),
        worst: Level | None = None,
        max_minutes: float | None = None,
        at_most: Mapping[str, float] | None = None,
        at_least: Mapping[str, float] | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> SearchResults:
        """Find the stored recipes that have all the words and pass all the filters, the closest matches first.

        A recipe whose time or nutrient is not known does not pass a bound on it.

        Args:
            words: to find in titles, foods and their kinds, FoodOn classes, techniques, tools and descriptions.
                Diets, times and nutrients among them are filters: "eggless", "under 30 minutes", "low sodium".
            foods: each must be an ingredient, itself or a kind of it.
            classes: FoodOn classes by label or id, each of which must have an ingredient under it.
            techniques: actions, each of which must be in the flow, itself or a kind of it.
            have: foods in the kitchen. The recipes that lack the fewest others come first.
            avoid: allergens, diets or foods to keep out, with the saved list. Alone, that list only gives verdicts.
            worst: the worst verdict to keep: `clear` (the default with `avoid`), `unknown` or `conflict`.
            max_minutes: the longest total time.
            at_most: upper bounds for a serving, such as `{"kcal": 500}`.
            at_least: lower bounds for a serving, such as `{"protein_g": 20}`.
            limit: how many recipes to return, if not all.
            offset: how many to pass over first.

        Raises:
            NotFoundError: a filter names no known food, class, action, diet or nutrient.
            InputError: a bound is negative, or there are more than 40 words.

        Example:
            >>> [hit.title for hit in graph.search("aubergines").recipes][:1]
            ['Eggplant Parmesan']
        """
        bounds, workspace = bounds_of(max_minutes, at_most or {}, at_least or {}), self._workspace
        if self.__index is None or self.__index[0] != workspace.generation:
            self.__index = workspace.generation, SearchIndex(workspace)
        run = SearchRun(self.__index[1], words, bounds, listed(foods), listed(classes), listed(techniques))
        return run.results(listed(have), listed(avoid), worst, limit, offset)

    def recipes(self, words: str = "") -> list[CatalogueEntry]:
        """List the stored recipes whose titles have all the words, or the one with this id. `search` looks further.

        Example:
            >>> [recipe.title for recipe in graph.recipes("leeks")]
            ['Potato Leek Soup']
        """
        return titled(self._workspace, words)

    def find(self, name: str) -> str:
        """Return the id of a stored recipe. It never reads a file, so it is safe for names from anyone.

        Args:
            name: the recipe's id, IRI, URL or title.

        Raises:
            NotFoundError: no recipe has that name.
            InputError: several have it.

        Example:
            >>> graph.find("pound cake").startswith("pound-cake-")
            True
        """
        return find(self._workspace, name)

    def avoid_names(self, name: str) -> list[str]:
        """Return the usual names of what a cook typed for something to avoid. Nothing is saved.

        Args:
            name: an allergen, diet, food or FoodOn class; or several, divided by commas.

        Raises:
            NotFoundError: it is none of these. The message has the nearest names.

        Example:
            >>> graph.avoid_names("Dairy, no mushrooms")
            ['milk', 'mushroom']
        """
        return list(resolve([name], self._workspace.knowledge).names)

    def describe(self, iri: str, *, via: str | None = None, page: int = 1) -> ResourceDescription:
        """Return the statements about an IRI, and those that point to it.

        Args:
            iri: an IRI, a FoodOn id, or a path of the server such as `/food/butter`.
            via: the one property whose incoming links to list, if not all.
            page: which 50 of each property's incoming links to list; 0 for none.

        Raises:
            NotFoundError: no statement has the IRI as its subject or object.

        Example:
            >>> graph.describe("/food/butter").iri
            'https://w3id.org/cookgraph/food/butter'
        """
        return describe(self._workspace, iri, via, max(page, 0))

    def void(self) -> bytes:
        """Return the store's VoID description as Turtle. It reads every statement, and is kept until the next write.

        Raises:
            StoreError: there is no store yet.

        Example:
            >>> b"void:Dataset" in graph.void()
            True
        """
        workspace = self._workspace
        if self.__void is None or self.__void[0] != workspace.generation:
            void.write(Selection(workspace.existing(), None), turtle := io.BytesIO())
            self.__void = workspace.generation, turtle.getvalue()
        return self.__void[1]

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """Return the name, label or text of each IRI that has one.

        Args:
            iris: absolute IRIs.

        Raises:
            InputError: one of them is not an IRI.

        Example:
            >>> graph.labels(["https://w3id.org/cookgraph/food/olive_oil"])
            {'https://w3id.org/cookgraph/food/olive_oil': 'olive oil'}
        """
        return labels_of(self._workspace, iris)

    def terms(self) -> dict[str, str]:
        """Return the prefixed names that a query can use, each with its description if it has one.

        Example:
            >>> "cg:flowsInto" in graph.terms()
            True
        """
        return known_terms(self._workspace)

    def query_fault(self, sparql: str) -> InputError | None:
        """Return the syntax error in a query, with the line and column in this very text; or None.

        Args:
            sparql: a query, in which cookgraph's prefixes need not be declared.

        Example:
            >>> print(graph.query_fault("SELECT * { ?s ?p ?o } LIMT 3"))
            This is not a valid SPARQL query: line 1, column 23: 'LIMT' is not expected here. Did you mean LIMIT?
        """
        return None if sparql in library() else syntax_error(sparql)

    def query_hints(self, query: str, parameters: Mapping[str, str] | None = None, *, rows: int = 0) -> list[str]:
        """Say why an answer may mislead: a misspelt term or variable, data that the store lacks, a default limit.

        Args:
            query: a name from the library, or SPARQL text.
            parameters: those that it was run with.
            rows: how many rows it gave.

        Raises:
            InputError: the parameters do not fit the query.

        Example:
            >>> graph.query_hints("SELECT * { ?s cg:flowInto ?o }")
            ['No statement in the store has cg:flowInto. Did you mean cg:flowsInto?']
        """
        return query_hints(self._workspace, query, parameters or {}, rows)
