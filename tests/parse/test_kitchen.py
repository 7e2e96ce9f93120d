"""What is in each vessel, what each mixture is called, and how branches split and join."""

import pytest


def test_a_new_food_joins_the_pan_that_is_on_the_heat(cook):
    parsed = cook("oil; onions; rice", "Heat the oil in a pan.", "Saute the onions.", "Add the rice.")
    assert parsed.inputs("saute") == {"heat", "onion"}
    assert parsed.inputs("add") == {"saute", "rice"}


@pytest.mark.parametrize(
    "step", ["Meanwhile, cook the spinach.", "In another pan, cook the spinach.", "For the topping: cook the spinach."]
)
def test_a_new_branch_starts_apart(cook, step):
    parsed = cook("oil; onions; spinach", "Fry the onions in the oil.", step, "Add it to the onions.")
    assert parsed.contents("cook") == {"spinach"}
    assert parsed.inputs("add") == {"fry", "cook"}


@pytest.mark.parametrize("name", ["the flour mixture", "the dry ingredients", "the sifted ingredients"])
def test_a_mixture_is_found_by_what_is_in_it(cook, name):
    parsed = cook(
        "flour; salt; butter; sugar; eggs",
        "Sift the flour and salt.",
        "Cream the butter and sugar.",
        "Beat in the eggs.",
        f"Fold in {name}.",
    )
    assert parsed.inputs("fold_in") == {"sift", "beat_in"}


def test_a_mixture_is_found_by_what_such_a_thing_is_made_with(cook):
    parsed = cook(
        "flour; butter; apples; cinnamon",
        "Knead the flour and butter.",
        "Toss the apples with the cinnamon.",
        "Roll out the dough.",
        "Top with the filling.",
    )
    assert parsed.inputs("roll_out") == {"knead"}
    assert parsed.inputs("top") == {"roll_out", "toss"}


def test_a_mixture_is_found_by_its_heading(cook):
    parsed = cook(
        "Glaze:; honey; mustard; Salad:; lettuce; radishes; ham",
        "Whisk the glaze ingredients.",
        "Toss the lettuce and radishes.",
        "Warm the glaze.",
        "Brush it over the ham and serve with the salad.",
    )
    assert parsed.inputs("whisk") == {"honey", "mustard"}
    assert parsed.inputs("warm") == {"whisk"}
    assert parsed.inputs("serve") == {"brush", "toss"}


def test_an_exact_name_is_resolved_before_a_vague_one(cook):
    parsed = cook(
        "soy sauce; honey; pork",
        "Mix the soy sauce and honey.",
        "Put the pork in a bag, and pour the mixture over the meat.",
    )
    assert parsed.inputs("pour") == {"mix", "place"}


def test_dough_is_the_listed_pastry_if_none_was_made(cook):
    parsed = cook("1 sheet puff pastry; jam", "Roll out the dough.", "Spread with the jam.")
    assert parsed.inputs("roll_out") == {"puff pastry"}


def test_what_is_set_aside_returns_and_its_fat_stays_in_the_pan(cook):
    parsed = cook(
        "oil; chicken; leeks",
        "Brown the chicken in the oil in a skillet.",
        "Remove the chicken and set aside.",
        "Fry the leeks.",
        "Return the chicken to the pan.",
    )
    assert parsed.inputs("fry") == {"leek", "brown"}
    assert parsed.inputs("return") == {"set_aside", "fry"}


def test_a_drained_pot_is_empty(cook):
    parsed = cook("pasta; butter", "Boil the pasta in a pot. Drain.", "Melt the butter in the pot.", "Add the pasta.")
    assert parsed.contents("melt") == {"butter"}
    assert parsed.inputs("add") == {"drain", "melt"}


def test_taking_out_a_bay_leaf_leaves_the_stew_at_hand(cook):
    parsed = cook(
        "beef; bay leaf; cream",
        "Simmer the beef with the bay leaf in a pot.",
        "Remove the bay leaf.",
        "Shred the beef.",
        "Add the cream.",
    )
    assert parsed.inputs("shred") == {"remove"}


def test_a_divided_ingredient_flows_into_two_actions(cook):
    parsed = cook(
        "sugar; butter; plums",
        "Cream the butter with half of the sugar and spread in a tin.",
        "Toss the plums with the remaining sugar.",
        "Lay them in the tin.",
    )
    assert "sugar" in parsed.inputs("cream")
    assert parsed.inputs("toss") == {"plum", "sugar"}


def test_a_reserved_part_of_a_mixture_skips_what_happens_to_the_rest(cook):
    parsed = cook(
        "soy sauce; honey; salmon",
        "Whisk the soy sauce and honey.",
        "Pour half of the marinade over the salmon.",
        "Grill the salmon.",
        "Brush with the remaining marinade.",
    )
    assert parsed.inputs("brush") == {"whisk", "grill"}


