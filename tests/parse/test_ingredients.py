"""Which listed ingredient a step means."""

import pytest

from kg.core.recipe import Mark


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("extra-virgin olive oil", "the oil"),
        ("2 boneless chicken breasts", "the chicken"),
        ("caster sugar", "the superfine sugar"),
        ("walnuts", "the nuts"),
        ("1 lemon", "the lemon juice"),
        ("grated cheese", "the cheddar"),
        ("2 red chillies", "the chiles"),
        ("1 jar zorblat", "the zorblat"),
        ("1 onion", "the onion rings"),
    ],
)
def test_a_step_may_use_another_name(cook, line, words):
    parsed = cook(f"rice; {line}", "Boil the rice.", f"Add {words}.", "Serve.")
    assert not parsed.inferred
    assert parsed.contents("add") == set(parsed.leaves.values())


@pytest.mark.parametrize(
    ("words", "foods"),
    [
        ("all ingredients", {"flour", "sugar", "baking powder", "milk", "egg", "raisin"}),
        ("all ingredients except the raisins", {"flour", "sugar", "baking powder", "milk", "egg"}),
        ("the first four ingredients", {"flour", "sugar", "baking powder", "milk"}),
        ("the sugar and the next 2 ingredients", {"sugar", "baking powder", "milk"}),
        ("the dry ingredients", {"flour", "sugar", "baking powder"}),
    ],
)
def test_groups_of_ingredients(cook, words, foods):
    parsed = cook("flour; sugar; baking powder; milk; eggs; raisins", f"Mix {words}.", "Add the remaining ingredients.")
    assert parsed.inputs("mix") == foods
    assert not parsed.inferred


def test_the_remaining_ingredients_leave_out_what_a_later_step_brings(cook):
    parsed = cook(
        "rice; peas; ham; parsley", "Boil the rice.", "Add the remaining ingredients.", "Garnish with parsley."
    )
    assert parsed.inputs("add") == {"boil", "pea", "ham"}


def test_the_herbs_are_those_that_no_other_step_names(cook):
    parsed = cook("lamb; thyme; rosemary; mint", "Rub the lamb with the herbs.", "Garnish with the mint.")
    assert parsed.inputs("rub") == {"lamb", "thyme", "rosemary"}


def test_a_shared_head_names_both_foods(cook):
    parsed = cook("red bell pepper; green bell pepper; oil", "Slice the red and green peppers.", "Fry in the oil.")
    assert parsed.inputs("slice") == {"red bell pepper", "green bell pepper"}


def test_the_amount_tells_two_lines_of_one_food_apart(cook):
    parsed = cook(
        "1 cup sugar; 2 tablespoons sugar; plums", "Toss the plums with 2 tablespoons sugar.", "Top with the sugar."
    )
    assert parsed.action("toss").inputs == ("i1", "i2")
    assert "i0" in parsed.action("top").inputs


def test_frying_in_the_oil_does_not_open_a_second_line_of_oil(cook):
    parsed = cook("1 cup oil; tofu; 1 tbsp oil", "Heat the oil.", "Fry the tofu in the oil.", "Drizzle with oil.")
    assert parsed.inputs("fry") == {"heat", "tofu"}
    assert "i2" in parsed.action("drizzle").inputs


def test_the_sauce_is_not_the_soy_sauce_once_that_is_mixed(cook):
    parsed = cook(
        "soy sauce; honey; tofu", "Whisk the soy sauce and honey.", "Fry the tofu.", "Pour the sauce over the tofu."
    )
    assert parsed.inputs("pour") == {"whisk", "fry"}


def test_an_aside_does_not_end_a_list(cook):
    parsed = cook("nachos; olives; onions", "Warm the nachos.", "Top with olives if desired and onions.")
    assert parsed.inputs("top") == {"warm", "olive", "onion"}


def test_the_preparation_in_a_line_is_an_action_of_no_step(cook):
    parsed = cook("1 onion, peeled and finely Diced", "Fry the diced onion.")
    assert [(a.action, a.verb, a.step) for a in parsed.flow.actions] == [
        ("peel", "peeled", None),
        ("dice", "Diced", None),
        ("fry", "Fry", 0),
    ]


@pytest.mark.parametrize(
    ("line", "actions"), [("1 carrot, grated or chopped", "grate fry"), ("1 can corn, not drained", "fry")]
)
def test_only_the_preparation_that_is_asked_for_is_done(cook, line, actions):
    assert cook(line, "Fry everything.").actions == actions


