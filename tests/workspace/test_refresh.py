"""What is derived is never served stale."""

import pytest

from kg import CookGraph
from kg.vocabulary import DIET
from kg.workspace import statements
from kg.workspace.workspace import Workspace
from tests.releases.freeze import LEXICON
from tests.samples import FOODON, TOAST, quads

STEW = {"title": "Stew", "ingredients": ["2 zorblats", "1 onion"], "steps": ["Boil the onion.", "Top with glimmer."]}
OWN_WORDS = """
@prefix cg: <https://w3id.org/cookgraph/ns#> . @prefix food: <https://w3id.org/cookgraph/food/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
food:turnip skos:altLabel "zorblat" .
food:glimmer a cg:Food ; skos:prefLabel "glimmer" ; skos:broader food:cheese .
"""


def test_the_order_of_loading_knowledge_and_recipes_does_not_matter(graph, tmp_path):
    (words := tmp_path / "own.ttl").write_text(OWN_WORDS)
    graph.ingest(STEW, TOAST)
    graph.extend_lexicon(words)
    graph.load_foodon(FOODON)
    other = CookGraph(tmp_path / "other")
    other.load_foodon(FOODON)
    other.extend_lexicon(words)
    other.ingest(STEW, TOAST)
    assert quads(graph) == quads(other)
    assert [food.name for food in graph.flow("Stew").unlisted] == ["glimmer"]


def test_a_lexicon_file_that_is_edited_in_place_counts_at_the_next_read(graph, store):
    graph.ingest(STEW)
    (store / "lexicon").mkdir()
    (store / "lexicon" / "own.ttl").write_text(OWN_WORDS)
    assert CookGraph(store).flow("Stew").ingredients[0].food.name == "turnip"


def test_only_an_explicit_refresh_writes(graph, store):
    graph.ingest(STEW)
    (store / "lexicon").mkdir()
    (store / "lexicon" / "own.ttl").write_text(OWN_WORDS)
    workspace = Workspace(store)
    [recipe_id] = workspace.recipe_ids()
    assert workspace.flow(recipe_id).ingredients[0].food.name == "zorblat"
    workspace.refresh_if_stale()
    assert workspace.flow(recipe_id).ingredients[0].food.name == "turnip"


def test_an_upgrade_parses_again_and_keeps_annotations(stocked, store, monkeypatch):
    stocked.annotate()
    flows, parsed, state = quads(stocked, "recipes"), [], statements.state_recipes
    monkeypatch.setattr("kg.store.about.PARSER_VERSION", "next")
    monkeypatch.setattr(statements, "state_recipes", lambda *given: parsed.extend(given[2]) or state(*given))
    upgraded = CookGraph(store)
    assert upgraded.status().annotated
    assert len(parsed) == 2
    assert quads(upgraded, "recipes") == flows


def test_a_removal_that_was_cut_short_is_finished_by_the_next_command(graph, store):
    empty = quads(graph)
    graph.ingest(TOAST)
    workspace = Workspace(store)
    with pytest.raises(KeyboardInterrupt), workspace.writing() as writer:
        writer.remove_recipes([workspace.iri(graph.find("Toast"))])
        raise KeyboardInterrupt
    assert quads(CookGraph(store)) == empty


def test_stored_verdicts_follow_the_lexicon(graph, tmp_path):
    graph.ingest({"title": "Plain", "ingredients": ["1 onion"]})
    before = quads(graph, "verdicts")
    (words := tmp_path / "own.ttl").write_text(f"{OWN_WORDS} food:onion cg:contains <{DIET.iri}milk> .")
    graph.extend_lexicon(words)
    clear_for = {row["diet"].split("/")[-1] for row in graph.query("SELECT * { ?r cg:clearSet/cg:hasDiet ?diet }")}
    assert clear_for and "milk" not in clear_for
    graph.remove_lexicon_extension("own")
    assert quads(graph, "verdicts") == before


def test_an_open_store_sees_an_edit_of_its_lexicon(graph, store):
    graph.ingest({"title": "Toast", "ingredients": ["1 tbsp house spread"]})
    (store / "lexicon").mkdir(exist_ok=True)
    for parent, verdict in (("butter ; a cg:CompoundFood", "clear"), ("peanut_butter", "conflict")):
        (store / "lexicon" / "house.ttl").write_text(LEXICON.replace("food:butter", f"food:{parent}"))
        assert graph.check("Toast", "peanut").verdict == verdict
        assert graph.search(avoid="peanut", worst="conflict").recipes[0].verdict == verdict


def test_a_new_food_reaches_a_recipe_that_only_its_description_names(graph, tmp_path):
    graph.ingest({"title": "Toast", "ingredients": ["1 tomato"], "description": "Good with house spread."})
    (tmp_path / "house.ttl").write_text(LEXICON)
    graph.extend_lexicon(tmp_path / "house.ttl")
    assert "house spread" in [span.food.name for span in graph.flow("Toast").spans if span.food]
