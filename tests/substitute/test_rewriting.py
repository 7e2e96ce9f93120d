"""What an adaptation says, line by line and step by step."""

import re

import pytest

from kg import CookGraph, InputError, NotFoundError

pytestmark = pytest.mark.slow

MUFFINS = ["2 cups flour", "2 tsp baking powder", "1/2 cup sugar"]


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    with CookGraph(tmp_path_factory.mktemp("empty") / "store") as graph:
        yield graph


@pytest.fixture
def adapt(kitchen):
    def adapted(avoid, lines, *steps, title="Dish", **options):
        return kitchen.adapt({"title": title, "ingredients": lines, "steps": list(steps)}, avoid, **options)

    return adapted


def test_a_rule_adds_a_step_and_changes_one(adapt):
    adapted = adapt(
        "vegan",
        ["2 large eggs, beaten", *MUFFINS],
        "Mix the flour, baking powder and sugar.",
        "Beat in the eggs, one at a time. Bake.",
    )
    recipe = adapted.flow.recipe
    assert recipe.ingredients[:2] == ("2 tablespoons ground flaxseed", "6 tablespoons water")
    assert recipe.steps[0].startswith("Stir 2 tablespoons ground flaxseed into 6 tablespoons water")
    assert recipe.steps[2] == "Beat in the flaxseed mixture, a little at a time. Bake."
    assert (recipe.title, adapted.solved) == ("Dish (vegan)", True)
    assert [(each.part, each.index) for each in adapted.changes] == [("line", 0), ("line", 1), ("step", 0), ("step", 2)]


def test_too_many_eggs_are_refused_with_the_reason(adapt):
    adapted = adapt("vegan", ["3 eggs", "2 eggs", "6 cups flour", "2 tsp baking powder"], "Mix everything and bake.")
    assert [left.line for left in adapted.unsolved] == [0, 1]
    assert "at most, and there are 5" in adapted.unsolved[0].why
    assert adapted.flow.recipe.title == "Dish"


def test_separated_eggs_leave_no_whites_or_yolks_behind(adapt):
    steps = (
        "Separate the eggs.",
        "Mix the yolks, flour, baking powder and sugar.",
        "Whisk the egg whites to soft peaks.",
        "Fold in the whites and fry.",
    )
    adapted = adapt("vegan", ["2 eggs, separated", *MUFFINS], *steps)
    assert adapted.flow.recipe.steps == (
        "Mix the soy yogurt, flour, baking powder and sugar.",
        "Whisk the aquafaba to soft peaks.",
        "Fold in the aquafaba and fry.",
    )


def test_each_mention_gets_its_own_amount_and_oil_is_not_melted(adapt):
    steps = (
        "Melt 2 tablespoons butter in a skillet and fry the onion.",
        "Fry the leek in the remaining 2 tablespoons butter.",
    )
    adapted = adapt("vegan", ["4 tablespoons butter, softened, divided", "1 onion", "1 leek"], *steps)
    assert adapted.flow.recipe.ingredients[0] == "3 tablespoons olive oil, divided"
    assert adapted.flow.recipe.steps[0].startswith("Heat 1 ½ tablespoons olive oil in a skillet")
    assert "remaining 1 ½ tablespoons olive oil" in adapted.flow.recipe.steps[1]


def test_one_food_gets_one_substitute_where_one_does_all_its_jobs(adapt):
    lines = ["1 cup butter", "1 tbsp butter, for greasing", *MUFFINS]
    adapted = adapt("vegan", lines, "Grease a tin with the butter.", "Cream the butter and sugar. Add the flour. Bake.")
    assert [swap.suggestions[0].name for swap in adapted.swaps] == ["vegan butter"] * 2


def test_bacon_that_gave_the_fat_is_joined_by_oil(adapt):
    adapted = adapt("vegan", ["8 oz bacon", "1 onion"], "Fry the bacon.", "Cook the onion in the bacon fat.")
    assert adapted.flow.recipe.ingredients[1].endswith("olive oil")
    assert "olive oil" in adapted.flow.recipe.steps[0]
    assert adapted.flow.recipe.steps[1] == "Cook the onion in the oil."


