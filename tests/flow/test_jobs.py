import pytest

from kg.core.recipe import Recipe
from kg.flow.jobs import Jobs
from kg.flow.uses import FlowUses
from kg.foods.knowledge import Knowledge
from kg.parse.parser import FlowParser

CASES = {
    "binds": ("Muffins", "1 egg; 2 cups flour; 2 tsp baking powder; 1 cup milk", "Mix everything. Bake."),
    "sets_custard": (
        "Supper",
        "3 eggs; 1 cup cream; 1 pie crust",
        "Whisk the eggs and cream. Pour into the crust. Bake.",
    ),
    "thickens_custard": (
        "Sauce",
        "4 egg yolks; 2 cups milk; 1/2 cup sugar",
        "Whisk the yolks, sugar and milk. Cook until it coats the back of a spoon.",
    ),
    "is_whipped": ("Kisses", "3 egg whites; 1 cup sugar", "Beat the whites to stiff peaks. Fold in the sugar. Bake."),
    "puffs": ("Popovers", "2 eggs; 1 cup flour; 1 cup milk", "Whisk the eggs, flour and milk. Bake."),
    "glazes": ("Twists", "1 egg; 1 sheet puff pastry", "Brush the pastry with the egg. Bake."),
    "emulsifies": ("Sauce", "1 egg yolk; 1 cup oil; 1 tsp mustard", "Whisk the yolk and mustard. Whisk in the oil."),
    "is_the_dish": ("Deviled Eggs", "6 eggs; 2 tbsp mayonnaise", "Boil the eggs. Mash the yolks with the mayonnaise."),
    "gives_structure": (
        "Cake",
        "6 eggs; 1 cup flour; 1 cup sugar; 1 tsp baking powder",
        "Mix the eggs, sugar, flour and baking powder. Bake.",
    ),
    "is_creamed": (
        "Cookies",
        "1 cup butter; 1 cup sugar; 2 cups flour",
        "Cream the butter and sugar. Add the flour. Bake.",
    ),
    "is_rubbed_in": ("Pastry", "100 g butter; 200 g flour", "Rub the butter into the flour. Bake."),
    "is_browned": ("Sauce", "4 tbsp butter; 6 sage leaves", "Cook the butter until it smells nutty. Add the sage."),
    "makes_candy": ("Brittle", "1 cup butter; 1 cup sugar", "Boil the butter and sugar to the hard crack stage."),
    "greases": ("Bake", "1 tbsp butter; 2 cups cooked rice", "Grease a dish with the butter. Add the rice and bake."),
    "supplies_fat": ("Greens", "4 slices bacon; 1 onion", "Fry the bacon. Cook the onion in the drippings."),
    "poaches_fruit": ("Pears", "2 cups red wine; 1 cup sugar; 4 pears", "Simmer the pears in the wine and sugar."),
    "flavors_stock": ("Chicken Stock", "2 lb chicken; 8 cups water", "Simmer the chicken in the water. Strain."),
    "builds_gluten": ("Loaf", "3 cups flour; 1 tsp yeast; 1 cup water", "Mix the flour, yeast and water. Knead. Bake."),
    "reacts_with_soda": ("Loaf", "1 cup buttermilk; 2 cups flour; 1 tsp baking soda", "Mix everything. Bake."),
}


@pytest.fixture(scope="module")
def flows(lexicon):
    recipes = (
        Recipe(title=title, ingredients=tuple(lines.split("; ")), steps=(steps,))
        for title, lines, steps in CASES.values()
    )
    return dict(zip(CASES, FlowParser(Knowledge(lexicon)).parse(recipes), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("job", CASES)
def test_the_first_ingredient_has_its_job(flows, lexicon, job):
    assert flows[job].ingredients[0].job == job
    assert lexicon.view(Jobs).get(job).label


@pytest.mark.slow
def test_a_dish_is_sweet_savory_or_neither(flows, lexicon):
    tastes = [FlowUses(flows[job], lexicon).taste for job in ("poaches_fruit", "supplies_fat", "builds_gluten")]
    assert tastes == ["sweet", "savory", None]


def test_the_jobs_of_a_food_can_be_queried(cookbook):
    jobs = {row["job"] for row in cookbook.query("jobs-of", {"food": "butter"})}
    assert {"is creamed", "is rubbed in", "is the cooking fat"} <= jobs


@pytest.mark.parametrize("seasoning", ["1 tsp sugar", "1 tsp soy sauce", "salt"])
def test_the_egg_of_a_rolled_omelette_binds_nothing(parsed, seasoning):
    steps = "Beat the eggs with the seasoning.", "Pour a thin layer into a hot pan. When it is nearly set, roll it up."
    assert parsed(f"4 eggs|{seasoning}", *steps, title="Tamagoyaki").ingredients[0].job == "sets_alone"
