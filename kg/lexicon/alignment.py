"""What the lexicon implies for outsiders: actions as kinds of edge and as FoodOn's processes, and USDA's numbers."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG, RDFS, SKOS


def alignment_triples(lexicon: Lexicon) -> Iterator[Triple]:
    """Yield them for every entry, so also for those that a user adds."""
    for entry in lexicon.of_type(CG.ActionKind):
        kind = NamedNode(entry.iri)
        yield Triple(kind, RDFS.subPropertyOf, CG.flowsInto)
        # An edge ends at an action of its kind, so the range gives that action its process.
        for process in (*entry.values(SKOS.closeMatch), *entry.values(SKOS.broadMatch)):
            yield Triple(kind, RDFS.range, NamedNode(process))
    for entry in lexicon.of_type(CG.UsdaFood):
        if entry.key.isdecimal():
            yield Triple(NamedNode(entry.iri), CG.ndbNumber, Literal(entry.key))
