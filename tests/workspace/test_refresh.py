"""What is derived is never served stale."""

from kg import CookGraph
from kg.store import refresh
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
    graph.annotate()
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


def test_an_upgrade_drops_annotations_and_parses_again(stocked, store, monkeypatch):
    stocked.annotate()
    flows = quads(stocked, "recipes")
    parsed = []
    monkeypatch.setattr(refresh, "PARSER_VERSION", "next")
    monkeypatch.setattr(refresh, "read_flows", lambda *a, real=refresh.read_flows: parsed.extend(a[1]) or real(*a))
    upgraded = CookGraph(store)
    assert not upgraded.status().annotated
    assert len(parsed) == 2
    assert quads(upgraded, "recipes") == flows
