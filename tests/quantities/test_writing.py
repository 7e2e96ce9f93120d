import pytest

from kg.foods.units import Units
from kg.quantities.writing import AmountStyle


@pytest.mark.parametrize(
    ("ends", "unit", "style", "words"),
    [
        ((14,), "tbsp", {}, "¾ cup plus 2 tablespoons"),
        ((4,), "tbsp", {"keeps_measure": True, "short": True}, "4 tbsp"),
        ((1.5,), "cup", {"signs": False}, "1 1/2 cups"),
        ((1 / 32,), "tsp", {}, "1 pinch"),
        ((2, 3), "tbsp", {}, "2 to 3 tablespoons"),
        ((500,), "g", {"short": True}, "1 lb 2 oz"),
        ((750, 1500), "g", {"metric": True}, "750 g to 1.5 kg"),
        ((437,), "g", {"metric": True, "rough": True}, "440 g"),
        ((5,), "mg", {"metric": True}, "5 mg"),
        ((3,), "leaf", {}, "3 leaves"),
        ((1 / 16,), None, {}, "1/16"),
    ],
)
def test_an_amount_is_written_as_a_cook_can_measure_it(lexicon, ends, unit, style, words):
    assert AmountStyle(**style).write(ends, lexicon.view(Units).get(unit)) == words
