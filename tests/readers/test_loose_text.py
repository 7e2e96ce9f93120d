"""Markdown, RecipeMD and plain text."""

import pytest

from kg.core.recipe import Skipped
from kg.readers import read_text

LINES = ("2 eggs", "1 cup milk", "salt")
STEPS = ("Beat the eggs with the milk.", "Season and fry.")


@pytest.mark.parametrize(
    "text",
    [
        "# Omelette\n\n## Ingredients\n\n- 2 eggs\n- 1 cup **milk**\n- [salt](salt.md)\n\n## Steps\n\n"
        "1. Beat the eggs\n   with the milk.\n2. Season and fry.\n\n## Notes\n\nKeep it soft.\n",
        "---\ntitle: Omelette\n---\n- Prep time: 5 min\n\n**Ingredients:**\n* [ ] 2 eggs\n* [x] 1 cup milk\n* salt\n"
        "**Method**\n\nBeat the eggs with the milk.\n\nSeason and fry.",
        "# Omelette\n\nA quick egg dish for one.\n\n- 2 eggs\n- 1 cup milk\n- salt\n\n"
        "Beat the eggs with the milk.\n\nSeason and fry.\n",
        "# Omelette\n---\n## Ingredients\n- 2 eggs\n- 1 cup milk\n\nsalt\n\n---\n## Method\n### Step 1\n"
        "Beat the eggs with the milk.\n### Step 2\nSeason and fry.\n",
        "# Omelette\n## Ingredients\n| Item | Amount |\n|-|-|\n| eggs | 2 |\n| milk | 1 cup |\n| salt | |\n\n"
        "1. Beat the eggs with the milk.\n1. Season and fry.\n",
        "# Omelette\n\n---\n\n- *2* eggs\n- *1 cup* milk\n"
        "- salt\n\n---\n\nBeat the eggs with the milk.\n\nSeason and fry.",
        "---\ntitle: Omelette\ningredients: [2 eggs, 1 cup milk, salt]\n"
        "---\nBeat the eggs with the milk.\n\nSeason and fry.",
        "```markdown\n# Omelette\n## Ingredients\n- 2 eggs\n- 1 cup milk\n- salt\n\n"
        "- Beat the eggs with the milk.\n- Season and fry.\n```",
        "Omelette\nServes 1\n\nINGREDIENTS\n2 eggs\n1 cup milk\nsalt\n\nDIRECTIONS\nStep 1\n"
        "Beat the eggs with the milk.\nStep 2\nSeason and fry.\n\nNotes\nKeep it soft.",
        "Omelette\n\n2 eggs\n1 cup milk\nsalt\n\nBeat the eggs with the milk.\nSeason and fry.",
        "Omelette\n• 2 eggs\n• 1 cup milk\n• salt\n1) Beat the eggs with the milk. 2) Season and fry.",
        "Title: Omelette\nIngredients: 2 eggs, 1 cup milk, salt\nMethod: Beat the eggs with the milk.\nSeason and fry.",
        "Omelette\n========\n\nYou will need:\n2 eggs\n"
        "1 cup milk\nsalt\n\nBeat the eggs with the milk.\n\nSeason and fry.",
    ],
)
@pytest.mark.parametrize("name", ["pasted", "a.md", "a.txt"])
def test_layouts(text, name):
    [recipe] = read_text(text, name)
    assert (recipe.title, recipe.ingredients, recipe.steps) == ("Omelette", LINES, STEPS)


def test_bare_names_and_steps_without_full_stops():
    [recipe] = read_text(
        "Fudge\n\ncream\nbrown sugar to taste\npinch salt\nbutter\nboil everything\nbutter the tin\npour in"
    )
    assert recipe.ingredients == ("cream", "brown sugar to taste", "pinch salt", "butter")
    assert recipe.steps == ("boil everything", "butter the tin", "pour in")


def test_a_list_with_no_title_and_no_steps():
    [recipe] = read_text("2 eggs\n1 cup milk\nsalt")
    assert (recipe.title, recipe.ingredients, recipe.steps, recipe.file) == ("", LINES, (), "text")


def test_lines_broken_to_fit_a_page_are_one_step():
    wrapped = "Beat the eggs with the milk until no streaks of white are left, about\n2 minutes. Fry."
    [recipe] = read_text(f"Ingredients\n2 eggs\n\nMethod\n{wrapped}\nServe.")
    assert recipe.steps == (wrapped.replace("\n", " "), "Serve.")


def test_sections_details_and_photos(read_file, tmp_path):
    (tmp_path / "roll out.jpg").touch()
    [recipe] = read_file(
        "pie.md",
        "---\ntags: [baking, sweet]\nauthor: Gran\nsource: https://example.org/pie\n---\nA plain pie.\n\nServes 6\n\n"
        "## Ingredients\n### Crust\n- flour\n\nFor the filling\n\n- apples\n\n"
        "## Method\n1. Knead.\n2. Roll out.\n\n![](roll%20out.jpg)\n\n3. Bake.\n",
    )
    assert recipe.ingredients == ("Crust:", "flour", "For the filling:", "apples")
    assert (recipe.title, recipe.description, recipe.servings) == ("pie", "A plain pie.", "6")
    assert (recipe.tags, recipe.author, recipe.url) == (("baking", "sweet"), "Gran", "https://example.org/pie")
    assert recipe.step_images == ((1, str(tmp_path / "roll out.jpg")),)


