"""Words that look like a listed food and are none, and the reverse."""


def test_the_butter_and_flour_of_the_batter_do_not_line_the_tin(cook):
    steps = "Butter and flour a cake pan.", "Cream the butter and sugar. Add the flour.", "Pour into the pan and bake."
    parsed = cook("1 cup butter; 1 cup sugar; 2 cups flour", *steps)
    assert parsed.contents("grease") == set()
    assert parsed.inputs("cream") == {"butter", "sugar"}


def test_butter_that_is_listed_for_the_tin_goes_there(cook):
    steps = "Butter a cake pan.", "Cream the butter and sugar.", "Pour into the pan and bake."
    assert cook("1 cup butter, plus more for greasing; 1 cup sugar", *steps).contents("grease") == {"butter"}


def test_each_half_is_no_half_and_half(cook):
    steps = "Cut the squash in two. Score the flesh of each half.", "Pour in the half-and-half and bake."
    assert cook("1 squash; 1 cup half-and-half", *steps).contents("score") == {"squash"}


def test_the_noodles_are_the_listed_pasta(cook):
    assert cook("8 oz macaroni; butter", "Boil the macaroni.", "Toss the noodles with the butter.").unlisted == set()
    assert cook("beef; butter", "Fry the beef in the butter.", "Serve over noodles.").unlisted == {"noodle"}


def test_a_food_before_a_little_at_a_time_is_no_verb(cook):
    parsed = cook("gluten-free flour; milk", "Whisk the milk, drawing in the gluten-free flour a little at a time.")
    assert parsed.unlisted == set()


def test_a_comparison_names_no_food(cook):
    assert cook("eggs; sugar", "Whisk the eggs and sugar until thick as mayonnaise.").unlisted == set()


def test_a_remark_in_the_title_does_not_hide_the_dish(cook):
    steps = ("Blend the chickpeas and tahini.", "Spread the hummus on a plate.")
    assert cook("chickpeas; tahini", *steps, title="Hummus (no garlic)").unlisted == set()


def test_a_discarded_part_may_stand_after_a_later_verb(cook):
    parsed = cook("1 chicken", "Roast the chicken.", "Remove and discard the crisp brown chicken skin.")
    assert [action.discards for action in parsed.flow.actions if action.discards] == []


def test_a_group_with_a_claim_names_the_line_with_that_claim(cook):
    steps = ("Boil the gluten-free pasta. Toss with the oil.",)
    parsed = cook("8 oz gluten-free farfalle; 1 tbsp oil", *steps)
    assert (parsed.inferred, parsed.contents("boil")) == (set(), {"gluten-free farfalle"})
