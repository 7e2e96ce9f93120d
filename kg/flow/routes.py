"""Where each ingredient goes: the actions that it passes through, and what it is among at each."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from kg.core.flow import Flow, Ingredient


def content_bits(flow: Flow, *, whole_inputs: bool = False) -> dict[str, int]:
    """By node id, a bit for each ingredient that flows in; unless `whole_inputs`, only for those that it holds."""
    inside = {each.id: 1 << n for n, each in enumerate(flow.ingredients)} | {tool.id: 0 for tool in flow.equipment}
    for action in flow.actions:
        nodes = action.inputs if whole_inputs or action.holds is None else action.holds
        inside[action.id] = reduce(or_, map(inside.__getitem__, nodes), 0)
    return inside


def contents(flow: Flow) -> dict[str, frozenset[str]]:
    """The same as `content_bits`, with the ids of the ingredients."""
    return {node: frozenset(each.id for each in members(flow, bits)) for node, bits in content_bits(flow).items()}


def members(flow: Flow, bits: int) -> Iterator[Ingredient]:
    while bits:
        lowest = bits & -bits
        yield flow.ingredients[lowest.bit_length() - 1]
        bits ^= lowest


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
        inside, upstream = content_bits(flow), content_bits(flow, whole_inputs=True)
        yield from ((a.id, each.id) for a in flow.actions for each in members(flow, upstream[a.id] & ~inside[a.id]))
