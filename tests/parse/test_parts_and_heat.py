"""An action says which ingredients it holds, and whether it heats them."""

import pytest

from kg.flow.routes import states
from kg.lexicon.loading import load_lexicon


@pytest.mark.parametrize(
    "removal", ["Remove and set aside.", "Transfer the beef to a plate.", "Set aside.", "Lift the beef out of the pan."]
)
def test_a_pan_passes_on_its_fat_without_the_meat(cook, removal):
    parsed = cook(
        "2 tbsp oil; 1 lb beef; 1 onion",
        f"Heat the oil in a skillet and brown the beef. {removal}",
        "Add the onion to the skillet and saute for 4 minutes.",
        "Return the beef to the pan and simmer.",
    )
    assert parsed.contents("saute") == {"oil", "onion"}
    assert parsed.contents("simmer") == {"oil", "beef", "onion"}


def test_holds_is_stated_only_where_less_is_held_than_flows_in(cook):
    parsed = cook("oil; beef; onion", "Brown the beef in the oil in a pan. Remove the beef. Add the onion. Saute.")
    assert [action.action for action in parsed.flow.actions if action.holds is not None] == ["add"]


def test_a_coating_leaves_the_pan_with_its_meat(cook):
    parsed = cook(
        "2 chicken breasts; 1/2 cup flour; 2 tbsp butter; 1 cup wine",
        "Dredge the chicken in the flour. Melt the butter in a skillet and fry the chicken. Remove the chicken.",
        "Add the wine to the skillet and boil. Pour over the chicken.",
    )
    assert parsed.contents("boil") == {"butter", "wine"}


def test_a_marinade_goes_on_without_its_meat(cook):
    parsed = cook(
        "1/2 cup soy sauce; 2 tbsp honey; 1 lb steak",
        "Mix the soy sauce and honey. Add the steak and marinate overnight. Remove the steak from the marinade.",
        "Grill the steak. Boil the marinade. Serve the steak with the marinade.",
    )
    assert parsed.contents("boil") == {"soy sauce", "honey"}


@pytest.mark.parametrize(
    "method",
    [
        "Whisk the eggs and milk constantly over medium-low heat until thick.",
        "Beat the eggs and milk in a bowl set over simmering water.",
        "Beat the eggs and milk in the top of a double boiler.",
        "Beat the eggs and milk. Pour into a hot pan.",
        "Beat the eggs and milk. Heat a skillet. Pour in the egg mixture.",
        "Beat the eggs and milk. Place under the broiler for 2 minutes.",
        "Beat the eggs and milk. Put in the oven for 20 minutes.",
        "Bring the milk to a boil. Stir in the eggs.",
        "Scald the milk. Beat the eggs in a bowl. Whisk the milk into the eggs.",
    ],
)
def test_implied_heat_is_heat(cook, method):
    flow = cook("2 eggs; 1 cup milk", method).flow
    assert states(flow, load_lexicon())[0].heated


@pytest.mark.parametrize(
    "method",
    [
        "Beat the eggs and milk in an oven-proof dish. Chill.",
        "Boil the milk. Let cool. Beat in the eggs.",
        "Beat the eggs, milk and hot sauce at high speed.",
        "Preheat the oven. Whisk the eggs and milk over a bowl of ice.",
    ],
)
def test_a_word_of_heat_alone_heats_nothing(cook, method):
    flow = cook("2 eggs; 1 cup milk; hot sauce", method).flow
    assert not states(flow, load_lexicon())[0].heated


def test_what_is_stirred_in_off_the_heat_is_not_heated(cook):
    parsed = cook("milk; sugar; vanilla", "Boil the milk. Add the sugar. Remove from the heat and stir in the vanilla.")
    assert [action.heats for action in parsed.flow.actions] == [True, True, False, False]


@pytest.mark.parametrize("verbs", ["Cook and stir", "Stir and cook"])
def test_cook_and_stir_is_one_action(cook, verbs):
    (action,) = cook("onion; butter", f"{verbs} the onion in the butter until soft, 5 minutes.").flow.actions
    assert (action.action, action.verb, action.duration, action.inputs) == ("cook", verbs, "5 minutes", ("i0", "i1"))


@pytest.mark.parametrize("step", ["Put the apples in the same pan.", "Add the apples to the pan."])
def test_a_pan_that_was_not_named_before_keeps_its_fat_and_its_heat(cook, step):
    parsed = cook("pork chops; oil; apples", "Sear the chops in the oil. Take them out.", step, "Return the chops.")
    (action,) = (each for each in parsed.flow.actions if each.step == 1)
    assert (parsed.inside[action.id], action.heats) == ({"oil", "apple"}, True)


def test_commands_run_on_without_capitals(cook):
    assert cook("flour; eggs", "Mix flour and eggs pour into a tin bake 30 minutes").actions == "mix pour bake"


def test_heat_with_no_verb_is_reported_as_unread(cook):
    assert cook("eggs", "Beat the eggs.", "Into the oven it goes!").flow.unread_instructions == ((1, 0, 22),)
