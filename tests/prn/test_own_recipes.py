import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from kg import CookGraph
from kg.core.errors import InputError, ModelError
from kg.core.flow import Action, Equipment, Flow, Ingredient
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.prn import STARTER
from kg.prn.encoders import FlowEncoder
from kg.prn.model import PrnModel
from kg.prn.own_recipes import distinct, flow_questions, learned_states, photo_questions
from kg.substitute.model import starter
from kg.workspace.subgraphs import flow_facts, graph_of

pytestmark = pytest.mark.slow


def flow_of(number, steps):
    """The oven is heated, and then each step adds one food to what there is."""
    foods = load_lexicon().view(Foods)
    texts = ("Heat the oven for $1 or $\\2.", *(f"Now {verb} the {food}." for verb, food in steps))
    actions = [Action(id="a0", action="preheat", inputs=("e0",), verb="Heat", step=0)]
    for n, (verb, _) in enumerate(steps):
        actions.append(Action(id=f"a{n + 1}", action=verb, inputs=(f"i{n}", f"a{n}"), verb=verb, step=n + 1))
    return Flow(
        recipe=Recipe(title=f"Dish {number}", ingredients=tuple(food for _, food in steps), steps=texts),
        ingredients=tuple(Ingredient(id=f"i{n}", line=n, food=foods.food(food)) for n, (_, food) in enumerate(steps)),
        equipment=(Equipment(id="e0", kind="oven"),),
        actions=tuple(actions),
    )


@pytest.fixture(scope="module")
def flows(dishes):
    return [flow_of(number, steps) for number, steps in enumerate(dishes)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, flows, glove):
    store = tmp_path_factory.mktemp("trained") / "store"
    with CookGraph(store) as graph:
        graph.ingest(*flows)
        yield graph, graph.prn_train(glove=glove, epochs=1, device="cpu"), store


def test_a_steps_flow_vector_is_algorithm_1_up_to_that_step(flows):
    model = starter().flow
    data = flow_questions(flows[:1], FlowEncoder(model, Knowledge(load_lexicon())))
    assert list(map(str, data.items)) == [f"Dish 0, step {step}" for step in range(2, 7)]
    so_far = replace(flows[0], ingredients=flows[0].ingredients[:3], actions=flows[0].actions[:4])
    facts = flow_facts(so_far, Knowledge(load_lexicon()).foods)
    np.testing.assert_allclose(data.features[2], model.results(graph_of(so_far), facts)[-1], atol=1e-5)


def test_copies_of_a_recipe_count_once(flows):
    assert len(distinct([*flows, replace(flows[0], recipe=replace(flows[0].recipe, title="Copy"))])) == len(flows)


def test_evaluation_uses_only_the_recipes_that_were_held_back(trained, caplog):
    graph, report, _ = trained
    assert (report.training_recipes, report.validation_recipes, report.test_recipes) == (8, 2, 2)
    with caplog.at_level("INFO", "cookgraph"):
        scores = graph.prn_evaluate()
    assert "Testing on 2 of 12 recipes" in caplog.text
    assert [score.task for score in scores] == [
        *["flow_cloze", "flow_coherence", "flow_ordering", "average"] * 2,
        "state",
    ]


def test_the_state_task_is_labelled_from_the_flow():
    flow = flow_of(0, [("chop", "leek"), ("add", "rice"), ("boil", "egg")])
    data = flow_questions([flow], FlowEncoder(starter().flow, Knowledge(load_lexicon())))
    [recipe] = data.recipes
    assert [[data.states[number] for number in step] for step in recipe.states] == [
        ["raw", "raw", "raw"],
        ["chopped", "raw", "raw"],
        ["chopped", "combined", "raw"],
        ["boiled", "boiled", "boiled"],
    ]
    assert [sum(step) for step in recipe.acted_on] == [0, 1, 2, 3]


