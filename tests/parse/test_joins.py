"""What a clause joins where its words leave that open, and what it leaves alone."""

import pytest


@pytest.mark.parametrize(
    ("line", "step", "action"),
    [
        ("oil", "Fill a deep pan with oil.", "fill"),
        ("oil", "Heat oil in wok.", "heat"),
        ("cream", "Whip cream until stiff.", "whip"),
        ("cod", "Lay cod in baking dish.", "lay"),
        ("cod", "Season the cod.", "season"),
        ("cod", "Cut the cod into strips.", "cut"),
        ("cod", "Grill cod for 5 minutes.", "grill"),
        ("bread", "Butter the bread.", "grease"),
        ("spaghetti", "Cook spaghetti.", "cook"),
        ("rice", "Cook the rice separately.", "cook"),
        ("cod", "For the fish poach the cod, turning once.", "poach"),
        ("cod", "Meanwhile, for the topping, fry the cod.", "fry"),
        ("cod", "For the topping, preheat the grill. Fry the cod.", "fry"),
    ],
)
def test_a_new_food_starts_apart(cook, line, step, action):
    parsed = cook(f"leeks; {line}", "Sweat the leeks.", step, "Serve with the leeks.")
    assert parsed.contents(action) == {line}


def test_a_food_that_goes_onto_a_new_food_joins_nothing_else(cook):
    parsed = cook("leeks; bread; mustard", "Slice the leeks.", "Spread mustard on bread.", "Top with the leeks.")
    assert parsed.contents("spread") == {"bread", "mustard"}


def test_nothing_is_fried_in_the_water_of_a_pot(cook):
    parsed = cook("potatoes; bacon", "Boil potatoes.", "Fry bacon.", "Scatter it over the potatoes.")
    assert parsed.contents("fry") == {"bacon"}


def test_a_well_is_made_in_the_flour_and_not_with_the_eggs(cook):
    parsed = cook(
        "flour; salt; eggs",
        "Sift the flour and salt.",
        "Beat the eggs in a jug.",
        "Cut a hole in the middle of the flour mixture.",
        "Pour in the eggs.",
    )
    assert parsed.contents("cut") == {"flour", "salt"}


def test_what_a_thing_is_made_of_goes_into_it(cook):
    parsed = cook("flour; lard; apples", "Make a dough of the flour and lard.", "Top with the apples.")
    assert parsed.inputs("prepare") == {"flour", "lard"}


def test_to_make_patties_is_to_form_them(cook):
    assert cook("lamb; egg", "Mix the lamb and egg.", "Make patties.", "Grill.").actions == "mix form grill"


def test_what_is_browned_in_hot_oil_is_the_meat(cook):
    parsed = cook("lamb; egg; oil", "Mix the lamb and egg.", "Heat the oil in a skillet.", "Brown on all sides.")
    assert parsed.inputs("brown") == {"mix", "heat"}


def test_a_remark_tells_what_is_cooked(cook):
    parsed = cook(
        "trout; dill; yogurt; mint",
        "Stuff the trout with the dill.",
        "Stir the yogurt and mint together and chill.",
        "Bake until the trout flakes.",
        "Serve with the yogurt.",
    )
    assert parsed.contents("bake") == {"trout", "dill"}


def test_a_heading_names_what_is_made_under_it(cook):
    parsed = cook(
        "almonds; paprika; yogurt; mint; lamb",
        "For the romesco, blend the almonds and paprika.",
        "For the dip, mix the yogurt and mint.",
        "Brush the lamb with the romesco.",
        "Serve with the dip.",
    )
    assert parsed.contents("brush") == {"almond", "paprika", "lamb"}


@pytest.mark.parametrize("step", ["Fry the vegetables in the oil.", "Fry all the ingredients."])
def test_foods_that_were_cut_one_by_one_go_in_together(cook, step):
    assert cook("leeks; celery; oil", "Slice the leeks.", "Dice the celery.", step).inputs("fry") == {
        "slice",
        "dice",
        "oil",
    }


