"""Flows from other extractors are checked, and kept as given."""

import copy

import pytest

from tests.samples import TOAST, jsonl, printed, run

EGGS = {
    "title": "Eggs",
    "made_by": "our tagger 2.1",
    "steps": ["Do the usual.", "Finish with a spoon of tahini."],
    "ingredients": [{"id": "egg", "text": "2 eggs", "name": "Eggs"}, {"id": "fat", "name": "butter", "grams": 12}],
    "equipment": [{"id": "pan", "name": "frying pan"}],
    "actions": [
        {"id": "last", "action": "sauté", "inputs": ["beaten", "fat", "pan"], "step": 0, "minutes": 3},
        {"id": "beaten", "action": "beat", "inputs": ["egg"], "step": 0},
    ],
}
PLATE = {
    "title": "Plate",
    "domain": "wet lab",
    "hierarchy": {"LB agar": "medium", "medium": "reagent", "autoclave": "sterilise"},
    "ingredients": [{"id": 1, "text": "1 LB agar plate", "name": "LB agar"}, {"id": 2, "name": "skim milk"}],
    "actions": [{"id": 3, "action": "autoclave", "inputs": [1, 2]}],
}


def test_a_flow_is_kept_as_given_through_a_refresh(graph, tmp_path):
    assert graph.ingest(jsonl(tmp_path / "a.jsonl", EGGS)).added == 1
    (tmp_path / "eggs.ttl").write_text(
        '<https://w3id.org/cookgraph/food/egg> <http://www.w3.org/2004/02/skos/core#altLabel> "usual" .'
    )
    graph.extend_lexicon(tmp_path / "eggs.ttl")
    flow = graph.flow("Eggs")
    assert [(each.action, each.inputs, each.heats) for each in flow.actions] == [
        ("beat", ("i0",), False),
        ("saute", ("i1", "e0", "a0"), True),
    ]
    assert ([each.food.name for each in flow.ingredients], flow.equipment[0].kind) == (["egg", "butter"], "skillet")
    assert flow.supplied_by == "our tagger 2.1"
    assert graph.verify() == []


def test_its_numbers_are_kept(graph):
    [flow] = graph.parse(EGGS)
    assert (flow.actions[1].minutes, flow.ingredients[1].grams, flow.stated_minutes) == ((3, 3), 12, 3)


def test_it_cannot_hide_an_allergen(graph):
    lying = copy.deepcopy(EGGS)
    lying["ingredients"][1] |= {"text": "1 tbsp peanut butter"}
    graph.ingest(lying)
    assert [graph.check("Eggs", name).verdict != "clear" for name in ("peanut", "sesame")] == [True, True]


def test_what_parse_prints_comes_back_and_an_edit_of_it_replaces_it(graph, store, tmp_path):
    [record] = printed(store, "parse", jsonl(tmp_path / "a.jsonl", TOAST), "--format", "jsonl")
    graph.ingest(jsonl(tmp_path / "b.jsonl", record))
    stored, parsed = graph.flow(TOAST["title"]), graph.flow(TOAST)
    assert (stored.recipe.unread, [a.inputs for a in stored.actions]) == ((), [a.inputs for a in parsed.actions])
    assert graph.ingest(tmp_path / "b.jsonl").unchanged == 1
    record["actions"][0]["action"] = "grill"
    assert graph.ingest(jsonl(tmp_path / "b.jsonl", record)).replaced == 1
    assert graph.flow(TOAST["title"]).actions[0].action == "grill"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"inputs": ["egg", "last"]}, "cycle: "),
        ({"inputs": ["yolk"]}, "beaten takes yolk"),
        ({"inputs": []}, "beaten has no input"),
        ({"inputs": ["fat"]}, "egg does not reach the output"),
        ({"holds": ["fat"]}, "beaten holds fat"),
        ({"step": 7}, "beaten is in step 7"),
        ({"span": [3, 99]}, "beaten has a span"),
        ({"minutes": "long"}, "node beaten, minutes"),
        ({"id": "egg"}, "cycle: egg"),
    ],
)
def test_a_fault_names_its_node(store, tmp_path, change, said):
    broken = EGGS | {"actions": [EGGS["actions"][0], EGGS["actions"][1] | change]}
    result = run(store, "ingest", jsonl(tmp_path / "a.jsonl", broken))
    assert (result.exit_code, said in result.stderr) == (1, True), result.stderr


