"""What each ingredient does in its recipe."""

from kg.core.flow import Flow
from kg.foods.knowledge import Knowledge


def with_jobs(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow unchanged: this part is not written yet."""
    return flow
