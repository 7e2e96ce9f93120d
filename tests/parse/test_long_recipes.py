"""Whole graphs of long recipes. They were written and model-labelled for this test, and are never fitted on."""

import json
from pathlib import Path

import pytest

from kg.core.recipe import Recipe
from kg.flow.routes import contents

ROWS = [json.loads(line) for line in Path(__file__).with_name("long_recipes.jsonl").read_text("utf-8").splitlines()]
LEAST_RIGHT = 8


@pytest.fixture(scope="module")
def flows(parser):
    recipes = (Recipe(title=r["title"], ingredients=tuple(r["ingredients"]), steps=tuple(r["steps"])) for r in ROWS)
    return list(parser.parse(recipes))


def first_wrong_step(row, flow):
    inside, line = contents(flow), {ingredient.id: ingredient.line for ingredient in flow.ingredients}
    for step, wanted in enumerate(row["acts_on"]):
        found = {line[leaf] for action in flow.actions if action.step == step for leaf in inside[action.id]}
        if found != set(wanted):
            return f"{row['steps'][step]} {sorted(found)}"
    return None


def test_most_long_recipes_are_right_in_every_sentence(flows):
    wrong = [step for row, flow in zip(ROWS, flows, strict=True) if (step := first_wrong_step(row, flow))]
    assert len(ROWS) - len(wrong) >= LEAST_RIGHT, wrong


def test_every_ingredient_is_mentioned_and_no_mentions_overlap(flows):
    for flow in flows:
        mentioned = {node for mention in flow.mentions for node in mention.nodes}
        assert mentioned >= {ingredient.id for ingredient in flow.ingredients if not ingredient.inferred}
        for one, other in zip(flow.mentions, flow.mentions[1:], strict=False):
            assert (one.step, one.end) <= (other.step, other.start)
