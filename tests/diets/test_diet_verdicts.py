"""Verdicts on lines and foods. The cases in lines.tsv are model-labelled."""

import csv
from pathlib import Path

import pytest

from kg.core.errors import InputError, NotFoundError
from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe
from kg.diets import Diets, verdict_triples
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines
from kg.vocabulary import CG, DIET, OBO, PREFIXES

CASES = list(csv.reader(Path(__file__).with_name("lines.tsv").read_text("utf-8").splitlines(), delimiter="\t"))[1:]

OWN_FOODS = """
food:zorblat a cg:Food ; skos:prefLabel "zorblat" ; skos:broader food:vegetable .
food:zorblat_cheese a cg:Food ; skos:prefLabel "zorblat cheese" ; skos:broader food:cheese .
food:glim a cg:Food, cg:SimpleFood ; skos:prefLabel "glim" ; cg:madeFrom food:almond .
food:typo a cg:Food, cg:SimpleFood ; skos:prefLabel "typo" ; cg:contains diet:mlik .
food:blend a cg:Food, cg:SimpleFood ; skos:prefLabel "zorblend" ; cg:madeFrom food:zorblat .
food:yin a cg:Food, cg:SimpleFood ; skos:prefLabel "yin" ; cg:madeFrom food:yang .
food:yang a cg:Food, cg:SimpleFood ; skos:prefLabel "yang" ; cg:madeFrom food:yin ; cg:contains diet:egg .
food:snorvel a cg:Food ; skos:prefLabel "snorvel" ; skos:closeMatch obo:FOODON_90000001 .
diet:nightshade a cg:Allergen ; skos:prefLabel "nightshade" .
food:tomato cg:contains diet:nightshade .
diet:ours a cg:Diet ; skos:prefLabel "ours" ; cg:excludes diet:shellfish, food:pork .
"""


def extended(folder, turtle, foodon=None):
    path = folder / "own.ttl"
    path.write_text("".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items()) + turtle)
    return Knowledge(load_lexicon([path]), foodon)


@pytest.fixture(scope="module")
def own_knowledge(tmp_path_factory):
    return extended(tmp_path_factory.mktemp("own"), OWN_FOODS)


@pytest.mark.parametrize(("avoid", "expected", "line"), CASES)
def test_lines(plain_knowledge, avoid, expected, line):
    diets = Diets(plain_knowledge)
    ingredients = tuple(read_lines([line], plain_knowledge.lexicon))
    flow = Flow(recipe=Recipe(ingredients=(line,)), ingredients=ingredients, equipment=(), actions=())
    verdict = diets.check(flow, diets.avoid(avoid)).verdict
    assert verdict in (("conflict", "unknown") if expected == "not clear" else (expected,))


@pytest.mark.parametrize(
    ("name", "avoid", "expected"),
    [
        ("zorblat", "milk", "unknown"),
        ("zorblat carrot", "milk", "unknown"),
        ("apple carrot", "milk", "unknown"),
        ("zorblat cheese", "milk", "conflict"),
        ("sauce", "milk", "unknown"),
        ("low-sodium tomato sauce", "milk", "clear"),
        ("purple cauliflower", "vegan", "clear"),
        ("low-fat salsa", "milk", "unknown"),
        ("gluten-free penne", "gluten", "clear"),
        ("gluten-free penne", "soy", "unknown"),
        ("gluten-free zorblat", "gluten", "unknown"),
        ("gluten-free baking powder", "milk", "clear"),
        ("gluten-free soy sauce", "soy", "conflict"),
        ("vegan pesto", "milk", "clear"),
        ("vegan pesto", "tree-nut", "conflict"),
        ("vegetarian parmesan", "vegetarian", "clear"),
        ("vegetarian parmesan", "vegan", "conflict"),
        ("mock duck", "vegetarian", "unknown"),
        ("beef tenderloin medallions", "milk", "clear"),
        ("yellow teardrop tomatoes", "vegan", "clear"),
        ("whole wheat elbow macaroni", "milk", "clear"),
        ("dried sweetened cranberries", "gluten", "clear"),
        ("dried papaya", "sulphite", "unknown"),
        ("stewed apple", "milk", "unknown"),
        ("stewed apple", "peanut", "clear"),
        ("fat-free ranch dressing", "peanut", "clear"),
        ("raspberry walnut vinaigrette", "tree-nut", "conflict"),
        ("thai salad dressing", "peanut", "unknown"),
        ("bang bang chicken", "peanut", "unknown"),
        ("orange chicken", "sesame", "unknown"),
        ("stuffed dates", "tree-nut", "unknown"),
        ("apple crumble", "tree-nut", "unknown"),
        ("dessicated coconut", "milk", "clear"),
    ],
)
def test_names_that_the_lexicon_lacks(verdict_on, name, avoid, expected):
    assert verdict_on(name, avoid) == expected


