"""The answer to a SPARQL query, as Python values or in a standard format."""

import codecs
import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, TypeAlias, cast

import pyoxigraph
from pyoxigraph import Literal, NamedNode, QueryBoolean, QueryResultsFormat, QuerySolutions, RdfFormat, Triple

from kg.core import InputError
from kg.store.interface import Result
from kg.vocabulary import PREFIXES, RDF, XSD

if TYPE_CHECKING:
    from pandas import DataFrame

Cell: TypeAlias = str | int | float | bool | None

RDF_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "trig": RdfFormat.TRIG,
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}
_RESULT_FORMATS = {"json": QueryResultsFormat.JSON, "xml": QueryResultsFormat.XML, "tsv": QueryResultsFormat.TSV}
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_CONVERSIONS: dict[NamedNode, Callable[[str], Cell]] = dict.fromkeys((XSD.decimal, XSD.double, XSD.float), float)
_CONVERSIONS |= {XSD.integer: int, XSD.boolean: lambda text: text in ("true", "1")}
_PREFIX_OF = {iri: prefix for prefix, iri in PREFIXES.items()}


class Answer:
    """A stream: iterate over it or `write` it, once, on the thread that asked.

    A row maps each variable to a number, a boolean, a string (for IRIs too) or None. An ASK has one row with the
    variable `boolean`; the rows of a CONSTRUCT or DESCRIBE are `subject`, `predicate` and `object`.
    """

    def __init__(self, result: Result, base: str = "") -> None:
        self.base = base
        """The base IRI of the store that answered."""
        self.rows: int | None = None
        """How many rows have been iterated over; None if it was written in a standard format."""
        self._result = result

    @property
    def is_graph(self) -> bool:
        """Whether it is RDF rather than a table."""
        return not isinstance(self._result, QuerySolutions | QueryBoolean)

    @property
    def variables(self) -> list[str]:
        """The names of the columns."""
        if isinstance(self._result, QuerySolutions):
            return [variable.value for variable in self._result.variables]
        return ["subject", "predicate", "object"] if self.is_graph else ["boolean"]

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        self.rows, variables = 0, self.variables
        for row in [[Literal(bool(self._result))]] if isinstance(self._result, QueryBoolean) else self._result:
            self.rows += 1
            yield dict(zip(variables, map(_cell, row), strict=True))

    def to_frame(self) -> "DataFrame":
        """Return the rows as a pandas DataFrame, which has the query's columns even if it has no rows."""
        import pandas

        return pandas.DataFrame(list(self), columns=self.variables)

    def write(self, output: IO[bytes], format: str | QueryResultsFormat | RdfFormat) -> None:
        """Write it as `csv` or `jsonl`; a table also as the W3C's `json`, `xml` or `tsv`; RDF as `turtle` etc."""
        result, names = self._result, {**RDF_FORMATS, "json": RdfFormat.JSON_LD} if self.is_graph else _RESULT_FORMATS
        syntax = names.get(format) if isinstance(format, str) else format
        if format == "csv":
            write_csv(output, self.variables, (row.values() for row in self))
        elif format == "jsonl":
            output.writelines(json.dumps(row).encode() + b"\n" for row in self)
        elif isinstance(result, QuerySolutions | QueryBoolean):
            if not isinstance(syntax, QueryResultsFormat):
                choices = "csv, tsv, json, jsonl or xml, or CONSTRUCT"
                raise InputError(f"A table cannot be written as {format}. Use {choices}.")
            result.serialize(xml_file(output) if syntax == QueryResultsFormat.XML else output, syntax)
        elif isinstance(syntax, RdfFormat):
            write_triples(result, output, syntax)
        else:
            raise InputError(f"RDF cannot be written as {format}. Use csv, jsonl, {', '.join(RDF_FORMATS)}.")


def write_triples(triples: Iterable[Triple], output: IO[bytes], syntax: RdfFormat) -> None:
    """Stream triples in an RDF syntax, with our prefixes."""
    if syntax == RdfFormat.JSON_LD:
        _write_json_ld(triples, output)
    else:
        file = xml_file(output) if syntax == RdfFormat.RDF_XML else output
        pyoxigraph.serialize(triples, file, syntax, prefixes=PREFIXES)


def xml_file(output: IO[bytes]) -> IO[bytes]:
    """Replace the control characters that XML 1.0 cannot hold, not even escaped. One would spoil the whole file."""

    def write(data: bytes) -> int:
        output.write(_NOT_IN_XML.sub("\ufffd".encode(), data))
        return len(data)

    return cast(IO[bytes], SimpleNamespace(write=write, flush=output.flush))


def write_csv(output: IO[bytes], header: Iterable[str], rows: Iterable[Iterable[Cell]], **dialect: Any) -> None:
    """Write a table that is safe to open in a spreadsheet."""
    table = csv.writer(codecs.getwriter("utf-8")(output), **dialect)
    table.writerow(header)
    table.writerows(map(inert, row) for row in rows)


def _cell(term: Any) -> Cell:
    if not isinstance(term, Literal):
        return term.value if isinstance(term, NamedNode) else term and str(term)
    try:
        return _CONVERSIONS.get(term.datatype, str)(term.value)
    except ValueError:
        return term.value


def inert(cell: Cell) -> Cell:
    """Make a cell safe for a spreadsheet: text that starts like a formula gets an apostrophe before it."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _write_json_ld(triples: Iterable[Triple], output: IO[bytes]) -> None:
    """Write compact JSON-LD, a node a line. Oxigraph's own writer gives only the expanded form."""
    output.write(f'{{"@context": {json.dumps(PREFIXES)},\n"@graph": [\n'.encode())
    for n, (subject, statements) in enumerate(groupby(triples, lambda triple: triple.subject)):
        values: dict[str, list[Any]] = defaultdict(list)
        for triple in statements:
            if triple.predicate == RDF.type and isinstance(triple.object, NamedNode):
                values["@type"].append(_name(triple.object))
            else:
                values[_name(triple.predicate)].append(_value(triple.object))
        node = {"@id": _name(subject)} | {name: each[0] if len(each) == 1 else each for name, each in values.items()}
        output.write(b",\n" * bool(n) + json.dumps(node, ensure_ascii=False).encode())
    output.write(b"\n]}\n")


def _name(term: object) -> str:
    if not isinstance(term, NamedNode):
        return str(term)
    cut = max(term.value.rfind("/"), term.value.rfind("#")) + 1
    prefix = _PREFIX_OF.get(term.value[:cut])
    return f"{prefix}:{term.value[cut:]}" if prefix else term.value


def _value(term: object) -> Any:
    if not isinstance(term, Literal):
        return {"@id": _name(term)}
    if term.language:
        return {"@value": term.value, "@language": term.language}
    return term.value if term.datatype == XSD.string else {"@value": term.value, "@type": _name(term.datatype)}
