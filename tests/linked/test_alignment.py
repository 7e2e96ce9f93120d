"""What an outsider gets from an export, with a stock reasoner and none of cookgraph's terms."""

import owlrl
from rdflib import PROV, RDF, Graph, Namespace

from kg.store.identity import last_part
from kg.vocabulary import OBO

PLAN = Namespace("http://purl.org/net/p-plan#")
PIE = {
    "title": "Pie",
    "ingredients": ["1 onion", "2 eggs"],
    "steps": ["Fry the onion in a skillet.", "Beat the eggs.", "Pour the eggs over the onion and bake."],
}


def test_an_owl_rl_reasoner_finds_the_steps_their_order_inputs_and_outputs(graph):
    graph.ingest(PIE)
    actions, known = graph.flow("Pie").actions, graph.to_rdflib("Pie")
    # The foods' own statements only make the reasoner slow.
    rdf = Graph().__iadd__(triple for triple in known if "/food/" not in triple[0] and "/diet" not in triple[0])
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(rdf)

    def pairs(predicate):
        return {(last_part(one), last_part(other)) for one, other in rdf.subject_objects(predicate)}

    def of_type(kind):
        return {last_part(each) for each in rdf.subjects(RDF.type, kind)}

    ids, edges = {each.id for each in actions}, {(each.id, source) for each in actions for source in each.inputs}
    [recipe] = of_type(PLAN.Plan)
    assert of_type(PLAN.Step) == ids and pairs(PLAN.isStepOfPlan) == {(each, recipe) for each in ids}
    assert pairs(PLAN.hasInputVar) == pairs(PROV.wasDerivedFrom) == edges
    assert pairs(PLAN.hasOutputVar) == pairs(PLAN.isOutputVarOf) == {(each, each) for each in ids}
    assert pairs(PLAN.isPrecededBy) == {(later, earlier) for later, earlier in edges if earlier in ids}
    assert ("a1", "a0") not in pairs(PLAN.isPrecededBy), "the eggs do not wait for the onion"
    assert (
        of_type(Namespace(OBO.iri).FOODON_03450005) == {each.id for each in actions if each.action == "bake"} != set()
    )
    assert not [each for each in rdf.predicates() if "error" in each]


def test_the_order_edges_and_usda_numbers_are_data(stocked):
    order = "SELECT ?n ?next { ?r schema:name 'Toast' ; cg:hasAction ?a . ?a cg:order ?n OPTIONAL { ?a cg:next/cg:order ?next } } ORDER BY ?n"  # noqa: E501
    assert [tuple(row.values()) for row in stocked.query(order)] == [(0, 1), (1, None)]
    assert not list(stocked.query("SELECT * { ?k a cg:ActionKind MINUS { ?k rdfs:subPropertyOf cg:flowsInto } }"))
    assert list(stocked.query("SELECT ?n { food:butter cg:usdaFood/cg:ndbNumber ?n }")) == [{"n": "01001"}]
