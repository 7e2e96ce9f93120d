"""The flow model under stock PyKEEN: a triples factory, the models, a loss and a sampler. These names are public."""

import os

from platformdirs import user_cache_path

# PyKEEN makes five empty folders when it is imported, by default in the user's home.
os.environ.setdefault("PYKEEN_HOME", str(user_cache_path("cookgraph") / "pykeen"))

from embed.pykeen.factory import FlowLabels, FlowTriplesFactory
from embed.pykeen.models import (
    EatPimLoss,
    EatPimModel,
    FlowInteraction,
    FlowModel,
    FlowNegativeSampler,
    WeightedFlowModel,
)

__all__ = [
    "EatPimLoss",
    "EatPimModel",
    "FlowInteraction",
    "FlowLabels",
    "FlowModel",
    "FlowNegativeSampler",
    "FlowTriplesFactory",
    "WeightedFlowModel",
]
