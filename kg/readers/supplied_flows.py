"""Flows that another extractor made, in the JSON that `parse` prints. They are checked, and kept as given."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from kg.core import Action, Equipment, Flow, Ingredient, InputError, Recipe, node_order
from kg.core.food import Food, material
from kg.flow.validate import faults
from kg.readers import fields, limits

_DERIVED = {"unlisted", "mentions", "spans", "unread_instructions", "serves", "serves_estimated", "file", "corrections"}
_DERIVED |= {"total_minutes", "stated_minutes", "hands_on_minutes"}
_MOST_NODES = 5_000

_Words = Annotated[str, StringConstraints(min_length=1, max_length=limits.LINE_LENGTH, pattern=r"^[^\x00]*\S[^\x00]*$")]
_Amount = Annotated[float, Field(ge=0, le=1e12)]
_Degrees = Annotated[float, Field(ge=-274, le=1e5)]
_Index = Annotated[int, Field(ge=0, lt=_MOST_NODES)]


class _SuppliedNode(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: _Words


class _SuppliedTool(_SuppliedNode):
    name: _Words


class _SuppliedIngredient(_SuppliedNode):
    name: _Words | None = None
    text: _Words | None = None
    line: _Index | None = None
    amount: _Amount | None = None
    max_amount: _Amount | None = None
    unit: _Words | None = None
    preparation: _Words | None = None
    alternatives: list[_Words] = []
    optional: bool = False
    section: _Words | None = None
    inferred: bool = False
    grams: _Amount | None = None


class _SuppliedAction(_SuppliedNode):
    action: _Words
    inputs: list[_Words]
    verb: _Words | None = None
    step: _Index | None = None
    span: tuple[Annotated[int, Field(ge=0)], int] | None = None
    duration: _Words | None = None
    temperature: _Words | None = None
    until: _Words | None = None
    minutes: tuple[_Amount, _Amount] | _Amount | None = None
    celsius: _Degrees | None = None
    target_celsius: _Degrees | None = None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    discards: list[_Words] = []
    holds: list[_Words] | None = None
    heats: bool = False


class _SuppliedFlow(BaseModel):
    ingredients: Annotated[list[_SuppliedIngredient], Field(max_length=_MOST_NODES)]
    equipment: Annotated[list[_SuppliedTool], Field(max_length=_MOST_NODES)] = []
    actions: Annotated[list[_SuppliedAction], Field(max_length=_MOST_NODES)]
    lines: list[str] | None = None
    made_by: _Words | None = None
    domain: _Words | None = None
    hierarchy: dict[_Words, _Words] = {}

    def kinds(self, name: str) -> Iterator[str]:
        seen = {name}
        while (name := self.hierarchy.get(name, name)) not in seen and len(seen) < limits.NESTING:
            seen.add(name)
            yield name


def checked_flow(record: Mapping[str, Any], to_recipe: Callable[[dict[str, Any]], Recipe]) -> Flow:
    """Return the flow in a record. `to_recipe` reads and admits its text. An `InputError` names the node at fault."""
    try:
        given = _SuppliedFlow.model_validate(record)
    except ValidationError as error:
        raise InputError("; ".join(_explained(each, record) for each in error.errors()[:3])) from None
    lines, places = _lines(given)
    other = {k: v for k, v in record.items() if k not in _DERIVED and k not in _SuppliedFlow.model_fields}
    recipe = replace(to_recipe(other | {"ingredients": lines}), domain=given.domain and _key(given.domain))
    if len(recipe.ingredients) != len(lines):
        raise InputError("each of a flow's lines must be one line of text")
    flow = Flow(
        recipe=recipe,
        ingredients=tuple(_ingredient(each, line, given) for each, line in zip(given.ingredients, places, strict=True)),
        equipment=tuple(Equipment(id=each.id, kind=_key(each.name)) for each in given.equipment),
        actions=tuple(_action(each, given) for each in _in_order(given.actions)),
        supplied_by=given.made_by or "unknown",
    )
    if found := faults(flow):
        raise InputError(f"{recipe.title[:80] or 'the flow'!r} is no flow graph: {'; '.join(found[:5])}")
    return _renumbered(flow)


def _explained(error: Any, record: Mapping[str, Any]) -> str:
    place = [str(part) for part in error["loc"]]
    if len(place) > 2 and isinstance(number := error["loc"][1], int) and "id" in record[place[0]][number]:
        place[:2] = [f"node {str(record[place[0]][number]['id'])[:80]}"]
    return f"{', '.join(place[:2])}: {error['msg'].lower()}"


def _lines(given: _SuppliedFlow) -> tuple[list[str], list[int]]:
    """Return the ingredient lines, and each ingredient's index among them. One that gives no line gets a new one."""
    lines, places, numbered = list(given.lines or ()), [], dict[int, int]()
    for each in given.ingredients:
        text = each.text or each.name
        if given.lines and each.line is not None:
            if each.line >= len(given.lines) or each.text not in (None, lines[each.line]):
                raise InputError(f'node {each.id}: its line and text must be those of one of the "lines"')
            places.append(each.line)
        elif text is None:
            raise InputError(f"node {each.id}: it needs a name or a text")
        elif each.line in numbered and lines[numbered[each.line]] == text:
            places.append(numbered[each.line])
        else:
            places.append(len(lines))
            numbered |= {} if each.line is None else {each.line: len(lines)}
            lines.append(text)
    return lines, places


