from dataclasses import replace

import numpy as np
import pytest
import torch

from embed.common.arrays import best, best_of_each, unit
from embed.rank.cooccurrence import DIMENSION, learn_cooccurrence
from embed.rank.fitting import Blend, fit
from embed.rank.lists import WIDTH, Lists, draw
from embed.rank.settings import FitSettings
from embed.rank.swaps import SIGNALS, SwapCounts, SwapEvidence, Swaps, SwapTerm

SETTINGS = FitSettings(hidden=(8,), epochs=4, rate=0.02)


@pytest.fixture(scope="module")
def lists():
    """The first signal tells the answer, the second is noise, and the third never varies."""
    signals = np.random.default_rng(0).normal(3, 2, (600, WIDTH, 3))
    signals[:, 0, 0] += 8
    signals[..., 2] = 0
    return Lists(
        ("telling", "noise", "still"),
        signals.astype(np.float16),
        np.ones((600, WIDTH), np.float32),
        np.arange(600) < 100,
    )


@pytest.fixture(scope="module")
def fitted(lists):
    return fit(lists, SETTINGS)


def test_numpy_scores_as_torch_does(lists, fitted):
    signals = lists.signals[:5].astype(np.float32)
    in_torch = Blend(lists, SETTINGS, fitted.network)(torch.from_numpy(signals)).detach().numpy()
    assert fitted.network.score(signals) == pytest.approx(in_torch, abs=1e-4)


def test_it_learns_the_telling_signal_alone(lists, fitted):
    assert fitted.mrr > 0.9
    assert fit(lists.without(["telling"]), SETTINGS).mrr < 0.2
    assert not fitted.network.layers[0][0][2].any()


def test_a_start_that_training_cannot_beat_is_kept(lists, fitted):
    misleading = lists.signals.copy()
    misleading[100:] *= -1
    assert (
        fit(replace(lists, signals=misleading), replace(SETTINGS, rate=1.0), start=fitted.network).network
        is fitted.network
    )


@pytest.mark.parametrize(("size", "answer"), [(1, 0), (20, 19), (200, 0), (200, 150)])
def test_a_list_stands_for_its_whole_shortlist(size, answer):
    positions, stands_for = draw(size, answer, np.random.default_rng(0))
    real = positions[stands_for > 0]
    assert (real[0], len(set(real)), stands_for.sum()) == (answer, len(real), pytest.approx(size))


def test_ties_keep_their_order():
    assert best(np.array([1.0, 2, 1, 2, 1]), 3).tolist() == [1, 3, 0]


def test_foods_that_share_recipes_get_like_vectors_and_a_new_one_joins_them():
    recipes = [{"flour", "sugar", "egg"}, {"rice", "soy", "ginger"}] * 10
    company = learn_cooccurrence(recipes).extended([{"mirin", "rice", "soy"}, {"flour", "egg"}] * 10)
    flour, sugar, ginger, mirin = unit(company.of(["flour", "sugar", "ginger", "mirin"]))
    assert flour @ sugar > 0.9 > 0.1 > flour @ ginger
    assert mirin @ ginger > 0.9


def test_counts_at_each_level_and_through_a_neighbour():
    pecan, walnut, black, hazel = (
        SwapTerm(name, food, food, "nut", food)
        for name, food in [("pecan",) * 2, ("walnut",) * 2, ("black walnut", "walnut"), ("hazel",) * 2]
    )
    dish = np.zeros(DIMENSION)
    swaps = Swaps.of([(pecan, walnut, dish, True)] * 2 + [(walnut, hazel, dish, True), (pecan, hazel, dish, False)])
    evidence = SwapEvidence(SwapCounts(swaps, [walnut, black, hazel], learn_cooccurrence([])), pecan, dish)
    counts = dict(zip(SIGNALS, np.expm1(evidence.signals(np.arange(3))).T.round().tolist(), strict=True))
    assert (counts["name to name"], counts["food to food"], counts["rejected"]) == ([2, 0, 0], [2, 2, 0], [0, 0, 1])
    assert counts["in two hops"][2] > 0


def test_a_network_gives_no_weight_to_a_signal_that_it_never_learned(lists, fitted):
    signals = lists.signals[:5].astype(np.float32)
    wider = fitted.network.widened(("telling", "new", "noise", "still"))
    assert wider.score(np.insert(signals, 1, 7, axis=2)) == pytest.approx(fitted.network.score(signals), abs=1e-5)


@pytest.mark.parametrize("count", [1, 3, 50])
def test_the_best_of_each_row_are_those_of_a_full_sort(count):
    scores = np.random.default_rng(0).choice([-np.inf, 0, 1, 2, 3], (40, 20))
    expected = [[place for place in best(row, count) if row[place] > -np.inf] for row in scores]
    assert list(best_of_each(scores, count)) == expected