def test_a_measured_amount_comes_from_its_line_and_not_from_a_sauce(cook):
    parsed = cook(
        "basil; garlic; pine nuts; 3 cups stock, divided; rice",
        "Blend the basil, garlic, pine nuts and 1 cup stock.",
        "Toast the rice in a pan.",
        "Add 2 cups stock.",
        "Stir in the basil mixture.",
    )
    assert parsed.inputs("add") == {"toast", "stock"}


def test_a_floured_tin_is_not_the_flour_of_the_batter(cook):
    parsed = cook("2 cups flour; 3 eggs", "Grease and flour a tin.", "Whisk the flour and eggs.", "Pour into the tin.")
    assert parsed.inputs("whisk") == {"flour", "egg"}
    assert parsed.contents("flour") == set()


@pytest.mark.parametrize(
    ("line", "step", "action"),
    [
        ("2 tablespoons water", "Blanch the kale in a pot of boiling water.", "blanch"),
        ("1 teaspoon salt", "Season the kale with salt.", "season"),
    ],
)
def test_a_measured_staple_is_kept_for_the_step_that_needs_it(cook, line, step, action):
    parsed = cook(f"kale; flour; {line}", step, f"In a bowl, mix the flour and {line.split()[-1]}.", "Add the kale.")
    assert parsed.contents(action) == {"kale"}


def test_yeast_is_dissolved_in_the_listed_water(cook):
    parsed = cook("yeast; 1 cup warm water; flour", "Dissolve yeast in warm water.", "Add flour, and water if needed.")
    assert "i1" in parsed.action("dissolve").inputs


def test_a_counted_group_begins_where_the_sentence_has_got_to(cook):
    parsed = cook("leeks; celery; fennel; thyme; rice", "Fry the leeks.", "Add next 2 ingredients and the thyme.")
    assert parsed.inputs("add") >= {"celery", "fennel", "thyme"}


@pytest.mark.parametrize("exception", ["apart from", "with the exception of"])
def test_other_words_for_except(cook, exception):
    parsed = cook("oats; honey; cream", f"Mix all the ingredients {exception} the cream.", "Top with the cream.")
    assert parsed.inputs("mix") == {"oat", "honey"}


def test_an_authors_name_is_not_among_the_remaining_ingredients(cook):
    parsed = cook("Quentin Zabriskie; oats; honey", "Toast the oats.", "Add the remaining ingredients.", "Chill.")
    assert parsed.inputs("add") == {"toast", "honey"}


@pytest.mark.parametrize(
    "step",
    [
        "Simmer until the leeks are soft, and the toast has cooled.",
        "Simmer gently to keep the toast waiting.",
        "Simmer briefly; the toast will soak it up.",
        "Simmer in the pan used to warm the toast.",
    ],
)
def test_the_foods_of_a_remark_take_no_part(cook, step):
    parsed = cook("toast; leeks", "Halve the toast.", "Fry the leeks.", step, "Spoon over the toast.")
    assert parsed.contents("simmer") == {"leek"}


@pytest.mark.parametrize(
    "step",
    [
        "Melt the butter. When it is foaming add the leeks and fry, turning often.",
        "Melt the butter and when hot add the leeks.",
        "Melt the butter. While it is still hot, add the leeks.",
    ],
)
def test_a_command_follows_a_remark(cook, step):
    assert cook("butter; leeks", step).inputs("add") == {"melt", "leek"}


def test_a_listed_cream_before_in_is_no_verb(cook):
    assert cook("milk; cream", "Heat the milk and cream in a saucepan.").actions == "heat"


@pytest.mark.parametrize(
    ("steps", "actions"),
    [
        (("Bake the pears.", "Slice the cooled pears."), "bake cool slice"),
        (("Bake the pears and chill.", "Slice the cooled pears."), "bake chill slice"),
        (("Halve the pears.", "Simmer, covered, until soft."), "halve cover simmer"),
        (("Halve the pears.", "Serve and enjoy!"), "halve serve"),
    ],
)
def test_what_a_step_takes_for_done_is_an_action(cook, steps, actions):
    assert cook("pears", *steps).actions == actions


def test_an_unnamed_fat_goes_to_the_frying_that_has_none(cook):
    parsed = cook("butter; leeks; cod; oil", "Fry the leeks in the butter.", "In another pan, sear the cod.", "Serve.")
    assert "oil" in parsed.inputs("sear")
