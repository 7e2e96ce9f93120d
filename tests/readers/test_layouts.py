"""Hand-kept files: every layout gives the same recipe, and no line is ever lost."""

import random

import pytest

from kg import CookGraph
from kg.core.recipe import Recipe, Skipped, Unread
from kg.readers import change_report, limits, read, read_text, unread
from tests.readers.layouts import LAYOUTS, SOUP, essentials

ALLERGEN_LINES = ("50 g walnuts", "Scatter with chopped walnuts.", "walnuts", "Note: Gran adds walnuts")
COOKLANG = "---\ntitle: Rice\n---\n>> servings: 2\n\n= Base\nBoil @rice{1%cup}.\n[- soak\nit -]\n> Good cold.\n"


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_recipe(name):
    [recipe] = read_text(LAYOUTS[name], name)
    assert essentials(recipe) == SOUP
    assert [piece.text for piece in recipe.unread] == (["Leek Pie", "Plum Cake"] if name == "copied-card.txt" else [])


def recipe_lines(name, lines):
    """The places for a new line that are within the recipe, and not before or after its file's own frame."""
    first = {"html": 1, "rtf": 1, "eml": 5}.get(name.rpartition(".")[2], 0)
    return range(first, len(lines) - name.endswith(".rtf"))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*LAYOUTS, "rice.cook"])
def test_a_line_put_anywhere_is_kept_or_reported(name):
    rng = random.Random(name)
    lines = LAYOUTS.get(name, COOKLANG).split("\n")
    for place in recipe_lines(name, lines):
        added = rng.choice(["", "", "- ", "1. ", "## ", "> ", "  "]) + rng.choice(ALLERGEN_LINES)
        added = rng.choice(["{}", "\n{}\n"]).format(added + "\\par" * name.endswith(".rtf"))
        text = "\n".join([*lines[:place], added, *lines[place:]])
        found = list(read_text(text, name))
        is_kept = any(isinstance(one, Recipe) and "walnuts" in unread.words(unread.text_held(one)) for one in found)
        assert is_kept or any(isinstance(one, Skipped) for one in found), text


def test_details_and_notes_of_a_copied_card():
    [recipe] = read_text(LAYOUTS["copied-card.txt"])
    assert (recipe.author, recipe.servings, recipe.prep_minutes, recipe.cook_minutes) == ("Ann Cook", "4", 10, 20)
    assert (recipe.rating, recipe.rating_count) == (4.8, 25)
    assert recipe.published_nutrition == (("calories", "120 kcal"), ("fatContent", "6g"))
    assert recipe.unread[0] == Unread(
        f"line {LAYOUTS['copied-card.txt'].splitlines().index('Leek Pie') + 1}", "Leek Pie"
    )


def test_groups_notes_and_equipment():
    [recipe] = read_text(LAYOUTS["equipment-between.md"])
    assert recipe.ingredients[2] == "For the broth:"
    assert recipe.notes == ("Equipment: 1 large soup pot", "Equipment: blender", "Stir now and then.")


