import json

import pytest

from kg.readers import recipe_from_json

LINES = ("2 eggs", "1 cup milk")
STEPS = ("Beat the eggs.", "Add the milk.")
RECIPE = {"@type": "Recipe", "name": "Custard", "recipeIngredient": list(LINES), "recipeInstructions": list(STEPS)}


def page(*scripts, body="", head=""):
    tags = "".join(f'<script type="application/ld+json">{script}</script>' for script in scripts)
    return f"<!DOCTYPE html><html><head>{head}{tags}</head><body>{body}</body></html>"


def step(text, **more):
    return {"@type": "HowToStep", "text": text, **more}


def section(*members):
    return {"@type": "HowToSection", "name": "Part", "itemListElement": list(members)}


@pytest.mark.parametrize(
    "ingredients",
    [
        [["2 eggs"], [["1 cup milk"], []], None, ""],
        "2 eggs\n1 cup milk",
        "2 eggs, 1 cup milk",
        "<ul><li>2 eggs</li><li>1 cup milk</li></ul>",
        ["2&nbsp;<b>eggs</b>", "1 cup\n   &lt;a href=&quot;/milk&quot;&gt;milk&lt;/a&gt;"],
        [
            {"@type": "PropertyValue", "value": 2, "name": "eggs"},
            {"@type": "PropertyValue", "value": "1", "unitCode": "G21", "name": "milk"},
        ],
        [{"@type": "PropertyValue", "value": "2 eggs"}, {"name": "milk", "value": {"value": 1, "unitText": "cup"}}],
        {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "name": line} for line in LINES]},
    ],
)
def test_shapes_of_ingredients(ingredients):
    assert recipe_from_json({**RECIPE, "recipeIngredient": ingredients}).ingredients == LINES


@pytest.mark.parametrize(
    "instructions",
    [
        "1. Beat the eggs. 2. Add the milk.",
        ["Step 1: Beat the eggs.Step 2: Add the milk."],
        "<p>Beat the eggs.</p><p>Add the milk.</p>",
        step("1) Beat the eggs. 2) Add the milk."),
        [step(STEPS[0], name="Step 1"), {"@type": "HowToStep", "name": "Step 2"}, {"name": STEPS[1]}],
        [section(), section(section(step(STEPS[0])), step(STEPS[1])), {"@type": "HowToSection", "name": "Empty"}],
        [{"@type": "HowToStep", "itemListElement": {"@type": "HowToDirection", "text": text}} for text in STEPS],
    ],
)
def test_shapes_of_steps(instructions):
    assert recipe_from_json({**RECIPE, "recipeInstructions": instructions}).steps == STEPS


def test_text_that_only_resembles_markup_or_numbering_stays():
    text = "Heat to gas mark 4. Keep the milk <80 C and >60 C. Use 1.5 cups of half&half."
    assert recipe_from_json({**RECIPE, "recipeInstructions": text}).steps == (text,)


def test_a_comma_within_an_ingredient_does_not_split_it():
    recipe = recipe_from_json({**RECIPE, "recipeIngredient": "1 onion, finely chopped, 1,5 l stock (beef, hot), salt"})
    assert recipe.ingredients == ("1 onion, finely chopped", "1,5 l stock (beef, hot)", "salt")


def test_a_graph_with_odd_members_and_references(read_file):
    recipe = {**RECIPE, "@type": ["Article", "Recipe"], "author": {"@id": "#me"}, "recipeInstructions": [{"@id": "#1"}]}
    loop = {"@id": "#1", **section(step(STEPS[0]), {"@id": "#1"})}
    graph = {"@graph": ["text", None, 3, [], {"@id": "#me", "name": "The cook"}, recipe, loop]}
    for name, content in (("a.html", page(json.dumps(graph))), ("a.json", json.dumps(graph, indent=2))):
        [found] = read_file(name, content)
        assert (found.ingredients, found.steps, found.author) == (LINES, STEPS[:1], "The cook")