def test_each_objective_trains_and_reports_its_own_tasks(trained, glove, tmp_path, caplog):
    graph, file = trained[0], tmp_path / "model"
    assert graph.prn_train(objective="states", model=file, glove=glove, epochs=1).tasks == ("state",)
    assert [score.task for score in graph.prn_evaluate(model=file)] == ["state"]
    with pytest.raises(ModelError, match="states alone"):
        graph.prn_answer(model=file)
    graph.prn_nearest("onion", model=file)
    assert "these results mean little" in caplog.text
    assert graph.prn_train(objective="paper", tasks=["cloze"], model=file, glove=glove, epochs=1).state_accuracy is None
    graph.prn_nearest("onion", model=file)
    assert "not trained on states" in caplog.text


@pytest.mark.usefixtures("encoders")
def test_step_photos_make_visual_questions(flows, photo, glove, tmp_path, caplog):
    def pictured(number, flow):
        photos = [(step, str(photo(tmp_path / f"{number}-{step}.png", 10 * number + step))) for step in range(5)]
        return replace(flow, recipe=replace(flow.recipe, step_images=(*photos, (5, "https://example.org/far.jpg"))))

    recipes = [pictured(number, flow) for number, flow in enumerate(flows[:8])]
    assert [len(step) for step in photo_questions(recipes).recipes[0].items] == [1, 1, 1, 1, 1, 0]
    assert "Left out 8 step photos" in caplog.text
    with CookGraph(tmp_path / "store") as graph:
        assert graph.prn_train(*recipes, tasks=["cloze"], glove=glove, epochs=1).tasks == ("visual_cloze",)
        assert [score.method for score in graph.prn_evaluate(*recipes, siglip=True)] == ["prn", "siglip", "hasty"]


@pytest.mark.usefixtures("encoders")
def test_a_stored_model_for_flows_leaves_photos_to_siglip(trained, recipeqa):
    assert {answer.method for answer in trained[0].prn_answer(recipeqa)} == {"siglip"}


def test_too_few_recipes_are_counted(flows, tmp_path):
    with CookGraph(tmp_path / "store") as graph, pytest.raises(InputError, match=r"at least 8 recipes .* there are 3"):
        graph.prn_train(*flows[:3])
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "bert"},
        {"size": "huge"},
        {"tasks": ["close"]},
        {"items": "titles"},
        {"device": "abacus"},
        {"epochs": 0},
        {"objective": "taste"},
        {"objective": "states", "kind": "bidaf"},
    ],
)
def test_bad_options_are_refused(trained, options):
    with pytest.raises(InputError):
        trained[0].prn_train(**options)


def test_state_arithmetic_is_a_sum_of_mean_vectors(trained, flows):
    learned = learned_states(PrnModel.load(trained[1].model), flows, load_lexicon())
    foods = sorted({state.food.key for state in learned.states})
    axes = np.eye(learned.vectors.shape[1])
    for row, state in enumerate(learned.states):
        learned.vectors[row] = axes[foods.index(state.food.key)] + axes[-1] * (state.change == "chopped")
    table, lexicon = learned.gathered(), load_lexicon()
    with pytest.raises(InputError, match="top must be"):
        table.nearest("onion", -1, lexicon)
    best, *rest = table.nearest("chopped onion - onion + tomato", 3, lexicon)
    assert (best.state, best.cosine, len(rest)) == ("chopped tomato", pytest.approx(1, abs=1e-5), 2)
    assert "chop" in best.text
    assert table.rows_of("raw onion", lexicon) == table.rows_of("Onions", lexicon)
    assert set(table.rows_of("fried onion", lexicon)) < set(table.rows_of("heated vegetable", lexicon))


@pytest.mark.parametrize("expression", ["chopped zorblat", "", "onion - + leek", "onion -", "grilled onion", "?"])
def test_an_unknown_state_is_refused(trained, expression):
    with pytest.raises(InputError, match=r"No state|is not a state"):
        trained[0].prn_nearest(expression)


def test_vectors_are_keyed_by_iris_that_the_store_has(trained, cookgraph, tmp_path):
    graph, _, store = trained
    rows = [json.loads(line) for line in cookgraph("prn", "vectors", "Dish 3", store=store).splitlines()]
    assert len({(row["ingredient"], row["step"]) for row in rows}) == len(rows) == 5 * 7
    cookgraph("export", "--format", "nquads", "--output", tmp_path / "all.nq", store=store)
    triples = (tmp_path / "all.nq").read_text(encoding="utf-8")
    assert all(f"\n<{iri}> " in f"\n{triples}" for row in rows for iri in (row["ingredient"], row["step"]) if iri)
    among_all = {(each.ingredient, each.step): asdict(each)["vector"] for each in graph.prn_vectors()}
    for row in rows:
        np.testing.assert_allclose(row["vector"], among_all[row["ingredient"], row["step"]], atol=1e-4)


