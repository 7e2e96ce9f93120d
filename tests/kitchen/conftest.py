import pytest

from kg.flow.graph import Action, Equipment, Flow, node_order
from kg.lexicon import load_lexicon
from kg.recipe import Recipe
from kg.text.lines import read_lines


@pytest.fixture(scope="session")
def lexicon():
    return load_lexicon()


@pytest.fixture(scope="session")
def make_flow(lexicon):
    """A flow from ingredient lines and one step for each action, written as "cream i0 i1 e0". No parser is needed."""

    def make(lines, *actions, tools=(), title="Test dish"):
        ingredients = read_lines(lines, lexicon)
        return Flow(
            recipe=Recipe(title=title, ingredients=tuple(lines), steps=actions),
            ingredients=ingredients,
            equipment=tuple(Equipment(id=f"e{n}", kind=kind) for n, kind in enumerate(tools)),
            actions=tuple(
                Action(id=f"a{n}", action=key, verb=key, step=n, inputs=tuple(sorted(inputs, key=node_order)))
                for n, (key, *inputs) in enumerate(map(str.split, actions))
            ),
        )

    return make
