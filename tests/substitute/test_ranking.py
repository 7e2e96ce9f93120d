import subprocess
import sys

import pytest

from embed.common.arrays import unit
from kg import CookGraph, InputError, NotFoundError
from kg.diets import Diets
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.resources import bundled
from kg.substitute.model import starter
from kg.workspace.subgraphs import facts_of, flow_facts, graph_of

KNOWLEDGE = Knowledge(load_lexicon())


def names(graph, recipe, ingredient, top=3, **options):
    return [each.name for each in graph.substitute(recipe, ingredient, top=top, **options).suggestions]


def is_oil(name):
    return name.endswith(" oil") and name != "coconut oil"


def test_butter_is_replaced_by_what_does_its_job(cookbook):
    creamed = names(cookbook, "Pound Cake", "unsalted butter")
    fried = names(cookbook, "Omelette", "butter")
    greasing = names(cookbook, "Pound Cake", "1 tablespoon butter, for greasing", top=4)
    assert creamed[0] in ("margarine", "shortening")
    assert not any(map(is_oil, creamed))
    assert any(map(is_oil, fried))
    assert "cooking spray" in greasing
    assert "cooking spray" not in creamed + fried


@pytest.mark.parametrize(
    ("line", "same", "others"),
    [("1 can chickpeas", "garbanzo beans", ["white beans"]), ("1 lb shrimp", "prawns", ["scallops", "tofu"])],
)
def test_a_pantry_that_has_the_food_under_another_name_offers_that(cookbook, line, same, others):
    assert names(cookbook, {"ingredients": [line, "2 eggs"]}, line, pantry=[*others, same])[0] == same


def test_the_model_alone_offers_what_is_related_before_what_only_keeps_the_same_company(cookbook):
    recipe = {"ingredients": ["4 apples", "1 teaspoon lemon juice", "1/2 cup sugar", "1 teaspoon cinnamon"]}
    assert "vanilla extract" not in names(cookbook, recipe, "lemon juice", top=5, method="flow")


def test_egg_in_a_cake_is_not_egg_in_an_omelette(cookbook):
    in_cake = set(names(cookbook, "Banana Bread", "egg", avoid="egg"))
    in_omelette = set(names(cookbook, "Omelette", "egg", avoid="egg"))
    binders = {"applesauce", "banana", "yogurt", "ground flaxseed and water"}
    assert in_cake & binders
    assert not in_omelette & binders
    assert "chickpea flour and water" in in_omelette


def test_potato_mashed_is_not_potato_in_a_soup(cookbook):
    mashed, soup = (names(cookbook, title, "potato", top=5) for title in ("Mashed Potatoes", "potato leek soup"))
    assert set(mashed) != set(soup)
    assert "thyme" not in mashed + soup


def test_variants_and_near_duplicates_are_folded(cookbook):
    foods = KNOWLEDGE.foods
    suggestions = cookbook.substitute("Omelette", "butter", top=15).suggestions
    families = [foods.base(each.foods[0]).key for each in suggestions]
    assert len(set(families)) == len(families) >= 5
    assert not {"butter", "fat", "solid_fat"} & set(families)


def test_a_variant_is_shown_where_it_is_the_only_way_or_changes_the_amount(cookbook):
    assert names(cookbook, "Pound Cake", "salt")[0] in ("kosher salt", "sea salt")
    assert "thyme" in names(cookbook, {"ingredients": ["1 teaspoon dried thyme", "1 chicken"]}, "dried thyme")


def test_a_vague_ingredient_is_replaced_by_one_of_its_kinds(cookbook):
    (first,) = cookbook.substitute({"ingredients": ["2 cups fruit", "1 cup cream"]}, "fruit", top=1).suggestions
    assert "a kind of fruit" in first.why


