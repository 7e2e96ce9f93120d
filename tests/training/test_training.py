"""What `train` learns from a store, and what it reports."""

import random
import shutil

import pytest
from click.testing import CliRunner

from kg import CookGraph, ModelError
from kg.cli.starter import main as rebuild
from kg.substitute import model
from kg.substitute.model import model_in_use, starter
from kg.training import learning

pytestmark = pytest.mark.slow
BRIEF = {"settings": {"epochs": 1}}
NUTS = ["walnuts", "pecans", "almonds"]
SWEET, SAVORY = ["sugar", "flour", "vanilla", "cocoa"], ["garlic", "basil", "olive oil", "lettuce"]


@pytest.fixture
def copy(cookbook_store, tmp_path):
    with CookGraph(shutil.copytree(cookbook_store, tmp_path / "copy")) as graph:
        yield graph


def names(graph, recipe, ingredient, **options):
    return [each.name for each in graph.substitute(recipe, ingredient, top=3, **options).suggestions]


def test_an_interrupted_run_leaves_the_model_and_a_resumed_one_is_used(copy, monkeypatch):
    def crash(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "replace_bytes", crash)
        copy.train(seed=1, **BRIEF)
    assert copy.substitute("Omelette", "butter").model == starter().id
    with pytest.raises(ModelError, match="Leave out --resume"):
        copy.train(seed=5, resume=True, **BRIEF)
    report = copy.train(seed=1, resume=True, **BRIEF)
    assert copy.substitute("Omelette", "butter").model == report.model != report.started_from == starter().id
    assert names(copy, "Pound Cake", "butter")[0] in ("margarine", "shortening")
    assert {"validation_mrr", "initial_mrr", "popularity_mrr"} <= report.parts["flow"]["scores"].keys()


def test_all_that_is_written_fits_the_shapes(graph):
    graph.ingest({"title": "Toast", "ingredients": ["1 slice bread", "1 teaspoon butter"]})
    graph.add_feedback("butter", "zorblat spread", recipe="Toast")
    graph.train(**BRIEF)
    graph.adapt("Toast", "milk", save=True)
    assert graph.annotate().annotations > 0
    assert graph.verify() == []


def test_from_scratch_knows_only_the_store_and_is_repeatable(copy, tmp_path):
    report = copy.train(from_scratch=True, **BRIEF)
    assert (report.started_from, report.model) == (None, copy.train(from_scratch=True, **BRIEF).model)
    assert len(model_in_use(tmp_path / "copy").seen) == report.parts["flow"]["data"]["recipes"] < copy.search().total
    assert "creamed" in " ".join(copy.substitute("Pound Cake", "butter").suggestions[0].why)


def fried(number, fat):
    vegetable = ("onion", "leek", "potato", "cabbage")[number % 4]
    steps = [f"Melt the butter in a pan and fry the {vegetable} for {number + 1} minutes."]
    return {"title": f"Fried {number}", "ingredients": [f"2 tablespoons {fat}", f"1 {vegetable}"], "steps": steps}


def test_what_the_collection_offers_again_and_again_comes_forward_and_is_reported(graph):
    question = fried(0, "butter"), "butter"
    assert "duck fat" not in names(graph, *question)
    graph.ingest(*(fried(number, "butter or duck fat") for number in range(40)), fried(99, "butter"))
    report = graph.train(**BRIEF)
    assert "duck fat" in names(graph, *question)
    assert any("duck fat" in {*each.after} - {*each.before} for each in report.changed)
    assert {"food": "butter", "substitute": "duck fat", "how": "offered", "recipes": 40}.items() <= next(
        iter(graph.query("swaps-shown"))
    ).items()


def test_recipes_that_the_starter_has_seen_are_not_called_held_out(copy, tmp_path, monkeypatch):
    copy.train(from_scratch=True, **BRIEF)
    knowing = model_in_use(tmp_path / "copy")
    monkeypatch.setattr("kg.training.train.starter", lambda: knowing)
    report = copy.train(**BRIEF)
    assert report.parts["flow"]["data"]["validation_recipes"] == 0
    assert "validation_mrr" not in report.parts["flow"]["scores"] and "No recipes were held out" in report.notes[0]