def test_the_three_pictures_show_what_they_should(trained, cookgraph, tmp_path, dishes):
    store, picture = trained[2], tmp_path / "picture.svg"
    cookgraph("prn", "attention", "Dish 0", "--output", picture, store=store)
    assert all(word in picture.read_text() for word in ("THE STEP", "6. Now", dishes[0][0][1]))
    cookgraph("prn", "map", "Dish 0", "Dish 1", "--output", picture, store=store)
    assert "30 states" in picture.read_text()
    listed = cookgraph("prn", "nearest", "fried onion", "--output", picture, "--format", "jsonl", store=store)
    assert len(listed) == 5
    assert all(near["state"] in picture.read_text() for near in listed)
    assert "must end in" in cookgraph("prn", "map", "--output", tmp_path / "map.txt", store=store, status=1)


def test_saving_and_loading_change_nothing(trained, tmp_path):
    graph, report, _ = trained
    PrnModel.load(report.model).save(tmp_path / "again")
    assert graph.prn_answer("Dish 0", model=tmp_path / "again") == graph.prn_answer("Dish 0")


def test_a_later_format_or_another_file_is_neither_read_nor_replaced(trained, tmp_path):
    graph, report, _ = trained
    with safe_open(report.model, "numpy") as file:
        header = {key: value.replace('"format":2', '"format":3') for key, value in file.metadata().items()}
    save_file(load_file(report.model), tmp_path / "later", header)
    (tmp_path / "notes").write_text("My notes.")
    for name, cause in (("later", "format 3"), ("notes", "cannot be read")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(ModelError, match=cause):
            graph.prn_answer(model=tmp_path / name)
        with pytest.raises(ModelError, match="not replaced"):
            graph.prn_train(model=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_skipped_recipe_shows_in_the_exit_status(trained, cookgraph, tmp_path):
    good = {"title": "Onions", "ingredients": ["1 onion"], "steps": ["Chop the onion.", "Fry the onion."]}
    (tmp_path / "a.jsonl").write_text(json.dumps(good) + "\nnot JSON\n")
    output = cookgraph("prn", "nearest", "onion", tmp_path / "a.jsonl", store=trained[2], status=3)
    assert "a.jsonl:2" in output
    assert "fried onion" in output


def test_the_starter_does_arithmetic_untrained_and_its_cached_states_follow_the_store(graph):
    def dish(food, verb):
        return {"title": f"{verb} {food}", "ingredients": [f"100 g {food}"], "steps": [f"{verb} the {food}."]}

    graph.ingest(*(dish(food, verb) for food in ("butter", "chocolate", "leek") for verb in ("Chop", "Boil")))
    graph.ingest(dish("butter", "Melt"))
    assert graph.prn_nearest("chopped butter - butter + leek")[0].state == "chopped leek"
    graph.ingest(dish("chocolate", "Melt"))
    answers = [graph.prn_nearest("melted butter - butter + chocolate") for _ in range(2)]
    assert (answers[0][0].state, answers[0]) == ("melted chocolate", answers[1])


def test_training_goes_on_from_the_starter(trained, tmp_path):
    report = trained[0].prn_train(objective="states", model=tmp_path / "model", epochs=1)
    assert report.state_accuracy > trained[1].state_accuracy + 0.2
    assert PrnModel.load(report.model).trained_on > PrnModel.load(STARTER).trained_on


def test_states_inside_a_step_and_in_a_line_can_be_asked_for(graph):
    steps = ["Warm a bowl.", "Melt the butter. Stir in the onion. Bake."]
    graph.ingest({"title": "Onions", "ingredients": ["50 g butter", "1 onion, chopped"], "steps": steps})
    found = {near.state: (near.step, near.text.strip()) for near in graph.prn_nearest("onion", top=20)}
    assert found["melted butter"] == (1, "Melt the butter.")
    assert found["chopped onion"] == (None, "1 onion, chopped")
