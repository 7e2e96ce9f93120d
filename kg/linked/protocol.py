"""Answering the queries of people whom the store's owner does not trust, as the SPARQL protocol asks them."""

import re
from collections.abc import Iterable, Sequence
from typing import IO, cast

from pyoxigraph import NamedNode, QueryBoolean, QueryResultsFormat, QuerySolutions, RdfFormat

from kg.core.errors import InputError
from kg.linked.answer import write_triples
from kg.linked.screening import ForbiddenQueryError, screen
from kg.linked.syntax_errors import syntax_error
from kg.store import graphs
from kg.store.embedded import EmbeddedStore
from kg.store.interface import Dataset, Result
from kg.store.location import locate
from kg.store.query_text import query_tokens
from kg.store.sparql import with_prefixes

NAMED_GRAPHS: Sequence[NamedNode] = graphs.ALL


class ProtocolAnswer:
    """The answer to one query. Write it once, on the thread that asked."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.is_table = isinstance(result, QuerySolutions | QueryBoolean)

    def write(self, file: IO[bytes], syntax: QueryResultsFormat | RdfFormat) -> None:
        """Write it exactly as the standard for that syntax says."""
        if not isinstance(self._result, QuerySolutions | QueryBoolean):
            write_triples(self._result, file, cast(RdfFormat, syntax))
        else:
            output = cast(IO[bytes], _XmlFile(file)) if syntax == QueryResultsFormat.XML else file
            self._result.serialize(output, cast(QueryResultsFormat, syntax))


class ReadOnlyEndpoint:
    """Runs queries on a store as it stands. It loads no lexicon, never writes, and refuses SERVICE."""

    def __init__(self, location: str) -> None:
        self._store, _ = locate(location)

    def query(self, sparql: str, default_graphs: Iterable[str], named_graphs: Iterable[str]) -> ProtocolAnswer:
        """Screen a query and run it. This may take any time and memory."""
        query_tokens(sparql)  # It refuses one that is too large to parse.
        declared = with_prefixes(sparql)
        try:
            screen(declared, for_another_engine=not isinstance(self._store, EmbeddedStore))
        except ForbiddenQueryError:
            raise
        except InputError as error:
            raise syntax_error(sparql) or error from None
        self._store.catch_up()
        return ProtocolAnswer(self._store.query(declared, _dataset(default_graphs, named_graphs)))


def _dataset(default_graphs: Iterable[str], named_graphs: Iterable[str]) -> Dataset | None:
    try:
        dataset = Dataset([*map(NamedNode, default_graphs)], [*map(NamedNode, named_graphs)])
    except ValueError as error:
        raise InputError(f"default-graph-uri and named-graph-uri must be absolute IRIs: {error}") from None
    return dataset if any(dataset) else None


class _XmlFile:
    """Replaces the control characters that XML 1.0 cannot hold. One of them in a title would spoil a whole answer."""

    _FORBIDDEN = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, data: bytes) -> int:
        self._file.write(self._FORBIDDEN.sub("\ufffd".encode(), data))
        return len(data)
