"""A small made-up kitchen, in which only a memory can tell what has happened to a food."""

import numpy as np
import pytest
import torch

from embed.prn.batches import Batcher
from embed.prn.data import EncodedRecipes, Procedure
from embed.prn.networks import NETWORKS
from embed.prn.settings import NetworkSettings
from embed.prn.state_task import state_accuracy, state_loss
from embed.prn.states import traces
from embed.prn.training import StateExamples, train

pytestmark = pytest.mark.slow

WORDS = ("the", "chop", "fry", "boil", "onion", "leek", "carrot", "rice", "egg", "pear")
SETTINGS = NetworkSettings(
    filters=4, units=12, item_layers=(4,), dropout=0, learning_rate=0.02, addressed=True, states=4, epochs=5
)


def recipe(random):
    """Each step does one thing to one of three foods, which then stays as it is. A verb's number is its state's."""
    foods, now = random.choice(range(4, len(WORDS)), 3, replace=False).tolist(), [0, 0, 0]
    steps, states, acted_on = [], [], []
    for slot, verb in zip(random.integers(3, size=4).tolist(), random.integers(1, 4, size=4).tolist(), strict=True):
        now[slot] = verb
        steps.append((verb, 0, foods[slot]))
        states.append(tuple(now))
        acted_on.append(tuple(each == slot for each in range(3)))
    return Procedure(tuple(steps), tuple((food,) for food in foods), states=tuple(states), acted_on=tuple(acted_on))


@pytest.fixture(scope="module")
def library():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(len(WORDS), 6)).astype(np.float32)
    return EncodedRecipes(tuple(recipe(random) for _ in range(420)), WORDS, vectors, np.zeros((1, 1), np.float32))


def trained(kind, library):
    states = StateExamples(library.procedures[:320], library.procedures[320:360])
    return train(kind, library, lambda random: [], [], SETTINGS, states=states)[0]


def batcher(library):
    return Batcher.of(library, SETTINGS, torch.device("cpu"))


@pytest.fixture(scope="module")
def prn(library):
    return trained("prn", library)


def test_a_task_that_needs_state_is_learned_with_memory_and_not_without(prn, library):
    test = library.procedures[360:]
    assert state_accuracy(prn, batcher(library), test) > 0.97
    assert state_accuracy(trained("bidaf-static", library), batcher(library), test) < 0.8


def test_a_step_moves_the_slot_that_it_names_more_than_the_others(prn, library):
    named, others = [], []
    for procedure, trace in zip(library.procedures, traces(prn, library), strict=True):
        moved, acted_on = np.linalg.norm(np.diff(trace.states, axis=0), axis=-1)[1:], np.array(procedure.acted_on)[1:]
        named += moved[acted_on].tolist()
        others += moved[~acted_on].tolist()
    assert np.mean(named) > 1.5 * np.mean(others)


def test_every_weight_of_the_memory_gets_a_gradient(library):
    torch.manual_seed(0)
    network = NETWORKS["prn"](SETTINGS, 6, 1)
    state_loss(network, batcher(library), library.procedures[:8]).backward()
    parts = (network.step_reader, network.slot_reader, network.memory)
    assert all(weights.grad.abs().max() > 0 for part in parts for weights in part.parameters())
