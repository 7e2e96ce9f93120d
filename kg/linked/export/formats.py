"""The export formats, and the choice of one by a file's name."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

from pyoxigraph import RdfFormat, serialize

from kg.core import InputError, NotFoundError
from kg.core.files import writing_output
from kg.linked.answer import RDF_FORMATS, write_triples
from kg.linked.export import event_log, learning, links, property_graph, schema_org, void
from kg.linked.export.selection import Selection
from kg.store.sparql import all_nquads
from kg.vocabulary import PREFIXES


def _write_rdf(syntax: RdfFormat, selection: Selection, output: IO[bytes]) -> None:
    if syntax == RdfFormat.N_QUADS and selection.recipe_ids is None:
        output.writelines(all_nquads(selection.workspace.store))
    elif syntax in (RdfFormat.N_QUADS, RdfFormat.TRIG):
        serialize(selection.quads(), output, syntax, prefixes=PREFIXES)
    else:
        write_triples((quad.triple for quad in selection.quads()), output, syntax)


WRITERS: Mapping[str, Callable[[Selection, IO[bytes]], None]] = {
    **{name: partial(_write_rdf, syntax) for name, syntax in RDF_FORMATS.items()},
    "void": void.write,
    "schema-org": schema_org.write,
    "sssom": links.write_sssom,
    "pykeen": learning.write_triples,
    "word2vec": learning.write_vectors,
    "graphml": property_graph.write_graphml,
    "neo4j": property_graph.write_neo4j,
    "event-log": event_log.write_table,
    "xes": event_log.write_xes,
    "web-annotation": links.write_annotations,
}
_BY_SUFFIX = {f".{syntax.file_extension}": name for name, syntax in RDF_FORMATS.items()}
_BY_SUFFIX |= {".graphml": "graphml", ".xes": "xes"}


def export(
    selection: Selection, output: str | os.PathLike[str] | IO[bytes], format: str | None, *, overwrite: bool = False
) -> None:
    """Write to a binary stream, or to a file that is replaced only once the export is whole."""
    suffix = Path(output).suffix.lower() if isinstance(output, str | os.PathLike) else ""
    format = _BY_SUFFIX.get(suffix, "turtle") if format is None else format
    if format not in WRITERS:
        raise NotFoundError.among("export format", format, WRITERS, f"The formats are {', '.join(WRITERS)}.")
    if not isinstance(output, str | os.PathLike):
        WRITERS[format](selection, output)
        return
    files = {Path(output): WRITERS[format]}
    if format == "neo4j" and suffix != ".zip":
        if Path(output).exists() and not Path(output).is_dir():
            raise InputError(f"The Neo4j export is two files, and {output} is not a folder. Name a folder or a .zip.")
        Path(output).mkdir(exist_ok=True)
        files = {Path(output, name): write for name, write in property_graph.NEO4J_FILES.items()}
    with ExitStack() as drafts:
        for path, write in files.items():
            with drafts.enter_context(writing_output(path, overwrite=overwrite)).open("wb") as file:
                write(selection, file)
