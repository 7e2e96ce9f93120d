"""The kitchen lexicon as plain data: the Turtle in `ontology/`, and any that the user adds."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core.errors import InputError
from kg.resources import bundled
from kg.vocabulary import RDF

View = TypeVar("View")


class Entry:
    """What the lexicon says about one IRI."""

    __slots__ = ("iri", "statements")

    def __init__(self, iri: str) -> None:
        self.iri = iri
        self.statements: dict[NamedNode, list[str]] = {}

    @property
    def key(self) -> str:
        """The last part of the IRI."""
        return self.iri.rpartition("/")[2]

    def values(self, predicate: NamedNode) -> list[str]:
        """The texts or IRIs stated with `predicate`, in the order of the files."""
        return self.statements.get(predicate, [])

    def value(self, predicate: NamedNode) -> str | None:
        """The value stated last, so that a user's file overrules a bundled one."""
        return next(reversed(self.values(predicate)), None)

    def keys(self, predicate: NamedNode) -> list[str]:
        """The keys of the entries that `predicate` points to."""
        return [iri.rpartition("/")[2] for iri in self.values(predicate)]


class Lexicon:
    """All entries of some Turtle files. Foods, actions, equipment, diets and swaps each have a `view` of it."""

    def __init__(self, files: Iterable[Path]) -> None:
        digest = hashlib.sha256()
        self.triples: list[Triple] = []
        for path in files:
            content = path.read_bytes()
            digest.update(content.replace(b"\r\n", b"\n"))
            self.triples += _read_turtle(content, path)
        self.version = digest.hexdigest()[:12]
        self.entries: Mapping[str, Entry] = _gather(self.triples)
        self._by_type: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries.values():
            for kind in entry.values(RDF.type):
                self._by_type[kind].append(entry)
        self._views: dict[Callable[[Lexicon], Any], Any] = {}

    def of_type(self, kind: NamedNode) -> list[Entry]:
        """The entries of one class, such as `CG.Food`."""
        return self._by_type.get(kind.value, [])

    def view(self, build: Callable[["Lexicon"], View]) -> View:
        """`build(self)`, computed once: `lexicon.view(Actions)`."""
        if build not in self._views:
            self._views[build] = build(self)
        built: View = self._views[build]
        return built


def load_lexicon(extensions: Iterable[Path] = ()) -> Lexicon:
    """The bundled lexicon, followed by the user's own files."""
    own = list(extensions)
    return Lexicon([*_bundled_files(), *own]) if own else _bundled_lexicon()


@cache
def _bundled_lexicon() -> Lexicon:
    return Lexicon(_bundled_files())


def _bundled_files() -> list[Path]:
    folder = bundled("ontology")
    return sorted(path for path in folder.rglob("*.ttl") if "shapes" not in path.relative_to(folder).parts)


def _read_turtle(content: bytes, path: Path) -> list[Triple]:
    try:
        return [quad.triple for quad in parse(content.removeprefix(b"\xef\xbb\xbf"), RdfFormat.TURTLE)]
    except SyntaxError as error:
        raise InputError(f"{path} is not valid Turtle: {error}") from error


def _gather(triples: Iterable[Triple]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for triple in triples:
        subject, value = triple.subject, triple.object
        if isinstance(subject, NamedNode) and isinstance(value, NamedNode | Literal):
            entry = entries.get(subject.value) or entries.setdefault(subject.value, Entry(subject.value))
            values = entry.statements.setdefault(triple.predicate, [])
            if value.value not in values:
                values.append(value.value)
    return entries
