import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from embed.flow.errors import CheckpointError, LearningError, ModelFileError, TooFewRecipesError
from embed.flow.rankers import by_slot
from embed.flow.ranks import rank_hidden
from embed.flow.settings import SlotSettings
from embed.flow.splits import hold_out

pytestmark = pytest.mark.slow

both = pytest.mark.parametrize("name", ["eatpim", "slot"])
SALAD = FlowGraph(
    ("red_onion", "red_herb", "red_oil"),
    ("pan",),
    ("chop", "tear", "heat", "mix", "serve"),
    ((0,), (1,), (2,), (3, 4, 5), (6, 7)),
)


def same_weights(one, other):
    return one.keys == other.keys and all(np.array_equal(one.arrays[key], other.arrays[key]) for key in one.arrays)


def test_eatpim_finds_a_hidden_ingredient_from_the_output(models):
    scores = models["eatpim"].record.scores
    assert scores["recall_mrr"] > 2 * scores["popularity_mrr"]


def test_the_slot_model_reads_both_the_action_and_the_companions(trainers, make_corpus):
    train, settings = trainers["slot"]
    model = train(make_corpus(400), replace(settings, dimension=32, epochs=6, patience=6, learning_rate=0.01))
    candidates = model.candidates(model.foods, {})
    right = [
        np.equal(model.foods[best].split("_"), food.split("_"))
        for flow in make_corpus(50, seed=1).flows.values()
        for food, best in zip(flow.foods, model.score(flow, candidates, {}).argmax(axis=1), strict=True)
    ]
    style, kind = np.mean(right, axis=0)
    assert kind > 0.95, "only the action tells which of 4 kinds"
    assert style > 0.7, "only the companions tell which of 6 styles"


def test_a_slot_is_blind_to_its_food_even_where_it_is_listed_twice(models):
    model = models["slot"]
    candidates = model.candidates(model.foods, {})
    one, other = (replace(SALAD, foods=(food, "red_herb", food)) for food in ("red_onion", "wild_cheese"))
    np.testing.assert_array_equal(model.score(one, candidates, {}, [0]), model.score(other, candidates, {}, [0]))


@both
def test_a_new_food_is_placed_by_its_facts(models, name):
    model = models[name]
    facts = {"shallot": FoodFacts(("shallot",), ("class:shallot", "class:onion")), "x": FoodFacts(("x", "red", "oil"))}
    new, known = model.vectors(["shallot", "x"], facts), model.vectors(model.foods, {})
    nearest = ((known - known.mean(axis=0)) @ new.T).argmax(axis=0)
    assert model.foods[nearest[0]].endswith("onion")
    assert model.foods[nearest[1]] == "red_oil"


@both
@pytest.mark.parametrize("foods", [(), ("unheard_of",), ("unheard_of", "red_oil")])
def test_a_flow_of_unknown_things_gets_finite_scores(models, name, foods):
    model = models[name]
    flow = FlowGraph(foods, ("anvil",), ("forge",), (tuple(range(len(foods) + 1)),))
    scores = model.score(flow, model.candidates(["red_oil", "nothing_known"], {}), {})
    assert scores.shape == (len(foods), 2)
    assert np.isfinite(scores).all()
    assert model.score(flow, model.candidates([], {}), {}).shape == (len(foods), 0)


def test_a_learned_output_is_not_used_for_a_recipe_that_has_changed(models, corpus):
    model = models["eatpim"]
    recipe, flow = next(iter(hold_out(corpus)[0].flows.items()))
    assert model.has_output(recipe, flow)
    assert not model.has_output(recipe, replace(flow, equipment=("bowl",)))
    assert not model.without_outputs().has_output(recipe, flow)


@both
def test_the_seed_alone_decides_the_result(models, corpus, trainers, name):
    train, settings = trainers[name]
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert same_weights(train(replace(corpus, flows=dict(reversed(corpus.flows.items()))), settings), models[name])
    assert torch.equal(torch.get_rng_state(), state)
    assert not same_weights(train(corpus, replace(settings, seed=1)), models[name])


