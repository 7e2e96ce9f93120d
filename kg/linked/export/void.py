"""A VoID description of the data set."""

from collections import Counter
from collections.abc import Iterator
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from kg.linked.export.selection import Selection
from kg.store.about import StoreMetadata
from kg.vocabulary import CG, DCTERMS, OBO, OWL, PREFIXES, RDF, VOID

FOODON = OBO["foodon.owl"]
_FOODON_CITATION = (
    "Dooley et al., FoodOn: a harmonized food ontology to increase global food traceability, quality control "
    "and data integration. npj Science of Food 2, 23 (2018)."
)


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write the description as Turtle, with FoodOn's credit. Every subject under the base IRI is an entity."""
    serialize(_description(selection), output, RdfFormat.TURTLE, prefixes=PREFIXES)


def _description(selection: Selection) -> Iterator[Triple]:
    base = selection.workspace.base
    dataset, links = NamedNode(base), NamedNode(f"{base}void/foodon-links")
    properties: Counter[NamedNode] = Counter()
    classes: Counter[str] = Counter()
    entities: set[int] = set()
    for quad in selection.quads():
        if isinstance(quad.subject, NamedNode) and quad.subject.value.startswith(base) and quad.subject != dataset:
            entities.add(hash(quad.subject))  # A hash takes a fraction of the memory of an IRI.
        properties[quad.predicate] += 1
        if quad.predicate == RDF.type and isinstance(quad.object, NamedNode):
            classes[quad.object.value] += 1
    partitions = {NamedNode(f"{base}void/class-{n}"): iri for n, iri in enumerate(sorted(classes))}
    yield Triple(dataset, RDF.type, VOID.Dataset)
    yield Triple(dataset, DCTERMS.title, Literal("Recipes as flow graphs, linked to FoodOn"))
    yield Triple(dataset, DCTERMS.source, FOODON)
    yield Triple(dataset, VOID.uriSpace, Literal(base))
    yield Triple(dataset, VOID.triples, Literal(properties.total()))
    yield Triple(dataset, VOID.entities, Literal(len(entities)))
    yield Triple(dataset, VOID.classes, Literal(len(classes)))
    yield Triple(dataset, VOID.properties, Literal(len(properties)))
    yield Triple(dataset, VOID.subset, links)
    for prefix in ("cg", "schema", "skos", "oa", "prov"):
        yield Triple(dataset, VOID.vocabulary, NamedNode(PREFIXES[prefix].removesuffix("#")))
    yield from (Triple(dataset, VOID.classPartition, partition) for partition in partitions)
    for partition, iri in partitions.items():
        yield Triple(partition, VOID["class"], NamedNode(iri))
        yield Triple(partition, VOID.entities, Literal(classes[iri]))
    yield Triple(links, RDF.type, VOID.Linkset)
    yield Triple(links, VOID.subjectsTarget, dataset)
    yield Triple(links, VOID.objectsTarget, FOODON)
    yield Triple(links, VOID.linkPredicate, CG.linkedClass)
    yield Triple(links, VOID.triples, Literal(properties[CG.linkedClass]))
    yield from _foodon(StoreMetadata.read(selection.workspace.store))


def _foodon(about: StoreMetadata | None) -> Iterator[Triple]:
    yield Triple(FOODON, RDF.type, VOID.Dataset)
    yield Triple(FOODON, DCTERMS.title, Literal("FoodOn"))
    yield Triple(FOODON, DCTERMS.creator, Literal("The FoodOn consortium"))
    yield Triple(FOODON, DCTERMS.license, NamedNode("https://creativecommons.org/licenses/by/4.0/"))
    yield Triple(FOODON, DCTERMS.bibliographicCitation, Literal(_FOODON_CITATION))
    if about and about.foodon_release:
        yield Triple(FOODON, OWL.versionInfo, Literal(about.foodon_release))
