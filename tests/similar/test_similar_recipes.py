"""Similar recipes: for stored and unseen recipes, for descriptions, and as RDF."""

import json
import shutil
import subprocess
import sys

import pytest

from kg import CookGraph, InputError
from kg.resources import bundled
from kg.workspace import recipe_vectors as index
from tests.samples import SALAD, TOAST, run

CAKE = {
    "title": "Beef Stew",
    "ingredients": ["200 g butter", "200 g sugar", "4 eggs", "200 g flour"],
    "steps": ["Cream the butter and sugar.", "Beat in the eggs, fold in the flour, and bake at 180C for 45 minutes."],
}


def titles(result):
    return [each.title for each in result.similar]


@pytest.fixture
def writable(cookbook_store, tmp_path):
    with CookGraph(shutil.copytree(cookbook_store, tmp_path / "copy")) as graph:
        yield graph


def test_a_stir_fry_finds_the_other_asian_dishes_first(cookbook):
    assert set(titles(cookbook.similar("Pad Thai", top=3))) == {"Tofu Stir-Fry", "Egg Fried Rice", "Thai Green Curry"}


def test_similar_recipes_come_in_order_and_say_what_they_share(cookbook):
    result = cookbook.similar("Pad Thai", top=100)
    assert "stir fry" in next(each for each in result.similar if each.title == "Tofu Stir-Fry").shared_actions
    assert cookbook.similar("Hummus").similar[0].shared_foods[0] == "chickpea"
    assert [each.score for each in result.similar] == sorted((each.score for each in result.similar), reverse=True)


def test_an_unseen_recipe_is_placed_by_its_flow_and_not_by_its_title(cookbook):
    assert set(titles(cookbook.similar(CAKE, top=2))) == {"Pound Cake", "Victoria Sponge"}
    assert cookbook.similar(CAKE).similar == cookbook.similar(CAKE | {"title": ""}).similar


def test_the_file_of_a_stored_recipe_gives_what_the_stored_one_does(cookbook):
    assert cookbook.similar(bundled("cookbook") / "hummus.md").similar == cookbook.similar("Hummus").similar


def test_avoid_lists_exactly_the_nearest_clear_recipes(cookbook):
    ranked = cookbook.similar("Pound Cake", top=1000).similar
    clear = [each.title for each in ranked if cookbook.check(each.id, "egg").verdict == "clear"]
    assert len(ranked) == cookbook.search().total - 1 > len(clear) and "Odd" not in clear
    assert titles(cookbook.similar("Pound Cake", top=1000, avoid="egg")) == clear
    [among_all] = (each for each in cookbook.similar_all(top=3, avoid="egg") if each.title == "Pound Cake")
    assert titles(among_all) == clear[:3]


def test_all_agrees_with_one_at_a_time(cookbook, cookbook_store):
    lines = run(cookbook_store, "similar", "--all", "--top", "2", "--format", "jsonl").stdout.splitlines()
    found = {each["title"]: [other["title"] for other in each["similar"]] for each in map(json.loads, lines)}
    assert len(found) == cookbook.search().total
    assert all(found[name] == titles(cookbook.similar(name, top=2)) for name in ("Scones", "Miso Soup"))


def test_a_description_finds_the_dish_and_names_the_words_it_lacks(cookbook):
    result = cookbook.similar_to_text("zorblat chocolate cookies")
    assert (titles(result)[0], result.unknown_words) == ("Chocolate Chip Cookies", ("zorblat",))
    with pytest.raises(InputError, match="knows no word"):
        cookbook.similar_to_text("zorblat 42")


@pytest.mark.slow
def test_the_cache_follows_the_store_and_reads_only_what_changed(stocked, store, monkeypatch):
    assert titles(stocked.similar(TOAST["title"])) == [SALAD["title"]]
    read, flow_graphs = [], index.flow_graphs
    monkeypatch.setattr(
        index, "flow_graphs", lambda workspace, ids: read.append(len(ids)) or flow_graphs(workspace, ids)
    )
    stocked.similar(TOAST["title"])
    stocked.ingest(CAKE)
    stocked.remove(SALAD["title"])
    assert (titles(stocked.similar(TOAST["title"])), read) == (["Beef Stew"], [1])
    for cache in (store / "cache").glob("recipes-*"):
        cache.write_bytes(b"half a file")
    assert titles(stocked.similar(TOAST["title"])) == ["Beef Stew"]


@pytest.mark.slow
def test_saved_neighbours_replace_earlier_ones_and_go_with_their_recipe(writable):
    def saved():
        return [row["title"] for row in writable.query("similar-recipes", {"recipe": "Pound Cake"})]

    writable.similar_all(top=3, save=True)
    writable.similar_all(top=2, save=True)
    first, second = titles(writable.similar("Pound Cake", top=2))
    assert saved() == [first, second]
    writable.remove(first)
    assert saved() == [second]


@pytest.mark.parametrize("words", [[], ["Hummus", "--all"], ["Hummus", "--save"], ["Hummus", "--top", "0"]])
def test_wrong_usage(cookbook_store, words):
    assert run(cookbook_store, "similar", *words).exit_code == 2


@pytest.mark.slow
def test_it_loads_nothing_heavy(cookbook_store):
    script = (
        "import sys, kg; kg.CookGraph(sys.argv[1]).similar('Hummus'); "
        "assert not {'torch', 'pykeen', 'spacy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, cookbook_store], check=True)
