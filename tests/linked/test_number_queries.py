"""The queries and commands about numbers, on a few recipes whose answers are plain."""

import json
from xml.etree import ElementTree

import pytest

from kg import CookGraph, Recipe
from tests.samples import printed, run

pytestmark = pytest.mark.slow


def recipe(title, lines, *steps, **more):
    return Recipe(title=title, ingredients=tuple(lines.split("|")), steps=steps, **more)


RECIPES = (
    recipe(
        "Roast",
        "1000 g chicken breasts|40 g butter|4 potatoes",
        "Marinate the chicken overnight.",
        "Dot the chicken with the butter and roast at 220C for 70 minutes.",
        "Meanwhile, bake the potatoes at 180C for 40 minutes.",
        "Serve the chicken with the potatoes.",
        servings="4",
        cuisines=("French",),
    ),
    recipe(
        "Eggs", "2 eggs|5 g butter", "Fry the eggs in the butter for 3 minutes.", servings="1", cuisines=("french",)
    ),
    recipe("Jelly", "1 cup apple juice|1 zorblat", "Boil the juice for 2 minutes. Refrigerate until set."),
    recipe("Stew", "1 onion", "Fry the onion for 5 minutes.", total_minutes=90),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    store = tmp_path_factory.mktemp("numbers")
    with CookGraph(store) as graph:
        graph.ingest(*RECIPES)
    return store


@pytest.mark.parametrize(
    ("query", "parameters", "columns", "wanted"),
    [
        ("baked-above", {}, "title degrees atLeast", [("Roast", 220, 70)]),
        ("baked-above", {"celsius": "220"}, "title", []),
        ("marinated-overnight", {}, "title duration", [("Roast", "overnight")]),
        ("ready-in", {}, "title total handsOn", [("Eggs", 5, 5)]),
        ("grams-in-a-serving", {}, "title grams", [("Roast", 10), ("Eggs", 5)]),
        ("most-protein", {}, "title protein", [("Roast", 61), ("Eggs", 13), ("Stew", 0)]),
        ("techniques-by-cuisine", {}, "cuisine recipes percent", [("french", 1, 50)] * 3),
    ],
)
def test_a_query(folder, query, parameters, columns, wanted):
    with CookGraph(folder) as graph:
        assert [tuple(row[name] for name in columns.split()) for row in graph.query(query, parameters)] == wanted


def test_side_by_side_does_not_pair_two_oven_temperatures(folder):
    with CookGraph(folder) as graph:
        assert [(row["step"], row["alongside"]) for row in graph.query("side-by-side", {"recipe": "Roast"})] == [(1, 3)]


def test_nutrition_prints_figures_and_what_is_missing(folder):
    [eggs, jelly] = printed(folder, "nutrition", "Eggs", "Jelly", "--format", "jsonl")
    assert (eggs["servings"], round(eggs["per_serving"]["kcal"]), eggs["uncounted"]) == (1, 179, [])
    assert (jelly["per_serving"], jelly["uncounted"]) == (None, ["1 zorblat"])
    text = printed(folder, "nutrition", "Jelly", "--lines")
    assert all(words in text for words in ("1 zorblat: no known weight", "may not describe", "Apple juice", "USDA"))


def test_show_scales_and_converts(folder):
    text = printed(folder, "show", "Roast", "--servings", "8", "--units", "us")
    assert all(words in text for words in ("8 potatoes", "roast at 425°F for 70 minutes", "Serves 8."))


@pytest.mark.parametrize(
    "words", [("Jelly", "--servings", "2"), ("Eggs", "--servings", "0"), ("Eggs", "--scale", "-1")]
)
def test_show_refuses_what_it_cannot_scale(folder, words):
    result = run(folder, "show", *words)
    assert (result.exit_code, result.stdout) == (1, "")


def test_the_timeline_comes_as_text_svg_and_json(folder):
    assert "Step 1 does not say how long to refrigerate" in printed(folder, "show", "Jelly", "--timeline")
    svg = ElementTree.fromstring(printed(folder, "show", "Roast", "--timeline", "--format", "svg"))
    plan = json.loads(run(folder, "show", "Roast", "--timeline", "--format", "jsonl").stdout)
    assert {each.get("data-node") for each in svg.iterfind("*[@data-node]")} == {each["id"] for each in plan["actions"]}
    assert (plan["stated_minutes"], 550 < plan["total_minutes"] < 620) == (550, True)