def test_soda_keeps_its_acid(graph):
    graph.add_feedback("buttermilk", "oat milk")
    recipe = {
        "ingredients": ["2 cups buttermilk", "3 cups flour", "1 tsp baking soda"],
        "steps": ["Mix the buttermilk, flour and baking soda. Bake."],
    }
    adapted = graph.adapt(recipe, "milk")
    assert adapted.flow.recipe.ingredients[1] == "about 2 tablespoons lemon juice"
    assert "the baking soda needs an acid" in adapted.notes[0]


def test_syrup_takes_the_place_of_some_liquid(graph):
    graph.add_feedback("sugar", "honey")
    recipe = {
        "ingredients": ["1 cup sugar", "1 cup water", "3 cups flour"],
        "steps": ["Mix the sugar, water and flour. Bake."],
    }
    assert graph.adapt(recipe, "sugar").flow.recipe.ingredients[1].startswith("about ¾ cup")


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("1 (8 ounce) package cream cheese, softened", "1 (8 ounce) package vegan cream cheese, softened"),
        ("8 oz chocolate cream cheese", "8 oz vegan chocolate cream cheese"),
        ("250ml/9fl oz chicken stock, hot", "250ml/9fl oz vegetable stock, hot"),
        ("2 tablespoons olive oil or butter", "2 tablespoons olive oil"),
        ("1/4 cup honey, or more to taste", "1/4 cup maple syrup, or more to taste"),
    ],
)
def test_a_line_keeps_all_that_still_holds(adapt, line, wanted):
    assert adapt("vegan", [line, "1 lb carrots"]).flow.recipe.ingredients[0] == wanted


def test_both_halves_of_a_compound_line_are_kept(adapt):
    lines = adapt("lemon", ["zest and juice of 2 lemons", "1 cup sugar"]).flow.recipe.ingredients
    assert lines[:2] == ("zest of 2 limes", "juice of 2 limes")


def test_meat_loses_its_signs_of_doneness(adapt):
    step = "Fry the chicken in the oil until no longer pink, 5 minutes. An instant-read thermometer should read 165 F."
    adapted = adapt("vegan", ["2 boneless chicken breasts", "1 tbsp olive oil"], step)
    assert adapted.flow.recipe.ingredients[0].startswith("about ")
    assert adapted.flow.recipe.steps == ("Fry the firm tofu in the oil until hot through, 5 minutes.",)


def test_words_that_are_not_the_food_stay(adapt):
    steps = "For the egg batter: mix the eggs, flour, baking powder and sugar.", "Shape like Easter eggs. Bake."
    adapted = adapt("vegan", ["2 eggs", *MUFFINS], *steps)
    assert adapted.flow.recipe.steps[1].startswith("For the flaxseed batter: mix the flaxseed mixture,")
    assert adapted.flow.recipe.steps[2] == steps[1]


def test_flour_as_a_verb_and_on_the_board_is_gluten_free_too(adapt):
    steps = "Grease and flour a tin.", "Mix the flour, baking powder and sugar. Roll out on a lightly floured board."
    recipe = adapt("gluten", MUFFINS, *steps).flow.recipe
    assert recipe.steps[0] == "Grease and dust a tin with gluten-free flour."
    assert recipe.steps[1].endswith("on a board dusted with gluten-free flour.")


def test_spaghetti_gets_its_free_from_form_and_the_squash_stays(adapt):
    adapted = adapt(
        "gluten", ["8 oz spaghetti", "1 spaghetti squash"], "Boil the spaghetti. Roast the spaghetti squash."
    )
    assert adapted.flow.recipe.steps == ("Boil the gluten-free spaghetti. Roast the spaghetti squash.",)
    assert adapted.swaps[0].suggestions[0].check_label
    assert adapted.notes[0].startswith("Check the label of the gluten-free spaghetti")


def test_several_allergies_at_once(adapt):
    adapted = adapt(["milk", "soy", "nut"], ["1 cup milk", *MUFFINS], "Mix the milk, flour, baking powder and sugar.")
    assert adapted.flow.recipe.ingredients[0] == "1 cup oat milk"
    assert adapted.flow.recipe.title == "Dish (no milk, no nut, no soy)"


@pytest.mark.parametrize(
    ("step", "wanted"),
    [
        ("Mix the rice, celery and salt.", "Mix the rice and salt."),
        ("Mix the rice, salt and chopped celery.", "Mix the rice and salt."),
        ("Mix the rice and salt, then stir in the celery.", "Mix the rice and salt."),
        ("Mix the rice and salt. Garnish with the celery.", "Mix the rice and salt."),
    ],
)
def test_what_is_left_out_leaves_the_steps_too(graph, step, wanted):
    graph.add_feedback("celery", "leave it out")
    adapted = graph.adapt({"ingredients": ["1 cup rice", "1 tsp salt", "1 tbsp celery"], "steps": [step]}, "celery")
    assert (adapted.flow.recipe.ingredients, adapted.flow.recipe.steps) == (("1 cup rice", "1 tsp salt"), (wanted,))


