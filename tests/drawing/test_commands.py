import json
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import pytest

from kg import CookGraph
from tests import samples


@pytest.fixture(scope="module")
def store(tmp_path_factory, make_flow):
    folder = tmp_path_factory.mktemp("kitchen") / "store"
    tart = make_flow(
        ["2 eggs", "1 cup flour"], "cut_in i0 i1", "transfer a0", "blind_bake a1", "slice a2", title="Tart"
    )
    tart = replace(tart, actions=tuple(replace(each, heats=each.action == "blind_bake") for each in tart.actions))
    mousse = make_flow(["4 egg whites", "100 g chocolate"], "melt i1", "whip i0", "fold a0 a1", title="Mousse")
    unknown = make_flow(["1 egg", "1 cup milk"], "combine i0 i1", title="No steps")
    unknown = replace(
        unknown,
        recipe=replace(unknown.recipe, steps=()),
        actions=(replace(unknown.actions[0], step=None, verb=None),),
    )
    with CookGraph(folder) as graph:
        graph.ingest(tart, mousse, unknown)
    return folder


@pytest.fixture
def run(store):
    return partial(samples.run, store)


def rows(result, *names):
    bindings = json.loads(result.stdout)["results"]["bindings"]
    return [tuple(row[name]["value"] for name in names) for row in bindings]


def test_show_draws_in_the_terminal(run):
    assert "● blind bake" in run("show", "Tart").stdout


def test_show_writes_a_file(run, tmp_path):
    result = run("show", "Tart", "--format", "svg", "--output", str(tmp_path / "tart.svg"))
    assert (result.exit_code, result.stdout) == (0, "")
    assert ElementTree.parse(tmp_path / "tart.svg").getroot()[0].text == "Flow graph of Tart"


@pytest.mark.parametrize("command", ["show", "states"])
def test_an_unknown_recipe_is_an_error(run, command):
    result = run(command, "Zorblat")
    assert result.exit_code == 1
    assert "Zorblat" in result.stderr


def test_states_prints_a_grid_or_a_line_for_each_ingredient(run):
    assert "folded with chocolate" in run("states", "Mousse").stdout
    lines = map(json.loads, run("states", "Mousse", "--format", "jsonl").stdout.splitlines())
    assert [(line["name"], line["heated"]) for line in lines] == [("egg white", False), ("chocolate", True)]


def test_never_heated_finds_raw_egg_only(run):
    assert rows(run("query", "never-heated", "--format", "json"), "title", "line") == [("Mousse", "4 egg whites")]


def test_sparql_gives_the_same_states_as_the_api(run, store):
    found = rows(
        run("query", "ingredient-states", "--param", "recipe=Tart", "--format", "json"), "line", "step", "state"
    )
    with CookGraph(store) as graph:
        expected = [(each.text, str(c.step + 1), c.label) for each in graph.states("Tart") for c in each.changes]
    assert found == expected
    assert [state for _, _, state in found[:3]] == ["rubbed in", "baked", "sliced"]
