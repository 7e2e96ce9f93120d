"""Exports for machine learning: triples for PyKEEN, and the foods' vectors."""

from typing import IO

from pyoxigraph import NamedNode

from kg.linked.export import Selection
from kg.store import graphs
from kg.vocabulary import ACTION, CG, RDFS, SKOS

_RELATIONS = {CG.hasIngredient, CG.food, CG.alternative, CG.equipment, CG.output, CG.linkedClass, SKOS.broader}


def write_triples(selection: Selection, output: IO[bytes]) -> None:
    """Write the flows' edges, the foods and their classes as head, relation and tail, with tabs between."""
    for quad in selection.quads():
        relation = quad.predicate
        wanted = relation in _RELATIONS or relation.value in ACTION
        if (wanted or (relation == RDFS.subClassOf and quad.graph_name == graphs.FOODON)) and (
            isinstance(quad.subject, NamedNode) and isinstance(quad.object, NamedNode)
        ):
            output.write(f"{quad.subject.value}\t{relation.value}\t{quad.object.value}\n".encode())


def write_vectors(selection: Selection, output: IO[bytes]) -> None:
    """Write the slot model's vector of each food in use, by the food's key, in word2vec's text format."""
    from kg.store.flow_reader import read_foods
    from kg.substitute.model import model_in_use
    from kg.workspace.subgraphs import facts_of

    workspace = selection.workspace
    if selection.recipe_ids is None:
        foods = sorted(read_foods(workspace.store, (iri for iri, _ in workspace.select("foods-in-use"))).values())
    else:
        foods = sorted(
            {item.food for stored in workspace.flows(selection.recipe_ids) for item in stored.flow.ingredients}
        )
    facts = {food.key: facts_of(food, workspace.knowledge) for food in foods}
    vectors = model_in_use(workspace.folder).slot.vectors(list(facts), facts)
    # A food that the model knows nothing about has a vector of zeros, which has no cosine.
    rows = [(key, vector) for key, vector in zip(facts, vectors, strict=True) if vector.any()]
    output.write(f"{len(rows)} {vectors.shape[1]}\n".encode())
    for key, vector in rows:
        output.write(f"{key} {' '.join(f'{value:.5g}' for value in vector)}\n".encode())
