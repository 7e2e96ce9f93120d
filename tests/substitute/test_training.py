import json
import random
from dataclasses import replace

import numpy as np
import pytest

from kg import CookGraph, ModelError
from kg.substitute import learning, model
from kg.substitute.examples import FOLDS, without_fold
from kg.substitute.model import model_in_use, starter
from kg.training.settings import FLOW_PARTS

pytestmark = pytest.mark.slow
NUTS = ["walnuts", "pecans", "almonds"]
SWEET, SAVORY = ["sugar", "flour", "vanilla", "cocoa"], ["garlic", "basil", "olive oil", "lettuce"]


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    for name, settings in FLOW_PARTS.items():
        monkeypatch.setitem(FLOW_PARTS, name, replace(settings, epochs=1))
    monkeypatch.setattr(learning, "LEAST_EXAMPLES", 100)
    monkeypatch.setattr(learning, "ON_FEEDBACK", replace(learning.ON_FEEDBACK, batch=8))


def first(graph, recipe, ingredient, **options):
    return graph.substitute(recipe, ingredient, **options).suggestions[0]


def test_an_interrupted_run_leaves_the_model_and_a_resumed_one_is_used_and_recorded(graph, monkeypatch):
    def crash(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "replace_text", crash)
        graph.train(seed=1)
    assert graph.substitute("Omelette", "butter").model == starter().id
    with pytest.raises(ModelError, match="Leave out --resume"):
        graph.train(seed=5, resume=True)
    report = graph.train(seed=1, resume=True)
    assert graph.substitute("Omelette", "butter").model == report.model != report.started_from == starter().id
    assert first(graph, "Pound Cake", "butter").name in ("margarine", "shortening")
    parts = "SELECT ?settings ?data ?scores { [] dcterms:hasPart [ dcterms:identifier 'slot' ; cg:settings ?settings ; cg:dataSize ?data ; cg:scores ?scores ] }"  # noqa: E501
    ((settings, data, scores),) = (map(json.loads, row.values()) for row in graph.query(parts))
    assert (settings["seed"], data, scores) == (1, report.parts["slot"]["data"], report.parts["slot"]["scores"])


def test_all_that_is_written_fits_the_shapes(tmp_path):
    with CookGraph(tmp_path / "store") as graph:
        graph.ingest({"title": "Toast", "ingredients": ["1 slice bread", "1 teaspoon butter"]})
        graph.add_feedback("butter", "zorblat spread", recipe="Toast")
        graph.train()
        graph.adapt("Toast", "milk", save=True)
        assert graph.annotate().annotations > 0
        assert graph.verify() == []


def test_from_scratch_knows_only_the_store_and_is_repeatable(graph, folder):
    report = graph.train(from_scratch=True)
    assert (report.started_from, report.model) == (None, graph.train(from_scratch=True).model)
    assert len(model_in_use(folder).rank.usage.recipes) == len(graph.recipes())
    assert "creamed" in " ".join(first(graph, "Pound Cake", "butter").why)


def test_a_store_of_feedback_alone_learns_what_suits_which_dish(tmp_path, jsonl):
    """Nothing else in cookgraph would offer raisins or capers for walnuts."""
    chance = random.Random(0)
    swaps = [
        {"recipe": {"title": str(n), "ingredients": [nut, *chance.sample(others, 3)]}, "replace": nut, "with": wanted}
        for n in range(50)
        for nut in NUTS
        for others, wanted in ((SWEET, "raisins"), (SAVORY, "capers"))
    ]
    with CookGraph(tmp_path / "store") as graph:
        graph.import_feedback(jsonl(*swaps))
        report = graph.train()
        assert (report.recipes, report.feedback, report.parts["slot"]["scores"]) == (0, 300, {})
        pantry = ["pecans", "raisins", "capers"]
        assert first(graph, {"ingredients": ["walnuts", *SWEET]}, "walnuts", pantry=pantry).name == "raisins"
        assert first(graph, {"ingredients": ["walnuts", *SAVORY]}, "walnuts", pantry=pantry).name == "capers"


def test_an_example_is_scored_without_the_swaps_of_its_own_recipe():
    offers = starter().rank.offers
    kept = without_fold(offers, 3).swaps
    assert len(kept) == np.count_nonzero(offers.recipes % FOLDS != 3) < len(offers.swaps)


def test_answers_that_are_pure_chance_cannot_be_learned(cookbook):
    """Were an example's own answer among the counts, its being counted at all would give it away."""
    from kg.core.progress import silent
    from kg.substitute.learning import RankerTrainer, Tried

    chance, flow, knowledge = random.Random(0), cookbook.flow("Omelette"), cookbook._workspace.knowledge
    answers = chance.sample([food.name for food in knowledge.foods.all()], 120)
    tried = [Tried(flow, flow.ingredients[0], digest, name, True) for digest, name in enumerate(answers)]
    lists = RankerTrainer(starter(), knowledge, 0, silent).feedback_lists(tried)
    counted = lists.signals[:, :, lists.names.index("feedback: name to name")]
    assert len(counted) and counted[:, 1:].any()
    assert not counted[:, 0].any()


def test_a_recipe_is_never_counted_twice(tmp_path):
    from kg.foods.names import Foods
    from kg.lexicon.loading import load_lexicon
    from kg.substitute.usage import ListedFoods, counted

    foods = load_lexicon().view(Foods)
    recipes = [ListedFoods(n, [("2 cups chopped scallions", foods.food("scallion"))]) for n in range(3)]
    usage = counted(counted(model.RankModel().usage, recipes[:2], foods), recipes, foods)
    assert usage.foods == {"green_onion": 3}
    assert usage.usual_names == {"green_onion": "scallion"}


def test_too_little_to_learn_from_says_what_to_do(tmp_path):
    with CookGraph(tmp_path / "store") as graph:
        with pytest.raises(ModelError, match="cookgraph ingest"):
            graph.train()
        graph.ingest({"ingredients": ["1 egg"]})
        with pytest.raises(ModelError, match="leave out --from-scratch"):
            graph.train(from_scratch=True)


def test_a_newer_model_is_refused_and_a_damaged_one_replaced(tmp_path):
    question, store = ({"ingredients": ["1 egg"]}, "egg"), tmp_path / "store"
    with CookGraph(store) as graph:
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
        assert graph.train().model == graph.substitute(*question).model
