"""Adds to a flow all that can be read off its graph and its text."""

from kg.core.flow import Flow
from kg.flow.jobs import with_jobs
from kg.flow.quantities import with_quantities
from kg.flow.timing import with_timing
from kg.foods.knowledge import Knowledge


def finished(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its times, temperatures, weights, nutrients and jobs."""
    return with_jobs(with_quantities(with_timing(flow, knowledge), knowledge), knowledge)
