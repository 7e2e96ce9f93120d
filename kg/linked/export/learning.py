"""Exports for machine learning: triples for PyKEEN, and the foods' vectors."""

from typing import IO

from pyoxigraph import NamedNode

from kg.linked.export.selection import Selection
from kg.similar.spaces import VectorSpace
from kg.similar.vectors import word2vec_lines
from kg.store import graphs
from kg.vocabulary import ACTION, CG, FOOD, RDFS, SKOS
from kg.workspace.recipe_vectors import stored_foods

_RELATIONS = {CG.hasIngredient, CG.food, CG.alternative, CG.equipment, CG.output, CG.linkedClass, SKOS.broader}


def write_triples(selection: Selection, output: IO[bytes]) -> None:
    """Write the flows' edges, the foods and their classes as head, relation and tail, with tabs between."""
    for quad in selection.quads():
        relation = quad.predicate
        is_hierarchy = relation == RDFS.subClassOf and quad.graph_name == graphs.FOODON
        is_wanted = relation in _RELATIONS or relation.value in ACTION or is_hierarchy
        if is_wanted and isinstance(quad.subject, NamedNode) and isinstance(quad.object, NamedNode):
            output.write(f"{quad.subject.value}\t{relation.value}\t{quad.object.value}\n".encode())


def write_vectors(selection: Selection, output: IO[bytes]) -> None:
    """Write the model's vector of each food in use, by the food's key, in word2vec's text format."""
    workspace = selection.workspace
    if selection.recipe_ids is None:
        foods = stored_foods(workspace)
    else:
        foods = [item.food for stored in workspace.flows(selection.recipe_ids) for item in stored.flow.ingredients]
    vectors = VectorSpace(workspace, "foods").of_foods(foods)
    output.writelines(f"{line}\n".encode() for line in word2vec_lines([*map(FOOD, vectors.iris)], vectors.array))
