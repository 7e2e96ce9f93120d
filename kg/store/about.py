"""What a store records about itself: its base IRI, and the versions that its derived statements came from."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode, Triple

from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import CG, RDF, VOID

_TERMS = {
    "parser": CG.parserVersion,
    "lexicon": CG.lexiconVersion,
    "foodon": CG.foodonDigest,
    "foodon_release": CG.foodonRelease,
    "knowledge": CG.knowledgeVersion,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class StoreMetadata:
    """A store's base IRI and format, and its parser, lexicon and FoodOn versions. A missing version is ''."""

    base: str
    format: int
    parser: str = ""
    lexicon: str = ""
    foodon: str = ""
    foodon_release: str = ""
    knowledge: str = ""

    @classmethod
    def read(cls, store: Store) -> "StoreMetadata | None":
        """Read the record in a store; None if nothing was ever written to it."""
        rows = list(select(store, "about"))
        if not rows:
            return None
        values = {predicate: value for _, predicate, value in rows}
        versions = {name: values.get(term.value, "") for name, term in _TERMS.items()}
        return cls(base=rows[0][0], format=int(values[CG.formatVersion.value]), **versions)

    def triples(self) -> Iterator[Triple]:
        subject = NamedNode(self.base)
        yield Triple(subject, RDF.type, VOID.Dataset)
        for name, term in _TERMS.items():
            if value := getattr(self, name):
                yield Triple(subject, term, Literal(value))
        yield Triple(subject, CG.formatVersion, Literal(self.format))
