"""What follows from the shape of a flow alone."""

import zlib

import numpy as np

from embed.common.arrays import Floats, numbered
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


def path_matrix(flow: FlowGraph) -> Floats:
    """The (foods, actions) matrix with a 1 for each action on a food's path."""
    matrix = np.zeros((len(flow.foods), len(flow.actions)))
    for food, path in enumerate(paths(flow)):
        matrix[food, path] = 1
    return matrix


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
    return FlowGraph(tuple(numbers), flow.equipment, flow.actions, inputs)


def fingerprint(flow: FlowGraph) -> int:
    """A 32-bit number that changes when the flow does."""
    return zlib.crc32(
        repr((flow.foods, flow.equipment, flow.actions, [sorted(nodes) for nodes in flow.inputs])).encode()
    )