@pytest.mark.parametrize(
    ("name", "avoid", "expected"),
    [
        ("ketchup", "tomato", "conflict"),
        ("cherry tomato", "tomatoes", "conflict"),
        ("barbecue sauce", "tomato", "unknown"),
        ("vegetable", "tomato", "unknown"),
        ("carrot", "tomato", "clear"),
        ("nut butter", "almond", "unknown"),
        ("rice flour", "wheat", "clear"),
        ("rye", "wheat", "clear"),
        ("brandy", "alcohol", "conflict"),
        ("split peas", "peas", "conflict"),
        ("sugar snap peas", "peas", "conflict"),
        ("chickpeas", "peas", "clear"),
        ("peanut butter", "legumes", "conflict"),
        ("green beans", "legumes", "conflict"),
        ("tamarind", "legumes", "conflict"),
        ("mixed nuts", "legumes", "unknown"),
        ("oil", "sunflower seeds", "unknown"),
        ("veal stock", "beef", "conflict"),
        ("suet", "beef", "conflict"),
        ("mutton", "lamb", "conflict"),
        ("chicken", "beef", "clear"),
        ("cheddar", "beef", "clear"),
        ("green onions", "onion", "conflict"),
        ("chives", "allium", "conflict"),
        ("garlic powder", "allium", "conflict"),
        ("herbs", "allium", "unknown"),
        ("basil", "allium", "clear"),
        ("coriander seeds", "cilantro", "unknown"),
        ("paprika", "nightshades", "conflict"),
        ("black pepper", "nightshades", "clear"),
        ("bacon", "red meat", "conflict"),
        ("ketchup", "red meat", "clear"),
        ("flour", "wheat", "conflict"),
        ("plain flour", "wheat", "conflict"),
        ("red bell pepper", "peppers", "conflict"),
        ("red bell pepper", "black pepper", "clear"),
        ("wild garlic", "garlic", "conflict"),
        ("vegan ground meat", "vegan", "clear"),
        ("gluten-free flour", "wheat", "unknown"),
        ("gluten-free bread", "wheat", "unknown"),
        ("gluten-free penne", "wheat", "unknown"),
        ("gluten-free beer", "barley", "unknown"),
        ("gluten-free oats", "wheat", "clear"),
        ("wheat-free pasta", "wheat", "clear"),
    ],
)
def test_any_food_can_be_avoided(verdict_on, name, avoid, expected):
    assert verdict_on(name, avoid) == expected


@pytest.mark.parametrize(
    ("name", "avoid", "expected"),
    [
        ("zorblat", "milk", "unknown"),
        ("zorblat cheese", "milk", "conflict"),
        ("zorblat cheese", "egg", "unknown"),
        ("glim", "milk", "clear"),
        ("glim", "tree-nut", "conflict"),
        ("typo", "milk", "unknown"),
        ("zorblend", "milk", "unknown"),
        ("yin", "egg", "conflict"),
        ("ketchup", "nightshade", "conflict"),
        ("eggplant", "nightshade", "unknown"),
        ("bacon", "ours", "conflict"),
        ("clam", "ours", "conflict"),
        ("cod", "ours", "clear"),
    ],
)
def test_a_users_lexicon_is_never_clear_by_accident(verdict_on, own_knowledge, name, avoid, expected):
    assert verdict_on(name, avoid, own_knowledge) == expected


@pytest.mark.parametrize("statements", ["", "; cg:excludes food:prok"])
def test_a_diet_that_excludes_nothing_real_is_refused(tmp_path, statements):
    with pytest.raises(InputError, match="diet/ours"):
        Diets(extended(tmp_path, f"diet:ours a cg:Diet {statements} .")).avoid("ours")


