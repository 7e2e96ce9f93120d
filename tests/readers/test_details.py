"""What a source says about a recipe, its notes, its links, and what is left unread."""

import json

import pytest

from kg.core.recipe import Recipe, SubRecipe, Unread
from kg.readers import UnreadSummary, describe_unread, facts, read_text, recipe_from_json


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        *(("PT1H30M", 90), ("P0DT0H15M", 15), ("PT90S", 1.5), ("1 hr 30 mins", 90), ("1h30", 90), ("1:30", 90)),
        *(("1½ hours", 90), ("1 1/2 hrs", 90), ("half an hour", 30), ("45", 45), ("10-15 Minutes", 15)),
        *(("45 min to 1 hour", 60), ("1 Day", 1440), ("20 min, plus 2 hours to chill", 20)),
        *(("PT0M", None), ("9999 hours", None), ("-5 min", None), ("quick", None), ("", None)),
    ],
)
def test_times(text, minutes):
    assert facts.minutes(text) == minutes


@pytest.mark.parametrize(
    ("value", "rating"),
    [
        ({"ratingValue": "4.5", "reviewCount": "1,204"}, (4.5, 1204)),
        ({"ratingValue": 80, "bestRating": 100}, (4, None)),
        *(("8/10", (4, None)), ("★★★", (3, None)), (0, (None, None)), (70, (None, None))),
    ],
)
def test_ratings(value, rating):
    assert facts.rating(value) == rating


def test_schema_org():
    recipe = recipe_from_json(
        {
            "@type": "Recipe",
            "recipeIngredient": ["rice"],
            "recipeYield": [4, "4 bowls"],
            "keywords": "quick",
            "prepTime": "PT5M",
            "cookTime": "PT1H",
            "totalTime": "PT1H5M",
            "datePublished": "2020-07-13T16:48:25Z",
            "recipeCuisine": ["Thai"],
            "recipeCategory": "Side",
            "license": "https://example.org/by",
            "nutrition": {"@type": "NutritionInformation", "calories": 134, "fatContent": "4 g", "sugarContent": ""},
            "aggregateRating": {"ratingValue": "5", "ratingCount": "4"},
        }
    )
    assert (recipe.prep_minutes, recipe.cook_minutes, recipe.total_minutes, recipe.servings) == (5, 60, 65, "4 bowls")
    assert (recipe.cuisines, recipe.categories, recipe.tags) == (("Thai",), ("Side",), ("Side", "Thai", "quick"))
    assert recipe.published_nutrition == (("calories", "134 kcal"), ("fatContent", "4 g"))
    assert (recipe.rating, recipe.rating_count, recipe.date_published) == (5, 4, "2020-07-13")
    assert (recipe.license, recipe.unread, recipe.notes) == ("https://example.org/by", (), ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"ingredients": ["rice"], "servings": 4.0, "prep_minutes": 10, "course": "Side", "kcal": 200}'),
        (
            "a.json",
            '{"uid": "1", "ingredients": "rice", "servings": "4", "prep_time": "10 mins", "categories": ["Side"],'
            ' "nutritional_info": "Calories: 200", "rating": 0, "hash": "a1", "difficulty": "Easy"}',
        ),
        (
            "a.json",
            '{"recipe_ingredient": ["rice"], "recipe_servings": 4, "prep_time": "10 Minutes",'
            ' "recipe_category": [{"name": "Side"}], "nutrition": {"calories": "200", "fat_content": null}}',
        ),
        ("a.cook", ">> servings: 4\n>> time.prep: 10m\n>> course: Side\n>> calories: 200\nBoil @rice."),
        ("a.md", "---\nserves: 4\ntime: {prep: 10 min}\ncourse: Side\ncalories: 200\n---\n## Ingredients\n- rice"),
        ("a.md", '+++\nserves = 4\nprep = 10\ncourse = ["Side"]\ncalories = 200\n+++\n## Ingredients\n- rice'),
    ],
)
def test_the_same_details_from_every_format(name, text):
    [recipe] = read_text(text, name)
    assert (recipe.servings, recipe.prep_minutes, recipe.categories) == ("4", 10, ("Side",))
    assert (recipe.published_nutrition, recipe.unread) == ((("calories", "200 kcal"),), ())


def test_other_keys_are_unread():
    recipe = recipe_from_json(
        {
            "title": "Rice",
            "ingredients": [{"qty": 2, "unit": "cups", "item": "rice", "swap": "couscous"}],
            "sauce_ingredients": ["soy sauce"],
            "notes": "Good cold.",
            "garnish": {"top": ["peanuts"]},
            "views": 12,
        }
    )
    assert recipe.ingredients == ("2 cups rice", "sauce ingredients:", "soy sauce")
    assert recipe.notes == ("Good cold.",)
    assert describe_unread(recipe) == (
        "'Rice': not read: key 'garnish' ('peanuts'), key 'swap' in 'ingredients' ('couscous')"
    )


@pytest.mark.parametrize(
    "groups",
    [
        {"Base": ["2 cups flour"], "Top": ["jam"]},
        [{"Base": ["2 cups flour"]}, {"Top": ["jam"]}],
        [{"title": "Base", "items": ["2 cups flour"]}, {"name": "Top", "ingredients": [{"name": "jam"}]}],
        {"Base": {"flour": "2 cups"}, "Top": {"jam": ""}},
    ],
)
def test_groups_of_ingredients(groups):
    recipe = recipe_from_json({"ingredients": groups})
    assert (recipe.ingredients, recipe.unread) == (("Base:", "2 cups flour", "Top:", "jam"), ())


