import json
from itertools import combinations
from xml.etree import ElementTree

import pytest

from kg import CookGraph, InputError
from kg.flow.planning import Planner
from kg.foods.knowledge import Knowledge
from tests.samples import printed, run

pytestmark = pytest.mark.slow

ROAST = ("Roast", "1 whole chicken|1 onion, chopped", "Roast the chicken and onion at 220C for 60 minutes. Carve.")
GRATIN = (
    "Gratin",
    "1 kg potatoes|2 onions, chopped|300 ml cream",
    "Bake the potatoes, onions and cream at 160C for 50 minutes.",
)
ROOTS = ("Roots", "500 g carrots|1 tbsp oil", "Toss the carrots with the oil. Roast at 210C for 30 minutes.")
STEAK = ("Steak", "2 steaks|25 g butter", "Fry the steaks in the butter for 8 minutes.")
SALAD = ("Salad", "2 tomatoes|1 tbsp oil", "Slice the tomatoes and toss them with the oil.")


@pytest.fixture
def planned(parsed, lexicon):
    def plan(*dishes, **options):
        planner = Planner(Knowledge(lexicon), **options)
        for title, lines, *steps in dishes:
            planner.add(parsed(lines, *steps, servings="4", title=title), lambda *_: None)
        return planner.plan()

    return plan


def timed(plan):
    """By dish, the start and end of its timed action, counted back from serving."""
    total = plan.total_minutes
    return {each.recipe: (each.start - total, each.end - total) for each in plan.actions if each.timed}


def test_dishes_finish_together_and_the_cook_does_one_thing_at_a_time(planned):
    plan = planned(ROOTS, SALAD, STEAK, serve_at="7pm")
    assert timed(plan) == {"Roots": (-30, 0), "Steak": (-8, 0)}
    assert [row.at for row in plan.instructions if row.text.startswith(("Roast", "Fry"))] == ["18:30", "18:52"]
    work = [each for each in plan.actions if each.attended]
    assert all(one.end <= other.start for one, other in combinations(work, 2) if one.end > one.start < other.start)


def test_an_oven_clash_is_resolved_and_named(planned):
    plan = planned(ROAST, GRATIN)
    assert timed(plan)["Gratin"][1] + 12 <= timed(plan)["Roast"][0]
    assert plan.notes[0] == "Gratin (160C) cannot share the oven with Roast (220C), so it goes in first."
    assert "Gratin comes off the heat" in plan.notes[1]


def test_near_temperatures_share_an_oven_that_is_heated_once(planned):
    plan = planned(ROAST, ROOTS)
    assert timed(plan)["Roots"] == (-30, 0)
    assert [row.text for row in plan.instructions if "oven" in row.text] == ["Heat the oven to 220C."]


def test_a_second_oven_and_a_second_cook_are_used(planned):
    assert timed(planned(ROAST, GRATIN, ovens=2))["Gratin"] == (-50, 0)
    assert timed(planned(STEAK, STEAK, cooks=2)) == {"Steak": (-8, 0), "Steak (2)": (-8, 0)}


def test_a_sauce_that_is_finished_in_a_pan_does_not_wait_for_a_dish_from_the_oven(planned):
    steps = "Fry the shrimp for 5 minutes.", "Meanwhile, boil the pasta for 10 minutes.", "Serve both together."
    plan = planned(("Pasta", "200 g shrimp|200 g pasta", *steps), GRATIN, SALAD)
    [fried] = [each for each in plan.actions if each.action == "fry"]
    assert plan.total_minutes - fried.end <= 5


def test_like_preparation_is_done_once(planned):
    rows = planned(ROAST, GRATIN).instructions
    assert [row.text for row in rows if "chop" in row.text.lower()] == ["Chop 3 onions, for Roast and Gratin."]


