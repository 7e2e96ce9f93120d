import pytest

from kg.core.errors import NotFoundError
from kg.core.recipe import Skipped
from kg.readers import read


def parts(recipes):
    return [(recipe.title, recipe.ingredients, recipe.steps) for recipe in recipes]


def test_food_com(read_file):
    [recipe] = read_file(
        "RAW_recipes.csv",
        "name,id,minutes,tags,n_steps,steps,description,ingredients,n_ingredients\n"
        'quick   rice,41,5,"[\'easy\']",2,"[\'boil rice , covered\', ""don\'t stir""]","two\nlines",'
        "\"['rice', 'cr\\xe8me', 'cook\\'s salt']\",3\n",
    )
    assert parts([recipe]) == [("quick rice", ("rice", "crème", "cook's salt"), ("boil rice , covered", "don't stir"))]
    assert (recipe.id, recipe.tags) == ("41", ("easy",))


@pytest.mark.parametrize("delimiter", ",\t;")
def test_recipenlg(read_file, delimiter):
    rows = (
        '~title~ingredients~directions~link\n0~Rice~"[""1 c. rice""]"~"[""Boil at 212\\u00b0.""]"~www.example.org/1\n'
    )
    [recipe] = read_file("full_dataset.csv", rows.replace("~", delimiter))
    assert parts([recipe]) == [("Rice", ("1 c. rice",), ("Boil at 212°.",))]
    assert (recipe.id, recipe.url) == (None, "http://www.example.org/1")


@pytest.mark.parametrize(
    "table",
    [
        'title,ingredients,steps\nTea,"1 tea bag\nmilk","Brew it.\nAdd milk."\n',
        "My recipes;;\n;;\nRECIPE NAME;Ingredients;Method\n\nTea;1 tea bag, milk;1. Brew it. 2. Add milk.\n;;\n",
        "sep=,\nName, Ingredient List, Directions\nTea, 1 tea bag; milk, Brew it.|Add milk.\n",
        'Name,RecipeIngredientParts,RecipeInstructions\nTea,"c(""1 tea bag"", NA, ""milk"")","Brew it.\nAdd milk."',
        "title\tingredient 1\tingredient 2\tingredient 3\tstep 1\tstep 2\n"
        "Tea\t1 tea bag\tmilk\t\tBrew it.\tAdd milk.\n",
        "recipe,qty,ingredient,method\nTea,1.0,tea bag,Brew it.\n,,milk,Add milk.\n",
        'recipe,qty,ingredient,method\nTea,1,tea bag,"Brew it.\nAdd milk."\nTEA,,milk,\n',
    ],
)
def test_layouts_are_told_from_the_content(read_file, table):
    assert parts(read_file("export", table)) == [("Tea", ("1 tea bag", "milk"), ("Brew it.", "Add milk."))]


def test_two_recipes_of_one_title_both_survive(read_file):
    found = read_file("a.csv", "title,ingredients,steps\nEggs,2 eggs,Boil them.\nEggs,3 eggs,Fry them.\n")
    assert parts(found) == [("Eggs", ("2 eggs",), ("Boil them.",)), ("Eggs", ("3 eggs",), ("Fry them.",))]


def test_columns_that_the_user_names(read_file):
    table = "Dish,Stuff,How\nTea,tea; milk,Brew it.\n"
    [skipped] = read_file("a.csv", table)
    assert "--column ingredients=HEADER" in skipped.reason and "Dish,Stuff,How" in skipped.reason
    named = read_file("a.csv", table, columns={"ingredients": "stuff", "steps": "How"})
    assert parts(named) == [("Tea", ("tea", "milk"), ("Brew it.",))]
    [skipped] = read_file("a.csv", table, columns={"ingredients": "Stuff", "steps": "Way"})
    assert "'Way'" in skipped.reason
    with pytest.raises(NotFoundError, match="Nearest: 'steps'"):
        read([], columns={"stepz": "How"})


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Stew,beef,onion", "has 3 cells but the header has 2"),
        ("Stew,\"['beef', 'oni\"", "malformed or cut short"),
        ("Stew,\"['beef', __import__('os').getcwd()]\"", "malformed or cut short"),
        ('Stew,"beef"x', "check its quotes"),
        ("Stew,", "'Stew' has no ingredients"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read_file, row, reason):
    tea, skipped, rice = read_file("a.csv", f'title,ingredients\nTea,"tea\nmilk"\n{row}\nRice,rice\n')
    assert isinstance(skipped, Skipped) and skipped.line == 4 and reason in skipped.reason
    assert (tea.title, rice.title) == ("Tea", "Rice")


def test_amounts_as_spreadsheets_have_them(read_file):
    rows = "Recipe,Ingredient,Amount (2 portions),Unit\n"
    rows += 'A,"sour\ncream",about 2,cups\nA,milk,1 200,ml\nA,flour,,g\nA,eggs,2,\n'
    recipe, skipped = read_file("a.csv", f"{rows}B,milk,#REF!,ml\nTotal,,1204,\n")
    assert (recipe.ingredients, recipe.servings) == (
        ("about 2 cups sour cream", "1200 ml milk", "flour", "2 eggs"),
        "2",
    )
    assert "a formula that gives #REF!" in skipped.reason


def test_a_row_with_commas_and_no_amount_stays_in_its_recipe(read_file):
    rows = 'Dal,,"salt, cumin, mustard seeds"\nDal,200 g,lentils\n,,"lime, coriander, cashews"\n,1,onion'
    [dal] = read_file("a.csv", f"Title,Amount,Ingredient\n{rows}")
    assert dal.ingredients == ("salt, cumin, mustard seeds", "200 g lentils", "lime, coriander, cashews", "1 onion")


def test_a_column_without_a_recipe_does_not_end_the_sheet(read_file):
    text = "Title,Idea,Rice,Tea\nIngredients,,1 cup rice,1 tea bag\nMethod,,Boil it.,Brew it."
    idea, rice, tea = read_file("a.csv", text)
    assert idea.reason.startswith("recipe 1 of 3: no recipe found") and (rice.title, tea.title) == ("Rice", "Tea")


def test_a_row_of_units_below_the_header_is_no_recipe_and_gives_its_units(read_file):
    [rice] = read_file(
        "a.csv", "Title,Ingredients,Steps,Time\n(text),(list),(text),(hours)\nRice,1 cup rice,Boil it.,2"
    )
    assert (rice.title, rice.total_minutes) == ("Rice", 120)
    [dal] = read_file("b.csv", "Title,Ingredient,Amount\n,,g\nDal,lentils,200\nDal,onion,50")
    assert dal.ingredients == ("200 g lentils", "50 g onion")