def test_our_own_fields_are_read_back():
    link, piece = {"target": "./pesto", "line": 0, "step": 9}, {"place": "line 3", "text": "walnuts"}
    recipe = recipe_from_json({"ingredients": ["pesto"], "sub_recipes": [link], "unread": [piece]})
    assert recipe_from_json({"ingredients": ["pesto"], "doubts": ["a page is lost"]}).doubts == ("a page is lost",)
    assert (recipe.sub_recipes, recipe.unread) == ((SubRecipe(target="./pesto", line=0),), (Unread(**piece),))


def test_a_summary_counts_by_file_and_place():
    summary = UnreadSummary()
    for unread in ((Unread("column 'Extra'", "nuts"),), (Unread("column 'Extra'", "a"), Unread("line 3", "b")), ()):
        summary.add(Recipe(ingredients=("rice",), file="a.csv", unread=unread))
    assert summary.messages() == ["a.csv: not read: column 'Extra' in 2 recipes, line 3"]


PESTO = {"id": "m2", "name": "Pesto", "recipeIngredient": [{"note": "50 g pine nuts"}]}


@pytest.mark.parametrize(
    ("record", "target", "name"),
    [
        ({"uid": "1", "ingredients": "rice\n1 cup [recipe:Pesto]"}, "Pesto", "Pesto"),
        ({"@type": "Recipe", "recipeIngredient": ["rice", "#r/12"]}, "12", ""),
        ({"slug": "a", "recipeIngredient": [{"note": "rice"}, {"referencedRecipe": PESTO}]}, "m2", "Pesto"),
        (
            {"steps": [{"instruction": "", "ingredients": [{"food": "rice"}, {"food": {"name": "x", "recipe": 7}}]}]},
            "7",
            "",
        ),
    ],
)
def test_links_in_records(record, target, name):
    assert recipe_from_json(record).sub_recipes == (SubRecipe(target=target, name=name, line=1),)


def test_a_recipe_that_mealie_writes_within_another_is_kept():
    [recipe] = read_text(json.dumps({"slug": "a", "recipeIngredient": [{"referencedRecipe": PESTO}]}))
    assert (recipe.ingredients, recipe.notes) == (("Pesto",), ("Pesto: 50 g pine nuts",))


def test_cooklang_links_notes_and_modes():
    [recipe] = read_text(
        ">> source.author: Gran\n>> [mode]: components\n@rice{200%g}\n@./sauces/pesto{1%cup}\n\n>> [mode]: steps\n"
        "Boil @rice{200%g} with @pesto and @@stock{}. -- or walnuts\n\n> Good cold.\n\n>> [mode]: text\nFrom Genoa.",
        "a.cook",
    )
    assert (recipe.ingredients, recipe.author) == (("200 g rice", "1 cup pesto", "stock"), "Gran")
    assert recipe.steps == ("Boil rice with pesto and stock.",)
    assert recipe.notes == ("Good cold.", "From Genoa.", "or walnuts")
    assert [(link.target, link.line) for link in recipe.sub_recipes] == [("./sauces/pesto", 1), ("stock", 2)]


@pytest.mark.parametrize(
    ("more", "servings"),
    [
        ({"title": "Rice (serves 4)"}, "4"),
        ({"description": "A quick side that serves four to six."}, "four to six"),
        ({"notes": ["Makes about 8 small servings."]}, "8"),
        ({"steps": ["Boil. Serves 4-6."]}, "4-6"),
        ({"steps": ["Bake. Makes 24 cookies."]}, "24 cookies"),
        ({"steps": ["Bake. Serves 8."], "yield": "1 loaf"}, "8 servings (1 loaf)"),
        ({"steps": ["Bake. Serves 8."], "servings": 2}, "2"),
        ({"steps": ["Divide the dough into 4 portions. This makes 2 layers.", "It serves two purposes."]}, None),
        ({"servings": float("nan")}, None),
        ({"servings": "nan"}, None),
    ],
)
def test_servings_are_found_wherever_they_stand(more, servings):
    assert recipe_from_json({"ingredients": ["rice"], **more}).servings == servings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"ingredients": ["milk"], "title": "Oats", "ingredients": ["oat milk"]}'),
        ("a.yaml", "ingredients:\n- milk\ntitle: Oats\ningredients:\n- oat milk"),
        ("a.md", "---\nIngredients: [milk]\ningredients: [oat milk]\n---\n"),
        ("a.md", "+++\ningredients = milk\ningredients = oat milk\n+++\n"),
    ],
)
def test_a_repeated_key_loses_nothing(name, text):
    assert next(read_text(text, name)).ingredients == ("milk", "oat milk")


def test_a_repeated_key_of_another_shape_is_unread():
    [recipe] = read_text('{"ingredients": ["oats"], "ingredients": "tahini"}')
    assert [piece.text for piece in recipe.unread] == ["tahini"]


def test_the_settings_of_a_site_count_only_if_they_name_a_food():
    [recipe] = read_text("---\ntheme: abc_light\ntoc: yes\nfooter: Has peanuts\ningredients: [rice]\n---\n", "a.md")
    assert [piece.text for piece in recipe.unread] == ["Has peanuts"]


def test_a_summary_says_how_many_warnings_it_leaves_out():
    summary = UnreadSummary()
    for _ in range(60):
        summary.add(Recipe(ingredients=("rice",), doubts=("step 1 is empty",)))
    assert summary.messages()[50:] == ["10 more warnings of text that was not read"]
