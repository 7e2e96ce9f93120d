"""Selecting recipes, extracting their flows, and choosing settings."""

import pytest

from kg import InputError
from kg.linked.library import select_recipes
from kg.training.settings import EVALUATION_PARTS, TRAINING_PARTS, choose
from kg.workspace.subgraphs import flow_graphs, graph_of
from kg.workspace.workspace import Workspace

CAKES = "SELECT ?recipe { ?recipe a schema:Recipe ; schema:name ?name FILTER CONTAINS(?name, 'Cake') }"


@pytest.fixture(scope="module")
def workspace(cookbook_store):
    return Workspace(cookbook_store)


def test_a_scan_gives_the_same_flows_as_reading_each(workspace):
    each = {stored.identity.id: graph_of(stored.flow) for stored in workspace.flows()}
    assert any(flow.grams and flow.until for flow in each.values())
    assert dict(flow_graphs(workspace)) == each
    for count in (1, 20):
        some = list(each)[-count:]
        assert dict(flow_graphs(workspace, some)) == {key: each[key] for key in some}


def test_a_selection_is_a_name_a_file_or_text(workspace, tmp_path):
    (file := tmp_path / "cakes.rq").write_text(CAKES, encoding="utf-8-sig")
    [cake] = select_recipes(workspace, CAKES, None).ids
    assert cake.startswith("pound-cake")
    assert select_recipes(workspace, str(file), None).ids == {cake}
    assert cake in select_recipes(workspace, "recipes-with", {"food": "egg"}).ids


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (CAKES.replace("Cake", "Zorblat"), "gives no rows"),
        ("common-foods", "none of its columns"),
        ("ASK {}", "must be a SELECT"),
        ("DELETE WHERE { ?s ?p ?o }", "must be a SELECT"),
        ("no-ovn", "no-oven"),
    ],
)
def test_a_selection_without_recipes_says_why(workspace, query, cause):
    with pytest.raises(InputError, match=cause):
        select_recipes(workspace, query, None)


def test_a_part_goes_before_a_bare_key_and_given_settings_before_the_file(tmp_path):
    (file := tmp_path / "run.toml").write_text("dimension = 20\nepochs = 9\n[offers]\nrate = 0.5")
    chosen = choose(TRAINING_PARTS, {"flow.epochs": "2", "epochs": "3", "hidden": "8,4"}, file)
    assert chosen == {
        "flow": {"dimension": 20, "epochs": 2},
        "offers": {"rate": 0.5, "hidden": (8, 4)},
        "feedback": {"hidden": (8, 4)},
    }
    assert choose(EVALUATION_PARTS, None, file)["transe"] == {"dimension": 20, "epochs": 9}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"dimensions": 3}, "Nearest: 'dimension'"),
        ({"flow.margin": 3}, "No setting 'flow.margin'"),
        ({"epochs": "many"}, "cannot be 'many'"),
        ({"epochs": "0"}, "above 0"),
        ({"dropout": "1"}, "below 1"),
        ({"learning_rate": "nan"}, "above 0"),
        ({"dimension": 10**9}, "below 4,097"),
    ],
)
def test_a_wrong_setting_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        choose(TRAINING_PARTS, given, None)


def test_evaluate_takes_a_selection_and_settings(cookbook):
    [small] = cookbook.evaluate(["popularity"], ["inductive"], select="no-oven", name="hob", settings={"epochs": 1})
    assert (sum(small.recipes.values()), small.name) == (len(list(cookbook.query("no-oven"))), "hob")
