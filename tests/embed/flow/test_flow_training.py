import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from embed.common.arrays import unit
from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from embed.flow.hidden import by_place, rank_hidden
from embed.flow.settings import CheckpointError, LearningError, TrainingSettings
from embed.pykeen.training import Checkpoint
from kg.core.files import replace_bytes

pytestmark = pytest.mark.slow

both = pytest.mark.parametrize("layout", ["flow", "eatpim"])
SALAD = FlowGraph(
    ("red_onion", "red_herb", "red_oil"),
    ("pan",),
    ("chop", "tear", "heat", "mix", "serve"),
    ((0,), (1,), (2,), (3, 4, 5), (6, 7)),
)


def same_weights(one, other):
    return one.terms == other.terms and all(np.array_equal(one.arrays[key], other.arrays[key]) for key in one.arrays)


def hidden_mrr(corpus):
    foods = sorted(corpus.foods)
    return lambda model: rank_hidden(by_place(model, foods, corpus.foods), corpus.flows, foods).mrr()


def titled(corpus, seed=0):
    """A dish is called after the food that it has most of, which only the amounts tell."""
    random = np.random.default_rng(seed)
    flows = {key: replace(flow, grams=tuple(random.permutation([500.0, 20, 5]))) for key, flow in corpus.flows.items()}
    titles = {key: tuple(flow.foods[np.argmax(flow.grams)].split("_")) for key, flow in flows.items()}
    return replace(corpus, flows=flows, titles=titles)


@pytest.fixture(scope="module")
def wise(make_corpus, train):
    return train(titled(make_corpus(400)), epochs=4)[0]


def test_a_place_is_read_by_both_the_action_and_the_companions(wise, make_corpus):
    unseen = make_corpus(50, seed=1)
    foods = sorted(unseen.foods)
    right = [
        np.equal(foods[best].split("_"), food.split("_"))
        for flow in unseen.flows.values()
        for food, best in zip(flow.foods, by_place(wise, foods, unseen.foods)("", flow).argmax(axis=1), strict=True)
    ]
    style, kind = np.mean(right, axis=0)
    assert kind > 0.95, "only the action tells which of 4 kinds"
    assert style > 0.7, "only the companions tell which of 6 styles"


def test_unseen_flows_land_on_their_dish_and_the_weights_follow_the_amounts(wise, make_corpus):
    unseen = titled(make_corpus(60, seed=1), seed=1)
    names = sorted(set(unseen.titles.values()))
    titles, named, weighed = unit(np.array([*map(wise.title, names)])), [], []
    for key, flow in unseen.flows.items():
        vectors, weights = wise.nodes(flow, unseen.foods)
        named.append(names[np.argmax(titles @ (weights @ vectors))] == unseen.titles[key])
        weighed.append(np.argmax(weights[:3]) == np.argmax(flow.grams))
    assert min(np.mean(named), np.mean(weighed)) > 0.8


def test_a_place_is_blind_to_its_food_even_where_it_is_listed_twice(models):
    one, other = (replace(SALAD, foods=(food, food, "red_herb")) for food in ("red_onion", "wild_cheese"))
    np.testing.assert_array_equal(*(models["flow"].places(flow, [0], {}) for flow in (one, other)))


def test_a_new_food_is_placed_by_its_facts(models, corpus):
    model, foods = models["flow"], sorted(corpus.foods)
    facts = {"shallot": FoodFacts(("shallot",), ("onion",)), "x": FoodFacts(("x", "red", "oil"))}
    nearest = (unit(model.foods(foods, corpus.foods)) @ model.foods(facts, facts).T).argmax(axis=0)
    assert foods[nearest[0]].endswith("onion")
    assert foods[nearest[1]] == "red_oil"


