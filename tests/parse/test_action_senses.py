"""Actions are named for what they do, settings stay off the dish's line, and what is thrown away is marked."""

import pytest


@pytest.mark.parametrize(
    ("step", "action"),
    [
        ("Bring the milk to a rolling boil.", "boil"),
        ("Bring the milk just to a simmer.", "simmer"),
        ("Bring the milk to room temperature.", "rest"),
        ("Bring the milk to 85°C.", "heat"),
        ("Warm the milk and return to a boil.", "boil"),
        ("Boil the milk, then reduce to a simmer.", "simmer"),
        ("Reduce the milk by half.", "reduce"),
    ],
)
def test_the_state_that_is_reached_names_the_action(cook, step, action):
    assert cook("milk", step).flow.actions[-1].action == action


def test_lowering_the_heat_is_a_setting_of_the_cooking(cook):
    parsed = cook("lentils; stock", "Boil the lentils in the stock.", "Reduce heat to low, cover and simmer.")
    assert parsed.inputs("adjust") == {"stove"}
    assert parsed.inputs("cover") == {"boil"}
    assert parsed.inputs("simmer") == {"cover", "adjust"}
    assert parsed.action("simmer").temperature == "low"


def test_a_new_oven_temperature_waits_for_the_next_baking(cook):
    parsed = cook("dough; jam", "Bake the dough.", "Reduce the oven to 160°C.", "Spread with the jam.", "Bake.")
    assert parsed.inputs("adjust") == {"oven"}
    assert parsed.inputs("bake", 1) == {"spread", "adjust"}


def test_a_setting_with_no_other_verb_says_how_the_cooking_goes_on(cook):
    last = cook("milk", "Boil the milk.", "Reduce heat to low.").flow.actions[-1]
    assert (last.action, last.temperature, last.inputs) == ("cook", "low", ("a0",))


@pytest.mark.parametrize("bowl", ["glass or ceramic bowl", "glass, metal, or ceramic bowl", "plastic or steel bowl"])
def test_a_material_is_no_equipment(cook, bowl):
    assert cook("eggs", f"Beat the eggs in a {bowl}.").inputs("beat") == {"egg", "bowl"}


@pytest.mark.parametrize(
    ("tool", "action"), [("pasta machine", "roll_out"), ("meat grinder", "grind"), ("sieve", "sieve")]
)
def test_passing_through_a_tool_is_what_the_tool_does(cook, tool, action):
    assert cook("dough", f"Pass the dough through a {tool}.").actions == action


STEW = ("beef; 1 onion; 2 sprigs thyme; 4 cups stock", "Simmer the beef, onion and thyme in the stock.")
MARINATED = ("soy sauce; honey; chicken", "Whisk the soy sauce and honey.", "Add the chicken and marinate.")


@pytest.mark.parametrize(
    ("start", "step", "foods"),
    [
        (STEW, "Remove and discard the thyme sprigs.", {"thyme"}),
        (STEW, "Remove the onion and discard.", {"onion"}),
        (STEW, "Remove the thyme.", {"thyme"}),
        (STEW, "Strain, discarding the solids.", {"onion", "thyme"}),
        (STEW, "Remove the beef.", set()),
        (STEW, "Discard the beef bones and onion skin.", set()),
        (STEW, "Discard any beef that is tough.", set()),
        (MARINATED, "Lift out the chicken and discard the marinade.", {"soy sauce", "honey"}),
        (MARINATED, "Discard half of the marinade. Grill the chicken, basting with the marinade.", set()),
        (("2 sweet potatoes", "Bake the sweet potatoes."), "Peel them, discarding the skins.", set()),
        (("1 habanero pepper", "Halve the habanero."), "Remove and discard the seeds.", set()),
    ],
)
def test_only_whole_ingredients_that_are_gone_for_good_are_discarded(cook, start, step, foods):
    parsed = cook(*start, step, "Serve.")
    assert {parsed.names[node] for action in parsed.flow.actions for node in action.discards} == foods