@pytest.mark.parametrize(
    "text",
    [
        "# Book\n## Tea\n### Ingredients\n- tea\n### Method\n"
        "Brew it.\n## Rice\n### Ingredients\n- rice\n### Method\nBoil it.",
        "Tea\nIngredients\ntea\nMethod\nBrew it.\n\nRice\nIngredients\nrice\nMethod\nBoil it.",
    ],
)
def test_several_recipes_in_one_file(text):
    found = [(recipe.title, recipe.ingredients, recipe.steps) for recipe in read_text(text)]
    assert found == [("Tea", ("tea",), ("Brew it.",)), ("Rice", ("rice",), ("Boil it.",))]


@pytest.mark.parametrize(
    "text",
    [
        "Version 2, June 1991\n51 High Street\n\nA copy of this text may be made by anyone at all.",
        "# Tool\n\n- 3 new options\n- 2 fixes\n\n## Steps\n\n1. Install it.",
        "Dear Sam,\n\nthanks for the eggs and the milk.\nSee you on Sunday.",
    ],
)
def test_other_texts_are_not_made_into_recipes(text):
    [skipped] = read_text(text)
    assert isinstance(skipped, Skipped) and skipped.reason.startswith("no recipe found")


@pytest.mark.parametrize(
    "title",
    ["Chili: the best", "!!python/object/apply:os.getcwd []\ntitle: Chili", "Chili\na: &a [x, x]\ntags: [*a, *a]"],
)
def test_front_matter_is_only_text(title):
    [recipe] = read_text(f"---\ntitle: {title}\n---\n## Ingredients\n- beans")
    assert recipe.title.startswith("Chili") and "x" not in recipe.tags


def test_recipemd():
    [recipe] = read_text(
        "Dip\n===\n\nGood with *chips*.\n\n*quick, 1,5 hours*\n\n**2 bowls**\n\n---\n\n- *1/3 cup* [tahini](t.md)\n\n"
        "## To serve\n\n1. oil\n   - olive, if you can\n\n---\n\nStir.\n\n---\n\nChill.",
        input_format="recipemd",
    )
    assert recipe.ingredients == ("1/3 cup tahini", "To serve:", "oil olive, if you can")
    assert (recipe.description, recipe.tags, recipe.servings) == ("Good with chips.", ("quick", "1,5 hours"), "2 bowls")
    assert recipe.steps == ("Stir.", "Chill.")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("## Dip\n\n---\n\n- oil", "first-level heading"),
        ("# Dip\n\n- oil", "no --- before"),
        ("# Dip\n\n---\n\n- oil\n\nStir.", "no --- between"),
        ("# Dip\n\n*a*\n\n*b*\n\n---\n\n- oil", "only once"),
        ("# Dip\n\n---\n\n- *2 cups*", "has no name"),
        ("# Dip\n\n---\n\n- *some* oil", "does not start with a number"),
    ],
)
def test_recipemd_is_strict_when_asked_for(text, reason):
    [skipped] = read_text(text, input_format="recipemd")
    assert reason in skipped.reason


def test_a_long_ingredient_is_no_prose():
    broth = "3 cups Acme Chicken Broth or Acme Natural Goodness Chicken Broth or Acme Certified Organic Chicken Broth"
    assert next(read_text(f"Ingredients\n{broth}\n1 carrot\n\nMethod\nBoil.")).ingredients == (
        broth,
        "1 carrot",
    )


@pytest.mark.parametrize(
    "top", ["Omelette", "# Shakshuka", "Omelette\n\nServes 2", "Omelette\n\nWe eat this on Sundays."]
)
@pytest.mark.parametrize(
    "bare",
    ["salt", "Salt and pepper", "Olive oil, for frying", "A little butter", "Soy sauce", "Fresh basil\n\nOlive oil"],
)
def test_a_double_spaced_list_may_open_without_an_amount(top, bare):
    [recipe] = read_text("\n\n".join([top, bare, *LINES[:2], *STEPS]))
    assert (recipe.title, recipe.ingredients) == (top.split("\n")[0].strip("# "), (*bare.split("\n\n"), *LINES[:2]))


@pytest.mark.parametrize(
    ("top", "title", "description"),
    [
        ("Omelette\n\nCreamy egg dish", "Omelette", "Creamy egg dish"),
        ("Omelette\n\nBest with toast", "Omelette", "Best with toast"),
        ("Omelette", "Omelette", None),
    ],
)
def test_what_stands_above_a_double_spaced_list_is_no_ingredient(top, title, description):
    [recipe] = read_text("\n\n".join([top, *LINES, *STEPS]))
    assert (recipe.title, recipe.description, recipe.ingredients) == (title, description, LINES)


@pytest.mark.parametrize("top", ["My recipes", "Desserts", "Toast\n\n1 slice bread\n\nToast the bread.\n\nPhoto Ann"])
def test_a_title_below_another_line_stays_a_title_in_double_spaced_text(top):
    *_, recipe = read_text("\n\n".join([top, "Pancakes", *LINES, *STEPS]))
    assert (recipe.title, recipe.ingredients[-3:]) == ("Pancakes", LINES) and "Pancakes" not in recipe.ingredients