def test_a_pantry_is_ranked_whole_under_its_own_names(cookbook):
    pantry = ["Thyme", "zorblat oil", "Salted Butter", "EVOO", "olive oil", "qwxz", "", "olive oil"]
    ranked = names(cookbook, "Omelette", "butter", top=50, pantry=pantry)
    assert sorted(ranked) == sorted(set(pantry) - {""})
    assert ranked.index("olive oil") < ranked.index("zorblat oil") < ranked.index("Thyme")


def test_a_pantry_longer_than_any_shortlist_is_ranked_whole(cookbook):
    pantry = [food.name for food in KNOWLEDGE.foods.all()[:450]]
    assert sorted(names(cookbook, "Omelette", "butter", top=1000, pantry=pantry)) == sorted(pantry)


def test_the_same_candidates_rank_differently_across_recipes(cookbook):
    pantry = ["olive oil", "shortening"]
    assert names(cookbook, "Pound Cake", "unsalted butter", pantry=pantry) == ["shortening", "olive oil"]
    assert names(cookbook, "Omelette", "butter", pantry=pantry) == ["olive oil", "shortening"]


@pytest.mark.parametrize(
    ("avoid", "method"), [("vegan", "blend"), ("vegan", "eatpim"), ("milk", "blend"), ("milk", "slot")]
)
def test_only_clear_foods_are_suggested(cookbook, avoid, method):
    diets = Diets(KNOWLEDGE)
    answer = cookbook.substitute("Buttermilk Pancakes", "buttermilk", top=20, avoid=avoid, method=method)
    verdicts = {
        diets.food_verdict(food, diets.avoid(avoid)).verdict for each in answer.suggestions for food in each.foods
    }
    assert verdicts == {"clear"}
    assert "read the label" in answer.notes[-1]


def test_what_is_unknown_in_a_pantry_is_not_clear(cookbook):
    assert names(cookbook, "Omelette", "butter", avoid="milk", pantry=["qwxz", "margarine", "olive oil"]) == [
        "olive oil"
    ]
    assert "Nothing in the pantry" in cookbook.substitute("Omelette", "butter", avoid="milk", pantry=["ghee"]).notes[0]


def test_the_saved_avoid_list_applies(graph):
    assert "ghee" in names(graph, "Omelette", "butter", top=10)
    graph.avoid("milk")
    assert "ghee" not in names(graph, "Omelette", "butter", top=10)


def test_a_suggestion_says_why_where_and_how_much(cookbook):
    answer = cookbook.substitute("Pound Cake", "unsalted butter")
    margarine = next(each for each in answer.suggestions if each.name == "margarine")
    assert answer.steps == (1,)
    assert (margarine.confidence, margarine.amount) == ("high", "1 cup margarine")
    assert "where it is creamed" in "; ".join(margarine.why)
    assert any(reason.startswith("offered by") for reason in margarine.why)


def test_a_swap_of_several_parts_has_an_amount_for_each(cookbook):
    recipe = {"ingredients": ["2 cups buttermilk", "2 cups flour"]}
    soured = next(each for each in cookbook.substitute(recipe, "buttermilk").suggestions if "lemon" in each.name)
    assert [food.name for food in soured.foods] == ["milk", "lemon juice"]
    assert soured.amount.endswith("milk + 2 tablespoons lemon juice")


def test_a_sprig_is_not_replaced_by_a_weight_that_no_scale_shows(tmp_path):
    question = {"recipe": {"ingredients": ["1 sprig thyme", "2 leeks"]}, "replace": "thyme"}
    (answer,) = CookGraph(tmp_path / "store").substitute_batch([question], top=5)
    assert "1 sprig rosemary" in [each.amount for each in answer.suggestions]


def test_no_amount_is_invented(cookbook):
    unmeasured = cookbook.substitute({"ingredients": ["buttermilk", "flour"]}, "buttermilk")
    without_rule = cookbook.substitute("Omelette", "butter", pantry=["thyme"])
    assert {each.amount for each in (*unmeasured.suggestions, *without_rule.suggestions)} == {None}


