"""A flow as a metro map: one row for each action, in order, and one lane for each mixture that is under way.

Rows keep the picture narrow however long the recipe is, and no two labels can collide.
"""

from collections import Counter
from typing import NamedTuple

from kg.core.flow import Action, Flow, Ingredient, node_order
from kg.drawing import captions
from kg.flow.routes import contents


class IngredientEntry(NamedTuple):
    """An ingredient where it goes in."""

    ingredient: Ingredient
    caption: str
    preparation: tuple[Action, ...]
    """What its own line asks for, such as dicing. These actions get no row."""


class MapRow(NamedTuple):
    """An action, with what enters it and what passes it by."""

    action: Action
    step: int | None
    """The step that starts in this row, if one does."""
    entries: tuple[IngredientEntry, ...]
    tools: tuple[tuple[str, str], ...]
    """Node ids and names."""
    remarks: list[str]
    has_food: bool
    """False for preheating and the like. That gets no line: its equipment is named again where it is used."""
    lane: int
    sources: tuple[tuple[str, int], ...]
    """The earlier results that it takes, and their lanes."""
    above: frozenset[int]
    """The lanes in use when the row begins."""
    below: frozenset[int]
    """The lanes in use when it ends."""


def rows(flow: Flow) -> list[MapRow]:
    """Return the rows of `flow`, from top to bottom."""
    entries = _entries(flow)
    inside = contents(flow)
    tools = _tools(flow, inside)
    actions = [action for action in flow.actions if action.id not in entries]
    last_use = {node: action.id for action in actions for node in action.inputs}
    lanes: dict[str, int] = {}
    entered: set[str] = set()
    laid: list[MapRow] = []
    step = None
    for action in actions:
        above = frozenset(lanes.values())
        sources = tuple((node, lanes[node]) for node in action.inputs if node in lanes)
        ended = [lanes.pop(node) for node, _ in sources if last_use[node] == action.id]
        lane = min(ended or set(range(len(above) + 1)) - above)
        if action.id in last_use and inside[action.id]:
            lanes[action.id] = lane
        entering = sorted(
            (entries[node] for node in action.inputs if node in entries),
            key=lambda each: node_order(each.ingredient.id),
        )
        laid.append(
            MapRow(
                action=action,
                step=action.step if action.step != step else None,
                entries=tuple(_entering(entry, entered) for entry in entering),
                tools=tuple(tools[action.id].items()),
                remarks=captions.remarks(flow, action),
                has_food=bool(inside[action.id]),
                lane=lane,
                sources=sources,
                above=above,
                below=frozenset(lanes.values()),
            )
        )
        step = step if action.step is None else action.step
    return laid


def _entries(flow: Flow) -> dict[str, IngredientEntry]:
    """By node id: every ingredient, and every result that is only one ingredient prepared as its line says."""
    names = captions.leaf_captions(flow)
    entries = {ingredient.id: IngredientEntry(ingredient, names[ingredient.id], ()) for ingredient in flow.ingredients}
    uses = Counter(node for action in flow.actions for node in action.inputs)
    for action in flow.actions[:-1]:
        source = entries.get(action.inputs[0]) if len(action.inputs) == 1 else None
        if source and action.step is None and uses[action.inputs[0]] == 1:
            entries[action.id] = source._replace(preparation=(*source.preparation, action))
    return entries


def _tools(flow: Flow, inside: dict[str, frozenset[str]]) -> dict[str, dict[str, str]]:
    """By node id, the equipment that it takes, directly or after that was made ready."""
    tools = {tool.id: {tool.id: captions.printable(tool.name)} for tool in flow.equipment}
    for action in flow.actions:
        tools[action.id] = dict(tool for node in action.inputs if not inside[node] for tool in tools[node].items())
    return tools


def _entering(entry: IngredientEntry, entered: set[str]) -> IngredientEntry:
    """The whole line the first time; after that only the food, so that nobody measures it out twice."""
    ingredient = entry.ingredient
    if ingredient.id in entered:
        return IngredientEntry(ingredient, captions.printable(f"{ingredient.food.name} (from above)"), ())
    entered.add(ingredient.id)
    return entry
