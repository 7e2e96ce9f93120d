"""Exports for other tools. Each format has one writer, which streams."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO

from pyoxigraph import Literal, Quad, RdfFormat, Triple, serialize

from kg.errors import NotFoundError
from kg.linked.answer import RDF_FORMATS
from kg.linked.excerpt import excerpt
from kg.store.backup import all_quads
from kg.vocabulary import PREFIXES
from kg.workspace import Workspace

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Selection:
    """A whole store, or some of its recipes."""

    workspace: Workspace
    recipe_ids: Sequence[str] | None

    def quads(self) -> Iterator[Quad]:
        """Its statements."""
        store = self.workspace.current()
        if self.recipe_ids is None:
            return all_quads(store)
        return excerpt(store, [self.workspace.iri(recipe_id) for recipe_id in self.recipe_ids])


def writer_of(format: str) -> Callable[[Selection, IO[bytes]], None]:
    """The writer of a format."""
    from kg.linked import learning_exports, schema_org, sssom, void

    writers = {name: partial(_write_rdf, syntax) for name, syntax in RDF_FORMATS.items()} | {
        "void": void.write,
        "schema-org": schema_org.write,
        "sssom": sssom.write,
        "pykeen": learning_exports.write_triples,
        "word2vec": learning_exports.write_vectors,
    }
    if format not in writers:
        raise NotFoundError.among("export format", format, writers, f"The formats are {', '.join(writers)}.")
    return writers[format]


def _write_rdf(syntax: RdfFormat, selection: Selection, output: IO[bytes]) -> None:
    if syntax in (RdfFormat.N_QUADS, RdfFormat.TRIG):
        serialize(selection.quads(), output, syntax, prefixes=PREFIXES)
        return
    triples = (quad.triple for quad in selection.quads())
    serialize(map(_fit_for_xml, triples) if syntax == RdfFormat.RDF_XML else triples, output, syntax, prefixes=PREFIXES)


def _fit_for_xml(triple: Triple) -> Triple:
    """XML 1.0 cannot hold most control characters, not even escaped, and one of them would spoil the whole file."""
    value = triple.object
    if isinstance(value, Literal) and _NOT_IN_XML.search(value.value):
        return Triple(triple.subject, triple.predicate, Literal(_NOT_IN_XML.sub("\ufffd", value.value)))
    return triple
