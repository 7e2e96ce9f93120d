"""Flow -> RDF -> Flow loses nothing, whatever the text."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from kg import Action, Equipment, Flow, Food, Ingredient, Recipe
from kg.core.flow import node_order
from kg.core.recipe import Mark, SubRecipe, Unread
from kg.core.spans import Span
from kg.store.flow_writer import flow_to_rdf
from kg.store.identity import identify
from kg.workspace.subgraphs import corpus, graph_of
from kg.workspace.workspace import Workspace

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
        notes=tuple(draw(some.lists(TEXT, max_size=2))),
        unread=tuple(draw(some.lists(some.builds(Unread, TEXT, TEXT), max_size=2))),
        sub_recipes=(SubRecipe(target=draw(TEXT), name="y", line=0), SubRecipe(target="x", step=0))[: len(steps)],
        **{name: draw(AMOUNT) for name in ("prep_minutes", "cook_minutes", "total_minutes", "rating")},
        **{name: tuple(sorted(draw(some.sets(TEXT, max_size=2)))) for name in ("cuisines", "categories")},
        **{name: draw(MAYBE) for name in ("date_published", "license")},
        published_nutrition=draw(some.sampled_from([(), (("calories", "240 kcal"), ("fatContent", "9 g"))])),
        rating_count=draw(some.none() | some.integers(0, 99)),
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
            grams=draw(AMOUNT),
            **{name: draw(some.sampled_from([None, "cup"])) for name in ("grams_method", "job")},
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
                span=draw(some.sampled_from([None, (0, 4)])),
                minutes=draw(some.sampled_from([None, (0.0, 2.5)])),
                celsius=draw(some.sampled_from([None, 0.0, -18.0])),
                **{name: draw(AMOUNT) for name in ("target_celsius", "confidence")},
                discards=draw(some.sampled_from([(), ("i0",)])),
            )
        )
        nodes.append(f"a{n}")
    return Flow(
        recipe=recipe,
        ingredients=ingredients,
        equipment=equipment,
        actions=tuple(actions),
        spans=(
            Span("step", 0, 2, 9, "listed", None, ("i0", "a0")),
            *(Span("step", 0, 10, 12, "unlisted", food) for food in draw(SORTED_FOODS)),
        )
        if steps
        else (),
        nutrition=draw(some.sampled_from([(), (("fiber_g", 0.0), ("kcal", 812.5))])),
        **{name: draw(AMOUNT) for name in ("total_minutes", "hands_on_minutes")},
        serves=draw(some.sampled_from([None, 4.0])),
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
