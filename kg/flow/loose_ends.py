"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_right
from collections.abc import Callable

from kg.flow.draft import Draft, Node
from kg.flow.pantry import Pantry
from kg.foods.food import Food
from kg.foods.knowledge import Knowledge
from kg.text.step_words import Manner, StepWords

_ALIKE = 0.5
"""The least wpath similarity at which an unlisted food of a step is taken for a listed one."""
_MOST_COMPARED = 20


def place_unnamed(draft: Draft, pantry: Pantry, knowledge: Knowledge, vocabulary: StepWords) -> list[Food]:
    """Attach each ingredient that no step has named, and mark it as inferred."""
    nodes = [node for node in draft.nodes if node.clause and node.has_food]
    lacking = [(node, food) for node in nodes for food in node.lacks if food][:_MOST_COMPARED]
    vague = next((node for node in nodes if None in node.lacks), None)
    seasoning = next((node for node in nodes if node.action == "season"), None)
    entry = {source: node for node in reversed(nodes) for source in node.inputs}
    previous = None
    for index, prepared in enumerate(pantry.prepared):
        if index not in pantry.unused:
            previous = entry.get(prepared.node, previous)
            continue
        draft.inferred.add(index)
        food, kinds = draft.ingredients[index].food, pantry.listing.listed[index].kinds
        likeness = [(knowledge.similarity(food, other), node) for node, other in lacking]
        best = max(likeness, key=lambda pair: pair[0], default=None)
        is_seasoning = not kinds.isdisjoint(vocabulary.mixture_kinds["seasoning"].made_with)
        node = best[1] if best and best[0] >= _ALIKE else (seasoning if is_seasoning else None) or vague
        if node := node or (nodes[-1] if nodes else None):
            node.inputs.append(prepared.node)
    return []


def join_branches(draft: Draft, vocabulary: StepWords) -> None:
    """Lead each result that nothing took into a later action: the paper's third way to join steps."""
    actions = vocabulary.actions
    stated = [node for node in draft.nodes if node.clause and node.has_food]
    adding = _Later(stated, lambda node: vocabulary.manner(node.action) is Manner.ADDS)
    lacking = _Later(stated, lambda node: bool(node.lacks))
    baking = _Later(stated, lambda node: actions.is_a(node.action, "bake") or actions.is_a(node.action, "grill"))
    heating = _Later(stated, lambda node: actions.is_a(node.action, "heat"))
    moving = _Later(stated, lambda node: actions.is_a(node.action, "move"))
    anything = _Later(stated, lambda _: True)
    for loose in draft.loose_ends():
        if loose.has_food:
            choices = [lacking, adding, anything]
        else:
            is_heat = loose.action in ("preheat", "heat", "light", "adjust")
            choices = [baking, heating, anything] if is_heat else [moving, baking, anything]
        if node := next(filter(None, (choice.after(loose) for choice in choices)), None):
            node.inputs.append(loose.id)


class _Later:
    """The actions of some sort, searchable by position."""

    def __init__(self, nodes: list[Node], wanted: Callable[[Node], bool]) -> None:
        self._nodes = [node for node in nodes if wanted(node)]

    def after(self, node: Node) -> Node | None:
        index = bisect_right(self._nodes, _position(node), key=_position)
        return self._nodes[index] if index < len(self._nodes) else None


def _position(node: Node) -> int:
    return int(node.id[1:])
