import pytest

from kg.flow.schedule import timeline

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


def spans(plan):
    return {each.action: (each.start, each.end) for each in plan.actions if each.timed}


def test_the_cook_works_while_the_oven_does(parsed, lexicon):
    steps = (
        "Roast the potatoes for 40 minutes.",
        "Fry the steak for 10 minutes.",
        "Serve the steak with the potatoes.",
    )
    flow = parsed("4 potatoes|1 steak", *steps)
    plan = timeline(flow, lexicon)
    assert spans(plan) == {"roast": (0, 40), "fry": (0, 10)}
    assert (flow.total_minutes, flow.hands_on_minutes, plan.one_cook_minutes) == (40, 10, 40)
    assert [each.action for each in plan.untimed] == ["serve"]
    assert [each.action for each in plan.actions if each.critical] == ["roast", "serve"]


def test_one_cook_does_the_most_urgent_job_first(parsed, lexicon):
    steps = ("Whip the cream for 5 minutes.", "In a skillet, fry the apples for 10 minutes. Bake them for 30 minutes.")
    plan = timeline(parsed("1 cup cream|4 apples", *steps, "Serve the apples with the cream."), lexicon)
    assert spans(plan) == {"fry": (0, 10), "whip": (10, 15), "bake": (10, 40)}


@pytest.mark.parametrize(("second", "end"), [(200, 40), (160, 70)])
def test_one_oven_has_one_temperature_at_a_time(parsed, lexicon, second, end):
    steps = ("Roast the potatoes at 200C for 40 minutes.", f"Meanwhile, bake the salmon at {second}C for 30 minutes.")
    plan = timeline(parsed("4 potatoes|1 lb salmon", *steps, "Serve the salmon with the potatoes."), lexicon)
    assert (plan.total_minutes, plan.one_cook_minutes) == (40, end)


def test_keeping_is_no_part_of_the_time_and_no_stated_time_gives_no_total(parsed):
    assert parsed("1 cup oats", "Bake the oats for 20 minutes. Store for 2 weeks.").total_minutes == 20
    assert parsed("1 cup oats", "Bake the oats until golden.").total_minutes is None


def test_the_heat_is_lowered_when_its_turn_comes(parsed, lexicon):
    flow = parsed("1 cup rice", "Boil the rice for 5 minutes. Reduce the heat and simmer for 10 minutes.")
    assert [(each.action, each.start) for each in timeline(flow, lexicon).actions] == [
        ("boil", 0),
        ("adjust", 5),
        ("simmer", 5),
    ]


def test_a_discarded_marinade_adds_no_nutrients(parsed):
    steps = (
        "Whisk the oil and honey to make a marinade. Add the steak and marinate for an hour.",
        "Remove the steak and discard the marinade. Grill the steak.",
    )
    assert parsed("1 cup oil|1/2 cup honey|500 g steak", *steps).nutrition == parsed("500 g steak", "Grill.").nutrition
