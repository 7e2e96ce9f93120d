"""SPARQL as text: the bundled queries, our prefixes, and parameters that are terms, never pasted text."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import TypeAlias

from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QuerySolutions

from kg.core.batches import batched
from kg.core.errors import StoreError
from kg.resources import bundled
from kg.store.interface import Store
from kg.vocabulary import PREFIXES

Value: TypeAlias = NamedNode | Literal | str | int | float | bool
Parameter: TypeAlias = Value | Iterable[Value]
"""A `str` is a plain literal. Several values fill a `VALUES` block."""
Row: TypeAlias = tuple[str, ...]
"""The IRI or text of each selected variable; empty where it is unbound."""

NOT_CODE = (
    r"""#[^\n\r]*|<[^<>"{}|^`\\\x00-\x20]*+>|\\.|"""
    r"""'''(?:[^'\\]|\\.|'(?!''))*+'''|\"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"|"""
    r"""'(?:[^'\\\n\r]|\\.)*+'|"(?:[^"\\\n\r]|\\.)*+\""""
)
_PARAMETER = re.compile(NOT_CODE + r"|\$(\w+)", re.DOTALL)
_WORD = re.compile(NOT_CODE + r"|([?$@]?[\w-]*+:[\w:%-]*+|[?$@]?\w+)", re.DOTALL)
_TOKEN = re.compile(
    NOT_CODE + r"|[?$@]?[\w-]*+:[\w:%-]*+|\d*+\.\d++|[?$@]\w++|(\w++|\|\||&&|[][{}()|+*/!.;,-])", re.DOTALL
)


def tokens(sparql: str) -> Iterator[str]:
    """Yield the bare words, brackets and operators of a query, apart from comparisons."""
    return (match[1] for match in _TOKEN.finditer(sparql) if match[1])


def words(sparql: str) -> list[str]:
    """List the keywords, variables and prefixed names of a query, but not its comments, literals and IRIs."""
    return [match[1] for match in _WORD.finditer(sparql) if match[1]]


def keywords(sparql: str) -> list[str]:
    """List the bare words of a query, in order and in upper case."""
    return [word.upper() for word in words(sparql) if word.isalpha()]


def has_keyword(sparql: str, keyword: str) -> bool:
    """Tell whether a query has a bare word. Most long ones lack it even as text, and then need not be read."""
    return keyword in sparql.upper() and keyword in keywords(sparql)


def with_prefixes(sparql: str) -> str:
    """Declare those of our prefixes that a query uses. They go on its first line, to keep line numbers true."""
    found = words(sparql)
    declared = {name for keyword, name in pairwise(found) if keyword.upper() == "PREFIX"}
    used = {word.partition(":")[0] for word in found if ":" in word}
    missing = [prefix for prefix in PREFIXES if prefix in used and f"{prefix}:" not in declared]
    return "".join(f"PREFIX {prefix}: <{PREFIXES[prefix]}> " for prefix in missing) + sparql


def split_prologue(sparql: str) -> tuple[str, str]:
    """Split a SELECT into its PREFIX and BASE declarations and the rest."""
    start = next((match.start() for match in _WORD.finditer(sparql) if (match[1] or "").upper() == "SELECT"), 0)
    return sparql[:start], sparql[start:]


def bind(sparql: str, parameters: Mapping[str, Parameter]) -> str:
    """Put a term in the place of each `$name` that is among the parameters."""
    terms = {name: _serialised(value) for name, value in parameters.items()}
    return _PARAMETER.sub(lambda match: terms.get(match[1], match[0]), sparql)


def _serialised(parameter: Parameter) -> str:
    if isinstance(parameter, NamedNode | Literal):
        return str(parameter)
    if isinstance(parameter, int) and not isinstance(parameter, bool):
        return str(parameter)  # LIMIT takes only the bare form
    if isinstance(parameter, str | float | bool):
        return str(Literal(parameter))
    return " ".join(map(_serialised, parameter))


@cache
def _internal(name: str) -> str:
    return with_prefixes((bundled("queries") / "internal" / f"{name}.rq").read_text(encoding="utf-8"))


def solutions(store: Store, name: str, /, **parameters: Parameter) -> QuerySolutions:
    """Run the SELECT in `queries/internal/<name>.rq`."""
    result = store.query(bind(_internal(name), parameters))
    if not isinstance(result, QuerySolutions):
        raise StoreError(f"The store did not answer the query '{name}' with a table.")
    return result


def select(store: Store, name: str, /, **parameters: Parameter) -> Iterator[Row]:
    """Run an internal query, and yield its rows as plain text."""
    for solution in solutions(store, name, **parameters):
        yield tuple([getattr(term, "value", "") for term in solution])


def select_nodes(store: Store, name: str, parameter: str, values: Iterable[NamedNode]) -> list[NamedNode]:
    """Run a query with one column of IRIs for any number of values. Virtuoso refuses a few thousand at once."""
    return [NamedNode(iri) for batch in batched(values, 1000) for (iri,) in select(store, name, **{parameter: batch})]


@contextmanager
def scans(store: Store, *names: str) -> Iterator[list[Iterator[list[str]]]]:
    """Run internal queries with millions of rows of IRIs, all at once, since writing CSV needs no GIL."""
    with tempfile.TemporaryDirectory(prefix="cookgraph-") as folder, ExitStack() as files:

        def spool(name: str) -> Path:
            solutions(store, name).serialize(Path(folder, name), QueryResultsFormat.CSV)
            return Path(folder, name)

        with ThreadPoolExecutor() as threads:
            paths = list(threads.map(spool, names))
        tables = (csv.reader(files.enter_context(path.open(encoding="utf-8", newline=""))) for path in paths)
        yield [islice(table, 1, None) for table in tables]


def data_operation(verb: str, graph: NamedNode, statements: Iterable[str]) -> str:
    """Write an INSERT DATA or DELETE DATA operation for some N-Triples statements."""
    body = "\n".join(statements)
    return f"{verb} DATA {{ GRAPH {graph} {{\n{body}\n}} }}"
