"""Flow -> RDF -> Flow loses nothing, whatever the text."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from kg import Action, Equipment, Flow, Food, Ingredient, Recipe
from kg.flow.graph import node_order
from kg.recipe import Mark
from kg.store.flow_writer import flow_to_rdf
from kg.store.identity import identify
from kg.store.subgraphs import corpus, graph_of
from kg.workspace import Workspace

TEXT = some.text(some.characters(codec="utf-8"), max_size=12) | some.sampled_from(
    ['"} } ; DROP ALL #', "\\u0022 \\", "<a> .\n", "$recipes", "https://example.org/a b"]
)
MAYBE = some.none() | TEXT
FOODS = some.sampled_from([Food("butter", "butter"), Food("zorblat_relish", "zorblat relish"), Food("%E7%B1%B3", "米")])
SORTED_FOODS = some.sets(FOODS).map(sorted).map(tuple)
AMOUNT = some.none() | some.floats(0, 1e9) | some.just(1 / 3)


@some.composite
def flows(draw):
    lines, steps = draw(some.lists(TEXT, min_size=1, max_size=12)), draw(some.lists(TEXT, max_size=3))
    recipe = Recipe(
        ingredients=tuple(lines),
        steps=tuple(steps),
        title=draw(TEXT),
        **{name: draw(MAYBE) for name in ("id", "url", "file", "description", "author", "servings", "image")},
        tags=tuple(sorted(draw(some.sets(TEXT, max_size=2)))),
        step_images=((0, "a photo.jpg"),) if steps else (),
        marks=(Mark(0, 0, 1, 0), Mark(0, 2, 3)) if steps else (),
    )
    ingredients = tuple(
        Ingredient(
            id=f"i{n}",
            line=line,
            food=draw(FOODS),
            amount=draw(AMOUNT),
            max_amount=draw(AMOUNT),
            **{name: draw(MAYBE) for name in ("unit", "preparation", "section")},
            alternatives=draw(SORTED_FOODS),
            also_names=draw(SORTED_FOODS),
            optional=draw(some.booleans()),
            inferred=draw(some.booleans()),
        )
        for n, line in enumerate(sorted(draw(some.lists(some.integers(0, len(lines) - 1), min_size=1, max_size=12))))
    )
    equipment = tuple(Equipment(id=f"e{n}", kind="skillet") for n in range(draw(some.integers(0, 2))))
    nodes, actions = [leaf.id for leaf in ingredients + equipment], []
    for n in range(count := draw(some.integers(1, 12))):
        unused = set(nodes) - {node for action in actions for node in action.inputs}
        inputs = draw(some.sets(some.sampled_from(nodes), min_size=1)) | (unused if n == count - 1 else set())
        actions.append(
            Action(
                id=f"a{n}",
                action=draw(some.sampled_from(["mix_in", "bake"])),
                inputs=tuple(sorted(inputs, key=node_order)),
                step=draw(some.sampled_from([None, *range(len(steps))])),
                **{name: draw(MAYBE) for name in ("verb", "duration", "temperature", "until")},
            )
        )
        nodes.append(f"a{n}")
    return Flow(
        recipe=recipe, ingredients=ingredients, equipment=equipment, actions=tuple(actions), unlisted=draw(SORTED_FOODS)
    )


def test_any_flow_comes_back_as_it_went_in_and_replaces_the_one_before(store):
    workspace, identity = Workspace(store), identify(Recipe(ingredients=("x",), id="one"))

    @settings(max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(flows())
    def check(flow):
        writer.put_recipes([flow_to_rdf(flow, identity, workspace.base)])
        assert workspace.flow(identity.id) == flow
        assert corpus(workspace).flows == {identity.id: graph_of(flow)}

    with workspace.writing() as writer:
        check()