def test_it_says_when_nothing_is_good(cookbook):
    unknown = cookbook.substitute({"ingredients": ["1 cup qwxz", "salt"]}, "qwxz")
    hopeless = cookbook.substitute("Omelette", "butter", pantry=["thyme", "vinegar"])
    assert (unknown.suggestions, unknown.notes) == ((), ("Nothing is known to replace qwxz well here.",))
    assert "only guesses" in hopeless.notes[0]


def test_what_the_recipe_itself_offers_is_listed_but_does_not_lead(cookbook):
    recipe = {"ingredients": ["1 cup pecans or dried figs", "oats"]}
    first, *others = cookbook.substitute(recipe, "pecans", top=10).suggestions
    [own] = [each for each in others if "fig" in each.name]
    assert (first.source, own.source, own.why[0]) == ("rule", "recipe", "the recipe itself offers it")


def test_eatpim_ranks_by_the_cosine_of_the_dish_after_the_swap(cookbook):
    flow, model = cookbook.flow("Omelette"), starter().flow
    answer = cookbook.substitute("Omelette", "butter", method="eatpim")
    facts = flow_facts(flow, KNOWLEDGE.foods) | facts_of((s.foods[0] for s in answer.suggestions), KNOWLEDGE.foods)
    vectors, weights = model.nodes(graph_of(flow), facts)
    leaf, before = flow.ingredients.index(answer.ingredient), weights @ vectors
    changes = model.foods([each.foods[0].key for each in answer.suggestions], facts)
    changes -= model.foods([answer.food.key], facts)
    cosines = unit(before + weights[leaf] * changes) @ unit(before)
    assert [each.score for each in answer.suggestions] == pytest.approx(sorted(cosines, reverse=True), abs=1e-6)
    assert "butter" not in [each.name for each in answer.suggestions]


@pytest.mark.parametrize(
    ("asked", "meant"),
    [("i0", "i0"), ("butter", "i1"), ("1 tablespoon  Butter, for greasing", "i0"), ("Eggs", "i3"), ("flour", "i5")],
)
def test_ways_to_name_an_ingredient(cookbook, asked, meant):
    assert cookbook.substitute("Pound Cake", asked).ingredient.id == meant


def test_a_second_use_of_the_food_is_pointed_out(cookbook):
    assert "ask for i0" in cookbook.substitute("Pound Cake", "butter").notes[0]


@pytest.mark.parametrize(
    ("ingredient", "options", "error", "message"),
    [
        ("bitter", {}, NotFoundError, "Nearest: 'butter'"),
        (" ", {}, InputError, "must be a name"),
        ("butter", {"top": 0}, InputError, "1 or more"),
        ("butter", {"pantry": [" "]}, InputError, "pantry is empty"),
        ("butter", {"method": "eatpin"}, NotFoundError, "Nearest: 'eatpim'"),
        ("butter", {"avoid": "glutten"}, NotFoundError, "gluten"),
    ],
)
def test_bad_questions_name_their_fault(cookbook, ingredient, options, error, message):
    with pytest.raises(error, match=message):
        cookbook.substitute("Omelette", ingredient, **options)


def test_a_store_that_was_never_made_answers_and_stays_unmade(tmp_path):
    with CookGraph(tmp_path / "new") as graph:
        assert "walnut" in names(graph, {"ingredients": ["1 cup pecans", "1 cup flour"]}, "pecans")
    assert not (tmp_path / "new").exists()


def test_a_stored_recipe_loads_nothing_heavy(cookbook_folder):
    script = (
        "import sys; from kg import CookGraph; CookGraph(sys.argv[1]).substitute('Omelette', 'butter');"
        "print(*{'torch', 'pykeen', 'spacy', 'owlready2', 'rdflib', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, cookbook_folder], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""


def test_the_starter_is_small():
    assert sum(path.stat().st_size for path in bundled("starter").iterdir()) <= 15_000_000
