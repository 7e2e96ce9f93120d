from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from kg.core.errors import InputError
from kg.drawing import FORMATS, draw

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = '<script>alert("x")</script> & \\N `**b**` [red] \x1b[2J\x00\u202e\ud800'


@pytest.fixture
def pie(make_flow):
    """It has a side branch, a divided mixture, a divided ingredient and an action with no food."""
    lines = ["2 cups flour", "1 cup butter", "4 apples", "1 cup sugar"]
    actions = ("preheat e0", "rub_in i0 i1", "toss i2 i3 e1", "press a1", "fill a2 a3", "top i3 a1 a4", "bake a0 a5")
    flow = make_flow(lines, *actions, tools=("oven", "bowl"), title="Pie")
    return replace(flow, actions=(*flow.actions[:-1], replace(flow.actions[-1], duration="1 hour", until="golden")))


@pytest.fixture
def awkward(pie):
    recipe = replace(pie.recipe, title=AWKWARD, ingredients=(AWKWARD,) * 4, steps=(AWKWARD,) * 7)
    return replace(pie, recipe=recipe, actions=tuple(replace(action, until=AWKWARD) for action in pie.actions))


def test_the_terminal_picture(pie):
    assert draw(pie).splitlines() == [
        "Pie",
        "",
        "1.                       ◇     preheat [oven]",
        "",
        "2. 2 cups flour ───────╮",
        "   1 cup butter ───────┴─●     rub in",
        "                         │",
        "3. 4 apples ───────────╮ │",
        "   1 cup sugar ────────┴─│─●   toss [bowl]",
        "                         │ │",
        "4.                       ├─│─● press",
        "                         │ │ │",
        "5.                       │ ●─╯ fill",
        "                         │ │",
        "6. sugar (from above) ───●─╯   top",
        "                         │",
        "7.                       ●     bake: 1 hour, until golden [oven]",
    ]


def test_long_and_wide_text_is_wrapped_and_kept(pie):
    line = "薄力粉" * 20 + " sifted twice"
    flow = replace(pie, recipe=replace(pie.recipe, ingredients=(line, *pie.recipe.ingredients[1:])))
    picture = draw(flow, width=60)
    assert max(map(cell_len, picture.splitlines())) <= 60
    assert picture.count("粉") == 20


@pytest.mark.parametrize("form", ["text", "svg"])
def test_guesses_are_explained_only_when_there_are_some(pie, form):
    guessed = replace(pie, ingredients=(replace(pie.ingredients[0], inferred=True), *pie.ingredients[1:]))
    assert "is a guess" in draw(guessed, form)
    assert "is a guess" not in draw(pie, form)


def test_the_svg_marks_every_node_and_step(pie):
    groups = [each for each in ElementTree.fromstring(draw(pie, "svg")).iter() if each.get("data-node")]
    assert {each.get("data-node") for each in groups} == {
        n.id for n in (*pie.ingredients, *pie.equipment, *pie.actions)
    }
    assert {each.get("data-node"): each.get("data-step") for each in groups if each.get("class") == "action"} == {
        f"a{n}": str(n) for n in range(7)
    }


def test_preparation_in_a_line_is_drawn_with_its_ingredient(make_flow):
    flow = make_flow(["1 onion, diced"], "dice i0", "fry a0")
    flow = replace(flow, actions=(replace(flow.actions[0], step=None), flow.actions[1]))
    assert draw(flow).splitlines()[2:] == ["2. 1 onion, diced ───● fry"]
    assert ElementTree.fromstring(draw(flow, "svg")).find(".//*[@data-node='i0']/*[@data-node='a0']") is not None


@pytest.mark.parametrize(("form", "arrow"), [("dot", "->"), ("mermaid", "-->")])
def test_source_formats_have_every_edge(pie, form, arrow):
    edges = [line.strip(" ;") for line in draw(pie, form).splitlines() if arrow in line]
    assert edges == [f"{node} {arrow} {action.id}" for action in pie.actions for node in action.inputs]


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_gets_through(awkward, form):
    assert draw(awkward, form).replace("\n", "").isprintable()


def test_markup_stays_text_in_svg(awkward):
    svg = ElementTree.fromstring(draw(awkward, "svg"))
    assert {each.tag.removeprefix(SVG) for each in svg.iter()} == {
        "svg",
        "title",
        "rect",
        "g",
        "path",
        "circle",
        "text",
    }
    assert '<script>alert("x")</script>' in "".join(svg.itertext())


def test_markup_stays_text_in_dot(awkward):
    assert r'label="<script>alert(\"x\")</script> &amp; \\N `**b**` [red] [2J"' in draw(awkward, "dot")


def test_markup_stays_text_in_mermaid(awkward):
    label = draw(awkward, "mermaid").splitlines()[1].removeprefix('  i0("').removesuffix('"):::ingredient')
    assert label.startswith("#60;script#62;alert(#34;x#34;)")
    assert not set(label.replace("<br>", "")) & set('<>"`*&\\[')


@pytest.mark.parametrize("form", FORMATS)
def test_a_recipe_of_headings_only_can_be_drawn(make_flow, form):
    assert "combine" in draw(make_flow(["Topping:"], "combine e0", tools=("vessel",)), form)


def test_an_unknown_format_lists_the_known_ones(pie):
    with pytest.raises(InputError, match="text, svg, dot, mermaid"):
        draw(pie, "png")


@pytest.mark.parametrize("form", FORMATS)
def test_doubtful_joins_and_discards_are_marked(pie, form):
    last = replace(pie.actions[-1], confidence=0.4, discards=("i2",))
    picture = draw(replace(pie, actions=(*pie.actions[:-1], last)), form, width=200)
    assert ("bake#63;" if form == "mermaid" else "bake?") in picture
    assert "throw away" in picture
    assert "bake?" not in draw(pie, form)


def test_the_narrow_svg_fits_a_phone_and_has_the_same_nodes(pie):
    wide, narrow = (ElementTree.fromstring(draw(pie, "svg", narrow=each, heading=False)) for each in (False, True))
    assert narrow.get("width") == "340"
    assert [each.get("data-node") for each in narrow.iter(f"{SVG}g")] == [
        each.get("data-node") for each in wide.iter(f"{SVG}g")
    ]
    assert "Pie" not in [each.text for each in narrow.iter(f"{SVG}text")]


def test_the_svg_of_one_long_step_grows_with_its_length(pie):
    def size(times):
        actions = tuple(replace(pie.actions[-1], id=f"a{n}", step=0, inputs=("i0",)) for n in range(times))
        return len(draw(replace(pie, recipe=replace(pie.recipe, steps=("Bake it. " * times,)), actions=actions), "svg"))

    assert size(400) < 2.1 * size(200)