def test_reserve_splits_a_mixture(cook):
    parsed = cook(
        "oats; butter; apples",
        "Mix the oats and butter.",
        "Reserve 1 cup of the mixture.",
        "Press the remaining mixture into a tin and top with the apples.",
        "Sprinkle with the reserved mixture.",
    )
    assert parsed.inputs("press") == {"mix", "baking_pan"}
    assert parsed.inputs("sprinkle") == {"reserve", "top"}


def test_yolks_and_whites_go_separate_ways(cook):
    parsed = cook(
        "3 eggs; sugar",
        "Beat the egg yolks with the sugar.",
        "Whip the egg whites.",
        "Fold the whites into the yolk mixture.",
    )
    assert parsed.inputs("whip") == {"egg"}
    assert parsed.inputs("fold") == {"beat", "whip"}


def test_hot_fat_waits_for_what_was_made_before(cook):
    parsed = cook("flour; water; oil", "Knead the flour and water.", "Heat the oil in a pan.", "Fry until golden.")
    assert parsed.inputs("fry") == {"knead", "heat"}


def test_what_is_seasoned_does_not_join_the_pan_yet(cook):
    parsed = cook(
        "butter; steak", "Melt the butter in a skillet.", "Season the steak with salt.", "Add to the skillet."
    )
    assert parsed.inputs("season") == {"steak"}
    assert parsed.inputs("add") == {"melt", "season"}


@pytest.mark.parametrize(
    "step", ["Crumble in the feta.", "Crumble the feta over the top.", "Crumble the feta and stir in."]
)
def test_a_cutting_verb_can_add_too(cook, step):
    parsed = cook("lettuce; tomatoes; feta", "Toss the lettuce and tomatoes.", step, "Chill.", "Serve.")
    assert parsed.inside[parsed.action("chill").inputs[0]] == {"lettuce", "tomato", "feta"}


def test_the_hot_oven_and_the_greased_tin_wait_for_the_batter(cook):
    parsed = cook(
        "flour; milk",
        "Preheat the oven to 180C. Grease a cake tin and line it with parchment.",
        "Whisk the flour and milk.",
        "Pour into the prepared tin and bake.",
    )
    assert parsed.inputs("preheat") == {"oven"}
    assert parsed.inputs("line") == {"grease", "parchment_paper"}
    assert parsed.inputs("whisk") == {"flour", "milk"}
    assert parsed.inputs("pour") == {"line", "whisk"}
    assert parsed.inputs("bake") == {"preheat", "pour"}


def test_preheating_midway_does_not_take_what_is_at_hand(cook):
    parsed = cook("flour; water", "Knead the flour and water.", "Preheat to 450°F.", "Shape into a loaf.", "Bake.")
    assert parsed.inputs("preheat") == {"oven"}
    assert parsed.inputs("shape") == {"knead"}


def test_an_oven_does_not_mix_what_is_in_it(cook):
    parsed = cook(
        "walnuts; beets",
        "Toast the walnuts in the oven.",
        "Roast the beets in the oven.",
        "Toss the beets with the walnuts.",
    )
    assert parsed.contents("roast") == {"beet"}


def test_when_names_what_the_sentence_is_about(cook):
    parsed = cook("beets; butter", "Roast the beets.", "Melt the butter.", "When the beets are cool, peel and slice.")
    assert parsed.inputs("peel") == {"roast"}


def test_a_branch_that_nothing_takes_flows_into_a_later_step(cook):
    parsed = cook(
        "flour; salt; eggs; milk; raisins",
        "Sift the flour and salt.",
        "Beat the eggs and milk.",
        "Stir in the raisins.",
    )
    assert parsed.inputs("stir_in") == {"sift", "beat", "raisin"}


def test_finished_parts_are_joined_by_an_action_that_the_text_does_not_state(cook):
    last = cook("rice; lentils", "Boil the rice in a pot.", "In another pot, simmer the lentils.").flow.actions[-1]
    assert (last.action, last.verb, last.step, last.inputs) == ("combine", None, None, ("a0", "a1"))


def test_a_pronoun_may_be_the_target(cook):
    parsed = cook("flour; eggs", "Sift the flour into a bowl.", "Break the eggs into it.")
    assert parsed.inputs("break") == {"sift", "egg"}


def test_use_passes_its_object_to_the_next_verb(cook):
    parsed = cook("flour; butter", "Knead the flour and butter.", "Use it to line a tart tin.")
    assert parsed.inputs("line") == {"knead", "tart_pan"}