def test_a_step_may_imply_a_preparation(cook):
    assert cook("1 onion", "Fry the chopped onion.").actions == "chop fry"


@pytest.mark.parametrize(
    ("line", "action"),
    [("paprika", "season"), ("parsley, to garnish", "serve"), ("vegetable oil", "fry"), ("celery", "add")],
)
def test_an_unnamed_ingredient_goes_to_the_likeliest_place(cook, line, action):
    parsed = cook(f"leeks; {line}; potatoes", "Fry the leeks.", "Add the potatoes.", "Season well.", "Serve.")
    assert [leaf.id for leaf in parsed.flow.ingredients if leaf.inferred] == ["i1"]
    assert "i1" in parsed.action(action).inputs


def test_an_unnamed_ingredient_takes_the_place_of_a_like_food_that_is_not_listed(cook):
    parsed = cook("pecans; flour; milk", "Whisk the flour and milk.", "Fold in the walnuts.", "Bake.")
    assert "pecan" in parsed.inputs("fold_in")
    assert parsed.inferred == {"pecan"}


def test_marks_overrule_the_words(cook):
    steps = ("Warm milk in the zorblat.", "Add milk and roll.")
    marks = (Mark(0, 5, 9, line=1), Mark(0, 17, 24), Mark(1, 4, 8, line=0), Mark(1, 13, 17, line=2))
    parsed = cook("1 cup milk; 2 cups milk; 1 roll", *steps, marks=marks)
    assert parsed.actions == "warm add"
    assert parsed.action("warm").inputs == ("i1", "e0")
    assert parsed.action("add").inputs == ("i0", "i2", "a0")
    assert parsed.flow.equipment[0].kind == "zorblat"


def test_marked_ingredients_after_a_verb_that_is_not_known_are_still_used(cook):
    parsed = cook(
        "rice; miso", "Boil rice.", "Zorblat miso.", "Serve.", marks=(Mark(0, 5, 9, line=0), Mark(1, 8, 12, line=1))
    )
    assert not parsed.inferred
    assert [action.step for action in parsed.flow.actions if "i1" in action.inputs] == [1]


def test_a_method_that_names_nothing_means_everything(cook):
    parsed = cook("flour; milk", "Mix well and bake.")
    assert parsed.actions == "mix bake"
    assert parsed.inputs("mix") == parsed.inferred == {"flour", "milk"}


def test_an_unnamed_egg_at_the_end_of_the_list_is_still_baked(cook):
    parsed = cook("flour; milk; 1 egg", "Whisk the flour and milk.", "Bake.", "Cool and slice.")
    assert "egg" in parsed.contents("bake")


@pytest.mark.parametrize(
    ("line", "word"), [("low-salt chicken broth", "salt"), ("water chestnuts", "water"), ("butter beans", "butter")]
)
def test_a_plain_food_is_not_short_for_a_name_that_it_begins(cook, line, word):
    parsed = cook(f"rice; {line}", f"Boil the rice with {word}.", "Add the remaining ingredients.")
    assert parsed.inputs("boil") == {"rice"}
    assert parsed.unlisted == {word}


def test_water_is_not_the_rose_water_of_a_later_step(cook):
    parsed = cook("sugar; rose water", "Boil the sugar with 2 cups water.", "Stir in the rose water.")
    assert parsed.inputs("boil") == {"sugar"}


def test_a_setting_of_a_machine_is_no_food(cook):
    parsed = cook(
        "whole wheat flour; water", "Put the ingredients in a bread machine.", "Select the whole wheat cycle."
    )
    assert parsed.inputs("place") == {"whole wheat flour", "water", "bread_machine"}


def test_salt_and_pepper_is_not_the_bell_pepper(cook):
    parsed = cook("oil; 1 red bell pepper", "Whisk the oil with salt and pepper.", "Add the bell pepper.")
    assert parsed.inputs("whisk") == {"oil"}


def test_the_pudding_is_made_from_the_listed_mix(cook):
    assert cook("1 box chocolate pudding mix", "Prepare the pudding as the box says.").inferred == set()


def test_the_liquids_are_the_wet_ingredients(cook):
    parsed = cook("milk; oil; oats", "Mix the liquids.", "Add the remaining ingredients.")
    assert parsed.inputs("mix") == {"milk", "oil"}


def test_a_line_that_says_divided_is_used_again(cook):
    parsed = cook("pasta; 2 cups cheddar, divided", "Toss the pasta with the cheddar.", "Top with cheddar.")
    assert parsed.inputs("top") == {"toss", "cheddar"}
