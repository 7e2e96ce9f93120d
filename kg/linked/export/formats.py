"""The export formats, and the choice of one by a file's name."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import IO

from kg.core.errors import NotFoundError
from kg.core.outputs import writing_output
from kg.linked.answer import RDF_FORMATS
from kg.linked.export import event_log, graphml, learning, neo4j, rdf, schema_org, sssom, void, web_annotation
from kg.linked.export.selection import Selection

WRITERS: Mapping[str, Callable[[Selection, IO[bytes]], None]] = {
    **{name: partial(rdf.write, syntax) for name, syntax in RDF_FORMATS.items()},
    "void": void.write,
    "schema-org": schema_org.write,
    "sssom": sssom.write,
    "pykeen": learning.write_triples,
    "word2vec": learning.write_vectors,
    "graphml": graphml.write,
    "neo4j": neo4j.write_zip,
    "event-log": event_log.write_csv,
    "xes": event_log.write_xes,
    "web-annotation": web_annotation.write,
}
_BY_SUFFIX = {
    ".ttl": "turtle",
    ".trig": "trig",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".jsonld": "jsonld",
    ".rdf": "rdfxml",
    ".graphml": "graphml",
    ".xes": "xes",
}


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
    elif format == "neo4j" and suffix != ".zip":
        neo4j.write_folder(selection, Path(output), overwrite=overwrite)
    else:
        with writing_output(output, overwrite=overwrite) as draft, draft.open("wb") as file:
            WRITERS[format](selection, file)
