from dataclasses import replace

import pytest

from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.diets import Diets
from kg.flow.finishing import finished
from kg.flow.grams import LineWeigher
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines
from kg.substitute.amounts import SwapAmounts
from kg.substitute.rules import SwapRules
from kg.vocabulary import CG, PREFIXES, ROOT

RULES = ("swap/", "edit/", "job/", "job-rule/", "taste/")
CAKE = ["1 cup butter", "1 cup sugar", "2 eggs", "2 cups flour"]


@pytest.fixture
def fits(lexicon):
    def of(flow, number=0):
        flow = finished(flow, Knowledge(lexicon))
        [matches] = lexicon.view(SwapRules).all_matches(flow, [flow.ingredients[number]])
        return {match.rule.name: match.fit for match in matches}

    return of


def extended(tmp_path, turtle):
    path = tmp_path / "own.ttl"
    path.write_text("".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items()) + turtle)
    return load_lexicon([path])


def test_every_term_that_a_rule_names_is_in_the_lexicon(lexicon):
    entries = [entry for entry in lexicon.entries.values() if entry.iri.removeprefix(ROOT).startswith(RULES)]
    named = {value for entry in entries for values in entry.statements.values() for value in values}
    named |= {predicate.value for entry in entries for predicate in entry.statements}
    assert {iri for iri in named if iri.startswith(ROOT)} - lexicon.entries.keys() == set()
    assert len([*map(lexicon.view(SwapRules).rule, lexicon.of_type(CG.SwapRule))]) >= 250


def test_no_food_is_offered_for_itself(lexicon):
    rules = lexicon.view(SwapRules)
    for food in lexicon.view(Foods).all():
        assert (food,) not in [rule.foods for rule in rules.for_food(food)]


def test_creamed_butter_needs_a_solid_fat(make_flow, fits):
    found = fits(make_flow(CAKE, "cream i0 i1", "beat_in i2 a0", "fold_in i3 a1", "bake a2"))
    assert (found["shortening"], found["olive oil"], found["cooking spray"]) == ("suits", "unsuited", "unsuited")


def test_melted_butter_may_be_oil_though_it_is_beaten_later(make_flow, fits):
    assert (
        fits(make_flow(["1 cup butter, melted", *CAKE[1:]], "melt i0", "beat i1 i2 i3 a0", "bake a1"))["vegetable oil"]
        == "suits"
    )


def test_frying_butter_stays_a_frying_fat_in_a_baked_dish(make_flow, fits):
    flow = make_flow(["1 tbsp butter", "1 onion", "2 eggs"], "melt i0", "saute i1 a0", "bake i2 a1")
    assert (fits(flow)["olive oil"], fits(flow)["shortening"]) == ("suits", "unsuited")


def test_butter_for_greasing_may_be_a_spray(make_flow, fits):
    flow = make_flow(["1 tbsp butter", *CAKE[1:]], "grease i0", "beat i1 i2 i3", "pour a0 a1", "bake a2")
    assert next(iter(fits(flow).items())) == ("cooking spray", "suits")


def test_every_portion_of_a_divided_ingredient_must_bear_the_swap(make_flow, fits):
    found = fits(make_flow(CAKE, "grease i0", "cream i0 i1", "mix i2 i3 a1", "pour a0 a2", "bake a3"))
    assert (found["cooking spray"], found["vegan butter"]) == ("unsuited", "suits")


def test_egg_in_a_cake_in_an_omelette_and_as_a_glaze(make_flow, fits):
    cake = fits(make_flow(["2 eggs", "1 cup self-raising flour", "1 cup sugar"], "mix i0 i1 i2", "bake a0"))
    omelette = fits(make_flow(["2 eggs", "salt"], "whisk i0 i1", "fry a0"))
    scones = make_flow(["1 egg", "1 cup flour", "1 egg"], "mix i1 i2", "brush i0 a0", "bake a1")
    assert (cake["applesauce"], cake["firm tofu"], cake["milk"]) == ("suits", "unsuited", "unsuited")
    assert (omelette["applesauce"], omelette["firm tofu"]) == ("unsuited", "suits")
    assert (fits(scones)["ground flaxseed and water"], fits(scones)["milk"]) == ("unsuited", "suits")
    assert (fits(scones, 2)["ground flaxseed and water"], fits(scones, 2)["milk"]) == ("suits", "unsuited")


def test_egg_poured_into_a_crust_is_not_in_a_batter(make_flow, fits):
    lines = ["3 eggs", "1 cup cream", "1 cup flour", "4 tbsp butter"]
    quiche = fits(make_flow(lines, "rub_in i2 i3", "whisk i0 i1", "pour a0 a1", "bake a2"))
    assert (quiche["silken tofu and cornstarch"], quiche["applesauce"]) == ("suits", "unsuited")


def test_potato_mashed_and_in_soup(make_flow, fits):
    mashed = fits(make_flow(["1 lb potatoes", "butter"], "boil i0", "drain a0", "mash i1 a1"))
    soup = fits(make_flow(["1 lb potatoes", "4 cups chicken stock"], "simmer i0 i1"))
    assert (mashed["sweet potato"], mashed["white bean"], soup["white bean"]) == ("suits", "unsuited", "suits")


def test_with_no_steps_a_rule_for_one_use_is_unsure(make_flow, fits):
    flow = make_flow(CAKE, "combine i0 i1 i2 i3")
    found = fits(replace(flow, actions=(replace(flow.actions[0], step=None, verb=None),)))
    assert (found["cooking spray"], found["vegan butter"]) == ("unsure", "general")


