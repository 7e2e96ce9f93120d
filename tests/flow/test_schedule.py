import random
from itertools import combinations

import pytest

from kg.flow.schedule import timeline
from kg.flow.scheduler import SAME_HEAT, CookTask, schedule

pytestmark = pytest.mark.slow


@pytest.fixture
def plan(parsed, lexicon):
    return lambda lines, *steps: timeline(parsed(lines, *steps), lexicon)


def spans(plan):
    """The start and end of each timed action, counted back from the end."""
    return [(each.start - plan.total_minutes, each.end - plan.total_minutes) for each in plan.actions if each.timed]


def test_the_card_and_the_timeline_have_one_total(parsed, lexicon):
    flow = parsed(
        "1 lb carrots|1 tbsp oil", "Peel and slice the carrots, and toss with the oil.", "Roast for 25 minutes."
    )
    found = timeline(flow, lexicon)
    assert flow.total_minutes == found.total_minutes == found.one_cook_minutes == found.actions[-1].end
    assert (flow.stated_minutes, 30 <= flow.total_minutes <= 45) == (25, True)


def test_things_are_started_so_as_to_be_ready_together(plan):
    steps = (
        "Roast the potatoes for 40 minutes.",
        "Fry the steak for 10 minutes.",
        "Serve the steak with the potatoes.",
    )
    found = plan("4 potatoes|1 steak", *steps)
    assert spans(found) == [(-40, 0), (-10, 0)]
    assert [each.action for each in found.actions if each.critical] == ["roast", "serve"]
    assert [each.action for each in found.untimed] == ["serve"]


def test_other_work_is_done_while_the_oven_works(plan):
    steps = ("In a skillet, fry the apples for 10 minutes. Bake them for 30 minutes.", "Whip the cream for 5 minutes.")
    assert spans(plan("1 cup cream|4 apples", *steps, "Serve the apples with the cream.")) == [
        (-40, -30),
        (-30, 0),
        (-5, 0),
    ]


@pytest.mark.parametrize(("second", "together"), [(200, True), (160, False)])
def test_one_oven_has_one_temperature_at_a_time(plan, second, together):
    steps = ("Roast the potatoes at 200C for 40 minutes.", f"Meanwhile, bake the salmon at {second}C for 30 minutes.")
    one, other = spans(plan("4 potatoes|1 lb salmon", *steps, "Serve the salmon with the potatoes."))
    assert (other[0] < one[1]) == together


@pytest.mark.parametrize("first", ["Preheat the oven to 200C.", "Find a tin."])
def test_the_oven_goes_on_when_it_will_be_needed(plan, first):
    found = plan(
        "1 chicken|1 cup yogurt", first, "Marinate the chicken in the yogurt for 4 hours. Roast at 200C for 1 hour."
    )
    [oven] = [row for row in found.instructions if "oven" in row.text]
    assert (oven.start, oven.end) == (found.total_minutes - 72, found.total_minutes - 60)


def test_two_simmers_of_one_pot_do_not_overlap(plan):
    steps = (
        "Simmer the chicken in the water in a pot for 40 minutes.",
        "Remove the chicken and let it cool for 30 minutes.",
        "Add the barley to the pot and simmer for 30 minutes.",
        "Add the carrots to the pot and simmer for 10 minutes.",
    )
    simmers = [
        each
        for each in plan("1 chicken|2 litres water|1 cup barley|2 carrots", *steps).actions
        if each.action == "simmer"
    ]
    assert [one.end <= other.start for one, other in combinations(simmers, 2)] == [True] * 3


def test_a_soaked_plank_is_waited_for(plan):
    steps = ("Soak a cedar plank in water for 2 hours.", "Grill the salmon on the plank for 10 minutes.")
    assert spans(plan("4 salmon fillets", *steps)) == [(-130, -10), (-10, 0)]


def test_a_row_that_names_no_food_is_told_its_foods(plan):
    assert (
        plan("200 g rice|100 g peas", "Boil for 10 minutes.").instructions[-1].text
        == "Boil for 10 minutes. [rice, pea]"
    )