@both
@pytest.mark.parametrize("foods", [("unheard_of",), ("unheard_of", "red_oil")])
def test_a_flow_of_unknown_things_gets_finite_scores(models, layout, foods):
    model, flow = models[layout], FlowGraph(foods, ("anvil",), ("forge",), (tuple(range(len(foods) + 1)),))
    candidates = ["red_oil", "nothing_known"]
    assert np.isfinite(by_place(model, candidates, {})("", flow)).all()
    assert np.isfinite(model.swapped(flow, 0, model.foods(candidates, {}), {}, None)).all()


@both
def test_the_seed_alone_decides_the_result(models, corpus, train, layout):
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert same_weights(train(corpus, layout)[0], models[layout])
    assert torch.equal(torch.get_rng_state(), state)
    assert not same_weights(train(corpus, layout, seed=1)[0], models[layout])


def test_an_interrupted_run_resumes_to_the_same_model(models, corpus, train, tmp_path):
    notes, checkpoint = [], Checkpoint(tmp_path / "state", "this run", True, replace_bytes)

    def interrupt(task, done, total=None, note=""):
        if note.startswith("epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, checkpoint=checkpoint, progress=interrupt)
    resumed, _ = train(corpus, checkpoint=checkpoint, progress=lambda *told: notes.append(told[3]))
    assert notes[0].startswith("epoch 2, loss ")
    assert same_weights(resumed, models["flow"])
    assert same_weights(train(corpus, checkpoint=checkpoint, progress=pytest.fail)[0], resumed)
    with pytest.raises(CheckpointError, match="have changed"):
        train(corpus, checkpoint=replace(checkpoint, run="another"))
    checkpoint.path.write_bytes(b"half a file")
    with pytest.raises(CheckpointError, match="cannot be read"):
        train(corpus, checkpoint=checkpoint)


def test_training_stops_early_and_keeps_its_best_epoch(corpus, make_corpus, train):
    validate = hidden_mrr(make_corpus(30, seed=1))
    model, record = train(corpus, validate=validate, epochs=50, patience=1)
    assert record.epochs == record.best_epoch + 1 < 50
    assert validate(model) == record.best_score


def test_a_spent_budget_ends_training(corpus, train):
    assert train(corpus, cpu_seconds=1e-9)[1].epochs == 0


def test_a_warm_start_keeps_the_old_foods_and_learns_the_new(models, make_corpus, train):
    start, other = models["flow"], make_corpus(80, styles=("green", "dried", "red"))
    model, _ = train(other, start=start, dimension=64, batch_size=16)
    assert (set(model.counts), model.dimension) == ({*start.counts, *other.foods}, start.dimension)
    assert hidden_mrr(other)(model) > hidden_mrr(other)(start)


def test_a_warm_start_that_only_does_harm_changes_nothing(models, corpus, train):
    start = models["flow"]
    model, record = train(corpus, validate=hidden_mrr(corpus), start=start, learning_rate=30.0, epochs=1)
    assert record.best_epoch == 0 and np.array_equal(model.arrays["table"], start.arrays["table"])


@both
def test_the_dullest_corpus_trains(train, layout):
    flows = {str(n): FlowGraph(("egg",), (), ("boil",), ((0,),)) for n in range(10)}
    assert train(Corpus(flows, {}), layout, epochs=1)[0].counts == {"egg": 10}


@pytest.mark.parametrize("wrong", [{"epochs": 0}, {"seed": -1}, {"dropout": 1}, {"cpu_seconds": float("nan")}])
def test_impossible_settings_are_named(wrong):
    with pytest.raises(LearningError, match=next(iter(wrong))):
        TrainingSettings(**wrong)


def test_an_unusable_device_is_named(corpus, train):
    with pytest.raises(LearningError, match="'abacus' cannot be used"):
        train(corpus, device="abacus")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_is_used_where_there_is_one(corpus, train):
    model, record = train(corpus, device="auto")
    assert (record.device, hidden_mrr(corpus)(model) > 0.5) == ("cuda", True)


def test_using_a_model_loads_nothing_heavy():
    script = "import sys, embed.experiment; assert not {'torch', 'pykeen', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
