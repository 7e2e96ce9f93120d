"""What a store records about itself: its base IRI, and the versions that its derived statements came from."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.version import __version__
from kg.foods.knowledge import Knowledge
from kg.store import settings
from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import CG, RDF, VOID

PARSER_VERSION = "4"
"""Raise it when the same text gives other flows, so that stores parse their recipes again."""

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
        if not (rows := list(select(store, "about"))):
            return None
        values = {predicate: value for _, predicate, value in rows}
        versions = {name: values.get(term.value, "") for name, term in _TERMS.items()}
        return cls(base=rows[0][0], format=int(values[CG.formatVersion.value]), **versions)

    @classmethod
    def of(cls, base: str, knowledge: Knowledge) -> "StoreMetadata":
        """Return what a store that is up to date records."""
        foodon = knowledge.foodon
        return cls(
            base=base,
            format=settings.FORMAT,
            parser=PARSER_VERSION,
            lexicon=knowledge.lexicon.version,
            foodon=foodon.digest if foodon else "",
            foodon_release=foodon.version if foodon else "",
            knowledge=f"{__version__}+{knowledge.version}",
        )

    def is_stale(self, knowledge: Knowledge) -> bool:
        """Tell whether the store was derived from other knowledge, or by another cookgraph, than is here now."""
        return not self.lacks_foodon(knowledge) and self != self.of(self.base, knowledge)

    def lacks_foodon(self, knowledge: Knowledge) -> bool:
        """Tell whether this is a second machine that uses a remote store. A refresh here would undo its links."""
        return bool(self.foodon) and knowledge.foodon is None

    def triples(self) -> Iterator[Triple]:
        subject = NamedNode(self.base)
        yield Triple(subject, RDF.type, VOID.Dataset)
        for name, term in _TERMS.items():
            if value := getattr(self, name):
                yield Triple(subject, term, Literal(value))
        yield Triple(subject, CG.formatVersion, Literal(self.format))
