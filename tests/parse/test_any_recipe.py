"""Whatever the text, the flow is valid, complete and the same every time."""

import os
import random
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from kg.core.flow import Action, node_order
from kg.core.recipe import Mark, Recipe
from kg.flow.validate import faults
from kg.lexicon.loading import Actions, Equipments, load_lexicon
from kg.parse import grammar, spacy_model
from kg.parse.steps.step_words import StepWords
from kg.vocabulary import CG

FOODS = [
    "butter",
    "2 eggs, beaten",
    "brown sugar",
    "salt and pepper",
    "oil",
    "oil",
    "pie crust",
    "1 lemon",
    "Sauce:",
    "—",
    "",
]
ODDITIES = [
    "(",
    ")",
    ",",
    ",",
    ".",
    ".",
    ";",
    ":",
    "\n",
    "½",
    "1/0",
    "2",
    "350°F",
    "\x00",
    "\ud800",
    "İ",
    "ß",
    "🍳",
    "ﬁ",
    "²",
]


def random_recipes(seed, count):
    lexicon, chance = load_lexicon(), random.Random(seed)
    words = lexicon.view(StepWords)
    pools = [
        sorted(lexicon.view(Actions).labels),
        sorted(lexicon.view(Equipments).labels),
        sorted(words.mixture_labels),
        [*sorted(words.gerunds), *sorted(words.participles)],
        sorted(grammar.FUNCTION_WORDS | grammar.HELPERS | grammar.SHARES | grammar.REMARK_OPENERS),
        ["the", "and", "in", "to", "with", "ingredients", "it", "add", "remove", "for", "heat", "pan"],
        FOODS,
        ODDITIES,
    ]
    for _ in range(count):
        lines = tuple(chance.choices(FOODS, k=chance.randint(0, 6)))
        steps = tuple(
            " ".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(0, 14)))
            for _ in range(chance.randint(0, 5))
        )
        marks = tuple(
            Mark(chance.randint(0, 4), chance.randint(0, 5), chance.randint(0, 30), chance.choice([None, 0, 9]))
            for _ in range(chance.choice([0, 0, 3]))
        )
        yield Recipe(ingredients=lines, steps=steps, marks=marks)


def test_any_text_gives_a_valid_flow(parser):
    recipes = list(random_recipes(seed=0, count=400))
    actions = load_lexicon().view(Actions)
    for recipe, flow in zip(recipes, parser.parse(recipes), strict=True):
        assert flow.recipe is recipe
        assert faults(flow) == [], recipe
        for letter, nodes in (("i", flow.ingredients), ("e", flow.equipment), ("a", flow.actions)):
            assert [node.id for node in nodes] == [f"{letter}{number}" for number in range(len(nodes))]
        assert all(re.fullmatch("[a-z0-9_]+", leaf.kind) for leaf in flow.equipment)
        for action in flow.actions:
            assert action.action in actions
            assert list(action.inputs) == sorted(action.inputs, key=node_order)
            assert action.step is None or action.verb.lower().split()[0] in recipe.steps[action.step].lower()


def test_a_flow_does_not_depend_on_its_batch(parser):
    recipes = list(random_recipes(seed=1, count=70))
    assert list(parser.parse(recipes)) == [flow for recipe in recipes for flow in parser.parse([recipe])]


@pytest.mark.slow
def test_a_flow_does_not_depend_on_hash_order(parser):
    recipes = list(random_recipes(seed=2, count=60))
    script = (
        "import sys; from kg.parse.parser import FlowParser; from kg.foods.knowledge import Knowledge; "
        "from kg.lexicon.loading import load_lexicon; from kg.core.recipe import Mark, Recipe; "
        f"print(ascii(list(FlowParser(Knowledge(load_lexicon())).parse({recipes!a}))))"
    )
    other = subprocess.run(
        [sys.executable, "-"],
        input=script,
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert other.stdout.strip() == ascii(list(parser.parse(recipes)))


def test_a_recipe_without_steps_is_one_action_and_needs_no_spacy(cook, monkeypatch):
    monkeypatch.setattr(spacy_model, "load", lambda: pytest.fail("spaCy was loaded"))
    for steps in ((), ("", "  ")):
        (action,) = cook("1 onion, diced; salt", *steps).flow.actions
        assert (action.action, action.inputs, action.verb) == ("combine", ("i0", "i1"), None)


@pytest.mark.parametrize("steps", [(), ("Preheat the oven.",), ("Nothing to see here.",)])
def test_a_recipe_without_foods_is_still_a_graph(cook, steps):
    assert faults(cook("Topping:", *steps).flow) == []


def test_work_grows_in_step_with_the_recipe(parser):
    """Function calls are counted, since a clock is not to be trusted."""

    def calls(size):
        steps = ("In another bowl mix the sugar and the remaining ingredients and add the sauce",) * size
        recipe = Recipe(ingredients=("sugar", "flour, sifted", "zorblat") * size, steps=(" , ".join(steps), *steps))
        count = 0

        def tally(frame, event, _):
            nonlocal count
            count += event == "call" and "spacy" not in frame.f_code.co_filename

        sys.setprofile(tally)
        try:
            (flow,) = parser.parse([recipe])
        finally:
            sys.setprofile(None)
        assert faults(flow) == []
        return count

    calls(1)
    assert calls(160) < 5 * calls(40)


def test_the_word_lists_name_only_what_the_lexicon_has():
    lexicon = load_lexicon()
    named = {
        iri for entry in lexicon.entries.values() for term in (CG.madeWith, CG.listsKind) for iri in entry.values(term)
    }
    assert named and named <= lexicon.entries.keys()


@pytest.mark.parametrize(
    ("inputs", "fault"),
    [
        ([("i0",), ("a0",)], "i1 does not reach the output, a1"),
        ([("i0",), ("i1",)], "a0 does not reach the output, a1"),
        ([("i0", "a1"), ("i1", "a0")], "a0 takes a1, which is no earlier node"),
        ([(), ("i0", "i1", "a0")], "a0 has no input"),
        ([("i0", "i0"), ("i1", "a0")], "a0 takes an input twice"),
        ([], "there is no action, and so no output"),
    ],
)
def test_faults_name_what_breaks_the_definition(cook, inputs, fault):
    actions = tuple(Action(id=f"a{number}", action="mix", inputs=taken) for number, taken in enumerate(inputs))
    assert faults(replace(cook("rice; peas").flow, actions=actions)) == [fault]
