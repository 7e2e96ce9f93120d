"""A flow as a metro map: one row for each action, in order, and one lane for each mixture that is under way.

Rows keep the picture narrow however long the recipe is, and no two labels can collide.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kg.core import Action, Flow, Ingredient, node_order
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
    entries: list[IngredientEntry]
    tools: dict[str, str]
    """Their names by node id."""
    remarks: list[str]
    has_food: bool
    """False for preheating and the like. That gets no line: its equipment is named again where it is used."""
    lane: int
    sources: list[tuple[str, int]]
    """The earlier results that it takes, and their lanes."""
    above: set[int]
    below: set[int]
    """The lanes in use when the row begins, and when it ends."""


def rows(flow: Flow) -> Iterator[MapRow]:
    """Yield the rows of `flow`, from top to bottom."""
    entries, inside = _entries(flow), contents(flow)
    tools = {tool.id: {tool.id: captions.printable(tool.name)} for tool in flow.equipment}
    actions = [action for action in flow.actions if action.id not in entries]
    last_use = {node: action.id for action in actions for node in action.inputs}
    lanes: dict[str, int] = {}
    entered: set[str] = set()
    step = None
    for action in actions:
        tools[action.id] = dict(tool for node in action.inputs if not inside[node] for tool in tools[node].items())
        above, sources = set(lanes.values()), [(node, lanes[node]) for node in action.inputs if node in lanes]
        ended = [lanes.pop(node) for node, _ in sources if last_use[node] == action.id]
        lane = min(ended or set(range(len(above) + 1)) - above)
        if action.id in last_use and inside[action.id]:
            lanes[action.id] = lane
        entering = [entries[node] for node in action.inputs if node in entries]
        entering.sort(key=lambda entry: node_order(entry.ingredient.id))
        yield MapRow(
            action=action,
            step=action.step if action.step != step else None,
            entries=[_entering(entry, entered) for entry in entering],
            tools=tools[action.id],
            remarks=captions.remarks(flow, action),
            has_food=bool(inside[action.id]),
            lane=lane,
            sources=sources,
            above=above,
            below=set(lanes.values()),
        )
        step = step if action.step is None else action.step


def _entries(flow: Flow) -> dict[str, IngredientEntry]:
    """By node id: every ingredient, and every result that is only one ingredient prepared as its line says."""
    entries = {each.id: IngredientEntry(each, caption, ()) for each, caption in captions.of_ingredients(flow)}
    uses = Counter(node for action in flow.actions for node in action.inputs)
    for action in flow.actions[:-1]:
        source = entries.get(action.inputs[0]) if len(action.inputs) == 1 else None
        if source and action.step is None and uses[action.inputs[0]] == 1:
            entries[action.id] = source._replace(preparation=(*source.preparation, action))
    return entries


def _entering(entry: IngredientEntry, entered: set[str]) -> IngredientEntry:
    """The whole line the first time; after that only the food, so that nobody measures it out twice."""
    if entry.ingredient.id in entered:
        return IngredientEntry(entry.ingredient, captions.printable(f"{entry.ingredient.food.name} (from above)"), ())
    entered.add(entry.ingredient.id)
    return entry
