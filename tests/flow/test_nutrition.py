from dataclasses import replace

import pytest

from kg.core.recipe import SubRecipe
from kg.flow.nutrition import nutrition
from kg.lexicon.loading import load_lexicon

pytestmark = pytest.mark.slow


@pytest.fixture
def counted(parsed, lexicon):
    def count(lines, *steps, servings="4", title="Dish"):
        return nutrition(parsed(lines, *steps, servings=servings, title=title), lexicon)

    return count


@pytest.mark.parametrize(
    ("lines", "steps"),
    [
        (
            "200 g salt|2 litres water|4 chicken breasts",
            "Dissolve the salt in the water. Put the chicken in the brine for 4 hours. Take it out, pat dry and roast.",
        ),
        (
            "1/2 cup kosher salt|1/2 cup sugar|6 cups water|4 pork chops",
            "Boil the water with the salt and sugar, and cool. Add the pork and chill overnight. Drain, and grill.",
        ),
        (
            "400 g salmon|100 g sea salt|100 g sugar",
            "Mix the salt and sugar. Cover the salmon with the mixture and chill for 24 hours. Rinse and slice.",
        ),
        ("500 g salmon|250 g salt|200 g sugar", "Bury the salmon in the salt and sugar for 2 days. Wash off the cure."),
        ("1 kg coarse salt|1 whole sea bass (800 g)", "Pack the salt around the fish and bake. Crack off the crust."),
        ("1 kg rock salt|12 oysters", "Spread the salt on a platter. Arrange the oysters on the salt and serve."),
        ("500 g coarse salt|4 beets", "Spread the salt in a dish. Put the beets on the salt and bake for an hour."),
        ("3 tbsp salt|2 eggplants", "Sprinkle the eggplants with the salt and let stand for an hour. Rinse, and fry."),
    ],
)
def test_a_brine_a_cure_a_crust_and_a_bed_are_not_eaten(counted, lines, steps):
    found = counted(lines, steps)
    assert (found.reliable, 100 < found.per_serving["sodium_mg"] < 1200, found.per_serving["sugar_g"] < 12) == (
        True,
    ) * 3


def test_the_salt_of_a_rub_is_eaten(counted):
    found = counted(
        "20 g salt|2 kg pork shoulder", "Rub the pork with the salt. Chill overnight. Remove from the fridge and roast."
    )
    assert found.ingredients[0].eaten_grams == 20


def test_of_a_discarded_marinade_only_some_salt_is_eaten(counted):
    steps = (
        "Whisk the oil, honey and soy sauce to make a marinade. Add the steak and marinate for an hour.",
        "Remove the steak and discard the marinade. Grill the steak.",
    )
    found = counted("1 cup oil|1/2 cup honey|100 g soy sauce|500 g steak", *steps)
    assert [round(each.eaten_grams) for each in found.ingredients] == [0, 0, 21, 500]


@pytest.mark.parametrize(
    ("ending", "is_eaten"),
    [
        ("Remove the chicken from the marinade and grill.", False),
        ("Lift the chicken out of the marinade, shaking off the excess, and fry it.", False),
        ("Drain the chicken. Grill it.", False),
        ("Remove the chicken from the marinade. Grill it, and baste with the marinade.", True),
        ("Drain the chicken, reserving the liquid. Grill it. Boil the liquid, and pour it over.", True),
        ("Remove the chicken from the fridge, and bake.", True),
        ("Bake for an hour.", True),
    ],
)
def test_a_marinade_that_the_food_is_taken_out_of_is_not_eaten(counted, ending, is_eaten):
    first = "Mix the oil and soy sauce. Add the chicken and marinate for 2 hours."
    oil, _, chicken = counted("100 g oil|1/2 cup soy sauce|500 g chicken breast", first, ending).ingredients
    assert (oil.eaten_grams, chicken.eaten_grams) == (100 * is_eaten, 500)


def test_a_thin_coat_of_marinade_clings(counted):
    steps = "Toss the steak with the oil and marinate for an hour. Take it out and grill."
    assert counted("20 g oil|500 g steak", steps).ingredients[0].eaten_grams == 20


def test_the_soda_of_a_bath_is_not_eaten(counted):
    steps = "Knead the flour and milk.", "Dissolve the soda in the water. Dip the dough in it, and bake."
    assert counted("500 g flour|300 g milk|60 g baking soda|1 litre water", *steps).per_serving["sodium_mg"] < 400


@pytest.mark.parametrize(
    ("title", "ending", "is_eaten"),
    [
        ("Chicken Stock", "Strain, and cool.", False),
        ("Broth", "Pour through a sieve, discarding the solids.", False),
        ("Soup", "Strain the broth, and keep the chicken for another use.", False),
        ("Soup", "Lift out the chicken and save the meat for another meal.", False),
        ("Chicken in Broth", "Strain the broth. Shred the chicken and return it to the broth.", True),
    ],
)
def test_meat_that_is_kept_from_a_stock_is_not_eaten(counted, title, ending, is_eaten):
    lines, first = (
        "1 whole chicken|2 carrots|3 litres water",
        "Simmer the chicken and carrots in the water for 3 hours.",
    )
    assert (counted(lines, first, ending, title=title).per_serving["kcal"] > 200) == is_eaten


