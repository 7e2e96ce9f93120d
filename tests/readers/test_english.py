import pytest

from kg.core.errors import InputError
from kg.readers import read_text, recipe_from_json


@pytest.mark.parametrize(
    ("lines", "steps"),
    [
        (["200g paneer"], []),
        (["1 jar zorblat relish"], ["Frobnicate."]),
        (["pico de gallo", "dulce de leche", "queso fresco", "chile con carne", "crème fraîche", "tuna al pastor"], []),
        (["gochujang", "doenjang", "kombu", "mirin", "shiso", "yuzu kosho"], ["Mix all ingredients."]),
        (["豆腐 tofu", "1 tbsp 味噌"], []),
        (["1 med onion", "2 med carrots", "el paso salsa", "ca chiles"], ["Chop, fry."]),
    ],
)
def test_short_and_odd_recipes_pass(lines, steps):
    assert recipe_from_json({"ingredients": lines, "steps": steps}).ingredients == tuple(lines)


@pytest.mark.parametrize(
    ("language", "lines", "step"),
    [
        ("German", ["2 Eier", "200 g Mehl"], "Alles verrühren und backen."),
        ("German", ["2 Eier", "200 g Mehl", "1 Prise Salz"], ""),
        ("French", ["2 oeufs", "200 g de farine"], "Mélanger les oeufs et la farine."),
        ("Spanish", ["2 huevos", "1 taza de harina"], "Batir los huevos y añadir la harina."),
        ("Italian", ["2 uova", "200 g di farina"], "Sbattere le uova con lo zucchero e cuocere."),
        ("Dutch", ["2 eieren", "200 g bloem"], "Klop de eieren met het zout."),
        ("another script", ["2 яйца", "200 г муки"], "Смешать и выпекать."),
        ("another script", ["鸡蛋 2个", "面粉 200g"], "搅拌均匀。"),
        (
            "another language",
            ["2 munaa", "2 dl maitoa"],
            "Vatkaa munat ja maito. Lisää jauhot joukkoon ja paista pannulla.",
        ),
    ],
)
def test_other_languages_are_named(language, lines, step):
    with pytest.raises(InputError, match=f"not in English: it seems to be in {language}"):
        recipe_from_json({"ingredients": lines, "steps": [step]})


@pytest.mark.parametrize("heading", ["Zutaten", "Man nehme"])
def test_loose_text_in_another_language(heading):
    [skipped] = read_text(f"Kuchen\n\n{heading}\n2 Eier\n200 g Mehl\n\nAlles mit dem Zucker verrühren und backen.")
    assert "seems to be in German" in skipped.reason
