"""Exports for other tools. Each format has one writer, which streams."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO

from pyoxigraph import Quad, RdfFormat, serialize

from kg.core.errors import NotFoundError
from kg.linked.answer import RDF_FORMATS, write_triples
from kg.store.backup import all_quads
from kg.store.excerpt import excerpt
from kg.vocabulary import PREFIXES
from kg.workspace.workspace import Workspace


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
    else:
        write_triples((quad.triple for quad in selection.quads()), output, syntax)
