import math
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines

LEXICON = load_lexicon()
FOODS = LEXICON.view(Foods)
PIECES = (  # noqa: SIM905
    "1 2 1/2 1/0 ½ 1,5 00 2% 9-inch 400g x to or and and/or plus of from with in w/ each such as can substitute "
    "instead cup T cloves pound dozen half a the large red dried chopped finely ground salt pepper lemon juice chicken "
    "stock leaves zorblat optional for Garnish: , ; : ( ) [ ] / - -- * & + &frac12; @salt{1%g} é 豆腐 ß İ ſix ٣ ²"
).split(" ")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=400)
kitchen_talk = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)
any_line = kitchen_talk | kitchen_talk.map(lambda line: line.replace(" ", "")) | st.text(max_size=40)


@seeded
@given(st.lists(any_line, min_size=1, max_size=5))
def test_any_lines_give_well_formed_ingredients(lines):
    found = read_lines(lines, LEXICON)
    assert [each.id for each in found] == [f"i{n}" for n in range(max(len(found), 1))]
    assert [each.line for each in found] == sorted(each.line for each in found)
    for each in found:
        assert 0 <= each.line < len(lines)
        assert each.amount is None or (math.isfinite(each.amount) and each.amount >= 0)
        assert each.max_amount is None or each.max_amount > each.amount
        assert each.food not in each.alternatives + each.also_names
        for food in (each.food, *each.alternatives, *each.also_names):
            assert re.fullmatch(r"([a-z0-9_]|%[0-9A-F]{2})+", food.key)


@seeded
@given(kitchen_talk)
def test_a_measured_line_always_gives_an_ingredient(text):
    assert {each.line for each in read_lines(["1 egg", f"2 cups {text} flour", "1 pear"], LEXICON)} >= {0, 1}


@seeded
@given(
    st.sampled_from([("2", 2), ("1 1/2", 1.5), ("¾", 0.75), ("0,5", 0.5), ("250", 250)]),
    st.sampled_from([("g", "gram"), ("Tbsp.", "tablespoon"), ("cups", "cup"), ("fl oz", "fluid ounce")]),
    st.sampled_from(["onion", "smoked paprika", "unsalted butter", "walnut", "chicken breast", "zorblat relish"]),
    st.sampled_from(["", ", chopped", " (about 100 g)", ", divided", " to taste", " (optional)"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_the_parts_of_a_line_come_back(amount, unit, food, remark, case):
    (found,) = read_lines([case(f"{amount[0]} {unit[0]} {food}{remark}")], LEXICON)
    assert (found.amount, found.unit, found.food.name) == (amount[1], unit[1], food)


def calls_to_read(line):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        read_lines([line], LEXICON)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize(
    "piece", ["(", "1 ", "1/", "large ", "salt or ", "egg and ", "red, ", "in ", "chopped a ", "(or milk) ", "leaves "]
)
def test_work_grows_in_step_with_the_line(piece):
    short, long = (calls_to_read(f"{n} cups ham {piece * n}x") for n in (150, 600))
    assert long < 6 * short
