"""The dish model."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from embed.common.arrays import unit
from embed.flow.dish import swap_effects
from embed.flow.errors import TooFewRecipesError
from embed.flow.learn import dish
from embed.flow.settings import DishSettings

SETTINGS = DishSettings(dimension=16, epochs=3, batch_size=64, learning_rate=0.02, device="cpu")


def titled(corpus, seed=0):
    """A dish is called after the food that it has most of, which only the amounts tell."""
    random = np.random.default_rng(seed)
    flows = {key: replace(flow, grams=tuple(random.permutation([500.0, 20, 5]))) for key, flow in corpus.flows.items()}
    titles = {key: tuple(flow.foods[np.argmax(flow.grams)].split("_")) for key, flow in flows.items()}
    return replace(corpus, flows=flows, titles=titles)


@pytest.fixture(scope="module")
def model(make_corpus):
    return dish.train_dish(titled(make_corpus(400)), SETTINGS)


def test_unseen_flows_land_on_their_dish_and_the_weights_follow_the_amounts(model, make_corpus):
    unseen = titled(make_corpus(60, seed=1), seed=1)
    names = sorted(set(unseen.titles.values()))
    titles = unit(np.array([model.title_vector(name) for name in names]))
    dishes = {key: model.dish(flow, unseen.foods) for key, flow in unseen.flows.items()}
    assert np.mean([names[np.argmax(titles @ each.vector)] == unseen.titles[key] for key, each in dishes.items()]) > 0.8
    assert (
        np.mean([np.argmax(each.weights[:3]) == np.argmax(unseen.flows[key].grams) for key, each in dishes.items()])
        > 0.8
    )


def test_numpy_computes_what_torch_does(corpus):
    corpus = titled(corpus)
    recipes = list(corpus.flows)[:20]
    network = dish.build_dish(corpus, recipes, SETTINGS).eval()
    for weights in network.parameters():
        weights.data = torch.linspace(-0.5, 0.5, weights.numel()).view_as(weights).half().float()
    network.vectors.gates.data[0] = 0
    model = network.export()
    network.vectors.table.data = torch.tensor(model.table)
    expected = [model.dish(corpus.flows[key], corpus.foods).vector for key in recipes]
    expected += [model.title_vector(corpus.titles[key]) for key in recipes]
    np.testing.assert_allclose(network.vectors().detach(), expected, atol=1e-4)


def test_a_swap_moves_the_dish_more_where_there_is_more_of_the_food(model, corpus):
    flow = replace(next(iter(corpus.flows.values())), foods=("red_onion", "red_oil", "red_herb"))
    present, other = model.vectors(["red_onion", "wild_cheese"], corpus.foods)
    much, little = (
        swap_effects(model.dish(replace(flow, grams=grams), corpus.foods), 0, present, np.array([present, other]))[0]
        for grams in ((500.0, 20, 5), (5.0, 20, 500))
    )
    assert much[0] == pytest.approx(0, abs=1e-5) and much[1] > little[1] > 0


def test_a_warm_start_needs_many_titles_and_is_kept_if_it_cannot_be_beaten(model, corpus, monkeypatch):
    with pytest.raises(TooFewRecipesError):
        dish.train_dish(titled(corpus), SETTINGS, start=model)
    monkeypatch.setattr(dish, "FEWEST_FOR_A_WARM_START", 10)
    again = dish.train_dish(titled(corpus), replace(SETTINGS, epochs=1, learning_rate=1e-12), start=model)
    assert again.record.best_epoch == 0 and again.arrays is model.arrays