def test_what_cannot_be_adapted_gets_clear_stored_recipes(cookbook):
    adapted = cookbook.adapt("Pound Cake", "egg")
    assert adapted.similar
    assert {cookbook.check(each.id, "egg").verdict for each in adapted.similar} == {"clear"}


def test_less_of_a_nutrient(adapt):
    adapted = adapt((), ["2 tsp salt", "1 lb carrots"], "Boil the carrots with the salt.", less="sodium")
    assert (adapted.flow.recipe.title, adapted.flow.recipe.ingredients[0]) == ("Dish (less sodium)", "1 teaspoon salt")
    assert adapted.nutrition.after["sodium_mg"] < 0.6 * adapted.nutrition.before["sodium_mg"]


def test_more_of_a_nutrient_filters_the_substitutes(kitchen):
    answer = kitchen.substitute({"ingredients": ["1 cup sour cream", "1 cucumber"]}, "sour cream", more="protein")
    assert "greek yogurt" in [each.name.casefold() for each in answer.suggestions[:3]]
    assert all(each.why[-1].endswith("more protein") for each in answer.suggestions)


@pytest.mark.parametrize(
    ("goal", "error"), [({"less": "sodum"}, NotFoundError), ({"less": "fat", "more": "fat"}, InputError)]
)
def test_a_bad_goal_is_named(adapt, goal, error):
    with pytest.raises(error, match=r"sodium|both"):
        adapt((), ["1 tsp salt"], **goal)


def test_a_dessert_gets_no_stock_and_a_souffle_is_refused(kitchen):
    pears = {
        "ingredients": ["2 cups red wine", "1 cup sugar", "4 pears"],
        "steps": ["Poach the pears in the wine and sugar."],
    }
    assert all("juice" in each.name for each in kitchen.substitute(pears, "wine", top=2).suggestions)
    souffle = {
        "title": "Cheese Soufflé",
        "ingredients": ["4 eggs", "1 cup cheddar"],
        "steps": ["Whisk the eggs and cheese. Bake."],
    }
    answer = kitchen.substitute(souffle, "eggs", avoid="vegan")
    assert {each.confidence for each in answer.suggestions} <= {"low"}
    assert "its foam must rise" in answer.notes[0]


def test_a_count_of_lines_follows_the_new_list(adapt):
    lines = ["1 egg", "1/2 cup oil", "1 cup apple juice", *MUFFINS]
    steps = "Whisk the first three ingredients in a bowl.", "Stir in the next 3 ingredients. Bake."
    recipe = adapt("egg", lines, *steps).flow.recipe
    assert recipe.ingredients[:2] == ("1 tablespoon ground flaxseed", "3 tablespoons water")
    assert recipe.steps[1:] == ("Whisk the first 4 ingredients in a bowl.", steps[1])


def test_two_swaps_make_one_edit_once(adapt):
    lines = ["2 cups milk", "1 egg", "2 egg yolks", "1/2 cup sugar"]
    steps = "Whisk the egg, egg yolks and sugar. Whisk in the milk.", "Cook in a saucepan, stirring, until thick."
    assert adapt("egg", lines, *steps, title="Custard").flow.recipe.steps[-1].count("bubble gently") == 1


def test_the_new_title_does_not_change_the_verdict(adapt, kitchen):
    steps = "Boil the macaroni. Drain the noodles.", "Stir in the cheddar. Bake the macaroni and cheese."
    adapted = adapt("gluten", ["8 oz macaroni", "2 cups cheddar"], *steps, title="Macaroni and Cheese")
    recipe = adapted.flow.recipe
    assert recipe.title == "Macaroni and Cheese (no gluten)"
    assert recipe.ingredients == ("8 oz gluten-free macaroni", "2 cups cheddar")
    assert kitchen.check(recipe, "gluten").verdict == "clear"


