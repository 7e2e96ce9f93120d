from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.grams import LineWeigher
from kg.flow.scaling import scaled
from kg.parse.lines import read_lines


def weighed(lexicon, *lines, url=None):
    def flow(ingredients):
        return Flow(recipe=Recipe(ingredients=lines, url=url), ingredients=ingredients, equipment=(), actions=())

    return flow(lexicon.view(LineWeigher).weighed(flow(read_lines(lines, lexicon))))


@pytest.mark.parametrize(
    ("line", "least", "most"),
    [
        ("4 1-inch-thick pork rib chops", 600, 1100),
        ("4 1/2-inch-thick pork chops", 500, 1100),
        ("8 cubes white bread", 10, 60),
        ("30 small cubes stale bread", 30, 200),
        ("2 3/4-inch slices bread", 50, 120),
        ("2 cubes beef bouillon", 6, 25),
        ("40 dumpling wrappers (from two 12-ounce packages)", 200, 680),
        ("12 corn tortillas (10 oz package)", 283, 284),
        ("8 crescent rolls (two 4-oz cans)", 226, 227),
        ("6 slices bacon (half of a 12 oz package)", 100, 200),
        ("2 1/4-ounce packets yeast", 14, 15),
        ("1 (3 1/2) pound pork roast", 1587, 1588),
        ("a 28-ounce can tomatoes", 793, 794),
        ("2 cans chickpeas (about 3 cups)", 450, 800),
    ],
)
def test_a_size_is_no_weight_and_a_packages_weight_is_not_each_pieces(lexicon, line, least, most):
    assert least <= weighed(lexicon, line).ingredients[0].grams <= most


def test_a_plate_of_lb_agar_is_not_a_pound_of_anything(lexicon):
    (plate,) = weighed(lexicon, "1 LB agar plate").ingredients
    assert (plate.amount, plate.unit, plate.grams) == (1, None, None)


@pytest.mark.parametrize(
    ("lines", "url", "milliliters"),
    [
        (["1 pint water"], None, 473),
        (["1 imperial pint water"], None, 568),
        (["1 pint (UK) water"], None, 568),
        (["1 pint water", "300ml/½ pint milk"], None, 568),
        (["1 pint water", "200 g flour"], None, 568),
        (["1 US pint water", "200 g flour"], None, 473),
        (["1 pint water", "200 g flour", "1 pint (475 ml) milk"], None, 473),
        (["1 pint water"], "https://recipes.example.co.uk/soup", 568),
        (["1 tbsp water"], "https://example.com.au/soup", 20),
        (["1 cup water", "1 tbsp (20 ml) oil"], None, 250),
        (["1 tbsp water", "20ml/1 tbsp oil"], None, 15),
    ],
)
def test_a_measure_has_the_size_of_the_recipes_country(lexicon, lines, url, milliliters):
    assert weighed(lexicon, *lines, url=url).ingredients[0].grams == pytest.approx(milliliters, rel=0.02)


MEASURED = st.builds(
    "{} {}".format,
    st.sampled_from(
        (  # noqa: SIM905
            "2 cups|3/4 cup|1½ c.|1 1/2 to 2 cups|2 tbsp|3 heaped tablespoons|4 tsp|250 g|1.000 g|1,5 kg|100-150g|8 oz|"
            "1 lb 4 oz|2 pounds|500g/1lb 2oz|1 cup plus 2 tbsp|300ml/½ pint|1 imperial pint|2 dl|8 fl oz|half a cup|"
            "2 (14 ounce) cans|a 28-ounce can|400g tin|2 x 400g/14oz tins|1 can (15 oz)"
        ).split("|")
    ),
    st.sampled_from(["flour", "sugar", "milk", "butter, melted", "olive oil", "rice", "chopped walnuts", "peas"]),
)
COUNTED = st.builds(
    str.format,
    st.sampled_from(
        ["2 {}", "3-4 large {}", "a dozen {}", "4 {} (about 1 lb)", "4 {}, 150 g each", "2 6-ounce {}", "8 2-inch {}"]
    ),
    st.sampled_from(["onions", "potatoes", "chicken breasts", "salmon fillets"]),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(MEASURED | COUNTED, st.sampled_from([0.25, 0.5, 1, 1.5, 2, 3, 10]), st.sampled_from([None, "metric", "us"]))
def test_scaled_converted_and_read_again_the_weights_agree(lexicon, line, factor, units):
    flow = weighed(lexicon, line)
    new = scaled(flow, lexicon, factor=factor, units=units)
    (again,) = weighed(lexicon, *new.recipe.ingredients).ingredients
    assert again.food == flow.ingredients[0].food
    assert again.grams == pytest.approx(factor * flow.ingredients[0].grams, rel=0.1), new.recipe.ingredients


PIECES = (  # noqa: SIM905
    "1 2 0 1/2 ½ 1,5 350 9999999 - x by to or plus a half dozen ( ) / , ° c F gas cup tbsp heaped g lb oz pint can "
    "inch cm stick pinch each of about total butter eggs flour &amp;"
).split()


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(" ".join), st.sampled_from([0.001, 0.5, 3, 1000]))
def test_any_text_can_be_scaled_and_keeps_its_foods(lexicon, text, factor):
    flow = weighed(lexicon, text)
    flow = replace(flow, recipe=replace(flow.recipe, steps=(f"Add {text}.",)))
    for units in (None, "metric", "us"):
        new = scaled(flow, lexicon, factor=factor, units=units).recipe
        assert new.ingredients[0].count("flour") == new.steps[0].count("flour") == text.count("flour")