def test_it_reads_as_instructions(plan):
    steps = ("Boil the potatoes for 15 minutes.", "Drain.", "Reduce the heat, add the butter and cook for 2 minutes.")
    rows = plan("4 potatoes, peeled|1 oz butter", *steps).instructions
    assert [(row.step, row.text, row.estimated) for row in rows] == [
        (None, "Get out and measure the ingredients.", True),
        (None, "Prepare 4 potatoes, peeled", True),
        (None, "Put the pan on to boil, for step 1.", True),
        (0, "Boil the potatoes for 15 minutes.", False),
        (1, "Drain.", True),
        (2, "Reduce the heat, add the butter and cook for 2 minutes.", False),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_any_schedule_keeps_its_order_its_cooks_and_its_ovens(seed):
    rng, tasks = random.Random(seed), []
    cooks, ovens = rng.randint(1, 2), rng.randint(1, 2)
    for _ in range(40):
        needs = rng.sample(tasks, min(len(tasks), rng.randint(0, 2)))
        tasks.append(
            CookTask(
                seconds=rng.choice((0, 30, 300, 1800)),
                attended=rng.random() < 0.6,
                needs=needs,
                follows=needs[0] if needs and rng.random() < 0.5 else None,
                in_oven=rng.random() < 0.3,
                celsius=rng.choice((160, 170, 220)),
                dish=rng.randint(0, 3),
                haste=rng.randint(0, 2),
            )
        )
    schedule(tasks, cooks, ovens)
    assert all(needed.end <= task.start <= task.end <= 0 for task in tasks for needed in task.needs)
    for one, other in combinations(tasks, 2):
        if max(one.start, other.start) < min(one.end, other.end):
            assert not (one.attended and other.attended and one.cook == other.cook)
            assert not (
                one.in_oven
                and other.in_oven
                and one.oven == other.oven
                and abs(one.celsius - other.celsius) > SAME_HEAT
            )


def test_a_step_is_done_in_its_order_and_lines_are_prepared_in_one_row(plan):
    step = "Reserve 1 tbsp of the flour. Fry the onion and leek, then stir in the remaining flour."
    rows = plan("1 onion, chopped|1 leek, sliced|4 tbsp flour|1 cup grated Parmesan", step, "Add the Parmesan.")
    assert [row.text.split()[0] for row in rows.instructions if row.step is not None][:2] == ["Reserve", "Fry"]
    assert [row.text for row in rows.instructions if "Prepare" in row.text] == [
        "Prepare 1 onion, chopped; 1 leek, sliced"
    ]


def test_the_soaking_that_a_line_asks_for_is_waited_for(plan):
    assert plan("200 g chickpeas, soaked overnight", "Boil the chickpeas for 1 hour.").total_minutes > 540


def test_an_oven_that_no_step_heats_is_set_in_the_authors_degrees(plan):
    rows = plan("4 potatoes", "Bake at 450°F for 1 hour.").instructions
    assert "Heat the oven to 450°F." in [row.text for row in rows]


def test_the_heat_may_be_changed_twice_in_a_row(plan):
    assert plan("1 onion", "Fry the onion for 5 minutes. Reduce the heat. Turn off the heat. Reduce the heat.").actions


@pytest.mark.parametrize(
    ("step", "least", "most"),
    [
        ("Select the Light setting; press Start.", 180, 190),
        ("Select the dough cycle and press Start.", 90, 100),
        ("Press Start, and stop the machine after 10 minutes.", 0, 20),
    ],
)
def test_a_bread_machine_works_by_itself_for_as_long_as_its_cycle(parsed, step, least, most):
    flow = parsed("3 cups flour|1 cup water|2 tsp yeast", "Place the ingredients in the bread machine.", step)
    assert least <= flow.total_minutes <= most
    assert flow.hands_on_minutes < 20


def test_a_pan_that_the_text_brings_to_the_boil_is_not_put_on_again(parsed, lexicon):
    flow = parsed("2 cups sugar|1 cup milk", "Mix the sugar and milk in a pot.", "Bring to a simmer, about 30 minutes.")
    assert not any("on to boil" in row.text for row in timeline(flow, lexicon).instructions)
