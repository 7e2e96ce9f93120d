"""What follows from the shape of a flow alone."""

import zlib
from dataclasses import replace
from functools import reduce
from operator import or_

from embed.common.arrays import numbered
from embed.flow.corpus import FlowGraph


def node_weights(flow: FlowGraph) -> list[float]:
    """Each node's share in the output under Algorithm 1.

    The paper's recursion (the mean of the inputs, plus the action's vector) is linear. So the output has weight 1,
    each node passes its weight to its inputs in equal shares, and the output vector is the weighted sum of the leaves'
    vectors and of the actions' vectors.
    """
    leaves = len(flow.foods) + len(flow.equipment)
    weights = [0.0] * (leaves + len(flow.actions) - 1) + [1.0]
    for action in reversed(range(len(flow.actions))):
        inputs = flow.inputs[action]
        for node in inputs:
            weights[node] += weights[leaves + action] / len(inputs)
    return weights


def consumers(flow: FlowGraph) -> list[list[int]]:
    """For each node, the actions that take it, in order. Actions are counted from 0."""
    taken: list[list[int]] = [[] for _ in range(len(flow.foods) + len(flow.equipment) + len(flow.actions))]
    for action, inputs in enumerate(flow.inputs):
        for node in inputs:
            taken[node].append(action)
    return taken


def paths(flow: FlowGraph) -> list[list[int]]:
    """For each food, the actions on its way to the output. Where the way forks, it takes the earlier branch."""
    taken, leaves = consumers(flow), len(flow.foods) + len(flow.equipment)
    found = []
    for node in range(len(flow.foods)):
        path = []
        while taken[node]:
            path.append(taken[node][0])
            node = leaves + path[-1]
        found.append(path)
    return found


def contents(flow: FlowGraph) -> list[int]:
    """For each node, a bit for each food that is in it."""
    inside = [1 << food for food in range(len(flow.foods))] + [0] * len(flow.equipment)
    for inputs in flow.inputs:
        inside.append(reduce(or_, (inside[node] for node in inputs), 0))
    return inside


def meetings(flow: FlowGraph) -> list[int]:
    """For each food, how many actions of its path come before the one in which it meets another food."""
    inside, leaves = contents(flow), len(flow.foods) + len(flow.equipment)
    return [
        next((steps for steps, action in enumerate(path) if inside[leaves + action] != 1 << food), len(path))
        for food, path in enumerate(paths(flow))
    ]


def with_distinct_foods(flow: FlowGraph) -> FlowGraph:
    """The flow in which a food that is listed twice is one leaf, used twice. Hiding that leaf hides the food."""
    numbers = numbered(flow.foods)
    fewer = len(flow.foods) - len(numbers)
    if not fewer:
        return flow
    moved = [numbers[food] for food in flow.foods]
    inputs = tuple(
        tuple(sorted({moved[node] if node < len(moved) else node - fewer for node in nodes})) for nodes in flow.inputs
    )
    kept = [flow.foods.index(food) for food in numbers]
    lines = {name: getattr(flow, name) for name in ("grams", "amounts", "units")}
    lines = {name: tuple(values[leaf] for leaf in kept) for name, values in lines.items() if values}
    return replace(flow, foods=tuple(numbers), inputs=inputs, **lines)


def fingerprint(flow: FlowGraph) -> int:
    """A 32-bit number that changes when the flow does."""
    return zlib.crc32(
        repr((flow.foods, flow.equipment, flow.actions, [sorted(nodes) for nodes in flow.inputs])).encode()
    )