@both
def test_an_interrupted_run_resumes_to_the_same_model(models, corpus, trainers, name, tmp_path):
    train, settings = trainers[name]
    notes = []

    def interrupt(task, done, total=None, note=""):
        if note.startswith("epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, settings, checkpoints=tmp_path, progress=interrupt)
    resumed = train(corpus, settings, checkpoints=tmp_path, resume=True, progress=lambda *told: notes.append(told[3]))
    assert notes[0].startswith("epoch 2, loss ")
    assert same_weights(resumed, models[name])
    assert same_weights(train(corpus, settings, checkpoints=tmp_path, resume=True, progress=pytest.fail), resumed)
    with pytest.raises(CheckpointError, match="have changed"):
        train(corpus, replace(settings, seed=1), checkpoints=tmp_path, resume=True)
    next(tmp_path.iterdir()).write_bytes(b"half a file")
    with pytest.raises(CheckpointError, match="cannot be read"):
        train(corpus, settings, checkpoints=tmp_path, resume=True)


def test_training_stops_early_and_keeps_its_best_epoch(corpus, trainers):
    train, settings = trainers["slot"]
    model = train(corpus, replace(settings, epochs=50, patience=1))
    assert model.record.epochs == model.record.best_epoch + 1 < 50
    score = rank_hidden(by_slot(model, model.foods, {}), hold_out(corpus)[1], model.foods).mrr()
    assert score == model.record.scores["validation_mrr"]


@both
def test_a_spent_budget_ends_training(corpus, trainers, name):
    train, settings = trainers[name]
    assert train(corpus, replace(settings, cpu_seconds=1e-9)).record.epochs == 0


@both
def test_a_warm_start_keeps_the_old_foods_and_learns_the_new(models, make_corpus, trainers, name):
    train, settings = trainers[name]
    other = make_corpus(80, styles=("green", "dried", "red"))
    model = train(other, replace(settings, dimension=64), start=models[name])
    assert set(model.foods) == {*models[name].foods, *other.foods}
    assert model.dimension == models[name].dimension
    scores = model.record.scores
    if name == "slot":
        assert scores["validation_mrr"] > scores["initial_mrr"]
    else:
        assert scores["recall_mrr"] > 2 * scores["popularity_mrr"]


@both
def test_a_warm_start_that_only_does_harm_changes_nothing(models, corpus, trainers, name):
    train, settings = trainers[name]
    model = train(corpus, replace(settings, learning_rate=3.0, epochs=1), start=models[name])
    assert model.record.best_epoch == 0
    assert model.record.scores["validation_mrr"] == model.record.scores["initial_mrr"]
    np.testing.assert_allclose(model.vectors(models[name].foods, {}), models[name].arrays["foods"], atol=1e-3)


@both
def test_the_smallest_and_dullest_corpus_trains_and_a_smaller_one_says_why_not(trainers, name):
    train, settings = trainers[name]
    flows = {str(n): FlowGraph(("egg",), (), ("boil",), ((0,),)) for n in range(10)}
    assert train(Corpus(flows, {}), replace(settings, epochs=1)).foods == ["egg"]
    with pytest.raises(TooFewRecipesError, match=r"at least 10 recipes .* there are 9"):
        train(Corpus(flows | {"0": FlowGraph((), ("pan",), ("heat",), ((0,),))}, {}), settings)


@pytest.mark.parametrize("wrong", [{"epochs": 0}, {"seed": -1}, {"dimension": 30}, {"cpu_seconds": float("nan")}])
def test_impossible_settings_are_named(wrong):
    with pytest.raises(LearningError, match=next(iter(wrong))):
        SlotSettings(**wrong)


def test_an_unusable_device_is_named(corpus, trainers):
    train, settings = trainers["eatpim"]
    with pytest.raises(LearningError, match="'abacus' cannot be used"):
        train(corpus, replace(settings, device="abacus"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@both
def test_a_gpu_is_used_where_there_is_one(corpus, trainers, name, tmp_path):
    train, settings = trainers[name]
    settings = replace(settings, device="auto")
    train(corpus, replace(settings, epochs=1), checkpoints=tmp_path)
    model = train(corpus, settings, checkpoints=tmp_path, resume=True)
    assert model.record.device == "cuda"
    assert model.record.scores["validation_mrr"] > 2 * model.record.scores["initial_mrr"]
    assert same_weights(model, train(corpus, settings))


@both
def test_a_saved_model_is_the_same_and_a_damaged_one_is_refused(models, name, tmp_path):
    model = models[name]
    model.save(tmp_path)
    loaded = type(model).load(tmp_path)
    assert same_weights(loaded, model)
    assert loaded.record == model.record
    notes = tmp_path / f"{name}.json"
    whole = json.loads(notes.read_text())
    damaged = {"format 2": {"format": 2}, "belong together": {"keys": whole["keys"] | {"foods": []}}}
    for cause, change in damaged.items():
        notes.write_text(json.dumps(whole | change))
        with pytest.raises(ModelFileError, match=cause):
            type(model).load(tmp_path)
    with pytest.raises(ModelFileError, match="cannot be read"):
        type(model).load(tmp_path / "nowhere")


def test_using_a_model_loads_nothing_heavy():
    script = "import sys, embed.flow.experiment; assert not {'torch', 'pykeen', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
