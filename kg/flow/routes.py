"""Where each ingredient goes: the actions that it passes through, and what it is among at each."""

from kg.core.flow import Action, Flow


def contents(flow: Flow) -> dict[str, frozenset[str]]:
    """By node id, the ids of the ingredients inside it. Equipment holds none."""
    inside = {ingredient.id: frozenset([ingredient.id]) for ingredient in flow.ingredients}
    inside |= {tool.id: frozenset() for tool in flow.equipment}
    for action in flow.actions:
        inside[action.id] = frozenset().union(*(inside[node] for node in action.inputs))
    return inside


def first_joins(flow: Flow) -> dict[str, str]:
    """Return, by ingredient id, the first action at which it is together with another ingredient."""
    alone = {ingredient.id: ingredient.id for ingredient in flow.ingredients}
    mixed: set[str] = set()
    joins: dict[str, str] = {}
    for action in flow.actions:
        single = {alone[node] for node in action.inputs if node in alone}
        if len(single) > 1 or not mixed.isdisjoint(action.inputs):
            mixed.add(action.id)
            for ingredient in sorted(single):
                joins.setdefault(ingredient, action.id)
        elif single:
            alone[action.id] = single.pop()
    return joins


def newcomers(action: Action, ingredient: str, inside: dict[str, frozenset[str]]) -> frozenset[str]:
    """The ingredients that `ingredient` meets at `action`, and was not with in any of its inputs."""
    return inside[action.id].difference(*(inside[node] for node in action.inputs if ingredient in inside[node]))
