import pytest

from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind


def temperatures_in(text):
    return Quantities().within(text, text, QuantityKind.TEMPERATURE)


@pytest.mark.parametrize(
    ("text", "celsius"),
    [
        ("at 350°F", 177),
        ("to 350 degrees F (175 degrees C)", 177),
        ("to 220C/425F/Gas 7", 220),
        ("to 200C/180 fan/gas 6", 200),
        ("to 200° (400°F)", 200),
        ("to gas mark 4", 180),
        ("at gas mark ½", 120),
        ("at 180 ℃", 180),
        ("at 180 degrees Celsius", 180),
        ("bake at 425 for an hour", 218),
        ("Bake 350 for 40 min", 177),
        ("bake for 40 min. at 350.", 177),
        ("in a 350-degree oven", 177),
        ("in a 400 oven", 204),
        ("at 350-375°F", 177),
        ("freeze at -18°C", -18),
        ("freeze at minus 18 degrees C", -18),
        ("freeze at 0°F", -18),
        ("heat the oven - 200C", 200),
        ("at 9999°F", None),
    ],
)
def test_a_temperature_in_celsius(text, celsius):
    assert [each.celsius("F") for each in temperatures_in(text)] == [celsius]


@pytest.mark.parametrize(
    "text",
    [
        "add 2 c flour",
        "add 250 g flour to 300 ml milk",
        "turn the dough 90 degrees",
        "rotate the pan 180 degrees",
        "cut at a 45-degree angle",
        "reduce the heat by 25°F",
        "cook for 120 minutes",
    ],
)
def test_other_numbers_are_no_temperature(text):
    assert temperatures_in(text) == []


def test_bare_degrees_take_the_recipes_scale_unless_they_are_too_hot_for_celsius():
    low, high = temperatures_in("start at 200 degrees, and end at 400 degrees")
    assert (low.celsius("C"), low.celsius("F"), high.celsius("C")) == (200, 93, 204)


def test_what_a_thermometer_reads_is_a_target():
    found = temperatures_in("roast at 400°F until a thermometer reads 165°F")
    assert [each.is_target for each in found] == [False, True]
