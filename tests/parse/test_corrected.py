"""The parser obeys a recipe's corrections, and reads what follows from them afresh."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from kg.cli.corrections import _lines
from kg.core.errors import InputError
from kg.core.recipe import Correction, Recipe
from kg.flow.routes import contents
from kg.flow.validate import faults

TRIFLE = "2 cups milk; 3 egg yolks; 1 cup cream; 2 tbsp sugar; 8 ladyfingers"


def holds(step, *lines):
    return Correction(step=step, holds=lines)


def lines_of(flow, step):
    inside, line = contents(flow), {ingredient.id: ingredient.line for ingredient in flow.ingredients}
    return {line[leaf] for action in flow.actions if action.step == step for leaf in inside[action.id]}


def test_one_correction_mends_the_steps_that_follow(cook):
    steps = (
        "Boil the milk with the yolks.",
        "Add the cream.",
        "Stir in the sugar.",
        "Pour the custard over the ladyfingers.",
    )
    assert lines_of(cook(TRIFLE, *steps).flow, 2) == {0, 1, 2, 3}
    flow = cook(TRIFLE, *steps, corrections=(holds(1, 2),)).flow
    assert [lines_of(flow, step) for step in range(3)] == [{0, 1}, {2}, {2, 3}]


def test_a_correction_chooses_among_the_lines_of_one_food(cook):
    steps = "Toss the plums with the sugar.", "In a bowl, whip the cream with the sugar.", "Spoon over the plums."
    flow = cook("plums; 1 tbsp sugar; cream; 1/2 cup sugar", *steps, corrections=(holds(0, 0, 3),)).flow
    assert lines_of(flow, 1) == {1, 2}


def test_what_a_long_step_lacks_goes_in_where_its_other_foods_do(cook):
    steps = "Whisk the flour and eggs. Pour into a tin. Bake. Cool.", "Serve with the milk."
    parsed = cook("flour; eggs; milk", *steps, corrections=(holds(0, 0, 1, 2),))
    assert parsed.inputs("whisk") == {"flour", "egg", "milk"}


def test_a_correction_can_leave_the_meat_in_the_pan(cook):
    steps = "Brown the beef in the oil in a pan.", "Remove the beef.", "Add the onion to the pan.", "Saute."
    parsed = cook("oil; beef; onion", *steps, corrections=(holds(2, 0, 1, 2),))
    assert parsed.inputs("add") == {"brown", "onion"}
    assert parsed.contents("saute") == {"oil", "beef", "onion"}


def test_a_step_that_holds_nothing_gives_no_action_on_food(cook):
    parsed = cook("rice; peas", "Boil the rice.", "Drain.", "Add the peas.", corrections=(holds(1),))
    assert parsed.actions == "boil add"


@pytest.mark.parametrize(("step", "action"), [("The onions should be fried.", "fry"), ("Note: quickly.", "prepare")])
def test_a_step_with_no_action_gets_one(cook, step, action):
    parsed = cook("onions; butter", step, corrections=(holds(0, 0, 1),))
    assert parsed.contents(action) == {"onion", "butter"}
    assert not parsed.flow.unread_instructions


@pytest.mark.parametrize(
    ("step", "verb"),
    [
        ("Soften the onions in the butter.", "soften"),
        ("Zap-cook the onions in the butter.", "Zap-cook"),
        ("The onions want melting down in the butter.", "melting down"),
        ("Tip: soften the onions in the butter.", "soften"),
    ],
)
def test_a_verb_is_the_action_that_it_is_said_to_be(cook, step, verb):
    parsed = cook("onions; butter", step, corrections=(Correction(step=0, verb=verb, action="sauté"),))
    assert parsed.contents("saute") == {"onion", "butter"}
    assert parsed.action("saute").heats


@pytest.mark.parametrize(
    ("corrections", "cause"),
    [
        ((holds(0, 0),), "cannot hold 'For the soup:'"),
        ((holds(0, 9),), "cannot hold line 10"),
        ((holds(0, 1), holds(0, 2)), "disagree on what step 1 holds"),
        ((holds(1, 1),), "Step 2 cannot be corrected: it has no words"),
        ((Correction(step=0, verb="boil", action="fry"),), "does not have the words 'boil'"),
        ((Correction(step=0, verb="fry", action="sawtay"),), "No action 'sawtay'"),
    ],
)
def test_an_impossible_correction_is_refused_with_its_cause(cook, corrections, cause):
    with pytest.raises(InputError, match=cause):
        cook("For the soup:; leeks; butter", "Fry the leeks in the butter.", "---", corrections=corrections)


def test_any_lines_can_be_given_to_any_steps(parser):
    chance = random.Random(0)
    for row in map(json.loads, Path(__file__).with_name("long_recipes.jsonl").read_text("utf-8").splitlines()):
        size = chance.choice((1, 3))
        steps = tuple(" ".join(row["steps"][start : start + size]) for start in range(0, len(row["steps"]), size))
        recipe = Recipe(ingredients=tuple(row["ingredients"]), steps=steps)
        lines = [number for number, line in enumerate(recipe.ingredients) if not line.endswith(":")]
        chosen = chance.sample(range(len(steps)), 3)
        wanted = {step: sorted(chance.sample(lines, chance.randrange(len(lines)))) for step in chosen}
        (flow,) = parser.parse([replace(recipe, corrections=tuple(holds(step, *wanted[step]) for step in wanted))])
        assert faults(flow) == []
        assert {step: sorted(lines_of(flow, step)) for step in wanted} == wanted


def test_a_guess_that_was_corrected_away_does_not_move_to_the_next_step(cook):
    steps = "Fry the leeks.", "Add the potatoes.", "Add the stock.", "Simmer."
    parsed = cook("leeks; celery; potatoes; stock", *steps, corrections=(holds(1, 0, 2),))
    assert parsed.contents("simmer") == {"leek", "potato", "stock"}
    assert parsed.inputs("combine") == {"simmer", "celery"}
    assert parsed.inferred == {"celery"}


@pytest.mark.parametrize(("text", "lines"), [("2", [1]), ("1, 3-5", [0, 2, 3, 4]), ("7-up", ["7-up"])])
def test_the_command_takes_lists_and_ranges_of_lines(text, lines):
    assert _lines(text) == lines