TEA, RICE = "1 tea bag\n1 cup water\n\nBrew the tea.\n", "200 g rice\n1 tsp salt\n\nBoil the rice.\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Tea\n{TEA}\nRice\n{RICE}",
        f"TEA\n\n{TEA}\n* * *\n\nRICE\nServes 2\nAs my father made it.\n\n{RICE}",
        f"Family recipes\n\nTea\nIngredients\n{TEA}Rice\nIngredients\n{RICE}",
        f"Title: Tea\n{TEA}Title: Rice\n{RICE}",
        f"# Tea\n{TEA}\n---\n# Rice\n{RICE}",
        f"# Camping\n## Tea\n{TEA}## Rice\n{RICE}",
        f"# Cookbook\n## Drinks\n### Tea\n{TEA}## Mains\n### Rice\n{RICE}",
        f"**Tea**\n\n{TEA}\n**Rice**\n\n{RICE}",
        f"---\ntitle: Our favourites\n---\n## Tea\n### Ingredients\n{TEA}## Rice\n### Ingredients\n{RICE}",
        f"<html><h1>My recipes</h1><h2>Tea</h2><pre>{TEA}</pre><h2>Rice</h2><pre>{RICE}</pre></html>",
    ],
)
def test_several_recipes(text):
    assert [essentials(recipe) for recipe in read_text(text)] == [
        ("tea", ("1 tea bag", "1 cup water"), ("Brew the tea.",)),
        ("rice", ("200 g rice", "1 tsp salt"), ("Boil the rice.",)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"Tea Rice\n{TEA}\nTOPPING\n{RICE}",
        f"Tea Rice\nIngredients\n{TEA}\nFor the rice\nIngredients\n{RICE}",
        f"# Tea Rice\n## Tea\n{TEA}## Rice\n{RICE}",
        f"# Tea Rice\n{TEA}## Steamed grains\n{RICE}",
        f"# Tea Rice\n## Ingredients\n{TEA}## Steamed grains\n### Ingredients\n{RICE}",
    ],
)
def test_parts_of_one_dish(text):
    [recipe] = read_text(text)
    assert essentials(recipe)[:2] == ("tea rice", ("1 tea bag", "1 cup water", "200 g rice", "1 tsp salt"))


def test_rows_of_a_recipe_need_not_follow_each_other():
    table = "Ingredient,Weight (g),Meal,Aisle\nbutter,20,Soup,dairy\nflour,200,Cake,\nleeks,300,Soup,\n"
    soup, cake = read_text(table, "a.csv")
    assert (soup.ingredients, cake.ingredients) == (("20 g butter", "300 g leeks"), ("200 g flour",))
    assert soup.unread == (Unread("column 'Aisle'", "dairy"),)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.txt", "Shopping\n2 l milk\n6 eggs\n1 loaf bread", "shopping list"),
        ("groceries.md", "- [ ] 2 l milk\n- [ ] 6 eggs", "shopping list"),
        ("a.txt", "milk\neggs\nbread\nbin bags", "shopping list"),
        ("a.md", "# Soup\n## Ingredients\n## Method\nBoil it all.", 'no list under the heading "Ingredients"'),
        ("a.txt", "https://example.org/soup", "only a web address"),
        ("a.txt", "\\documentclass{article}\n\\begin{document}\n2 eggs", "LaTeX is not read"),
        ("week.menu", "= Monday\n@./Soup{2}", "Cooklang menu"),
        ("a.json", '{"title": "Soup", "ingredients": ["2 le', "ends too early"),
        ("a.csv", "Recipe,Qty,Ingredient\nSoup,02-Jan,onion\n", "is a date"),
        ("a.md", "".join(f"{'  ' * n}- 2 eggs\n" for n in range(900)), "over the limit of 20 levels"),
        ("a.md", "".join(f"{'  ' * n}- 2 eggs\n" for n in range(22)), "over the limit of 20 levels"),
        ("a.md", "# Soup\n" + "[a*" * 30_000, "over the limit of 20 levels"),
        ("a.md", "# Soup\n" + "- 2 eggs\n" * 80_000, f"lines is over the limit of {limits.TEXT_LINES:,}"),
        ("a.md", "# Soup\n" + "Stir [the] *soup* well. " * 30_000, "characters under one heading"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(name, text, reason):
    [skipped] = read_text(text, name)
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("name", "text", "lines", "steps"),
    [
        ("a.txt", "Rice\nIngredients\n1\nonion\n, chopped\n1\nl\nstock\nMethod\n1\nFry the onion.", 2, 1),
        ("a.txt", "Rice\n1 cup rice\nDirections\nRinse it.\nAcme Studios\nBoil it.\nAcme Studios", 1, 2),
        ("a.txt", "RICE\n\n1 c. butter     2 eggs\n\n   Cream butter and sugar.  Add eggs, then\nrice.  Bake.", 2, 1),
        ("a.md", "# Rice\n1. Whisk together:\n    - 2 eggs\n    - 1 cup milk\n2. Stir in:\n    - 2 cups rice", 3, 2),
        ("a.md", "# Rice\n## Ingredients\n- 1 cup rice\n## Steps\n1. Boil:\n    - 1 cup rice\n", 1, 2),
        ("a.csv", 'Name,Rice,Tea\nIngredients,"rice\nsalt",tea\nMethod,Boil it.,Brew it.', 2, 1),
        ("a.csv", "Recipe,Item,Quantity\nRice,rice,1 cup\n**RICE**,eggs,2\n", 2, 0),
        (
            "a.json",
            '{"title": "Rice", "parts": [{"ingredients": ["rice"]}, {"ingredients": ["egg"], "steps": ["Fry."]}]}',
            2,
            1,
        ),
        ("a.json", '```json\n{"title": "Rice", "ingredients": ["rice"]}\n```', 1, 0),
    ],
)
def test_odd_shapes(name, text, lines, steps):
    recipe = next(read_text(text, name))
    assert (recipe.title.lower(), len(recipe.ingredients), len(recipe.steps), recipe.unread) == (
        "rice",
        lines,
        steps,
        (),
    )