@pytest.mark.parametrize(
    ("name", "avoid", "expected"),
    [
        ("snorvel", "milk", "conflict"),
        ("snorvel bake", "milk", "conflict"),
        ("quibble", "milk", "unknown"),
        ("rice noodle", "gluten", "clear"),
        ("lemon juice", "FOODON:90000004", "conflict"),
        ("lemon", "Sour fruit, any", "conflict"),
        ("carrot", "FOODON_90000004", "clear"),
        ("baby corn", "FOODON_90000004", "unknown"),
        ("ranch dressing", "FOODON_00001256", "conflict"),
    ],
)
def test_foodon_finds_conflicts_but_does_not_overrule_the_lexicon(verdict_on, tiny_foodon, name, avoid, expected):
    assert verdict_on(name, avoid, Knowledge(load_lexicon(), tiny_foodon)) == expected


def test_foodon_judges_a_users_food(verdict_on, tiny_foodon, tmp_path):
    assert verdict_on("snorvel", "milk", extended(tmp_path, OWN_FOODS, tiny_foodon)) == "conflict"


def test_verdicts_follow_corrections(verdict_on, plain_knowledge, tiny_foodon):
    carrot = plain_knowledge.link(plain_knowledge.foods.food("carrot")).iri
    dairy, other = OBO.iri + "FOODON_90000001", OBO.iri + "FOODON_90000003"
    corrections = {"zorblat": dairy, "glim": carrot, "blip": other, "snorvel": None, "tofu": dairy, "butter": carrot}
    knowledge = Knowledge(load_lexicon(), tiny_foodon, corrections)
    assert {name: verdict_on(name, "milk", knowledge) for name in corrections} == {
        "zorblat": "conflict",
        "glim": "clear",
        "blip": "unknown",
        "snorvel": "unknown",
        "tofu": "conflict",
        "butter": "conflict",
    }


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["Dairy", "milk"], ("milk",)),
        (["eggs, tree nuts"], ("egg", "tree-nut")),
        (["gluten-free", "no pork"], ("gluten", "pork")),
        (["sulfites", "mollusks", "soya"], ("sulphite", "mollusc", "soy")),
        (["aubergines"], ("eggplant",)),
        (["none"], ()),
    ],
)
def test_other_names_for_what_is_avoided(plain_knowledge, given, names):
    assert Diets(plain_knowledge).avoid(given).names == names


def test_a_name_that_means_nothing_is_refused(plain_knowledge, tiny_foodon):
    with pytest.raises(NotFoundError, match="Nearest: 'gluten'"):
        Diets(plain_knowledge).avoid("glutten")
    with pytest.raises(NotFoundError):
        Diets(plain_knowledge).avoid("")
    with pytest.raises(InputError, match="ontology load"):
        Diets(plain_knowledge).avoid("FOODON_00001256")
    with pytest.raises(NotFoundError, match="no live class FOODON_123"):
        Diets(Knowledge(load_lexicon(), tiny_foodon)).avoid("FOODON_123")


@pytest.mark.parametrize(
    ("line", "expected"), [("Sesame oil", "unknown"), ("Sesame dip:", "clear"), ("Sauce", "clear")]
)
def test_a_line_that_gave_no_ingredient_is_still_searched(plain_knowledge, line, expected):
    carrot = Ingredient(id="i0", line=1, food=plain_knowledge.foods.food("carrot"))
    flow = Flow(recipe=Recipe(ingredients=(line, "2 carrots")), ingredients=(carrot,), equipment=(), actions=())
    diets = Diets(plain_knowledge)
    assert diets.check(flow, diets.avoid("sesame")).verdict == expected


def test_triples_leave_unknown_unstated(plain_knowledge):
    triples = verdict_triples(plain_knowledge.foods.food("mayonnaise"), plain_knowledge)
    stated = {triple.object: triple.predicate for triple in triples}
    assert stated[DIET.egg] == stated[DIET.vegan] == CG.conflictsWith
    assert stated[DIET.fish] == stated[DIET.vegetarian] == CG.clearFor
    assert DIET.mustard not in stated
