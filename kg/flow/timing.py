"""The minutes and degrees of each action."""

from kg.core.flow import Flow
from kg.foods.knowledge import Knowledge


def with_timing(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow unchanged: this part is not written yet."""
    return flow