def test_a_long_cold_wait_is_not_started_at_night(planned):
    jelly = ("Jelly", "500 ml apple juice|10 g gelatin", "Mix the juice and gelatin. Chill for 8 hours.")
    assert planned(jelly, serve_at="12:00").instructions[-1].at == "21:00 -1d"
    assert planned(jelly, serve_at="19:00").instructions[-1].at == "11:00"


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ("1 onion", "1 cup chopped onion", ["3 onions"]),
        ("2 egg yolks|3 egg whites", "1 egg", ["4 eggs"]),
        ("zest of 1 lemon", "4 tbsp lemon juice", ["2 lemons"]),
        ("3 cloves garlic", "2 cloves garlic", ["1 head garlic"]),
        ("200 g flour", "1 cup flour", ["325 g flour"]),
        ("1 cup flour", "1 lb flour", ["1 ½ lb flour"]),
        ("250 ml milk", "2 tbsp milk|1 litre water", ["300 ml milk"]),
        ("1 (400 g) can chickpeas", "1 (400 g) can chickpeas", ["2 cans chickpeas (400 g each)"]),
        ("1 (400 g) can chickpeas", "100 g dried chickpeas", ["1 can chickpeas (400 g)", "100 g dried chickpeas"]),
        ("2 tbsp chopped parsley", "1 tsp dried thyme", ["1 bunch parsley", "1 tsp dried thyme"]),
        ("1 tsp salt", "salt, to taste", ["1 tsp salt, and a little more"]),
        ("2/3 tsp cumin|1/3 eggplant", "7 tsp soy sauce", ["1 eggplant", "¾ tsp cumin", "3 tbsp soy sauce"]),
        ("2 zorblats", "1 zorblat", ["3 zorblats"]),
    ],
)
def test_the_shopping_list_sums_a_food_in_units_that_shops_sell(planned, one, other, wanted):
    assert [item.text for item in planned(("A", one, "Mix."), ("B", other, "Mix.")).shopping] == wanted


def test_the_shopping_list_comes_after_scaling(planned):
    items = {item.food: (item.grams, item.text, item.recipes) for item in planned(ROAST, GRATIN, servings=8).shopping}
    assert items["onion"] == (660, "6 onions", ("Roast", "Gratin"))


def test_the_dishes_are_adapted_and_what_is_left_is_named(graph):
    mash = {
        "title": "Mash",
        "ingredients": ["1 kg potatoes", "50 g butter"],
        "steps": ["Mash the potatoes and butter."],
    }
    odd = {"title": "Odd", "ingredients": ["1 zorblat"], "steps": ["Boil the zorblat."]}
    graph.avoid("milk")
    plan = graph.plan(mash, odd)
    assert "butter" not in [item.food for item in plan.shopping]
    assert ([each.split(":")[0] for each in plan.swaps], [each.split(":")[0] for each in plan.unsolved]) == (
        ["Mash"],
        ["Odd"],
    )
    assert "NOT CLEAR" in graph.draw_timeline(plan)


def test_a_linked_recipe_is_made_first_and_bought_for(store, tmp_path):
    page = "# {}\n\nServes 4\n\n## Ingredients\n\n- {}\n- {}\n\n## Method\n\n1. {}\n"
    (tmp_path / "Dough.md").write_text(
        page.format("Dough", "500 g flour", "300 g water", "Knead. Let rise for 1 hour.")
    )
    (tmp_path / "Pizza.md").write_text(
        page.format(
            "Pizza", "400 g [dough](Dough.md)", "2 tomatoes", "Top the dough with the tomatoes. Bake for 10 minutes."
        )
    )
    with CookGraph(store) as graph:
        plan = graph.plan(tmp_path / "Pizza.md")
        assert graph.nutrition(tmp_path / "Pizza.md").total["kcal"] > 900
    assert [item.text for item in plan.shopping] == ["2 tomatoes", "250 g flour"]
    assert timed(plan)["Dough"][1] <= timed(plan)["Pizza"][0]


def test_a_plan_comes_as_text_svg_and_json(cookbook_store):
    words = ("plan", "Roast Chicken", "Mashed Potatoes", "--serve-at", "19:00")
    plan = json.loads(run(cookbook_store, *words, "--format", "jsonl").stdout)
    assert {"recipe", "action", "start", "end"} <= set(plan["actions"][0])
    assert max(each["end"] for each in plan["actions"]) == plan["total_minutes"]
    svg = "".join(ElementTree.fromstring(printed(cookbook_store, *words, "--format", "svg")).itertext())
    assert all(item["text"] in svg for item in plan["shopping"])
    assert "- 1 whole chicken" in printed(cookbook_store, *words)


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (0, {}, "from 1 to 30 recipes"),
        (31, {}, "from 1 to 30 recipes"),
        (1, {"serve_at": "25:00"}, "not a time of day"),
        (1, {"cooks": 0}, "from 1 to 10 cooks"),
        (1, {"servings": -1}, "above 0"),
        (1, {"units": "cubits"}, "no units"),
    ],
)
def test_what_cannot_be_planned_is_refused(cookbook, count, options, message):
    with pytest.raises(InputError, match=message):
        cookbook.plan(*["Hummus"] * count, **options)
