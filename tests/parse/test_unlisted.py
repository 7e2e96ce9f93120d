"""Foods that only the steps name. Allergy checks rely on them."""

import pytest


@pytest.mark.parametrize(
    ("step", "food"),
    [
        ("Butter a dish.", "butter"),
        ("Grease and flour the board.", "flour"),
        ("Turn out onto a well-floured surface.", "flour"),
        ("Spoon into buttered ramekins.", "butter"),
        ("Garnish with peanuts.", "peanut"),
        ("Serve with bread.", "bread"),
        ("Serve over noodles, if you like.", "noodle"),
        ("Tip: a little parmesan is good on top.", "parmesan"),
        ("Chill (or top with shrimp first).", "shrimp"),
        ("You can also add some sesame oil.", "sesame oil"),
        ("Cook until the eggs are set.", "egg"),
        ("Pour into a pie shell.", "pie crust"),
        ("Add stock.", "stock"),
        ("Add more rice and 2 cups water or broth.", "stock"),
        ("Stir in the almond mixture.", "almond"),
        ("Brush with egg wash.", "egg wash"),
        ("Peanut butter makes a good topping.", "peanut butter"),
        ("Cream cheese is nice with this.", "cream cheese"),
        ("Makes 4 bowls; good with walnuts.", "walnut"),
        ("Top with a walnut-studded crumble.", "walnut"),
    ],
)
def test_a_food_that_only_a_step_names_is_reported(cook, step, food):
    parsed = cook("rice; olive oil", "Fry the rice in the oil.", step)
    assert food in parsed.unlisted
    assert food not in parsed.leaves.values()


@pytest.mark.parametrize(
    "step",
    [
        "Beat until creamy.",
        "Cream the mixture.",
        "Rub until it resembles bread crumbs.",
        "Shape into balls the size of walnuts.",
        "Shape into walnut-sized balls.",
        "Knead the dough.",
        "Bake until the cake springs back.",
        "Slice the cake.",
        "Transfer the lemon and sauce to a plate.",
        "Pour the batter into a muffin tin.",
        "Spread it with a butter knife.",
        "Add the lemon zest.",
        "Oil the tin.",
        "Per serving: 90 calories, 1 g protein, 2 g fat, 1 milk exchange.",
    ],
)
def test_other_words_are_not(cook, step):
    assert cook("flour; olive oil; 1 lemon", "Mix the flour, olive oil and lemon.", step).unlisted == set()


def test_a_short_name_counts_as_another_food_if_the_listed_one_is_named_in_full(cook):
    assert cook("peanut butter; oats", "Melt the butter.", "Add the oats.").unlisted == set()
    assert cook("peanut butter; oats", "Melt the butter.", "Add the oats and peanut butter.").unlisted == {"butter"}


def test_gluten_free_flour_in_the_list_does_not_vouch_for_the_board(cook):
    assert "flour" in cook("gluten-free flour; water", "Mix everything.", "Knead on a floured board.").unlisted


def test_a_side_dish_is_reported_even_if_a_mixture_is_to_spare(cook):
    parsed = cook("beans; tomatoes; onions", "Mix the tomatoes and onions.", "Fry the beans.", "Serve with guacamole.")
    assert "guacamole" in parsed.unlisted


def test_the_dish_itself_is_no_unlisted_food(cook):
    steps = ("Blend the chickpeas and tahini.", "Spread the hummus on a plate.")
    assert cook("chickpeas; tahini", *steps, title="Quick hummus").unlisted == set()
    assert cook("flour; oil", "Fry the fish in the oil.", title="Fried fish").unlisted == {"fish"}


def test_drippings_are_a_food_of_their_own_unless_meat_was_cooked(cook):
    steps = ("Whisk the flour and milk.", "Heat the pan drippings in a tin.", "Pour in the batter and bake.")
    assert cook("flour; milk", *steps).unlisted
    assert not cook("beef; flour; milk", "Roast the beef.", *steps).unlisted
