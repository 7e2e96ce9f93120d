"""Records in the shapes that the apps' own source writes."""

import json

import pytest

from kg.readers import read_text, recipe_from_json


@pytest.mark.parametrize(
    ("stated", "servings"),
    [
        (
            {"recipe_servings": 12.0, "recipe_yield_quantity": 24.0, "recipe_yield": "cookies"},
            "12 servings (24 cookies)",
        ),
        ({"recipeServings": 0, "recipeYieldQuantity": 1.5, "recipeYield": "l"}, "1 1/2 l"),
        ({"recipeServings": 4, "recipeYieldQuantity": 0, "recipeYield": "servings"}, "4"),
        ({"recipe_yield": "4 servings"}, "4 servings"),
    ],
)
def test_mealie_has_servings_beside_a_yield(stated, servings):
    recipe = recipe_from_json({"recipe_ingredient": [{"note": "rice"}], **stated})
    assert (recipe.servings, recipe.unread) == (servings, ())


def test_recipesage():
    steps = [{"@type": "HowToSection", "text": "[Baking]"}, {"@type": "HowToStep", "text": "[Top]"}, {"text": "Bake."}]
    comments = [{"name": "Author Notes", "text": "Good cold."}, {"author": {"name": "Bob"}, "text": "I added nuts."}]
    record = {
        "recipeIngredient": ["[Top]", "1 egg", "[Day 2]", "jam"],
        "recipeInstructions": steps,
        "comment": comments,
    }
    recipe = recipe_from_json(record | {"creditText": "Gran", "isBasedOn": ""})
    assert (recipe.ingredients, recipe.steps, recipe.unread) == (("Top:", "1 egg", "Day 2:", "jam"), ("Bake.",), ())
    assert sorted(recipe.notes) == ["Baking", "Good cold."]


def test_kitchenowl():
    items = [
        {"name": "Olive oil", "description": "2 tbsp", "optional": False},
        {"name": "Onion", "description": "1, sliced", "optional": False},
        {"name": "Chives", "description": "chopped", "optional": True},
    ]
    record = {"name": "Onions", "description": "1. Fry the @onion in @olive_oil{1 tbsp}.", "yields": 2, "items": items}
    [recipe] = read_text(json.dumps({"name": "Home", "items": [{"name": "Soap"}], "recipes": [record | {"time": 10}]}))
    assert recipe.ingredients == ("2 tbsp Olive oil", "1 Onion, sliced", "Chives, chopped (optional)")
    assert (recipe.title, recipe.servings, recipe.total_minutes) == ("Onions", "2", 10)
    assert (recipe.steps, recipe.unread) == (("Fry the onion in 1 tbsp olive oil.",), ())


@pytest.mark.parametrize(
    ("template", "shown"),
    [
        ("{{ingredients[0]}}", "300 g rice"),
        ("{{  ingredients[0].amount  }} {{ ingredients[0].food }}", "300 rice"),
        ("{{ scale(ingredients[0].numeric_amount / 4 * 2) }} g", "150 g"),
        ("{{ scale(0.5) }}{# or less #} cup", "1/2 cup"),
        ("{{ other }}", "{{ other }}"),
    ],
)
def test_tandoor_templates(template, shown):
    rice = {"amount": 300, "unit": {"name": "g"}, "food": {"name": "rice"}}
    assert recipe_from_json({"steps": [{"instruction": f"Boil {template}.", "ingredients": [rice]}]}).steps == (
        f"Boil {shown}.",
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('<?xml version="1.0"?><cookbook version="71"><recipe><title>A</title></recipe></cookbook>', "XML of CookMate"),
        ('<?xml version="1.0"?><meals><ingredient>egg</ingredient></meals>', "this kind of XML is not read"),
        ('<?xml version="1.0"?><urlset/>', "it is XML, and no web page"),
    ],
)
def test_xml_is_refused_for_what_it_is(text, reason):
    assert reason in next(read_text(text, "a.xml")).reason