def test_a_food_made_from_a_line_gets_no_line_of_its_own(adapt):
    steps = "Mash the butter with the parsley.", "Spread the herb butter on the potatoes, and roast."
    recipe = adapt("milk", ["4 tbsp butter", "1 tbsp parsley", "4 potatoes"], *steps).flow.recipe
    assert len(recipe.ingredients) == 3 and "garlic" not in " ".join(recipe.steps)


@pytest.mark.parametrize(
    ("title", "avoid", "line", "never"),
    [
        ("Porridge (no soy)", "milk", "2 cups milk", "soy"),
        ("Nut-free, soy-free porridge", "milk", "2 cups milk", "soy milk|almond|cashew"),
        ("Dairy-free glazed buns", "egg", "1 egg, for brushing", "^[^a-z]*tablespoons (milk|.*cream)"),
    ],
)
def test_nothing_comes_in_that_the_title_says_is_absent(adapt, title, avoid, line, never):
    adapted = adapt(avoid, [line, "1 cup rice"], "Cook the rice. Brush with the egg." * (avoid == "egg"), title=title)
    assert adapted.swaps and not re.search(never, adapted.ingredients[0])


def test_an_earlier_label_is_continued(adapt):
    assert adapt("milk", ["2 cups milk"], title="Porridge (no soy)").title == "Porridge (no soy, no milk)"


@pytest.mark.parametrize(
    ("avoid", "lines", "step", "wanted"),
    [
        (["milk", "egg"], ["1/4 cup Parmesan"], "Top with Parmesan.", "Top with vegan Parmesan."),
        ("gluten", ["2 English muffins"], "Toast each English muffin half.", "each gluten-free English muffin half."),
        ("gluten", ["6 no-boil lasagna noodles"], "Lay the noodles in a dish.", "the gluten-free noodles"),
        ("fish", ["1 can tuna in water", "1 cup rice"], "Boil the rice in water. Add the tuna.", "rice in water."),
        ("peanut", ["2 tbsp peanut oil", "1 leek"], "Fry the leek in the oil.", "oil."),
        ("vegan", ["1 lb flank steak", "1 tbsp oil"], "Fry the steak strips in the oil.", "mushroom strips"),
        ("alcohol", ["1 cup gin", "3 cups orange juice"], "Stir the gin into the juice.", "sparkling water"),
    ],
)
def test_the_steps_follow_the_lines_and_no_line_is_added(adapt, avoid, lines, step, wanted):
    adapted = adapt(avoid, lines, step)
    assert (adapted.solved, len(adapted.ingredients)) == (True, len(lines))
    assert wanted in adapted.steps[0]


def test_what_the_recipe_makes_is_no_bought_product(adapt):
    steps = "Mix the flour and eggs to a dough.", "Roll the pasta thin, and boil the pasta."
    assert adapt("egg", ["2 cups flour", "2 eggs"], *steps, title="Fresh noodles").solved


def test_a_custard_bubbles_on_the_stove_and_not_in_the_fridge(adapt):
    lines = ["2 cups milk", "4 egg yolks", "1/2 cup sugar"]
    steps = "Whisk the egg yolks, sugar and milk.", "Cook, stirring, until it coats a spoon.", "Chill until thick."
    assert ["bubble" in step for step in adapt("egg", lines, *steps, title="Custard").steps[-2:]] == [True, False]


def test_a_real_oil_comes_before_a_label_that_no_shop_has(adapt):
    line = adapt(["soy", "nut"], ["2 tbsp oil", "1 leek"], "Fry the leek in the oil.").ingredients[0]
    assert line.endswith(" oil") and "free" not in line


def test_a_choice_brings_its_own_amount(adapt):
    assert adapt("milk", ["1 cup butter or 3/4 cup olive oil"]).ingredients == ("3/4 cup olive oil",)


STEW = {
    "title": "Stew",
    "servings": 4,
    "ingredients": ["1 lb carrots", "1 lb potatoes", "2 tsp salt", "2 tbsp soy sauce", "2 tbsp butter"],
    "steps": ["Fry the carrots and potatoes in the butter.", "Add the salt and soy sauce, and simmer."],
}


def test_a_bound_is_reached_with_no_more_swaps_than_it_needs(kitchen):
    adapted = kitchen.adapt(STEW, at_most={"sodium_mg": 1200})
    assert (adapted.title, len(adapted.swaps)) == ("Stew (at most 1200 mg sodium)", 1)
    assert kitchen.nutrition(adapted.flow).per_serving["sodium_mg"] <= 1200 < adapted.nutrition.before["sodium_mg"]
    assert not kitchen.adapt(STEW, at_most={"sodium_mg": 5000}).changes


