"""A VoID description of the data set."""

from collections import Counter
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, parse, serialize

from kg.linked.export.selection import Selection
from kg.store.sparql import with_prefixes
from kg.vocabulary import CG, PREFIXES, RDF


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write the description as Turtle, with FoodOn's credit. Whatever has a class and the base IRI is an entity."""
    base, about = selection.workspace.base, selection.workspace.metadata()
    properties, classes, entities, last = Counter[NamedNode](), Counter[str](), 0, None
    dataset = NamedNode(base)
    for quad in selection.quads():
        properties[quad.predicate] += 1
        if quad.predicate == RDF.type and isinstance(quad.object, NamedNode):
            classes[str(quad.object)] += 1
            entities += quad.subject not in (last, dataset) and str(quad.subject).startswith(f"<{base}")
            last = quad.subject
    text = f"""
<{base}> a void:Dataset ; dcterms:title "Recipes as flow graphs, linked to FoodOn" ; dcterms:source obo:foodon.owl ;
    void:uriSpace {Literal(base)} ; void:triples {properties.total()} ; void:entities {entities} ;
    void:classes {len(classes)} ; void:properties {len(properties)} ; void:subset <{base}void/foodon-links> ;
    void:vocabulary <{CG.iri[:-1]}>, schema:, <http://www.w3.org/ns/prov>, <http://www.w3.org/ns/oa>,
        <http://www.w3.org/2004/02/skos/core> .
<{base}void/foodon-links> a void:Linkset ; void:subjectsTarget <{base}> ; void:objectsTarget obo:foodon.owl ;
    void:linkPredicate cg:linkedClass ; void:triples {properties[CG.linkedClass]} .
obo:foodon.owl a void:Dataset ; dcterms:title "FoodOn" ; dcterms:creator "The FoodOn consortium" ;
    dcterms:license <https://creativecommons.org/licenses/by/4.0/> ;
    dcterms:bibliographicCitation "Dooley et al., FoodOn: a harmonized food ontology to increase global food \
traceability, quality control and data integration. npj Science of Food 2, 23 (2018)." .
"""
    if about and about.foodon_release:
        text += f"obo:foodon.owl owl:versionInfo {Literal(about.foodon_release)} .\n"
    for n, (kind, count) in enumerate(sorted(classes.items())):
        text += f"<{base}> void:classPartition <{base}void/class-{n}> .\n"
        text += f"<{base}void/class-{n}> void:class {kind} ; void:entities {count} .\n"
    serialize(parse(with_prefixes(text), RdfFormat.TURTLE), output, RdfFormat.TURTLE, prefixes=PREFIXES)