def test_a_part_of_a_food_is_not_what_is_at_hand(cook):
    parsed = cook("oil; oranges", "Warm the oil.", "Cut the peel from the oranges.", "Add them to the oil.")
    assert parsed.inputs("cut") == {"orange"}


def test_the_water_that_boils_is_the_water_just_added(cook):
    parsed = cook("lentils; water", "Cover the lentils with water in a pot.", "Bring water to a boil.")
    assert parsed.inputs("boil") == {"cover"}


def test_oil_in_a_skillet_is_a_pan_to_fry_in(cook):
    parsed = cook("oil; pork", "Slice the pork.", "Pour the oil into a skillet.", "Saute the pork.")
    assert parsed.inputs("saute") == {"slice", "pour"}


def test_the_broth_is_what_the_listed_stock_went_into(cook):
    parsed = cook(
        "chicken stock; celery; bread; sage",
        "Simmer the chicken stock and celery.",
        "Mix the bread and sage.",
        "Pour the broth over the bread.",
    )
    assert parsed.inputs("pour") == {"simmer", "mix"}


def test_make_the_sauce_names_what_follows(cook):
    parsed = cook(
        "cod; butter; capers",
        "Fry the cod.",
        "Make the sauce.",
        "Cook the butter and capers.",
        "Serve the cod with the sauce.",
    )
    assert parsed.actions == "fry cook serve"
    assert parsed.inputs("serve") == {"fry", "cook"}


def test_what_something_is_shaped_into_is_not_another_mixture(cook):
    parsed = cook(
        "dates; cinnamon; flour; milk",
        "Mix the dates and cinnamon.",
        "Knead the flour and milk.",
        "Gather the dough into a ball.",
        "Sprinkle with the date mixture.",
    )
    assert parsed.inputs("form") == {"knead"}


def test_the_other_side_is_not_another_muffin(cook):
    parsed = cook(
        "1 muffin; jam; honey", "Spread jam on one side of the muffin.", "Brush honey on the other side of the muffin."
    )
    assert parsed.inputs("brush") == {"spread", "honey"}


def test_dusting_goes_on_getting_the_tin_ready(cook):
    parsed = cook(
        "flour; eggs",
        "Beat the eggs.",
        "Grease a baking sheet. Dust with flour.",
        "Spoon the eggs onto the prepared sheet.",
    )
    assert parsed.inputs("dust") == {"grease", "flour"}
    assert parsed.inputs("spoon") == {"beat", "dust"}


def test_the_bowl_of_a_mixer_is_the_mixer(cook):
    assert cook("eggs", "Beat the eggs in the bowl of a stand mixer.").inputs("beat") == {"egg", "stand_mixer"}


def test_a_lined_tin_can_be_set_aside(cook):
    parsed = cook(
        "eggs; margarine", "Beat the eggs.", "Grease a tin with margarine. Set aside.", "Pour into the greased tin."
    )
    assert parsed.inputs("set_aside") == {"grease"}
    assert parsed.inputs("pour") == {"beat", "set_aside"}


def test_whatever_was_reserved_is_found_under_any_name(cook):
    parsed = cook(
        "1 can peaches; sugar", "Drain the peaches, reserving the syrup.", "Boil the reserved liquor with the sugar."
    )
    assert parsed.inputs("boil") == {"reserve", "sugar"}


def test_bowls_to_serve_in_are_not_the_mixing_bowl(cook):
    parsed = cook(
        "cream; mint; rice",
        "Whip the cream and mint in a bowl.",
        "Boil the rice.",
        "Spoon into bowls.",
        "Top with the cream.",
    )
    assert parsed.contents("spoon") == {"rice"}


def test_a_purpose_adds_no_more_of_a_food(cook):
    parsed = cook("water; sugar", "Boil the water and sugar, stirring to dissolve sugar.")
    assert parsed.inputs("dissolve") == {"stir"}


def test_a_dish_that_is_transferred_under_a_new_name_is_what_is_at_hand(cook):
    parsed = cook("eggs; potatoes", "Fry the eggs and potatoes.", "Slide the tortilla onto a plate.")
    assert parsed.inputs("transfer") == {"fry", "plate"}


def test_what_was_set_aside_is_the_topping_that_the_list_lacks(cook):
    parsed = cook(
        "tomatoes; onions; beans; garlic",
        "Mix the tomatoes and onions; set aside.",
        "Simmer the beans in a pot. Add the garlic.",
        "Top with pico de gallo.",
    )
    assert parsed.inputs("top") == {"set_aside", "add"}


def test_skimming_the_fat_uses_no_oil(cook):
    parsed = cook("lamb; olive oil", "Boil the lamb.", "Skim the fat.", "Add the remaining ingredients.")
    assert parsed.contents("skim") == {"lamb"}
