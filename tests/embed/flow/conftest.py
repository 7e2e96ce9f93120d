import random

import pytest
import torch

from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from embed.flow.learn.eatpim import train_eatpim
from embed.flow.learn.slot import train_slot
from embed.flow.settings import EatPimSettings, SlotSettings

KINDS = {"onion": "chop", "oil": "heat", "cheese": "grate", "herb": "tear"}
STYLES = ("red", "white", "wild", "young", "smoked", "sweet")


def kitchen(count, styles=STYLES, seed=0):
    """Recipes with a food of each kind. A food's first action tells its kind, and its companions tell its style."""
    draw = random.Random(seed)
    flows = {}
    for number in range(count):
        style = draw.choice(styles)
        kinds = draw.sample(list(KINDS), 3)
        foods = tuple(f"{style if draw.random() < 0.9 else draw.choice(styles)}_{kind}" for kind in kinds)
        actions = (*(KINDS[kind] for kind in kinds), "mix", "serve")
        flows[f"{styles[0]}-{number}"] = FlowGraph(foods, ("pan",), actions, ((0,), (1,), (2,), (3, 4, 5), (6, 7)))
    facts = {
        f"{style}_{kind}": FoodFacts((style, kind), (f"class:{kind}", "class:food"))
        for style in styles
        for kind in KINDS
    }
    triples = [(key, "match", fact.classes[0]) for key, fact in facts.items()]
    return Corpus(flows, facts, triples + [(f"class:{kind}", "subClassOf", "class:food") for kind in KINDS])


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def make_corpus():
    return kitchen


@pytest.fixture(scope="session")
def corpus():
    return kitchen(150)


@pytest.fixture(scope="session")
def trainers():
    return {
        "eatpim": (train_eatpim, EatPimSettings(dimension=32, epochs=4, negatives=16, device="cpu")),
        "slot": (
            train_slot,
            SlotSettings(dimension=16, heads=2, epochs=4, batch_size=16, learning_rate=0.02, device="cpu"),
        ),
    }


@pytest.fixture(scope="session")
def models(corpus, trainers):
    return {name: train(corpus, settings) for name, (train, settings) in trainers.items()}
