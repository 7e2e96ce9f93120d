import random

import pytest
import torch

from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from embed.flow.settings import EatPimSettings, TrainingSettings
from embed.pykeen.training import train_vectors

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
    facts = {f"{style}_{kind}": FoodFacts((style, kind), (kind,)) for style in styles for kind in KINDS}
    triples = [(key, "match", f"class:{fact.kinds[0]}") for key, fact in facts.items()]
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
def train():
    """Trains a small model of a layout, and returns its vectors and its record."""

    def small(corpus, layout="flow", validate=None, start=None, checkpoint=None, progress=None, **chosen):
        kind, rate = (EatPimSettings, 0.1) if layout == "eatpim" else (TrainingSettings, 0.03)
        usual = {"dimension": 32, "epochs": 3, "negatives": 16, "learning_rate": rate, "device": "cpu"}
        return train_vectors(corpus, layout, kind(**usual | chosen), validate, start, checkpoint, progress)

    return small


@pytest.fixture(scope="session")
def models(corpus, train):
    return {layout: train(corpus, layout)[0] for layout in ("flow", "eatpim")}
