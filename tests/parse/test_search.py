"""Candidates are scored, the whole recipe is searched, and each join says how sure it is."""

import pytest

from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.parse.resolve.choices import OpenChoice, Referent, ResolverWeights, WeightTable
from kg.parse.resolve.outline import stated_amount
from kg.parse.resolve.search import BeamSearch
from kg.parse.steps import StepWords


def test_a_score_adds_a_weight_for_each_pair_of_a_cue_and_a_trait():
    table = WeightTable({"hot": {"always": 1.0, "verb fry": 2.0}, "aside": {"always": -0.5, "verb serve": 9.0}})
    candidates = [Referent((), ["hot", "aside"]), Referent((), ["aside", "unheard of"]), Referent((), [])]
    assert table.scores(OpenChoice("object", 0, ["always", "verb fry", "unknown"], candidates)) == [2.5, -0.5, 0]


@pytest.mark.parametrize(("width", "inputs"), [(1, ("i1", "a0")), (4, ("i1",))])
def test_a_later_clause_overturns_an_earlier_choice(width, inputs):
    """These weights like to join the honey to the rice, which leaves the last step nothing to pour it over."""
    weights = ResolverWeights(
        {
            "choices": {
                "receiver": {"mixture": {"always": 0.5}},
                "object": {},
                "branch": {},
                "reference": {"holds it": {"always": 9}, "line": {"always": 9}},
            },
            "consequences": {"one mixture named twice": -2},
            "confidence": {},
        }
    )
    recipe = Recipe(
        ingredients=("rice", "honey"), steps=("Boil the rice.", "Melt the honey.", "Pour the honey over the rice.")
    )
    (flow,) = FlowParser(Knowledge(load_lexicon()), BeamSearch(weights, width)).parse([recipe])
    assert flow.actions[1].inputs == inputs


def test_a_join_without_a_choice_has_no_confidence_and_a_plain_one_is_sure(cook):
    parsed = cook("oil; onions; rice", "Fry the onions in the oil.", "Add the rice.")
    assert parsed.action("fry").confidence is None
    assert parsed.action("add").confidence > 0.9


def test_a_guessed_ingredient_makes_its_join_doubtful(cook):
    parsed = cook("leeks; celery; potatoes", "Fry the leeks.", "Add the potatoes.")
    assert parsed.inferred == {"celery"}
    assert parsed.action("add").confidence < 0.7


@pytest.mark.parametrize(
    ("words", "value", "dimension"),
    [
        ("remaining 1 1/2 cups of the", 355, "volume"),
        ("1 cup plus 2 tablespoons", 266, "volume"),
        ("100g/3½oz of the", 100, "weight"),
        ("remaining tablespoon", 14.8, "volume"),
        ("half of the", 0.5, "share"),
        ("two thirds of the", 2 / 3, "share"),
        ("3 large", 3, "count"),
    ],
)
def test_the_amount_before_a_name_is_read(words, value, dimension):
    found = stated_amount(words.split(), load_lexicon().view(StepWords))
    assert found == (pytest.approx(value, rel=0.01), dimension)


def test_the_parts_of_a_divided_line_add_up_to_that_line(cook):
    parsed = cook(
        "1 cup sugar, divided; butter; plums; 2 tablespoons sugar; cream",
        "Cream the butter with 3/4 cup sugar.",
        "Toss the plums with 4 tablespoons sugar.",
        "Whip the cream with the sugar.",
    )
    assert [node for action in parsed.flow.actions[:3] for node in action.inputs if node in ("i0", "i3")] == [
        "i0",
        "i0",
        "i3",
    ]


def test_coriander_is_the_ground_one_where_cilantro_is_named_later(cook):
    parsed = cook(
        "1 onion; 2 teaspoons ground coriander; 2 tablespoons chopped cilantro",
        "Fry the onion.",
        "Stir in the coriander.",
        "Garnish with the cilantro.",
    )
    assert "i1" in parsed.action("stir_in").inputs
    assert not parsed.inferred