def judged(count, answer):
    chance = random.Random(0)
    return [
        {
            "recipe": {"title": str(n), "ingredients": [nut, *chance.sample(others, 3)]},
            "replace": nut,
            "with": answer(others),
        }
        for n in range(count)
        for nut in NUTS
        for others in (SWEET, SAVORY)
    ]


def test_a_store_of_feedback_alone_learns_what_suits_which_dish(graph, jsonl, monkeypatch):
    """Nothing else in cookgraph would offer raisins or capers for walnuts."""
    monkeypatch.setattr(learning, "FEWEST_SWAPS", 100)
    graph.import_feedback(jsonl(*judged(50, lambda others: "raisins" if others is SWEET else "capers")))
    report = graph.train(settings={"feedback.batch": 4, "batch_size": 32})
    assert (report.recipes, report.feedback) == (0, 300)
    pantry = ["pecans", "raisins", "capers"]
    assert names(graph, {"ingredients": ["walnuts", *SWEET]}, "walnuts", pantry=pantry)[0] == "raisins"
    assert names(graph, {"ingredients": ["walnuts", *SAVORY]}, "walnuts", pantry=pantry)[0] == "capers"


def test_answers_that_are_pure_chance_cannot_be_learned(graph, jsonl, monkeypatch):
    """Were an example's own answer among the counts or in the vectors, that would give it away."""
    monkeypatch.setattr(learning, "FEWEST_SWAPS", 100)
    foods = random.Random(0).sample([food.name for food in graph._workspace.knowledge.foods.all()], 600)
    graph.import_feedback(jsonl(*judged(100, lambda _: foods.pop())))
    assert graph.train(**BRIEF).parts["feedback"]["scores"]["mrr"] < 0.1


def test_too_little_to_learn_from_says_what_to_do(graph):
    with pytest.raises(ModelError, match="cookgraph ingest"):
        graph.train()
    graph.ingest({"ingredients": ["1 egg"]})
    with pytest.raises(ModelError, match="leave out --from-scratch"):
        graph.train(from_scratch=True)


def test_a_newer_model_is_refused_and_a_damaged_one_replaced(graph, store):
    question = {"ingredients": ["1 egg"]}, "egg"
    graph.add_feedback("egg", "banana")
    model.publish(starter(), store)
    (manifest,) = store.glob("models/*/model.json")
    manifest.write_text('{"format": 99}')
    for refused in (lambda: graph.substitute(*question), graph.train):
        with pytest.raises(ModelError, match="Upgrade cookgraph"):
            refused()
    manifest.write_text("{")
    with pytest.raises(ModelError, match="Run `cookgraph train`"):
        graph.substitute(*question)
    assert graph.train(**BRIEF).model == graph.substitute(*question).model


def test_the_starter_is_rebuilt_from_a_store(cookbook_store, tmp_path):
    assert CliRunner().invoke(rebuild, [str(cookbook_store), "--output", str(tmp_path)]).exit_code == 0
    built = model._load(tmp_path)
    assert built.id.startswith("starter-") and built.flow.counts["butter"] > 1


def test_a_procedure_has_no_substitutes_until_its_materials_have_been_learned(graph):
    graph.ingest(*(protocol(number, reagent) for number in range(6) for reagent in ("tris buffer", "hepes buffer")))
    assert names(graph, "tris buffer 0", "tris buffer") == []
    graph.train(from_scratch=True, **BRIEF)
    assert names(graph, "tris buffer 0", "tris buffer")[0] == "hepes buffer"


def protocol(number, reagent):
    return {
        "title": f"{reagent} {number}",
        "domain": "wet lab",
        "made_by": "a test",
        "ingredients": [{"id": "a", "name": reagent}, {"id": "b", "name": "plasmid"}],
        "actions": [{"id": "c", "action": "vortex", "inputs": ["a", "b"]}],
        "hierarchy": {reagent: "buffer"},
    }
