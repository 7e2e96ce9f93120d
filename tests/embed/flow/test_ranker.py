"""The signals of a swap, and the network that joins them."""

import numpy as np
import pytest

from embed.common.arrays import best, best_of_each
from embed.flow.settings import RankerSettings
from embed.rank.fitting import fit_layers
from embed.rank.scorer import SIGNALS


def test_the_network_learns_the_telling_signal_and_gives_no_weight_to_a_still_one():
    signals = np.random.default_rng(0).normal(3, 2, (600, 20, len(SIGNALS)))
    signals[:, 0, 0] += 8
    signals[..., 2] = 0
    layers, scores = fit_layers(signals, np.ones((600, 20), np.float32), RankerSettings(rate=0.02))
    assert scores["mrr"] > 0.9 > 0.3 > scores["popularity_mrr"]
    assert not layers[0][0][2].any()


def test_ties_keep_their_order():
    assert best(np.array([1.0, 2, 1, 2, 1]), 3).tolist() == [1, 3, 0]


@pytest.mark.parametrize("count", [1, 3, 50])
def test_the_best_of_each_row_are_those_of_a_full_sort(count):
    scores = np.random.default_rng(0).choice([-np.inf, 0, 1, 2, 3], (40, 20))
    expected = [[place for place in best(row, count) if row[place] > -np.inf] for row in scores]
    assert list(best_of_each(scores, count)) == expected