@pytest.mark.parametrize(
    ("food", "offered", "expected"),
    [
        ("unsalted butter", "margarine", True),
        ("garlic butter", "margarine", False),
        ("penne", "gluten-free pasta", True),
        ("ravioli", "gluten-free pasta", False),
        ("zorblat buttermilk", "kefir", True),
        ("milk", "milk and lemon juice", False),
    ],
)
def test_which_foods_a_rule_reaches(lexicon, food, offered, expected):
    rules = lexicon.view(SwapRules).for_food(lexicon.view(Foods).food(food))
    assert (offered in [rule.name for rule in rules]) == expected


@pytest.mark.parametrize(
    ("avoid", "names"),
    [
        ("vegan", "butter, egg, milk, heavy cream, sour cream, cheddar, parmesan, honey, gelatin, bacon, ground beef"),
        ("vegan", "chicken breast, chicken stock, mayonnaise, fish sauce, yogurt, cream cheese, shrimp, buttermilk"),
        ("gluten", "flour, spaghetti, bread, breadcrumbs, couscous, flour tortilla, pie crust"),
        ("tree-nut", "walnut, almond flour, pine nut, almond milk, cashew butter"),
        ("peanut", "peanut, peanut butter, peanut oil"),
    ],
)
def test_common_conflicts_have_a_clear_replacement(lexicon, avoid, names):
    diets, rules = Diets(Knowledge(lexicon)), lexicon.view(SwapRules)
    avoided = diets.avoid([avoid])
    for name in names.split(", "):
        offers = [rule.foods for rule in rules.for_food(lexicon.view(Foods).food(name))]
        assert any(all(diets.food_verdict(food, avoided).verdict == "clear" for food in foods) for foods in offers), (
            name
        )


@pytest.mark.parametrize(
    ("line", "offered", "expected"),
    [
        ("2 cups buttermilk", "milk and lemon juice", ("2 cups", "2 tablespoons")),
        ("250 ml buttermilk", "milk and lemon juice", ("250 ml", "1 tablespoon")),
        ("1 pint buttermilk", "kefir", ("1 pint",)),
        ("1 cup cake flour", "all-purpose flour and cornstarch", ("¾ cup plus 2 tablespoons", "2 tablespoons")),
        ("1 tbsp butter", "olive oil", ("2 ¼ teaspoons",)),
        ("3 tbsp butter", "olive oil", ("2 tablespoons plus 1 teaspoon",)),
        ("2 sticks butter", "olive oil", ("¾ cup",)),
        ("200g butter", "olive oil", ("150 g",)),
        ("1.5 kg ground beef", "ground pork", ("1.5 kg",)),
        ("1 1/2 lb ground beef", "ground pork", ("1 ½ pounds",)),
        ("2 oz unsweetened chocolate", "cocoa powder and butter", ("6 tablespoons", "2 tablespoons")),
        ("300g self-raising flour", "all-purpose flour and baking powder", ("300 g", "4 teaspoons")),
        (
            "2-3 large eggs",
            "ground flaxseed and water",
            ("2 to 3 tablespoons", "6 tablespoons to ½ cup plus 1 tablespoon"),
        ),
        ("3 eggs", "banana", ("1 ½",)),
        ("4 garlic cloves", "garlic powder", ("½ teaspoon",)),
        ("1/8 tsp cinnamon", "allspice", ("1 pinch",)),
        ("2 cans black beans", "pinto bean", ("2 cans",)),
    ],
)
def test_amounts(lexicon, line, offered, expected):
    assert amounts_for(lexicon, line, offered) == expected


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("100 g sugar", "honey"),
        ("100 g eggs", "applesauce"),
        ("1 knob butter", "olive oil"),
        ("4 chicken breasts", "seitan"),
    ],
)
def test_an_amount_that_needs_a_conversion_is_an_estimate(lexicon, line, offered):
    assert amounts_for(lexicon, line, offered)[0].startswith("about ")


def test_a_line_without_an_amount_gets_none(lexicon):
    assert amounts_for(lexicon, "butter", "margarine") == (None,)


def amounts_for(lexicon, line, offered):
    flow = Flow(recipe=Recipe(ingredients=(line,)), ingredients=read_lines([line], lexicon), equipment=(), actions=())
    (ingredient,) = lexicon.view(LineWeigher).weighed(flow)
    rule = next(rule for rule in lexicon.view(SwapRules).for_food(ingredient.food) if rule.name == offered)
    by_rule = lexicon.view(SwapAmounts).by_rule
    found = (by_rule(part.entry, part.food, ingredient, line, alike="can" in line) for part in rule.parts)
    metric = lexicon.view(Units).usual_system(each.unit for each in flow.ingredients) == "metric"
    return tuple(each and each.words(metric) for each in found)


def test_a_user_can_add_a_rule(tmp_path):
    rule = "swap:mine a cg:SwapRule ; cg:swapFor food:honey ; cg:swapIn food:birch_sap ; cg:volumeRatio 2 ."
    assert amounts_for(extended(tmp_path, rule), "1/4 cup honey", "birch sap") == ("½ cup",)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "has no cg:swapIn"),
        ("; cg:swapIn food:water ; cg:plus swap:missing", "swap/missing"),
        ('; cg:swapIn food:water ; cg:volumeRatio "lots"', "volumeRatio> 'lots'"),
        ("; cg:swapIn food:water ; cg:volumeRatio -1", "needs a number"),
        ('; cg:swapIn food:water ; cg:swapConfidence "sure"', "high, medium or low"),
        ('; cg:swapIn food:water ; cg:titleSays "("', "bad cg:titleSays"),
    ],
)
def test_a_broken_rule_is_named(tmp_path, rest, message):
    lexicon = extended(tmp_path, f"swap:mine a cg:SwapRule ; cg:swapFor food:honey {rest} .")
    with pytest.raises(InputError, match=message):
        amounts_for(lexicon, "1 cup honey", "water")
