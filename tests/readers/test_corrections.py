import pytest

from kg.core.errors import InputError
from kg.core.recipe import Correction
from kg.readers import recipe_from_json

LINES, STEPS = ["1 onion", "", "1 tbsp oil"], ["", "Sweat the onion.", "Add the oil."]


def test_corrections_count_the_members_as_given():
    stated = [{"step": 2, "holds": [2, 0]}, {"step": 1, "verb": "sweat", "action": "saute"}]
    plain = recipe_from_json({"ingredients": LINES, "steps": STEPS, "corrections": stated})
    assert plain.corrections == (Correction(step=2, holds=(0, 2)), Correction(step=1, verb="sweat", action="saute"))
    assert not plain.unread
    tidied = recipe_from_json({"recipeIngredient": LINES, "recipeInstructions": STEPS, "corrections": stated})
    assert tidied.corrections == (Correction(step=1, holds=(0, 1)), Correction(step=0, verb="sweat", action="saute"))


@pytest.mark.parametrize(
    ("stated", "reason"),
    [
        ("step 1", "must be a list of objects"),
        ([{"step": 1}], "correction 1 of 1: it must be an object such as"),
        ([{"step": 1, "hold": [0]}], "must be an object such as"),
        ([{"step": 1, "verb": "sweat"}], "must be an object such as"),
        ([{"step": 3, "holds": [0]}], "there is no step 3: the recipe has 3, counted from 0"),
        ([{"step": True, "holds": [0]}], "there is no step True"),
        ([{"step": 1, "holds": [-1]}], "there is no ingredient line -1"),
        ([{"step": 1, "holds": 0}], '"holds" must be a list'),
        ([{"step": 1, "verb": "boil", "action": "boil"}], "does not say 'boil'"),
        ([{"step": 1, "verb": "sweat", "action": 3}], "must be words"),
    ],
)
def test_a_faulty_correction_is_named(stated, reason):
    with pytest.raises(InputError, match=reason):
        recipe_from_json({"ingredients": LINES, "steps": STEPS, "corrections": stated})


def test_lines_in_groups_cannot_be_counted():
    groups = [{"name": "Base", "items": ["1 onion", "oil"]}]
    with pytest.raises(InputError, match="one flat list"):
        recipe_from_json({"ingredients": groups, "steps": STEPS, "corrections": [{"step": 1, "holds": [0]}]})
