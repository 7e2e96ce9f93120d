import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kg import CookGraph
from kg.api import foods
from kg.core.errors import InputError
from kg.foods import extensions
from kg.vocabulary import FOOD, OBO, PREFIXES
from kg.workspace.refresh import refresh
from kg.workspace.workspace import Workspace
from tests.samples import printed

pytestmark = pytest.mark.slow

HEADER = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
ZORBLAT = 'food:zorblat a cg:Food ; skos:prefLabel "zorblat" ; skos:altLabel "zorb" ; skos:broader food:cheddar .'
RECIPES = [
    {"id": "a", "title": "A", "ingredients": ["1 zorb", "2 glimfish", "1 tbsp butter"]},
    {"id": "b", "title": "B", "ingredients": ["3 zorbs", "1 onion"]},
]


@pytest.fixture
def store(tmp_path):
    with CookGraph(tmp_path / "store") as graph:
        graph.ingest(*RECIPES, workers=1)
    return tmp_path / "store"


@pytest.fixture
def run(store):
    return partial(printed, store)


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="My Foods.ttl"):
        (tmp_path / name).write_text(HEADER + text)
        return tmp_path / name

    return write


def stored_links(store):
    workspace = Workspace(store)
    workspace.refresh_if_stale()
    return {FOOD(food): OBO(iri) for food, iri in workspace.select("subgraph-links")}


def test_loading_relinks_what_is_stored(run, store, release):
    assert [(row["food"]["name"], row["uses"]) for row in run("link", "--format", "jsonl")] == [
        ("zorb", 2),
        ("glimfish", 1),
    ]
    assert "fixture-1" in run("ontology", "load", release)
    assert stored_links(store)["glimfish"] == "FOODON_99000002"
    assert "glimfish (smoked)" in run("link", "glimfish")
    assert "glimfish" not in run("link")


def test_loading_from_a_url(run, release):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=release.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        try:
            assert "404" in run("ontology", "load", url + "missing.owl", status=1)
            assert "fixture-1" in run("ontology", "load", url + release.name)
        finally:
            server.shutdown()


def test_loading_mends_a_damaged_index(run, store, release):
    (store / "foodon.index").write_bytes(b"nonsense")
    assert "ontology load" in run("link", "butter", status=1)
    run("ontology", "load", release)
    assert "glimfish" in stored_links(store)


def test_a_correction_outlives_ingest_and_a_new_foodon(run, store, release):
    run("link", "zorb", "--set", "FOODON:99000007")
    run("link", "butter", "--set", "none")
    with CookGraph(store) as graph:
        graph.remove("A", "B")
        graph.ingest(*RECIPES, workers=1)
    run("ontology", "load", release)
    assert stored_links(store)["zorb"] == "FOODON_99000001"
    assert "butter" not in stored_links(store)
    assert [row["food"]["key"] for row in run("link", "--corrections", "--format", "jsonl")] == ["butter", "zorb"]
    assert "cheddar cheese" in run("link", "zorb", "--set", "Cheddar cheese")
    assert "Nearest: 'quorl cheese'" in run("link", "zorb", "--set", "quorl", status=1)
    assert "no live class" in run("link", "zorb", "--set", "FOODON_99000008", status=1)
    run("link", "butter", "--unset")
    assert stored_links(store)["butter"] == "FOODON_03310351"


def test_wrong_usage(run):
    run("link", "--set", "none", status=2)
    run("link", "butter", "--set", "none", "--unset", status=2)


def test_extending_reads_stored_recipes_again_and_can_be_undone(run, store, turtle):
    run("ontology", "extend", turtle(ZORBLAT))
    assert [(row["name"], row["foods"]) for row in run("ontology", "list", "--format", "jsonl")] == [("my-foods", 1)]
    assert stored_links(store)["zorblat"] == "FOODON_03302458"
    run("ontology", "extend", turtle('food:zorblat skos:altLabel "zorbo" .', "names.ttl"))
    assert "'names' uses" in run("ontology", "remove", "my-foods", status=1)
    (store / "lexicon" / "names.ttl").write_text("broken by hand")
    run("ontology", "remove", "names")
    run("ontology", "remove", "My Foods.ttl")
    assert "zorblat" not in stored_links(store)
    assert run("link", "zorb", "--format", "jsonl")[0]["uses"] == 2


def test_changes_that_were_cut_short_are_finished_by_the_next_command(store, release, turtle, monkeypatch):
    def killed_before_refreshing(writer):
        version = writer.workspace.knowledge.version
        if writer.workspace.reload_knowledge().version != version:
            raise KeyboardInterrupt
        refresh(writer)

    for change, food in [
        (lambda graph: graph.load_foodon(release), "glimfish"),
        (lambda graph: graph.correct_link("zorb", "cheese"), "zorb"),
        (lambda graph: graph.extend_lexicon(turtle(ZORBLAT)), "zorblat"),
    ]:
        with monkeypatch.context() as patch, CookGraph(store) as graph, pytest.raises(KeyboardInterrupt):
            patch.setattr(foods, "refresh", killed_before_refreshing)
            change(graph)
        assert food in stored_links(store)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("food:a a", "not valid Turtle"),
        ("", "says nothing"),
        (ZORBLAT + "food:zorblat cg:contains diet:milc .", "Nearest: 'diet/milk'"),
        (ZORBLAT + "food:zorblat cg:contain diet:milk .", "No term 'ns#contain'"),
        (ZORBLAT + 'food:zorblat cg:contains "milk" .', "needs an IRI"),
        (ZORBLAT + "food:cheddar skos:broader food:zorblat .", "above itself"),
        (ZORBLAT + "food:zorblat skos:related [] .", "blank node"),
        ('food:Zorblat a cg:Food ; skos:prefLabel "zorblat" .', "followed by a-z"),
        ("food:zorblat a cg:Food .", "no skos:prefLabel"),
    ],
)
def test_a_faulty_extension_is_refused(turtle, text, message):
    with pytest.raises(InputError, match=message):
        extensions.check(turtle(text), [])
