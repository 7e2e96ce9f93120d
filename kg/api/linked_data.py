"""SPARQL, and exports for other tools."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

from kg.api.base import Base
from kg.core.errors import InputError
from kg.core.files import replacing
from kg.linked.answer import Answer
from kg.linked.export import Selection, writer_of
from kg.linked.library import NamedQuery, library, prepare
from kg.store.sparql import keywords
from kg.workspace.catalogue import find

_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}


class LinkedData(Base):
    """The store as RDF."""

    def queries(self) -> list[NamedQuery]:
        """The library of named queries."""
        return list(library().values())

    def sparql(self, query: str, parameters: Mapping[str, str] | None = None) -> str:
        """The plain SPARQL that `query` would run, for use in any other tool."""
        return prepare(self._workspace, query, parameters or {})

    def query(self, query: str, parameters: Mapping[str, str] | None = None) -> Answer:
        """Run a query of the library by its name, or SPARQL text, in which cookgraph's prefixes are known.

        `parameters` gives the value of each `$name`. Values are made into terms; they are never pasted in.
        """
        workspace = self._workspace.existing()
        text = prepare(workspace, query, parameters or {})
        if next((word for word in keywords(text) if word not in ("PREFIX", "BASE")), None) in _UPDATES:
            raise InputError(
                "This is an update, and `query` only reads. To add statements, ingest them as an RDF file."
            )
        return Answer(workspace.current().query(text), workspace.base)

    def export(
        self, output: str | os.PathLike[str] | IO[bytes], format: str = "turtle", *, recipes: Iterable[str] = ()
    ) -> None:
        """Write the store, or the named recipes with all that they point to, to a file or a binary stream.

        The formats are `turtle`, `trig`, `ntriples`, `nquads`, `jsonld`, `rdfxml`, `void`, `schema-org`, `sssom`,
        `pykeen` and `word2vec`. A file is replaced only once the export is whole.
        """
        workspace, write = self._workspace.existing(), writer_of(format)
        selection = Selection(workspace, list(dict.fromkeys(find(workspace, name) for name in recipes)) or None)
        if not isinstance(output, str | os.PathLike):
            write(selection, output)
            return
        with replacing(Path(output)) as draft, draft.open("wb") as file:
            write(selection, file)