@pytest.mark.parametrize("bound", [{"at_most": {"sodium_mg": 50}}, {"at_least": {"protein_g": 60}}])
def test_a_bound_that_is_missed_is_not_solved_and_says_how_near_it_got(kitchen, bound):
    [left] = kitchen.adapt(STEW, **bound).unsolved
    assert re.search(r"nearest .* about [\d.,]+ m?g", left.why)


def test_a_bound_is_not_promised_on_figures_that_miss_a_main_line(kitchen):
    adapted = kitchen.adapt(STEW | {"ingredients": ["2 lb zorblat", "1 tsp salt"]}, at_most={"sodium_mg": 900})
    assert [left.verdict for left in adapted.unsolved] == ["unknown"]


@pytest.mark.parametrize(
    ("avoid", "lines", "step", "wanted"),
    [
        ("milk", ["2 tbsp olive oil or butter"], "Brush with olive oil or melted butter.", "Brush with olive oil."),
        ("milk", ["1 cup butter", *MUFFINS], "Put it all in a buttered bowl.", "in a greased bowl."),
        ("pork", ["6 slices bacon", "1 leek"], "Fry the bacon. Fry the leek in the bacon drippings.", "bacon dripp"),
        ("fish", ["6 6-ounce cod fillets"], "Add 3 cod fillets to each pan and fry.", "Add 3 pieces of"),
        ("gluten", ["8 thickish slices bread"], "Toast the bread.", "8 thickish slices gluten-free bread"),
        ("milk", ["small knob of butter", "1 cup sugar"], "Cream the butter and sugar.", "small knob of vegan"),
        ("gluten", ["8 6-inch-diameter flour tortillas"], "Warm the tortillas.", "8 6-inch-diameter "),
        ("gluten", ["2 cups flour", "2 potatoes"], "Flour a cloth and roll out the dough.", "flour and roll out"),
        ("vegan", ["Baguette slices or crackers"], "Serve with baguette slices or crackers.", "baguette slices."),
        ("egg", ["1 egg", "1 egg yolk", *MUFFINS], "Mix the egg, egg yolk and flour. Bake.", "mixture and flour"),
        ("nut", ["salt and chopped almonds", "1 cup cashews"], "Mix it all.", "seeds"),
    ],
)
def test_the_words_around_a_swap_still_read(adapt, avoid, lines, step, wanted):
    adapted = adapt(avoid, lines, step)
    assert wanted in " ".join((*adapted.ingredients, *adapted.steps))


def test_an_adjective_is_not_the_food_whose_name_ends_in_it(adapt):
    steps = "Fry the chicken.", "Add the carrots and cook until fork tender. Slice each tender, and serve the tenders."
    adapted = adapt("vegan", ["1 lb chicken tenders", "2 carrots"], *steps).flow.recipe.steps[1]
    assert (adapted.count("tender"), "until fork tender." in adapted) == (1, True)


@pytest.mark.parametrize("seasoning", ["1 tsp sugar", "1 tsp soy sauce"])
def test_a_mixture_that_is_itself_fried_egg_gets_no_mere_binder(adapt, seasoning):
    steps = "Beat the eggs with the seasoning.", "Heat the oil in a skillet. Pour in the eggs, cook, and roll up."
    adapted = adapt("egg", ["2 eggs", seasoning, "1 tsp oil"], *steps, title="Tamagoyaki")
    assert not re.search("replacer|flax|chia|aquafaba|applesauce", " ".join(adapted.flow.recipe.ingredients))
    assert adapted.solved or "must set" in adapted.unsolved[0].why


def test_the_last_word_of_a_name_is_no_remark(adapt):
    adapted = adapt("vegan", ["2 boneless pork chops"], "Fry the pork chops.")
    assert "chops" not in adapted.flow.recipe.ingredients[0]


@pytest.mark.parametrize("fats", ["olive oil and butter", "the butter and olive oil"])
def test_a_substitute_that_the_sentence_has_already_is_named_once(adapt, fats):
    lines = ["1 tbsp olive oil", "1 tbsp butter", "1 onion"]
    adapted = adapt("vegan", lines, f"Heat {fats} in a skillet. Fry the onion.").flow.recipe
    assert ("olive oil" in adapted.ingredients[1], adapted.steps[0].count("olive oil")) == (True, 1)