def test_sloppy_json_ld_beside_a_broken_script(read_file):
    [recipe] = read_file("a", page("{broken", f"//<![CDATA[\n{json.dumps(RECIPE)[:-1]},}};\n//]]>"))
    assert recipe.steps == STEPS


def test_address_and_photos(read_file):
    recipe = {**RECIPE, "recipeInstructions": [step(STEPS[0]), step(STEPS[1], image={"url": "/2.jpg"})]}
    [found] = read_file("a.html", page(json.dumps(recipe), head='<link rel="canonical" href="https://example.org/c">'))
    assert (found.url, found.step_images) == ("https://example.org/c", ((1, "https://example.org/2.jpg"),))


MICRODATA = """<div itemscope itemtype="https://schema.org/Recipe">
<p itemprop="author" itemscope itemtype="https://schema.org/Person"><b itemprop="name">The cook</b></p>
<h1 itemprop="name">Custard</h1>
<ul><li itemprop="recipeIngredient"><div>2</div> eggs</li><li itemprop="recipeIngredient">1 cup <i>milk</i></li></ul>
<div itemprop="recipeInstructions"><ol><li>Beat the
eggs.</li><li>Add the milk.<script>advert()</script></li></ol></div></div>"""


def test_microdata(read_file):
    [recipe] = read_file("a.html", page(body=MICRODATA))
    assert (recipe.title, recipe.author, recipe.ingredients, recipe.steps) == ("Custard", "The cook", LINES, STEPS)


def test_one_recipe_stated_twice_is_one_and_two_are_two(read_file):
    other = {**RECIPE, "recipeIngredient": ["soy drink", "cornstarch"]}
    head = '<link rel="canonical" href="https://example.org/c">'
    scripts = json.dumps({**RECIPE, "recipeInstructions": []}), json.dumps(other)
    first, second = read_file("a.html", page(*scripts, body=MICRODATA, head=head))
    assert (first.steps, second.ingredients) == (STEPS, ("soy drink", "cornstarch"))
    assert first.url is second.url is None


def test_a_page_without_markup_is_read_by_its_headings(read_file):
    body = """<nav><ul><li>Home</li></ul></nav><h1>Custard</h1><h2>Ingredients</h2><ul><li>Eggs: buy fresh</ul>
    <h2>Recipe</h2><h2>Ingredients</h2><ul><li><div>2</div>eggs<li>1 cup milk</ul>
    <h2>Method</h2><p>Beat the eggs.<br>Add the milk.</p><h2>You may also like</h2><p>Buy the book.</p>"""
    [recipe] = read_file("a.html", page(body=body))
    assert (recipe.title, recipe.ingredients, recipe.steps) == ("Custard", LINES, STEPS)


def test_a_known_site_is_read_by_its_scraper(read_file, monkeypatch):
    from recipe_scrapers import SCRAPERS, AbstractScraper

    class Scraper(AbstractScraper):
        @classmethod
        def host(cls):
            return "example.org"

        def ingredients(self):
            return self.soup.b.text.split("/")

    monkeypatch.setitem(SCRAPERS, "example.org", Scraper)
    head = '<title>Custard</title><link rel="canonical" href="https://example.org/c">'
    [recipe] = read_file("a.html", page(body="<b>2 eggs/1 cup milk</b>", head=head))
    assert (recipe.title, recipe.ingredients) == ("Custard", LINES)


def test_a_page_with_no_recipe_is_reported(read_file):
    [skipped] = read_file("a.html", page('{"@type": "Article"}', body="<ul><li>2 eggs</li></ul>"))
    assert "no schema.org Recipe" in skipped.reason


def test_entities_are_not_expanded(read_file, tmp_path):
    (tmp_path / "private.txt").write_text("saffron")
    entities = f'<!ENTITY a SYSTEM "{(tmp_path / "private.txt").as_uri()}"><!ENTITY b "truffle">'
    document = f'<?xml version="1.0"?><!DOCTYPE html [{entities}]><html>{MICRODATA.replace("milk</i>", "&a; &b;</i>")}'
    [recipe] = read_file("a.xhtml", document)
    assert recipe.ingredients[1] == "1 cup &a; &b;"
