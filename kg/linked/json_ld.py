"""Compact JSON-LD with its context inline, streamed. Oxigraph's own writer gives only the expanded form."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import IO, Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.vocabulary import PREFIXES, RDF, XSD

_PREFIX_OF = {iri: prefix for prefix, iri in PREFIXES.items()}


def write_json_ld(triples: Iterable[Triple], output: IO[bytes]) -> None:
    """Write one node object a line."""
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
