"""Flows for stock PyKEEN: a triples factory, two models, a loss and a negative sampler. These names are public."""

from embed.flow import learn as learn  # It chooses PyKEEN's home folder, so it comes before PyKEEN is imported.
from embed.pykeen.factory import FlowLabels, FlowTriplesFactory
from embed.pykeen.interaction import AggregatingInteraction
from embed.pykeen.models import EatPimLoss, EatPimModel, WeightedFlowModel
from embed.pykeen.sampler import FlowNegativeSampler

__all__ = [
    "AggregatingInteraction",
    "EatPimLoss",
    "EatPimModel",
    "FlowLabels",
    "FlowNegativeSampler",
    "FlowTriplesFactory",
    "WeightedFlowModel",
]
