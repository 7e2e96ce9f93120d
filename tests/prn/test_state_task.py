"""A small made-up kitchen, in which only a memory can tell what has happened to a food."""

import numpy as np
import pytest
import torch

from embed.prn.data import NO_ITEMS, Procedure, WordVectors
from embed.prn.networks import NETWORKS, state_loss, state_marks, traces
from embed.prn.settings import NetworkSettings
from embed.prn.training import Lessons, train

pytestmark = pytest.mark.slow

WORDS = ("the", "chop", "fry", "boil", "onion", "leek", "carrot", "rice", "egg", "pear")
VECTORS = WordVectors({word: row for row, word in enumerate(WORDS)}, np.random.default_rng(0).normal(size=(10, 6)))
SETTINGS = NetworkSettings(
    filters=4, units=12, item_layers=(4,), dropout=0, learning_rate=0.02, addressed=True, states=4, epochs=5
)


def recipe(random):
    """Each step does one thing to one of three foods, which then stays as it is. A verb's number is its state's."""
    foods, now = random.choice(range(4, len(WORDS)), 3, replace=False).tolist(), [0, 0, 0]
    steps, states, acted_on = [], [], []
    for slot, verb in zip(random.integers(3, size=4).tolist(), random.integers(1, 4, size=4).tolist(), strict=True):
        now[slot] = verb
        steps.append(f"{WORDS[verb]} the {WORDS[foods[slot]]}")
        states.append(tuple(now))
        acted_on.append(tuple(each == slot for each in range(3)))
    return Procedure(steps, [WORDS[food] for food in foods], states=states, acted_on=acted_on)


@pytest.fixture(scope="module")
def recipes():
    random = np.random.default_rng(0)
    return [recipe(random) for _ in range(420)]


def trained(kind, recipes):
    return train(kind, SETTINGS, VECTORS, Lessons(NO_ITEMS, states=recipes[:320], validation_states=recipes[320:360]))[
        0
    ]


@pytest.fixture(scope="module")
def prn(recipes):
    return trained("prn", recipes)


def test_a_task_that_needs_state_is_learned_with_memory_and_not_without(prn, recipes):
    test = recipes[360:]
    assert np.concatenate(state_marks(prn, test)).mean() > 0.97
    assert np.concatenate(state_marks(trained("bidaf-static", recipes), test)).mean() < 0.8


def test_a_step_moves_the_slot_that_it_names_more_than_the_others(prn, recipes):
    named, others = [], []
    for procedure, trace in traces(prn, recipes):
        moved, acted_on = np.linalg.norm(np.diff(trace.states, axis=0), axis=-1)[1:], np.array(procedure.acted_on)[1:]
        named += moved[acted_on].tolist()
        others += moved[~acted_on].tolist()
    assert np.mean(named) > 1.5 * np.mean(others)


def test_every_weight_of_the_memory_gets_a_gradient(recipes):
    torch.manual_seed(0)
    network = NETWORKS["prn"](SETTINGS, VECTORS, 1)
    state_loss(network, recipes[:8]).backward()
    parts = (network.step_reader, network.slot_reader, network.memory)
    assert all(weights.grad.abs().max() > 0 for part in parts for weights in part.parameters())
