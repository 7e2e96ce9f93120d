"""The grams of each ingredient, and the servings, nutrients and times of the dish."""

from kg.core.flow import Flow
from kg.foods.knowledge import Knowledge


def with_quantities(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow unchanged: this part is not written yet."""
    return flow