def _ingredient(given: _SuppliedIngredient, line: int, flow: _SuppliedFlow) -> Ingredient:
    def food(name: str) -> Food:
        return material(_key(flow.domain), _key(name), name) if flow.domain else Food(_key(name), name)

    name = given.name or given.text or given.id
    return Ingredient(
        **given.model_dump(exclude={"name", "text", "line", "alternatives"}),
        line=line,
        food=food(name),
        alternatives=tuple(sorted(set(map(food, given.alternatives)))),
        grams_method=None if given.grams is None else "supplied",
        kinds=tuple(sorted({food(kind).key for kind in flow.kinds(name)})),
    )


def _action(given: _SuppliedAction, flow: _SuppliedFlow) -> Action:
    minutes = given.minutes if given.minutes is None or isinstance(given.minutes, tuple) else (given.minutes,) * 2
    return Action(
        **given.model_dump(exclude={"action", "inputs", "minutes", "discards", "holds"}),
        action=_key(given.action),
        inputs=tuple(given.inputs),
        minutes=minutes and (min(minutes), max(minutes)),
        discards=tuple(given.discards),
        holds=None if given.holds is None else tuple(given.holds),
        kinds=tuple(sorted(set(map(_key, flow.kinds(given.action))))),
    )


def _in_order(actions: Sequence[_SuppliedAction]) -> Sequence[_SuppliedAction]:
    """Put each action after its inputs, if it is not."""
    place = {each.id: number for number, each in enumerate(actions)}
    if twice := [each.id for number, each in enumerate(actions) if place[each.id] != number]:
        raise InputError(f"the id {twice[0][:80]} is used twice")
    earlier = {n: [place[node] for node in each.inputs if node in place] for n, each in enumerate(actions)}
    if all(source < number for number, sources in earlier.items() for source in sources):
        return actions
    try:
        return [actions[number] for number in TopologicalSorter(earlier).static_order()]
    except CycleError as error:
        cycle = " -> ".join(actions[number].id for number in error.args[1][:10])
        raise InputError(f"the flow has a cycle: {cycle}") from None


def _renumbered(flow: Flow) -> Flow:
    """Give the nodes cookgraph's own ids."""
    groups: tuple[Any, ...] = sorted(flow.ingredients, key=lambda each: each.line), flow.equipment, flow.actions
    ids = {node.id: f"{kind}{n}" for kind, nodes in zip("iea", groups, strict=True) for n, node in enumerate(nodes)}

    def renamed(node: Any) -> Any:
        held = {name: nodes for name in ("inputs", "discards", "holds") if (nodes := getattr(node, name, None))}
        links = {name: tuple(sorted({ids[one] for one in nodes}, key=node_order)) for name, nodes in held.items()}
        return replace(node, id=ids[node.id], **links)

    ingredients, equipment, actions = (tuple(map(renamed, nodes)) for nodes in groups)
    return replace(flow, ingredients=ingredients, equipment=equipment, actions=actions)


def _key(name: str) -> str:
    """Return a name as the end of an IRI. Letters such as the α of "α-amylase" are kept, escaped."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower()) or ["unnamed"]
    return fields.escaped("_".join(words), "a-z0-9_")
