"""The server's SPARQL endpoint. It is apart from `CookGraph`, which may refresh and so write."""

from collections.abc import Iterable

from pyoxigraph import NamedNode

from kg.core import InputError
from kg.linked.answer import Answer
from kg.linked.screening import ForbiddenQueryError, screen, syntax_error
from kg.store.embedded import EmbeddedStore
from kg.store.graphs import ALL as NAMED_GRAPHS
from kg.store.interface import Dataset
from kg.store.location import locate
from kg.store.query_text import query_tokens
from kg.store.sparql import with_prefixes

__all__ = ["NAMED_GRAPHS", "ForbiddenQueryError", "ReadOnlyEndpoint"]


class ReadOnlyEndpoint:
    """Runs queries on a store as it stands. It loads no lexicon, never writes, and refuses SERVICE."""

    def __init__(self, location: str) -> None:
        self._store, _ = locate(location)

    def query(self, sparql: str, default_graphs: Iterable[str], named_graphs: Iterable[str]) -> Answer:
        """Screen a query and run it. This may take any time and memory."""
        query_tokens(sparql)  # It refuses one that is too large to parse.
        declared = with_prefixes(sparql)
        try:
            screen(declared, for_another_engine=not isinstance(self._store, EmbeddedStore))
        except ForbiddenQueryError:
            raise
        except InputError as error:
            raise syntax_error(sparql) or error from None
        try:
            dataset = Dataset([*map(NamedNode, default_graphs)], [*map(NamedNode, named_graphs)])
        except ValueError as error:
            raise InputError(f"default-graph-uri and named-graph-uri must be absolute IRIs: {error}") from None
        self._store.catch_up()
        return Answer(self._store.query(declared, dataset if any(dataset) else None))
