from dataclasses import replace

import pytest

from kg.drawing.terminal import draw_grid
from kg.flow.routes import states


@pytest.fixture
def soup(make_flow):
    lines = ["1 leek, sliced", "1 tbsp butter", "chives"]
    flow = make_flow(lines, "slice i0", "saute i1 a0", "transfer a1", "garnish i2 a2")
    return replace(flow, actions=(replace(flow.actions[0], step=None), *flow.actions[1:]))


def test_each_change_names_its_step_state_and_company(soup, lexicon):
    assert states(soup, lexicon)[0].to_json() == {
        "id": "i0",
        "name": "leek",
        "text": "1 leek, sliced",
        "heated": True,
        "changes": [
            {"step": None, "action": "a0", "state": "sliced", "with": []},
            {"step": 1, "action": "a1", "state": "sauteed", "with": ["butter"]},
            {"step": 3, "action": "a3", "state": "combined", "with": ["chive"]},
        ],
    }


def test_what_is_added_after_cooking_is_not_heated(soup, lexicon):
    assert [each.heated for each in states(soup, lexicon)] == [True, True, False]


def test_foods_that_have_met_do_not_meet_again(make_flow, lexicon):
    flow = make_flow(["flour", "butter", "jam"], "mix i0 i1", "spread i2 a0", "top a0 a1")
    assert [change.joined for change in states(flow, lexicon)[0].changes] == [("butter",), ("jam",)]


def test_an_unstated_action_falls_in_the_step_before_it(soup, lexicon):
    flow = replace(soup, actions=(*soup.actions[:-1], replace(soup.actions[-1], step=None, verb=None)))
    assert states(flow, lexicon)[2].changes[0].step == 2


def test_the_grid(soup, lexicon):
    assert draw_grid(states(soup, lexicon), 100).splitlines() == [
        "ingredient  at the start  step 2               step 4",
        "──────────  ────────────  ───────────────────  ───────────────────",
        "leek        sliced        sautéed with butter  combined with chive",
        "butter      raw           sautéed with leek    combined with chive",
        "chive       raw           ·                    combined with leek,",
        "                                               butter",
    ]


def test_a_wide_grid_goes_on_below(soup, lexicon):
    grid = draw_grid(states(soup, lexicon), 50)
    assert max(map(len, grid.splitlines())) <= 50
    assert grid.count("ingredient") == 2
