"""Makes PyKEEN's triples factory from stored flows, with IRIs as labels."""

from collections.abc import Collection

from embed.flow.eatpim import MATCH, MEMBER, SUBCLASS
from embed.pykeen import FlowLabels, FlowTriplesFactory
from kg.core.errors import InputError
from kg.vocabulary import ACTION, CG, EQUIPMENT, FOOD, RDFS
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace


def triples_factory(workspace: Workspace, recipe_ids: Collection[str] | None) -> FlowTriplesFactory:
    """Return the factory for some stored recipes, or all."""
    flows = corpus(workspace, recipe_ids)
    if not any(flow.foods for flow in flows.flows.values()):
        raise InputError("The store has no recipes with ingredients. Add some with `cookgraph ingest`.")
    labels = FlowLabels(
        recipe=lambda recipe_id: workspace.iri(recipe_id).value,
        flow=lambda recipe_id, action: f"{workspace.iri(recipe_id).value}/a{action}",
        food=lambda key: FOOD.iri + key,
        equipment=lambda key: EQUIPMENT.iri + key,
        action=lambda key: ACTION.iri + key,
        relations={MEMBER: CG.hasIngredient.value, MATCH: CG.linkedClass.value, SUBCLASS: RDFS.subClassOf.value},
    )
    return FlowTriplesFactory.from_corpus(flows, labels)
