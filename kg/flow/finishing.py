"""Adds to a flow all that can be read off its graph and its text."""

from kg.core.flow import Flow
from kg.flow.jobs import with_jobs
from kg.flow.quantities import with_nutrition, with_quantities
from kg.flow.timing import with_timing
from kg.foods.knowledge import Knowledge


def finished(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with its weights, times, temperatures, nutrients and jobs."""
    for add in (with_quantities, with_timing, with_nutrition, with_jobs):
        flow = add(flow, knowledge)
    return flow
