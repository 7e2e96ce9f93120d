"""What is derived about a food, as RDF."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Food
from kg.foods.knowledge import Knowledge
from kg.foods.units import Weights
from kg.vocabulary import CG, FOOD, RDF, SKOS, XSD


def food_triples(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """The link, classes and kinds of a food in use. All have its IRI as subject, and none repeats the lexicon."""
    entry = knowledge.foods.entry(food)
    for predicate, value in _statements(food, knowledge):
        if entry is None or value.value not in entry.values(predicate):
            yield Triple(FOOD[food.key], predicate, value)


def _statements(food: Food, knowledge: Knowledge) -> Iterator[tuple[NamedNode, NamedNode | Literal]]:
    if not knowledge.foods.known(food):
        yield RDF.type, CG.Food
        yield SKOS.prefLabel, Literal(food.name)
    for kind in knowledge.foods.lineage(food):
        yield CG.kindOf, FOOD[kind.key]
    if link := knowledge.link(food):
        # The lexicon's own SKOS statement stays in the store under a correction, so the link in force has its own term.
        yield CG.linkedClass, NamedNode(link.iri)
        yield (SKOS.closeMatch if link.match == "close" else SKOS.broadMatch), NamedNode(link.iri)
        yield CG.linkMethod, Literal(link.method)
        yield CG.linkConfidence, Literal(f"{link.confidence:g}", datatype=XSD.decimal)
    if usda := knowledge.lexicon.view(Weights).facts(food).value(CG.usdaFood):
        yield CG.usdaFood, NamedNode(usda)
    for iri in knowledge.classes(food):
        yield CG.foodClass, NamedNode(iri)
