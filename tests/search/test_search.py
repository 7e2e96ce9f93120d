import json

import pytest

from kg import CookGraph, InputError, NotFoundError
from tests.samples import FOODON, run

pytestmark = pytest.mark.slow


def recipe(title, ingredients, steps, **more):
    return {"title": title, "ingredients": ingredients.split("; "), "steps": [steps], **more}


RECIPES = [
    recipe("Leek Soup", "2 leeks; 4 cups water", "Simmer the leeks in the water for 20 minutes.", id="7", servings=2),
    recipe("Shepherd’s Pie", "1 leek; 1 lb lamb; 2 tbsp flour", "Braise everything for 2 hours.", id="17", servings=2),
    recipe(
        "Crème brûlée", "2 cups heavy cream; 4 egg yolks", "Bake for 40 minutes.", description="Nut-free, of Paris."
    ),
    recipe("Toastie", "2 slices bread; 50 g cheddar; 4 mushrooms", "Fry everything in a skillet.", id="lunch-a"),
    recipe("Odd Greens", "1 leek; 1 zorblat", "Saute the leek and the zorblat."),
    recipe("7 Minute Eggs", "2 eggs", "Boil the eggs for 7 minutes."),
    recipe("1970s Eggplant", "1 eggplant", "Roast the eggplant."),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("search")
    with CookGraph(made) as graph:
        graph.load_foodon(FOODON)
        graph.ingest(*RECIPES)
    return made


@pytest.fixture(scope="module")
def kitchen(folder):
    with CookGraph(folder) as graph:
        yield graph


def titles(graph, words="", **filters):
    return [hit.title for hit in graph.search(words, **filters).recipes]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("leek", ["Leek Soup", "Odd Greens", "Shepherd’s Pie"]),
        ("LEEKS", ["Leek Soup", "Odd Greens", "Shepherd’s Pie"]),
        ("creme brulee", ["Crème brûlée"]),
        ("cre\u0300me brû", ["Crème brûlée"]),
        ("shepherd's pies", ["Shepherd’s Pie"]),
        ("7", ["7 Minute Eggs"]),
        ("17", []),
        ("lunch", []),
        ("lunch-a", ["Toastie"]),
        ("eggs", ["7 Minute Eggs", "Crème brûlée", "1970s Eggplant"]),
        ("aubergines", ["1970s Eggplant"]),
        ("cheese", ["Toastie"]),
        ("FOODON:03000287", ["Toastie"]),
        ("braised", ["Shepherd’s Pie"]),
        ("fried", ["Odd Greens", "Toastie"]),
        ("frying pan", ["Toastie"]),
        ("paris", ["Crème brûlée"]),
        ("a gluten-free recipe with leeks", ["Leek Soup", "Odd Greens"]),
        ("leeks without lamb", ["Leek Soup", "Odd Greens"]),
        ("leeks without lamb or wheat", ["Leek Soup", "Odd Greens"]),
        ("mushroom and lamb free leeks", ["Leek Soup", "Odd Greens"]),
        ("milk, egg and nut free soup", ["Leek Soup"]),
        ("nuts", []),
        ("astie", ["Toastie"]),
        ("no bake", []),
        ("%%", []),
    ],
)
def test_words(kitchen, words, found):
    results = kitchen.search(words)
    assert ([] if results.is_approximate else [hit.title for hit in results.recipes]) == found


@pytest.mark.parametrize(
    ("words", "found", "understood"),
    [
        ("something with leeks and lamb", ["Shepherd’s Pie"], []),
        ("non-dairy eggplant", ["1970s Eggplant"], ["non-dairy: avoiding milk"]),
        ("eggless soup", ["Leek Soup"], ["eggless: avoiding egg"]),
        ("aubergene", ["1970s Eggplant"], ["aubergene: taken as aubergine"]),
        ("lamb in less than 3 hours", ["Shepherd’s Pie"], ["in less than 3 hours: at most 180 minutes"]),
        ("lamb under 30 minutes", [], ["under 30 minutes: at most 30 minutes"]),
        ("quick lamb", [], ["quick: at most 30 minutes"]),
        ("7 minute eggs", ["7 Minute Eggs"], []),
        ("low sodium soup", ["Leek Soup"], ["low sodium: at most 300 mg of sodium a serving"]),
        ("soup, 20 calories or less", [], ["20 calories or less: at most 20 kcal a serving"]),
        ("leeks with over 25 g protein", ["Shepherd’s Pie"], ["over 25 g protein: at least 25 g of protein a serving"]),
        ("leeks that don't have lamb", ["Leek Soup", "Odd Greens"], ["without lamb: avoiding lamb"]),
        ("without eggs or lamb, leeks", ["Leek Soup", "Odd Greens"], ["without eggs or lamb: avoiding egg, lamb"]),
        ("leeks -lamb", ["Leek Soup", "Odd Greens"], ["without lamb: avoiding lamb"]),
        ("leeks for a wheat allergy", ["Leek Soup", "Odd Greens"], ["wheat free: avoiding wheat"]),
        ("easy vegan leek dinner", ["Leek Soup", "Odd Greens"], ["vegan: the diet"]),
        ("toastie without mushroms", [], ["mushroms: taken as mushroom", "without mushroom: avoiding mushroom"]),
    ],
)
def test_plain_words(kitchen, words, found, understood):
    results = kitchen.search(words)
    assert ([hit.title for hit in results.recipes], list(results.understood)) == (found, understood)


def test_an_empty_result_names_its_filter(kitchen):
    assert kitchen.search("lamb", max_minutes=5).notes[0].endswith("at most 5 minutes.")
    assert kitchen.search("lamb", avoid="vegetarian").notes[0].endswith("suit: vegetarian.")