def test_the_report_of_an_adapted_recipe_is_no_part_of_it():
    report = "## Changes\n<!-- cookgraph: changes -->\n- Swapped: 50 g walnuts -> seeds (high confidence)."
    record = '{"ingredients": ["seeds"], "solved": true, "swaps": [{"was": "50 g walnuts"}]}'
    for text in (f"# Cake\n## Ingredients\n- seeds\n\n{report}", record):
        [recipe] = read_text(text)
        assert "walnuts" not in unread.words(unread.text_held(recipe))


def test_cooklang_without_braces():
    [recipe] = read_text("Boil @water and @salt.")
    assert recipe.ingredients == ("water", "salt")


def test_links_to_other_recipes(tmp_path):
    files = {
        "mains/Pasta.md": "## Ingredients\n- 1 cup [[Pesto]]\n- 1 [[Onion]]\n- [[salt]]\n- [[Gran's mix]]\n"
        "- [stock](<../my stock.md#top>)\n- [oil](https://example.org/shop/oil)\n"
        "## Steps\nTop with [crumbs](crumbs.md).",
        "sauces/Pesto.md": "- 50 g pine nuts",
        "foods/Onion.md": "A bulb.",
        ".obsidian/app.json": "{}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    [recipe] = read([tmp_path / "mains/Pasta.md"])
    assert [(link.target, link.line, link.step) for link in recipe.sub_recipes] == [
        *(("../sauces/Pesto.md", 0, None), ("Gran's mix", 3, None)),
        *(("../my stock.md", 4, None), ("./crumbs.md", None, 0)),
    ]


def test_a_large_page_is_held_against_its_card_only():
    others = "".join(f"<li><a href='/{n}'>Another almond cake, number {n}</a></li>" for n in range(200))
    page = LAYOUTS["markup-without-amounts.html"].replace("<body>", f"<body><ul>{others}</ul><div>")
    page = page.replace("</body>", f"<h2>Notes</h2><p>Top with walnuts.</p></div><ul>{others}</ul></body>")
    [recipe] = read_text(page, "a.html")
    assert (essentials(recipe), recipe.notes, recipe.unread) == (SOUP, ("Top with walnuts.",), ())


@pytest.mark.slow
def test_no_verdict_is_clear_with_an_allergen_anywhere(tmp_path):
    rng = random.Random(15)
    graph = CookGraph(tmp_path / "store")

    def is_clear(text, name):
        found = read_text(text, name)
        return all(isinstance(one, Recipe) and graph.check(one, "tree nut").verdict == "clear" for one in found)

    clear = {name: text for name, text in LAYOUTS.items() if is_clear(text, name)}
    assert len(clear) > 0.9 * len(LAYOUTS)
    for name, text in clear.items():
        lines = text.split("\n")
        for added in rng.sample(ALLERGEN_LINES, 2):
            place = rng.choice(recipe_lines(name, lines))
            changed = "\n".join([*lines[:place], added + "\\par" * name.endswith(".rtf"), *lines[place:]])
            assert not is_clear(changed, name), changed


def test_what_a_user_adds_to_a_report_of_changes_is_read():
    report = ["- Swapped: 50 g walnuts -> seeds (high confidence).", "- Walnuts gave it crunch."]
    text = f"# Rice\n## Ingredients\n- 200 g rice\n## Steps\n1. Boil.\n\n## Changes\n\n{change_report.mark(report)}\n\n"
    [recipe] = read_text(f"{text}{report[0]}\n- I add tahini.\n{report[1]}\nGood with peanuts.\n", "a.md")
    assert " ".join(recipe.notes) == "I add tahini. Good with peanuts." and not recipe.unread


LISTED = "- 2 cups flour\n- 2 eggs\n"
STRAYS = {
    "a title that counts": f"# One-pan egg bread\n## Ingredients\n{LISTED}## Method\n1. Mix.",
    "a bare title that counts": f"Two egg bread\n\nIngredients\n{LISTED}\nMethod\n1. Mix.",
    "a story": f"# Bread\nA slice with butter, still warm, is what I want to eat.\n## Ingredients\n{LISTED}",
    "a step that counts": f"# Bread\n\n{LISTED}\nOne at a time, beat in the eggs.\n\nHalf fill 2 tins. Bake them.",
    "steps in between": "# Bread\n\nWarm in a bowl:\n\n2 cups flour\n\nCook for a minute\n\n2 eggs\n\nBake it.",
    "a variation": f"# Bread\n\n{LISTED}\nMix and bake.\n\nChocolate variation:\n1 cup cocoa\n2 tbsp sugar",
    "another version": f"# Bread\n\n{LISTED}\nMix and bake.\n\n### For a vegan version\n- 1 cup tofu\n- 1 tbsp oil",
    "bare headings": "# Bread\n## Ingredients\n- Dough\n- 2 cups flour\n- Egg Wash\n- 2 eggs\n## Method\n1. Mix.",
    "bracketed headings": "Bread\n\nIngredients\n[Bread]\n2 cups flour\n[Eggs]\n2 eggs\n\nMethod\nMix.",
    "round brackets and dashes": "# Bread\n## Ingredients\n- (Dough)\n- 2 cups flour\n\n-- Wash --\n\n- 2 eggs",
    "items above nested ones": "# Bread\n## Ingredients\n- Loaf\n  - 2 cups flour\n- Egg mix\n  - 2 eggs",
    "a step among the items": "# Bread\n- 2 cups flour\n- Sift it into the bowl\n- 2 eggs\n\nBake it.",
    "a step right below an item": f"# Bread\n## Ingredients\n{LISTED}Serve with butter.\n## Method\n1. Mix.",
    "a title with a number": "7 Grain Bread\n2 cups flour\n2 eggs\nMix them.",
    "a title like an amount": "Half moon bread\n\n2 cups flour\n2 eggs\n\nMix them.",
    "the same dish otherwise": f"# Bread\n\n{LISTED}\nMix and bake.\n\nFor banana bread:\n- 2 bananas\n- 1 tsp mace",
    "a column for each size": "# Bread\n\n|Item|2 servings|4 servings|\n|-|-|-|\n|flour|2 cups|4 cups|\n|eggs|2|4|",
    "servings in a header": "# Bread\n\n|Ingredient|Amount for 4 people|\n|-|-|\n|flour|2 cups|\n|eggs|2|\n\n1. Mix.",
}


@pytest.mark.parametrize("case", STRAYS)
def test_only_ingredients_become_ingredients(case):
    [recipe] = read_text(STRAYS[case])
    assert essentials(recipe)[1] == ("2 cups flour", "2 eggs") and "bread" in recipe.title.lower()


def test_a_bought_sauce_among_amounts_is_no_heading():
    [recipe] = read_text("## Ingredients\n- Topping:\n- 2 eggs\n- Soy sauce\n- 1 lime\n- Salt\n- 1 onion")
    assert recipe.ingredients[2::2] == ("Soy sauce", "Salt")


def test_a_book_with_chapters():
    dishes = "".join(
        f"*** {name} soup\nFor 2 people:\n- 2 {name}s\n- 1 l stock\n\nBoil it.\n" for name in ("leek", "onion")
    )
    found = read_text(f"* Notes\n** Soup\n*** Stock\nKeep some frozen.\n{dishes}", "a.org")
    assert [(recipe.title, recipe.servings) for recipe in found] == [
        ("leek soup", "2 people"),
        ("onion soup", "2 people"),
    ]


@pytest.mark.parametrize(
    ("top", "title", "description"),
    [
        ("# Bread\n\nA soft loaf with walnuts\n", "Bread", "A soft loaf with walnuts"),
        ("Hey! Here is the bread I promised:\n", "", "Hey! Here is the bread I promised:"),
        ("Hello Dolly Bars\n", "Hello Dolly Bars", None),
    ],
)
def test_a_description_or_a_greeting_is_no_heading(top, title, description):
    [recipe] = read_text(f"{top}\n{LISTED}\nMix and bake.")
    assert (recipe.title, recipe.description, recipe.ingredients) == (title, description, ("2 cups flour", "2 eggs"))


@pytest.mark.parametrize("line", ["Serves 4, ready in 20 minutes", "Serves 4 · 20 mins", "Serves 4. Takes 20 min"])
def test_servings_and_a_time_in_one_line(line):
    [recipe] = read_text(f"Bread\n{line}\n{LISTED}\nMix and bake.")
    assert (recipe.servings, recipe.total_minutes) == ("4", 20)


def test_org_headings_tags_and_links():
    text = "* TODO [#A] Bread :quick:easy:\n- 2 cups [[*Flour mix][flour]]\n- 1 cup [[file:pesto.org][pesto]]\n\nMix."
    [recipe] = read_text(text, "a.org")
    assert (recipe.title, recipe.tags) == ("Bread", ("easy", "quick"))
    assert [(link.target, link.line) for link in recipe.sub_recipes] == [("Flour mix", 0), ("./pesto.org", 1)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Recipe,Part,Qty,Ingredient\nPie,Crust,2,eggs\nPie,Crust,1 cup,flour\nPie,Top,1,apple"),
        ("a.md", "# Pie\n|Part|Qty|Item|\n|-|-|-|\n|Crust|2|eggs|\n||1 cup|flour|\n|Top|1|apple|"),
    ],
)
def test_a_column_of_groups(name, text):
    assert next(read_text(text, name)).ingredients == ("Crust:", "2 eggs", "1 cup flour", "Top:", "1 apple")


def test_no_yaml_document_ends_the_file():
    rice = "title: Rice\ningredients: [1 cup rice]\n"
    first, index, last = read_text(f"# Top with almonds\n---\n{rice}---\ntitle: Index\n---\n{rice}", "a.yaml")
    assert (first.notes, last.title) == (("Comments: Top with almonds",), "Rice")
    assert index.reason.startswith("recipe 2 of 3: no recipe found")


def test_the_tags_of_an_org_file_are_apart():
    [recipe] = read_text("#+FILETAGS: :soup:winter:\n* Soup\n** Ingredients\n- 2 leeks", "a.org")
    assert recipe.tags == ("soup", "winter")
