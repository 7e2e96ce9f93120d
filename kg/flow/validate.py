"""Checks a flow against EaT-PIM's Definition 1."""

from collections import Counter

from kg.core.flow import Flow


def faults(flow: Flow) -> list[str]:
    """What keeps `flow` from being a flow graph; nothing when it is one.

    Two of the definition's four conditions hold by construction: a node has one action, and a leaf has no inputs.
    Inputs that come before their use rule out cycles. Then every node reaches the last one if all others are used.
    """
    if not flow.actions:
        return ["there is no action, and so no output"]
    leaves = [leaf.id for leaf in flow.ingredients] + [leaf.id for leaf in flow.equipment]
    nodes = leaves + [action.id for action in flow.actions]
    found = [f"{node} names {count} nodes" for node, count in Counter(nodes).items() if count > 1]
    earlier = set(leaves)
    for action in flow.actions:
        if not action.inputs:
            found.append(f"{action.id} has no input")
        if len(set(action.inputs)) < len(action.inputs):
            found.append(f"{action.id} takes an input twice")
        found += [
            f"{action.id} takes {node}, which is no earlier node" for node in action.inputs if node not in earlier
        ]
        earlier.add(action.id)
    used = {node for action in flow.actions for node in action.inputs}
    return found + [f"{node} does not reach the output" for node in nodes[:-1] if node not in used]
