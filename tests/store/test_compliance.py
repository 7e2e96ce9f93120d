"""One suite for every kind of store: embedded, an Oxigraph server and Virtuoso."""

import os

import pytest

from kg import CookGraph, CookgraphError, StoreError
from kg.store import graphs
from kg.store.interface import Dataset
from kg.substitute import annotating
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace
from tests import servers
from tests.samples import FOODON, SALAD, TOAST, many, quads

pytestmark = pytest.mark.slow

AWKWARD = {
    "id": "awkward",
    "title": 'Crème "brûlée" } ; DROP ALL # \\u0041 <b>',
    "ingredients": ["For the top:", "2-3 tbsp sugar (optional)", "1 zorblat"],
    "steps": ["Sprinkle with sugar.\nThen grill."],
}
GRATIN = {
    "id": "gratin",
    "title": "Gratin",
    "ingredients": ["2 leeks, sliced", "2 tbsp butter or olive oil", "2 eggs", "1 tsp salt", "1 pinch nutmeg"],
    "steps": [
        "Preheat the oven.",
        "Saute the leeks in half of the butter for 5 minutes.",
        "Blend the eggs and salt in a blender.",
        "Pour the eggs over the leeks, dot with the remaining butter, and bake for 20 minutes.",
    ],
}
ROAST = {
    "id": "roast",
    "title": "Roast",
    "servings": 4,
    "recipeCuisine": "Greek",
    "ingredients": ["1 kg chicken", "200 g yogurt", "50 g butter"],
    "steps": [
        "Marinate the chicken in the yogurt overnight.",
        "Dot with butter, and roast at 220C for 70 minutes.",
    ],
}
EGG = {"id": "egg", "title": "Egg", "ingredients": ["1 egg"], "steps": ["Boil the egg for 6 minutes."]}
STEAK = {
    "id": "steak",
    "title": "Steak",
    "ingredients": ["1 lb flank steak", "1/2 cup soy sauce", "2 tbsp honey"],
    "steps": [
        "Whisk the soy sauce and honey. Add the steak and marinate for 2 hours.",
        "Remove the steak from the marinade, and reserve the marinade. Grill the steak.",
        "Pour the reserved marinade over the steak.",
    ],
}
RECIPES = [TOAST, SALAD, AWKWARD, GRATIN, ROAST, EGG, STEAK, *many(12, steps=True)]


