import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind


@pytest.fixture(scope="module")
def spans(lexicon):
    def read(text):
        found = lexicon.view(Quantities).read(text)
        return [(text[each.start : each.end], each.kind.name.lower(), round(each.measure.low, 3)) for each in found]

    return read


@pytest.mark.parametrize(
    ("words", "number"),
    [
        *(("11/2 cups", 1.5), ("1\u2009½ cups", 1.5), ("1-1/2 cups", 1.5), ("a cup and a half", 1.5)),
        *(("1.000 g", 1000), ("1 000 g", 1000), ("1,000 g", 1000), ("1,500 kg", 1.5), ("1.500 kg", 1.5)),
        *(("1 lb 4 oz", 1.25), ("1 lb. 4 oz", 1.25), ("1 pound, 4 ounces", 1.25), ("1 c sifted, plus 2 tbsp", 1.125)),
        *(("500g/1lb 2oz", 500), ("1 cup (4 oz./125 g)", 1), ("30 ml 2 tbsp", 30), ("225/8oz", 225)),
        *(("800g-1kg/1¾-2¼lb", 800), ("2 heaped tbsp", 2), ("1 imperial pint", 1), ("1 pint (UK)", 1)),
    ],
)
def test_an_amount_is_one_span_in_all_its_spellings(spans, words, number):
    assert spans(f"Add {words} of it") == [(words, "amount", number)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("2 (14 ounce) cans", [("2", "count", 2), ("14 ounce", "size", 14)]),
        ("2-14 oz cans", [("2", "count", 2), ("14 oz", "size", 14)]),
        ("a 28-ounce can", [("a", "count", 1), ("28-ounce", "size", 28)]),
        ("400g/14oz tin", [("400g/14oz", "size", 400)]),
        ("3 lb pot roast", [("3 lb", "amount", 3)]),
        ("in 2 quart baking dish", [("2 quart", "size", 2)]),
        ("add 2 cups baking mix", [("2 cups", "amount", 2)]),
        ("9x13 pan", [("9x13", "size", 9)]),
        ("the 13- by 9-inch pan", [("13- by 9-inch", "size", 13)]),
        ("4 1/2-inch-thick chops", [("4", "count", 4), ("1/2-inch", "size", 0.5)]),
        ("2 3/4- to 1-pound trout", [("2", "count", 2), ("3/4- to 1-pound", "size", 0.75)]),
        ("put 1 in front, 1/4 in thick", [("1", "count", 1), ("1/4 in", "size", 0.25)]),
        ("half a dozen eggs", [("half a dozen", "count", 6)]),
        ("stir every 5 minutes for 1h30", [("5 minutes", "moment", 5), ("1h30", "duration", 90)]),
        ("turn the oven down by 20C", [("20C", "change", -20)]),
        ("bake at 180C (160C fan)", [("180C (160C", "temperature", 180)]),
        ("add 1/3 of it", [("1/3", "count", 0.333)]),
        ("mix in a cup, with 70% cocoa, on the 2nd day", []),
    ],
)
def test_each_quantity_has_its_kind(spans, text, wanted):
    assert spans(text) == wanted


def test_a_part_of_a_text_keeps_the_reading_of_the_whole(lexicon):
    step = "Stir every 5 minutes, then bake for 20 minutes."
    quantities = lexicon.view(Quantities)
    assert quantities.within(step, "5 minutes, then", QuantityKind.DURATION) == []
    assert quantities.duration(step, "bake for 20 minutes")[1:3] == (9, 19)


PIECES = (  # noqa: SIM905
    "1 2 0 350 1/2 1/0 ½ 1,5 1.000 00 ٣ ² - – x by to or and plus a an half dozen two ſix few ( ) / . , ° c F gas "
    "oven fan cup g lb oz fl can inch in cm h min hour per side up overnight minus of each"
).split()


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from([" ", ""]))
def test_spans_lie_in_order_within_the_text(lexicon, pieces, gap):
    text = gap.join(pieces)
    places = [at for each in lexicon.view(Quantities).read(text) for at in (each.start, each.end)]
    assert [0, *places, len(text)] == sorted([0, *places, len(text)])
