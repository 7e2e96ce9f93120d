"""The store's statements in an RDF syntax, or as an rdflib dataset."""

import io
from typing import IO, TYPE_CHECKING

from pyoxigraph import RdfFormat, serialize

from kg.linked.answer import write_triples
from kg.linked.export.selection import Selection
from kg.vocabulary import PREFIXES

if TYPE_CHECKING:
    from rdflib import Graph


def write(syntax: RdfFormat, selection: Selection, output: IO[bytes]) -> None:
    """Write the statements, with their graphs if the syntax has those."""
    if syntax in (RdfFormat.N_QUADS, RdfFormat.TRIG):
        serialize(selection.quads(), output, syntax, prefixes=PREFIXES)
    else:
        write_triples((quad.triple for quad in selection.quads()), output, syntax)


def to_rdflib(selection: Selection) -> "Graph":
    """Return the statements as one rdflib graph, with cookgraph's prefixes bound."""
    from rdflib import Graph

    text, graph = io.BytesIO(), Graph()
    write(RdfFormat.N_TRIPLES, selection, text)
    for prefix, iri in PREFIXES.items():
        graph.bind(prefix, iri, replace=True)
    return graph.parse(data=text.getvalue(), format="nt")