def test_the_nearest_stand_in_but_what_is_avoided_is_never_relaxed(kitchen):
    found = kitchen.search("lamb casserole")
    assert (found.is_approximate, found.recipes[0].title) == (True, "Shepherd’s Pie")
    assert "Shepherd’s Pie" not in titles(kitchen, "lamb casserole without gluten")
    assert titles(kitchen, "lamb casserole without zorblats") == titles(kitchen, "I can't eat zorblats") == []


def test_what_is_in_the_kitchen(graph):
    graph.ingest(
        recipe("Fried Leeks", "2 leeks; 1 tbsp butter; salt; 1 tsp capers (optional)", "Fry the leeks in the butter."),
        recipe(
            "Gratin", "2 leeks; 50 g cheese; 1 cup heavy cream; 1 tbsp plain flour; 1 tsp nutmeg", "Bake everything."
        ),
    )
    first, second = graph.search(have=["leek", "cheddar"]).recipes
    assert (first.missing, list(first.swaps), second.missing) == ((), ["butter"], ("heavy cream", "nutmeg"))
    assert graph.search("fried", have="leek", avoid="oil", worst="conflict").recipes[0].missing == ("butter",)


def test_a_hit_says_what_found_it(kitchen):
    assert kitchen.search("cheese fry").recipes[0].matched == ("cheddar", "fry")


def test_only_a_whole_id_matches(kitchen):
    own = kitchen.find("Toastie")
    assert (titles(kitchen, own), titles(kitchen, own[-8:])) == (["Toastie"], [])


def test_filters(kitchen):
    assert titles(kitchen, foods=["leeks", "lamb"]) == ["Shepherd’s Pie"]
    assert titles(kitchen, classes="FOODON_03000287", techniques="fry") == ["Toastie"]
    assert titles(kitchen, "leek", max_minutes=60)[0] == "Leek Soup"
    assert "Shepherd’s Pie" not in titles(kitchen, "leek", max_minutes=60)
    assert titles(kitchen, "leek", at_most={"kcal": 200}) == ["Leek Soup"]
    assert titles(kitchen, "leek", at_least={"protein_g": 25}) == ["Shepherd’s Pie"]
    light = {hit.title: hit.serves_estimated for hit in kitchen.search(at_most={"kcal": 200}).recipes}
    assert (light["Leek Soup"], light["7 Minute Eggs"], "Shepherd’s Pie" in light) == (False, True, False)


@pytest.mark.parametrize("avoid", [["gluten"], ["mushroom"], ["vegetarian", "leek"]], ids=" ".join)
def test_verdicts_are_those_of_check(kitchen, avoid):
    everything = kitchen.search(avoid=avoid, worst="conflict").recipes
    checked = {hit.title: kitchen.check(hit.id, avoid).verdict for hit in everything}
    assert {hit.title: hit.verdict for hit in everything} == checked
    clear = [title for title, verdict in checked.items() if verdict == "clear"]
    found = kitchen.search(avoid=avoid)
    assert ([hit.title for hit in found.recipes], found.unsuitable) == (clear, len(RECIPES) - len(clear))
    possible = [(hit.title, hit.verdict) for hit in kitchen.search(avoid=avoid, worst="unknown").recipes]
    assert possible == [each for each in checked.items() if each[1] != "conflict"]
    assert titles(kitchen, avoid=avoid, limit=1, offset=1) == clear[1:2]


@pytest.mark.parametrize(
    ("filters", "error", "words"),
    [
        ({"foods": "leeek"}, NotFoundError, "'leek'"),
        ({"techniques": "braize"}, NotFoundError, "'braise'"),
        ({"avoid": "glutten"}, NotFoundError, "'gluten'"),
        ({"at_most": {"calories": 1}}, NotFoundError, "kcal"),
        ({"max_minutes": float("nan")}, InputError, "0 or more"),
    ],
)
def test_a_bad_filter_is_refused(kitchen, filters, error, words):
    with pytest.raises(error, match=words):
        kitchen.search(**filters)


def test_a_search_sees_each_write(graph):
    assert titles(graph, "leek") == []
    graph.ingest({"title": "Greens", "ingredients": ["1 leek"]})
    assert titles(graph, "leek") == ["Greens"]
    graph.avoid("leek")
    assert (titles(graph), titles(graph, worst="unknown")) == (["Greens"], [])


def test_a_plain_search_gives_the_verdicts_of_the_households_list(stocked):
    stocked.avoid("milk")
    assert [hit.verdict for hit in stocked.search("toast").recipes] == ["conflict"]


def test_the_compiled_index_serves_other_processes_until_the_next_write(stocked, store, monkeypatch):
    assert titles(stocked, "toast") == ["Toast"]
    with monkeypatch.context() as patch, CookGraph(store) as other:
        patch.setattr("kg.workspace.catalogue._columns", None)
        assert titles(other, "toast") == ["Toast"]
    stocked.remove("Toast")
    with CookGraph(store) as other:
        assert "Toast" not in titles(other)


def test_the_command(folder):
    result = run(folder, "list", "leeks", "--avoid", "gluten", "--at-most", "kcal=200", "--max-minutes", "60")
    head, row = result.stdout.splitlines()
    assert (head.split(), row.split()[1:4]) == (
        ["id", "title", "verdict", "minutes", "kcal"],
        ["Leek", "Soup", "clear"],
    )
    result = run(folder, "list", "--food", "leek", "--avoid", "gluten", "--format", "jsonl")
    assert (json.loads(result.stdout)["source_id"], "Left out 2 recipes" in result.stderr) == ("7", True)
    assert run(folder, "list", "--at-most", "kcal=few").exit_code == 2
