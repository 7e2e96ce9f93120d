"""Where each ingredient goes: the actions that it passes through, and what it is among at each."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_
from typing import TypeVar

from kg.core.flow import Flow

_Ingredients = TypeVar("_Ingredients", frozenset[str], int)


def contents(flow: Flow) -> dict[str, frozenset[str]]:
    """By node id, the ids of the ingredients inside it: all that flows in, or what it says it holds."""
    return _carried(flow, lambda place: frozenset([flow.ingredients[place].id]), frozenset[str]())


def content_bits(flow: Flow) -> dict[str, int]:
    """The same as `contents`, with bit n of an integer for the nth ingredient."""
    return _carried(flow, lambda place: 1 << place, 0)


def _carried(flow: Flow, alone: Callable[[int], _Ingredients], nothing: _Ingredients) -> dict[str, _Ingredients]:
    inside = {ingredient.id: alone(place) for place, ingredient in enumerate(flow.ingredients)}
    inside |= {tool.id: nothing for tool in flow.equipment}
    for action in flow.actions:
        nodes = action.inputs if action.holds is None else action.holds
        inside[action.id] = reduce(or_, map(inside.__getitem__, nodes), nothing)
    return inside


def first_joins(flow: Flow) -> dict[str, str]:
    """Return, by ingredient id, the first action at which it is together with another ingredient."""
    inside, joins = content_bits(flow), dict[str, str]()
    for action in flow.actions:
        if (held := inside[action.id]).bit_count() > 1:
            for node in action.inputs:
                if (brought := inside[node] & held).bit_count() == 1:
                    joins.setdefault(flow.ingredients[brought.bit_length() - 1].id, action.id)
    return joins


def left_behind(flow: Flow) -> Iterator[tuple[str, str]]:
    """Yield each action with each ingredient that has a path to it but is not in it, as when a pan is used again."""
    if any(action.holds is not None for action in flow.actions):
        inside, upstream = contents(flow), {each.id: frozenset([each.id]) for each in flow.ingredients}
        for action in flow.actions:
            upstream[action.id] = frozenset[str]().union(*(upstream.get(node, ()) for node in action.inputs))
            yield from ((action.id, node) for node in sorted(upstream[action.id] - inside[action.id]))
