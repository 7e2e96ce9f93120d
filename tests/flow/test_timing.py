import pytest

pytestmark = pytest.mark.slow


def last(flow, key):
    return [action for action in flow.actions if action.action == key][-1]


@pytest.mark.parametrize(
    ("step", "key", "celsius"),
    [
        ("Preheat the oven to 350°F. Season the chicken. Bake it.", "bake", 177),
        ("Preheat the oven to 400F. Boil the chicken, then bake it.", "boil", None),
        ("Roast the chicken at 220C. Reduce the heat to 180C and bake for an hour.", "bake", 180),
        ("Heat the oven to 200C. Put the chicken in the oven and cook for 20 minutes.", "cook", 200),
        ("Roast the chicken at 220C. Lower the temperature to 160C and cook for an hour.", "cook", 160),
        ("Heat the oven to 200C. Cook the chicken in a Dutch oven.", "cook", None),
        ("Roast the chicken at 200C. Cook it over medium heat.", "cook", None),
        ("Roast the chicken at 200C. Cool it for 10 minutes.", "cool", None),
        ("Heat the oven to 200C. Broil the chicken.", "broil", None),
        ("Heat the oven to 200C. Heat the oil to 170C. Fry the chicken. Bake it.", "fry", 170),
        ("Heat the oven to 200C. Heat the oil to 170C. Fry the chicken. Bake it.", "bake", 200),
        ("Heat the oil in a pan until a thermometer reads 350°F. Deep-fry the chicken.", "deep_fry", 177),
        ("Preheat the grill to 450°F. Grill the chicken.", "grill", 232),
        ("Roast the chicken at 200C. Reduce the heat by 20 degrees and bake it.", "bake", 180),
        ("Heat the oven to 200C. Fry the chicken, then finish in the oven.", "finish", 200),
        ("Freeze the chicken at -18°C.", "freeze", -18),
        ("Bake the chicken at 9999°F.", "bake", None),
    ],
)
def test_a_setting_reaches_the_actions_in_its_source_of_heat(parsed, step, key, celsius):
    assert last(parsed("1 chicken|oil", step), key).celsius == celsius


@pytest.mark.parametrize(("lines", "celsius"), [("500 g chicken", 200), ("1 pound chicken", 93)])
def test_bare_degrees_follow_the_recipes_units(parsed, lines, celsius):
    assert last(parsed(lines, "Bake the chicken at 200 degrees."), "bake").celsius == celsius


def test_the_foods_target_is_kept_apart(parsed):
    step = "Roast the chicken at 400°F. A thermometer should read 165°F. Warm the milk to 40C."
    flow = parsed("1 chicken|1 cup milk", step)
    assert [(last(flow, key).celsius, last(flow, key).target_celsius) for key in ("roast", "warm")] == [
        (204, 74),
        (None, 40),
    ]


@pytest.mark.parametrize(
    ("step", "key", "minutes"),
    [
        ("Chill the chicken for 4 hours to overnight.", "chill", (240, 720)),
        ("Put the chicken in the fridge to marinate overnight.", "marinate", (480, 720)),
        ("Simmer the chicken until tender. This will take about 40 minutes.", "simmer", (40, 40)),
        ("Remove the chicken from the fridge 1 hour before cooking.", "remove", None),
        ("Bake the chicken for 9999 hours.", "bake", None),
        ("Marinate the chicken for 9999 hours.", "marinate", None),
    ],
)
def test_minutes_land_on_the_action_that_lasts(parsed, step, key, minutes):
    assert last(parsed("1 chicken", step), key).minutes == minutes


@pytest.mark.parametrize(
    ("lines", "step", "key", "least", "most"),
    [
        ("1 whole chicken", "Roast the chicken at 190C until the juices run clear.", "roast", 40, 120),
        ("1 turkey (12 lb)", "Roast the turkey at 325F until a thermometer reads 165F.", "roast", 150, 240),
        ("1 onion|oil", "Fry the onion in the oil until soft.", "fry", 3, 12),
        ("500 g flour|1 tsp yeast", "Knead the flour and yeast. Let rise until doubled in size.", "rise", 40, 120),
        ("1 cup cream|1 tsp gelatin", "Mix the cream and gelatin. Refrigerate until set.", "refrigerate", 45, 300),
        ("4 lb pork loin", "Roast the pork for 20 minutes per pound.", "roast", 80, 80),
        ("1 onion", "Fry the onion for a few minutes.", "fry", 3, 3),
        ("2 litres water", "Bring the water to a boil.", "boil", 8, 15),
        ("1 cup water", "Bring the water to a boil.", "boil", 2, 4),
        ("1 onion", "Chop the onion.", "chop", 1, 2),
        ("2 kg onions", "Chop the onions.", "chop", 8, 20),
        ("1 steak|1 cup wine", "Marinate the steak in the wine for up to 30 minutes.", "marinate", 10, 30),
    ],
)
def test_an_action_with_no_time_has_an_estimate(parsed, lines, step, key, least, most):
    assert least <= last(parsed(lines, step), key).estimated_minutes <= most


@pytest.mark.parametrize(
    "keeping",
    [
        "Store for 2 weeks.",
        "Cover with the oil; it will keep for a couple of months.",
        "Refrigerate for up to 5 days.",
        "Refrigerate until ready to serve.",
        "Keep in the fridge for 3 days.",
        "Leftovers can be frozen for 3 months.",
        "Freeze any leftovers for 2 months.",
    ],
)
def test_keeping_is_no_part_of_the_time(parsed, keeping):
    flow = parsed("1 cup basil|2 tbsp oil", "Blend the basil for 2 minutes.", keeping)
    assert (flow.stated_minutes, flow.total_minutes < 10) == (2, True)


@pytest.mark.parametrize(
    "wait", ["Store for at least 1 day before using.", "Refrigerate for 24 hours, or for up to 3 days."]
)
def test_a_wait_that_the_dish_needs_is_part_of_the_time(parsed, wait):
    assert parsed("1 cucumber|1 cup vinegar", "Cover the cucumber with the vinegar.", wait).total_minutes > 1440


def test_a_recipe_with_no_steps_has_no_time(parsed):
    assert parsed("1 onion, chopped").total_minutes is None


@pytest.mark.parametrize(
    ("ending", "is_waited_for"),
    [
        ("Refrigerate or serve warm.", False),
        ("Serve at once, or chill for 2 hours.", False),
        ("Refrigerate for later use.", False),
        ("Refrigerate while you make the toast.", False),
        ("Leave the fat in the pan.", False),
        ("Leave to stand for an hour, and serve warm or cold.", True),
        ("Refrigerate until firm.", True),
    ],
)
def test_only_a_wait_that_the_dish_needs_is_counted(parsed, ending, is_waited_for):
    assert (parsed("1 cup cream", "Warm the cream for 2 minutes.", ending).total_minutes > 30) == is_waited_for