def test_another_domain_keeps_its_own_materials_and_gets_no_verdicts_or_grams(graph):
    graph.ingest(PLATE)
    flow = graph.flow("Plate")
    assert [(each.food.name, each.grams) for each in flow.ingredients] == [("LB agar", None), ("skim milk", None)]
    assert (flow.ingredients[0].kinds, flow.actions[0].kinds) == (
        ("wet_lab__medium", "wet_lab__reagent"),
        ("sterilise",),
    )
    assert graph.check("Plate", "milk").verdict == "unknown"
    assert [
        row["p"]
        for row in graph.query("SELECT DISTINCT ?p { ?r cg:hasIngredient/(cg:food/cg:conflictsWith|cg:grams) ?p }")
    ] == []
    assert graph.search(avoid="peanut").total == 0
    assert graph.verify() == []


def test_text_that_is_no_recipe_gets_a_warning(graph, caplog):
    lines = ["50 ul competent cells", "1 ul plasmid DNA", "1 ml SOC medium", "1 LB agar plate"]
    graph.ingest({"title": "Transformation", "ingredients": lines, "steps": ["Thaw the cells on ice."]}, TOAST)
    assert [record.getMessage().partition(":")[0] for record in caplog.records] == [
        "'Transformation' does not seem to be a recipe"
    ]


TURTLE = """@prefix cg: <https://w3id.org/cookgraph/ns#> . @prefix schema: <https://schema.org/> .
@prefix action: <https://w3id.org/cookgraph/action/> . @prefix : <https://example.org/> .
:tea a schema:Recipe ; schema:name "Tea" ; cg:suppliedBy "our tagger" ; schema:description "Good with peanuts." ;
    cg:hasIngredient :leaves, :water ; cg:hasAction :steep, :boil .
:leaves schema:text "1 tsp green tea" ; cg:flowsInto :steep .
:water cg:food [ <http://www.w3.org/2000/01/rdf-schema#label> "water" ] ; action:boil :boil .
:boil cg:action action:boil ; cg:flowsInto :steep .
:steep cg:action action:steep .
"""


def test_a_flow_may_come_as_rdf(graph, tmp_path):
    (tmp_path / "tea.ttl").write_text(TURTLE)
    assert graph.ingest(tmp_path / "tea.ttl").added == 1
    flow = graph.flow("Tea")
    assert [(each.action, each.inputs) for each in flow.actions] == [("boil", ("i1",)), ("steep", ("i0", "a0"))]
    assert ([each.food.name for each in flow.ingredients], flow.supplied_by) == (["green tea", "water"], "our tagger")
    assert graph.check("Tea", "peanut").verdict != "clear"
    assert len(list(graph.query("SELECT ?from { ?from cg:flowsInto ?to }"))) == 3
    (tmp_path / "tea.ttl").write_text(TURTLE.replace(" ; cg:flowsInto :steep .", " .", 1))
    assert "https://example.org/leaves does not reach" in graph.ingest(tmp_path / "tea.ttl").skipped[0].reason


def test_an_edited_export_is_kept_as_given(graph, tmp_path):
    graph.ingest(source := jsonl(tmp_path / "a.jsonl", TOAST))
    graph.export(export := tmp_path / "all.nt")
    assert graph.ingest(export).unchanged == 1
    first = "/a0> <https://w3id.org/cookgraph/ns#action> <https://w3id.org/cookgraph/action/"
    export.write_text(export.read_text().replace(f"{first}toast>", f"{first}grill>"))
    assert (graph.ingest(export).replaced, graph.ingest(source).unchanged) == (1, 1)
    flow = graph.flow(TOAST["title"])
    assert (flow.actions[0].action, flow.supplied_by) == ("grill", "an edit of all.nt")


def test_an_edited_text_in_an_export_is_read_again(stocked, tmp_path):
    stocked.export(export := tmp_path / "all.nt")
    export.write_text(export.read_text().replace(TOAST["steps"][-1], "Spread with tahini."))
    assert stocked.ingest(export).replaced == 1
    assert stocked.check(TOAST["title"], "sesame").verdict == "conflict"


def test_a_stray_edge_of_a_stored_flow_is_refused(stocked, tmp_path):
    iri = stocked.search(TOAST["title"]).recipes[0].iri
    (tmp_path / "edge.nt").write_text(f"<{iri}/i1> <https://w3id.org/cookgraph/ns#flowsInto> <{iri}/a0> .\n")
    report = stocked.ingest(tmp_path / "edge.nt")
    assert (report.statements, "`cookgraph correct`" in report.skipped[0].reason) == (0, True)
