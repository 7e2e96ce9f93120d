"""Named training runs: side by side in the store, and on record in the graph."""

import json
import shutil

import pytest

from kg import CookGraph, InputError, NotFoundError
from kg.substitute.model import starter
from tests.samples import run

pytestmark = pytest.mark.slow
RECORDS = "SELECT ?id { ?model cg:recipeCount ?count ; dcterms:identifier ?id }"


@pytest.fixture(scope="module")
def trained(cookbook_store, tmp_path_factory):
    folder = shutil.copytree(cookbook_store, tmp_path_factory.mktemp("models") / "store")
    options = ("--select", "no-oven", "--name", "hob", "--set", "dimension=12", "--set", "epochs=1")
    assert "began from nothing" in run(folder, "train", *options).stdout
    said = run(folder, "train", "--no-use", "--set", "epochs=1", "--set", "flow.learning_rate=3").stdout
    assert "No epoch beat the start" in said
    return folder


@pytest.fixture
def graph(trained, tmp_path):
    with CookGraph(shutil.copytree(trained, tmp_path / "store")) as opened:
        yield opened


def test_runs_are_listed_shown_and_compared(trained, graph):
    listed = [json.loads(line) for line in run(trained, "models", "list", "--format", "jsonl").stdout.splitlines()]
    hob, everything = len(list(graph.query("no-oven"))), graph.search().total
    assert [(each["name"], each["recipes"], each["in_use"]) for each in listed] == [
        ("default", everything, False),
        ("hob", hob, True),
    ]
    assert "dimension 12" in run(trained, "models", "show").stdout
    assert graph.compare_models("hob", "default")["flow.settings.dimension"] == [12, 128]
    assert "cannot be compared" in run(trained, "models", "compare", "hob", "starter").stdout
    assert {graph.vectors(part=part).array.shape[1] for part in ("slot", "dish", "eatpim")} == {12}
    assert len(graph.vectors("recipes")) == everything


def test_the_graph_has_the_query_and_typed_settings(graph):
    [row] = graph.query("""SELECT ?query ?dimension ?mrr {
        ?model cg:modelName "hob" ; cg:selectionQuery ?query ; dcterms:hasPart ?part .
        ?part dcterms:identifier "flow" ; cg:hasSetting [ rdfs:label "dimension" ; rdf:value ?dimension ] ;
            cg:hasScore [ rdfs:label "validation_mrr" ; rdf:value ?mrr ] FILTER (?dimension < 13) }""")
    mrr = graph.model("hob").parts["flow"]["scores"]["validation_mrr"]
    assert row == {"query": graph.sparql("no-oven"), "dimension": 12, "mrr": pytest.approx(mrr)}


def test_a_removed_run_stays_on_record_while_an_annotation_cites_it(graph, tmp_path):
    hob, default = graph.model("hob").id, graph.model("default").id
    assert graph.substitute("Omelette", "butter", save=True).model == graph.status().model == hob
    graph.use_model("default")
    assert graph.substitute("Omelette", "butter").model == graph.status().model == default
    graph.remove_model("hob")
    assert {row["id"] for row in graph.query(RECORDS)} == {hob, default}
    graph.remove_model("default")
    assert [row["id"] for row in graph.query(RECORDS)] == [hob]
    assert (graph.substitute("Omelette", "butter").model, graph.status().model) == (starter().id, None)
    assert not list((tmp_path / "store").glob("models/model-*"))


def test_wrong_names_change_nothing(graph):
    before = graph.models()
    for name in ("starter", "../up", "", "a b"):
        with pytest.raises(InputError, match="cannot be called"):
            graph.train(name=name)
    for action in (graph.use_model, graph.remove_model, graph.model):
        with pytest.raises(NotFoundError, match="Nearest: 'hob'"):
            action("hobb")
    assert graph.models() == before
