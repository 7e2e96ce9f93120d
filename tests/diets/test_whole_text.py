"""A verdict covers all of a recipe's text. The cases in recipes.tsv are model-labelled."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import pytest
from pyoxigraph import NamedNode

from kg.core.recipe import Recipe, Unread
from kg.diets import Diets, recipe_verdict_triples
from kg.diets.avoid import DietNames
from kg.diets.rdf import evidence_clues
from kg.foods.names import Foods
from kg.lexicon.words import OrdinaryWords
from kg.parse.parser import FlowParser
from kg.vocabulary import CG

with Path(__file__).with_name("recipes.tsv").open(encoding="utf-8") as rows:
    CASES = list(csv.DictReader(rows, delimiter="\t"))


@pytest.fixture(scope="module")
def diets(plain_knowledge):
    return Diets(plain_knowledge)


@pytest.fixture(scope="module")
def flows(plain_knowledge):
    recipes = [
        Recipe(title=case["title"] or "", ingredients=tuple(case["lines"].split(" // ")), steps=(case["step"],))
        for case in CASES
    ]
    return list(FlowParser(plain_knowledge).parse(recipes))


@pytest.fixture
def cake_with(make_flow):
    """A cake that is clear of nuts and milk, with some more text."""
    flow = make_flow(["2 cups flour", "1 cup sugar", "1 cup oil"], "mix i0 i1 i2", title="Plain cake")
    return lambda **fields: replace(flow, recipe=replace(flow.recipe, **fields))


@pytest.mark.slow
def test_lines_and_steps(diets, flows):
    found = [diets.check(flow, diets.avoid(case["avoid"])).verdict for case, flow in zip(CASES, flows, strict=True)]
    fitting = {"not clear": ("conflict", "unknown"), "conflict": ("conflict",), "clear": ("clear",)}
    assert [(case, got) for case, got in zip(CASES, found, strict=True) if got not in fitting[case["verdict"]]] == []


@pytest.mark.slow
def test_stated_verdicts_are_those_of_check(diets, flows, plain_knowledge):
    iri, pork = NamedNode("urn:recipe"), diets.avoid("pork")

    for flow in flows[::3]:
        triples = set(recipe_verdict_triples(flow, iri, plain_knowledge))
        sets = {t.predicate: t.object for t in triples if t.subject == iri}
        clues = evidence_clues(sets[CG.foodEvidence].value, plain_knowledge)
        assert diets.verdict(clues, "", pork).verdict == diets.check(flow, pork).verdict
        for diet, avoid in plain_knowledge.lexicon.view(DietNames).by_iri.items():
            levels = {"clear": sets.get(CG.clearSet), "conflict": sets.get(CG.conflictSet)}
            holders = {t.subject for t in triples if t.object == NamedNode(diet)}
            stated = [level for level, node in levels.items() if node in holders]
            assert (stated or ["unknown"]) == [diets.check(flow, avoid).verdict], (flow.recipe, diet)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"notes": ("Keeps well.", "Some walnuts are good in it.")}, "note 2"),
        ({"notes": ("It is good with zorblat.",)}, "note 1"),
        ({"unread": (Unread("line 9", "Walnuts"),)}, "unread, line 9"),
        ({"description": "My aunt put pecans in hers."}, "description"),
        ({"title": "1 cup walnuts"}, "title"),
        ({"tags": ("chopped walnuts",)}, "tags"),
        ({"tags": ("easy", "contains walnuts")}, "tags"),
        ({"tags": ("may contain traces of pesto",)}, "tags"),
        ({"categories": ("allergens: tree nuts",)}, "tags"),
        ({"tags": ("not nut-free",)}, "tags"),
        ({"title": "Walnut chicken cake (vegan)"}, "title"),
        ({"description": "Good with or without pecans."}, "description"),
        ({"ingredients": ("2 cups flour", "1 cup sugar", "1 cup oil", "WALNUTS:")}, "among the ingredients"),
        ({"ingredients": ("2 cups flour", "1 cup sugar", "1 cup oil", "200 g")}, "among the ingredients"),
    ],
)
def test_other_text_makes_a_recipe_unknown_and_is_quoted(diets, cake_with, fields, place):
    result = diets.check(cake_with(**fields), diets.avoid("tree-nut"))
    (doubt,) = result.in_notes
    assert (result.verdict, doubt.place) == ("unknown", place)
    assert doubt.text in str(fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"notes": ("The cake keeps for three days in a tin, and freezes well.", "This one is nut-free.")},
        {"notes": ("From Aunt Philippa in Llandudno.", "Serve with dairy-free cream.")},
        {"unread": (Unread("column 'Rating'", "5 stars"), Unread("key 'link'", "https://example.org/butter-cake"))},
        {"description": "A close-crumbed cake with no butter in it."},
        {"title": "Miso Salmon with Butter (no milk)", "tags": ("butter-free", "egg and milk free")},
        {"title": "Not quite a butter cake", "tags": ("Eggs and Dairy",), "servings": "12 cupcakes"},
    ],
)
def test_harmless_text_stays_clear(diets, cake_with, fields):
    assert diets.check(cake_with(**fields), diets.avoid("milk")).in_notes == ()


def test_a_note_that_offers_a_wider_food_counts(diets, make_flow):
    flow = make_flow(["1 cup tahini"])
    flow = replace(flow, recipe=replace(flow.recipe, notes=("Any nut butter works in place of the tahini.",)))
    assert diets.check(flow, diets.avoid("peanut")).verdict == "unknown"


def test_a_measured_line_counts_wherever_it_stands(diets, cake_with):
    chance = random.Random(0)
    words = "Bake in a cake pan until it resembles the size of a cup . Serve with no fuss , like Grandma did".split()  # noqa: SIM905
    for _ in range(300):
        line = chance.choice(["1 cup walnuts", "50 g almonds, chopped", "2 tbsp hazelnut oil", "½ cup pecans"])
        text = (
            " ".join(chance.sample(words, 5))
            + chance.choice(["\n", ". "])
            + line
            + "\n"
            + " ".join(chance.sample(words, 5))
        )
        field = chance.choice(["steps", "notes", "description", "title"])
        flow = cake_with(**{field: (text,) if field in ("steps", "notes") else text})
        assert diets.check(flow, diets.avoid("tree-nut")).verdict != "clear", (field, text)


def test_a_doubt_about_the_source_makes_a_recipe_unknown(diets, cake_with):
    result = diets.check(cake_with(doubts=("its file has changed",)), diets.avoid("milk"))
    assert (result.verdict, result.in_notes[0].why) == ("unknown", "its file has changed")


def test_halal_and_kosher_say_what_they_leave_out(diets, cake_with):
    for name in ("halal", "kosher"):
        (caveat,) = diets.check(cake_with(), diets.avoid(name)).caveats
        assert "ingredients only" in caveat


def test_a_food_is_found_even_if_its_name_is_an_ordinary_word(diets, cake_with, lexicon):
    foods, ordinary = lexicon.view(Foods), lexicon.view(OrdinaryWords)
    assert not any(map(ordinary.has, ("zorblat", "walnut", "roux")))
    for food in foods.all():
        if diets.food_verdict(food, milk := diets.avoid("milk")).verdict == "conflict":
            assert diets.check(cake_with(notes=(f"Serve with {food.name}.",)), milk).verdict == "unknown", food