@pytest.fixture(scope="module", params=["embedded", "oxigraph", "virtuoso"])
def location(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "embedded":
        yield str(folder)
        return
    if request.param == "virtuoso" and not servers.VIRTUOSO and not os.environ.get("CI"):
        pytest.skip("Virtuoso is not installed (Debian: virtuoso-opensource-7-bin)")
    with getattr(servers, request.param)(folder) as url:
        yield url


def filled(location, table):
    graph = CookGraph(location)
    graph.load_foodon(FOODON)
    graph.ingest(*RECIPES, source="notes")
    graph.join(table)
    graph.annotate("Toast", "Salad", "Gratin")
    graph.similar_all(top=2, save=True)
    return graph


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (file := tmp_path_factory.mktemp("table") / "prices.csv").write_text("Food,Price\nbutter,9.50\nmeat,11\n")
    return file


@pytest.fixture(scope="module")
def graph(location, table):
    return filled(location, table)


@pytest.fixture(scope="module")
def reference(tmp_path_factory, table):
    return filled(tmp_path_factory.mktemp("reference"), table)


def test_it_holds_the_same_statements(graph, reference):
    assert graph.triple_counts() == reference.triple_counts()
    assert graph.search().recipes == reference.search().recipes
    assert graph.ingest(*RECIPES, source="notes").unchanged == len(RECIPES)


def test_flows_come_back_whole(graph, reference):
    assert graph.flow("awkward") == reference.flow("awkward")
    assert graph.flow("Salad").ingredients[2].amount == pytest.approx(1 / 3, abs=1e-4)


def test_training_sees_the_same_corpus(graph, reference, location):
    assert corpus(Workspace(location)) == corpus(Workspace(reference.status().folder))


def test_workers_read_it_too(graph, monkeypatch):
    monkeypatch.setattr(annotating, "BATCH", 1)
    alone = list(graph.query("substitutions"))
    graph.annotate("Toast", "Salad", "Gratin", top=1, workers=1)
    assert graph.annotate("Toast", "Salad", "Gratin", workers=2).recipes == 3
    assert list(graph.query("substitutions")) == alone != []


def test_a_source_is_replaced_and_removed(graph, tmp_path):
    before, file = graph.triple_counts(), tmp_path / "own.ttl"
    for price in ("9.50", "11"):
        file.write_text(f'<urn:egg> <urn:price> {price} ; <urn:note> "é \\"a\\"\\n", true, 1e3 .', encoding="utf-8")
        graph.ingest(file, source="own")
    assert list(graph.query("SELECT ?price { ?any <urn:price> ?price }")) == [{"price": 11}]
    assert (graph.remove_source("own"), graph.triple_counts()) == (4, before)


def test_every_form_of_query(graph):
    assert list(graph.query('ASK { ?r schema:name "Toast" }')) == [{"boolean": True}]
    assert list(graph.query('ASK { ?r schema:name "Boast" }')) == [{"boolean": False}]
    assert len(list(graph.query("CONSTRUCT { ?r a ?r } WHERE { ?r a schema:Recipe }"))) == len(RECIPES)
    with pytest.raises(CookgraphError):
        graph.query("SELECT nothing WHERE")


def test_a_dataset_narrows_the_default_graph(graph, location):
    def sees_recipes(default):
        return bool(Workspace(location).store.query("ASK { ?r a <https://schema.org/Recipe> }", Dataset([default], [])))

    assert (sees_recipes(graphs.RECIPES), sees_recipes(graphs.USER)) == (True, False)


def test_the_library_gives_the_same_rows(graph, reference):
    def rows(store, query):
        given = {"recipe": "Gratin", "food": "butter", "class": "butter"}
        values = {each.name: given.get(each.kind, each.default) for each in query.parameters}
        rounded = (
            [round(float(v), 4) if isinstance(v, int | float) else v for v in row.values()]
            for row in store.query(query.name, values)
        )
        return sorted(map(str, rounded))

    wanted = {query.name: rows(reference, query) for query in graph.queries()}
    assert [name for name, found in wanted.items() if not found] == []
    for query in graph.queries():
        assert rows(graph, query) == wanted[query.name], query.name


def test_a_marinade_that_comes_back_is_found(graph):
    assert [(row["title"], bool(row["heated"])) for row in graph.query("reused-marinade")] == [("Steak", False)]


def test_an_answer_past_the_servers_cap_is_whole_or_an_error(graph, reference, location):
    names = "SELECT ?food ?name WHERE { ?food a cg:Food ; skos:prefLabel ?name }"
    wanted = sorted(map(str, reference.query(names)))
    assert len(wanted) > servers.VIRTUOSO_ROW_CAP
    assert sorted(map(str, graph.query(names))) == wanted
    if location.endswith("/sparql"):
        with pytest.raises(StoreError, match="at most 2,000 rows"):
            graph.query(names + " ORDER BY ?name")


def test_substitutes_and_feedback(graph, reference):
    assert graph.substitute("Toast", "honey").to_json() == reference.substitute("Toast", "honey").to_json()
    graph.add_feedback("cucumber", "kohlrabi")
    assert graph.substitute("Salad", "cucumber").suggestions[0].name == "kohlrabi"


def test_replacing_and_removing_leave_nothing_behind(graph):
    before = graph.triple_counts()
    extra = {"id": "extra", "title": "Extra", "ingredients": ["1 quince", "1 fig", "1 date"], "steps": ["Chop it all."]}
    graph.ingest(extra)
    graph.annotate("Extra", top=1)
    assert graph.ingest(extra | {"ingredients": ["1 quince", "1 fig"]}).replaced == 1
    assert len(graph.flow("Extra").ingredients) == 2
    graph.remove("Extra")
    assert graph.triple_counts() == before


def test_a_large_write_goes_through_and_so_does_its_replacement(graph):
    before, pots = graph.triple_counts(), [each | {"title": f"Big {each['id']}"} for each in many(60)]
    assert graph.ingest(*pots, source="big").added == 60
    assert graph.ingest(*(each | {"servings": 2} for each in pots), source="big").replaced == 60
    graph.remove(*(each["title"] for each in pots))
    assert graph.triple_counts() == before


def test_a_backup_moves_between_kinds_of_store(graph, location, tmp_path):
    graph.backup(tmp_path / "b.zip")
    local = CookGraph(tmp_path / "local")
    local.restore(tmp_path / "b.zip")
    assert local.flow("awkward") == graph.flow("awkward")
    counts = local.triple_counts()
    assert counts == graph.triple_counts()
    graph.remove("Toast")
    graph.restore(tmp_path / "b.zip", overwrite=True)
    assert graph.triple_counts() == counts
    assert len(quads(local, "recipes")) == counts["recipes"]
