"""Looking things up in the store: recipes by their titles, and what is said about an IRI."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pyoxigraph import NamedNode, Triple

from kg.core.errors import NotFoundError
from kg.store.about import About
from kg.store.location import locate
from kg.store.sparql import select, solutions
from kg.vocabulary import CG, DEFAULT_BASE, ROOT
from kg.workspace.catalogue import Catalogue, Listing

_VOCABULARY = CG.iri.removesuffix("#")


class Description(NamedTuple):
    """The statements about an IRI, its own first; for a recipe also those about its nodes."""

    iri: str
    triples: list[Triple]
    base: str


class Shelf:
    """It needs no lexicon and no model, so that a search does not wait for a recipe to be parsed."""

    def __init__(self, location: str) -> None:
        self._store, _ = locate(location)
        self._catalogue: Catalogue | None = None

    def close(self) -> None:
        """Let go of the store."""
        self._store.close()

    def search(self, words: str) -> list[Listing]:
        """The recipes whose title or ids hold all the words, by title."""
        self._catch_up()
        self._catalogue = self._catalogue or Catalogue(self._store)
        return self._catalogue.search(words)

    def base(self) -> str:
        """The prefix of the store's own IRIs."""
        self._catch_up()
        about = About.read(self._store)
        return about.base if about else DEFAULT_BASE

    def describe(self, name: str) -> Description:
        """What is said about an IRI, or about the one that a path of this server stands for."""
        base = self.base()
        for iri in _iris_at(name, base) if name.startswith("/") else [name]:
            if triples := self._statements(iri):
                return Description(iri, triples, base)
        raise NotFoundError(f"The store says nothing about {name}.")

    def _catch_up(self) -> None:
        if self._store.catch_up():
            self._catalogue = None

    def _statements(self, iri: str) -> list[Triple]:
        try:
            subject = NamedNode(iri)
        except ValueError:
            return []
        parts = (
            select(self._store, "vocabulary-terms")
            if iri == _VOCABULARY
            else select(self._store, "recipe-nodes", recipes=[subject])
        )
        subjects = list(dict.fromkeys([subject, *(NamedNode(part) for (part,) in parts)]))
        triples = {
            Triple(row[0], row[1], row[2]) for row in solutions(self._store, "statements-about", subjects=subjects)
        }
        return sorted(triples, key=lambda triple: (triple.subject != subject, *map(_natural, triple)))


def _natural(term: object) -> tuple[str, int, str]:
    """Puts i2 before i10."""
    text = str(term)
    return text.rstrip("0123456789>"), len(text), text


def _iris_at(path: str, base: str) -> list[str]:
    """A path stands for an IRI under the store's base, with or without the base's own path, or for one of our terms."""
    own = urlsplit(base).path
    under_base = [base + path.removeprefix(own)] if path.startswith(own) else []
    return list(dict.fromkeys([*under_base, ROOT + path[1:], base + path[1:]]))


def path_of(iri: str, base: str) -> str | None:
    """The path at which this server shows an IRI, if it is one of its own."""
    for prefix in (base, ROOT):
        rest = iri.removeprefix(prefix)
        if rest != iri and rest[:1].isalnum():
            return f"/{rest}"
    return None