@pytest.mark.parametrize(
    ("line", "step", "nutrient", "least", "most"),
    [
        ("100 g dried fava beans", "Simmer.", "kcal", 320, 360),
        ("100 g dried peas", "Simmer.", "kcal", 320, 360),
        ("100 g dried black beans, soaked and drained", "Simmer.", "kcal", 320, 360),
        ("100 g chickpeas", "Soak the chickpeas overnight.", "kcal", 320, 390),
        ("100 g canned chickpeas", "Simmer the chickpeas for an hour.", "kcal", 70, 140),
        ("100 g frozen lima beans", "Simmer.", "sodium_mg", 10, 80),
        ("100 g dried porcini", "Simmer.", "kcal", 250, 350),
        ("100 g dried strawberries", "Mix.", "kcal", 250, 380),
        ("100 g strawberries, washed and dried", "Mix.", "kcal", 25, 40),
        ("1 tsp baking powder", "Mix.", "sodium_mg", 350, 550),
        ("100 g no-salt-added canned corn", "Mix.", "sodium_mg", 0, 40),
        ("100 g brownie mix", "Mix.", "sugar_g", 40, 60),
    ],
)
def test_the_record_fits_the_state(counted, line, step, nutrient, least, most):
    assert least <= counted(line, step).total[nutrient] <= most


def test_a_figure_from_a_near_record_says_so(counted):
    assert "sugar as in" in counted("100 g brownie mix", "Mix.").ingredients[0].basis


def test_a_nutrient_that_a_record_lacks_is_not_known(parsed, tmp_path):
    (tmp_path / "own.ttl").write_text(
        "@prefix cg: <https://w3id.org/cookgraph/ns#> . @prefix usda: <https://w3id.org/cookgraph/usda/> ."
        "<https://w3id.org/cookgraph/food/ghee> cg:usdaFood usda:mine . usda:mine a cg:UsdaFood ; cg:kcal 900 ."
    )
    total = nutrition(parsed("100 g ghee|100 g sugar", "Mix."), load_lexicon([tmp_path / "own.ttl"])).total
    assert (total["kcal"], total["sugar_g"]) == (1287, None)


@pytest.mark.parametrize(
    ("lines", "servings", "line"),
    [
        ("48 sheets puff pastry|200 g ricotta", "4", "48 sheets puff pastry"),
        ("500 cod fillets|1 onion", None, "500 cod fillets"),
        ("1 cup salt|500 g flour", "4", "1 cup salt"),
        ("2 kg butter|500 g flour", "4", "2 kg butter"),
        ("400 g zorblat|200 g rice|1 onion|1 carrot|1 leek|1 tomato", "4", "400 g zorblat"),
    ],
)
def test_what_is_implausible_or_missing_is_named(counted, lines, servings, line):
    found = counted(lines, "Mix and bake.", servings=servings)
    assert (found.reliable, {doubt.partition(":")[0] for doubt in found.doubts}) == (False, {line})


def test_servings_are_estimated_from_the_dish_and_its_weight(parsed):
    small, large = (parsed(f"{200 * n} g beef|{150 * n} g potatoes", "Simmer the beef and potatoes.") for n in (1, 8))
    assert small.serves_estimated
    assert 1 <= small.serves <= 4 < 6 <= large.serves <= 16
    assert not parsed("200 g beef", "Simmer.", servings="3").serves_estimated


@pytest.mark.parametrize(
    ("line", "times", "makes", "share"),
    [
        ("1 batch dough", None, "4", 1),
        ("1/2 recipe dough", None, "4", 0.5),
        ("200 g dough", None, "4", 0.25),
        ("250 g dough", None, "500 g", 0.5),
        ("2 servings dough", None, "8", 0.25),
        ("2 flatbreads", None, "8 flatbreads", 0.25),
        ("dough", 2, None, 2),
    ],
)
def test_a_linked_recipe_counts_by_its_share(parsed, lexicon, line, times, makes, share):
    dough, pizza = parsed("500 g flour|300 g water", "Knead.", servings=makes), parsed(line, "Bake.", servings="8")
    links = (SubRecipe(target="Dough", line=0, times=times),)
    pizza = replace(pizza, recipe=replace(pizza.recipe, sub_recipes=links))
    found = nutrition(pizza, lexicon, find=lambda *_: dough)
    assert (found.total["kcal"], found.reliable) == (pytest.approx(1820 * share), True)
    assert not nutrition(pizza, lexicon, find=lambda *_: pizza).reliable
