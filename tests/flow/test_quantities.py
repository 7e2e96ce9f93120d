from dataclasses import replace

import pytest

from kg.core.errors import InputError
from kg.core.flow import Action
from kg.flow.finishing import finished
from kg.flow.nutrition import nutrition
from kg.foods.knowledge import Knowledge
from kg.quantities.reading import servings_in


@pytest.fixture(scope="module")
def weighed(make_flow, lexicon):
    known = Knowledge(lexicon)
    return lambda lines, *actions: finished(make_flow(lines, *actions), known)


@pytest.mark.parametrize(
    ("line", "grams", "method"),
    [
        ("150g/5½oz butter", 150, "stated"),
        ("1 to 2 pounds beef", 680, "stated"),
        ("1 (14 ounce) can tomatoes", 397, "stated"),
        ("2 14-ounce cans tomatoes", 794, "stated"),
        ("2 cans (15 oz) black beans", 850, "stated"),
        ("2 x 400g tins chickpeas", 800, "stated"),
        ("4 x 175g salmon fillets", 700, "stated"),
        ("4 salmon fillets (6 oz)", 680, "stated"),
        ("4 steaks, 200 g each", 800, "stated"),
        ("2 sticks (226 g) butter", 226, "stated"),
        ("3 potatoes (about 1 pound)", 454, "stated"),
        ("24 (about 1 kg) mussels", 1000, "stated"),
        ("1 cup (120 g) flour", 120, "stated"),
        ("2 (12 fluid ounce) cans beer", 708, "density"),
        ("1 cup flour", 125, "density"),
        ("1 cup sifted flour", 112, "density"),
        ("1 cup rice, cooked", 185, "density"),
        ("1 cup cooked rice", 158, "density"),
        ("1 cup zorblat relish", 245, "density"),
        ("1/2 cup lime juice (from 1 pound limes)", 121, "density"),
        ("500 µL water", 0.5, "density"),
        ("2 large eggs", 100, "piece"),
        ("1 egg, beaten with 1 tablespoon water", 50, "piece"),
        ("1 small onion", 70, "piece"),
        ("1 onion, cut into large chunks", 110, "piece"),
        ("3 cloves garlic", 9, "piece"),
        ("1 head cabbage", 908, "piece"),
        ("a pinch of salt", 0.37, "typical"),
    ],
)
def test_the_weight_of_a_line(weighed, line, grams, method):
    ingredient = weighed([line], "mix i0").ingredients[0]
    assert (ingredient.grams, ingredient.grams_method) == (pytest.approx(grams, rel=0.01), method)


@pytest.mark.parametrize("line", ["salt", "2 zorblats", "1 cup zorblat", "0 cups flour", "9999999 kg flour"])
def test_no_weight_is_made_up(weighed, line):
    assert weighed([line], "mix i0").ingredients[0].grams is None


@pytest.mark.parametrize(
    ("text", "servings"),
    [
        ("4", 4),
        ("Serves 4-6", 4),
        ("6 servings", 6),
        ("for two people", 2),
        ("2 dozen cookies", 24),
        ("1 loaf (12 slices)", 12),
        ("Makes 2 cups, serves 8", 8),
        *((text, None) for text in ("1 loaf", "6 cups", "one 9-inch pie", "0 servings", "-4", "99999", "", None)),
    ],
)
def test_servings(lexicon, text, servings):
    assert servings_in(text, lexicon) == servings


def eaten(flow, lexicon):
    return [each.eaten_grams for each in nutrition(flow, lexicon).ingredients]


def test_totals_servings_and_uncounted_lines(weighed, lexicon):
    flow = weighed(["100 g butter", "200 g sugar", "salt"], "mix i0 i1 i2")
    found = nutrition(flow, lexicon, 4)
    assert (found.total["kcal"], found.per_serving["kcal"], found.uncounted) == (1491, 372.8, ("salt",))
    assert dict(flow.nutrition) == found.total
    with pytest.raises(InputError, match="above 0"):
        nutrition(flow, lexicon, 0)


def test_a_dish_whose_main_food_is_unknown_stores_no_totals(weighed, lexicon):
    flow = weighed(["2 pounds zorblat", "1 tablespoon oil"], "fry i0 i1")
    assert (flow.nutrition, nutrition(flow, lexicon).reliable) == ((), False)


def test_bones_are_not_eaten(weighed, lexicon):
    assert eaten(weighed(["1 kg chicken thighs", "1 kg boneless chicken thighs"], "mix i0 i1"), lexicon) == [800, 1000]


def test_pasta_water_and_its_salt_are_not_eaten_but_a_soups_are(weighed, lexicon):
    lines = ["1000 g water", "20 g salt", "100 g pasta"]
    assert eaten(weighed(lines, "boil i0 i1 i2", "drain a0"), lexicon) == [0, 0, 100]
    assert eaten(weighed(lines, "boil i0 i1 i2", "serve a0"), lexicon) == [1000, 20, 100]


def test_most_deep_frying_oil_is_not_eaten_but_a_cakes_is(weighed, lexicon):
    lines = ["900 g vegetable oil", "500 g flour"]
    assert eaten(weighed(lines, "heat i0", "deep_fry i1 a0"), lexicon) == [50, 500]
    assert eaten(weighed(lines, "mix i0 i1", "bake a0"), lexicon) == [900, 500]


def test_drained_bacon_loses_its_fat(weighed, lexicon):
    drained, whole = (weighed(["100 g bacon"], "fry i0", f"{then} a0") for then in ("drain", "serve"))
    assert dict(drained.nutrition)["fat_g"] < dict(whole.nutrition)["fat_g"] / 2


def test_what_is_discarded_is_not_eaten(weighed, lexicon):
    flow = weighed(["500 g beef", "100 g red wine"], "marinate i0 i1")
    discard = Action(id="a1", action="discard", inputs=("a0",), discards=("i1",))
    assert eaten(replace(flow, actions=(*flow.actions, discard)), lexicon) == [500, 0]
