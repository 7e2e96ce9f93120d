"""schema.org's Recipe, as web pages and Nextcloud Cookbook write it."""

import re
from collections.abc import Iterator, Mapping

from kg.core.recipe import Recipe
from kg.readers import fields, limits
from kg.readers.fields import Record

_PREFIX = re.compile(r"^(?:schema:|https?://(?:www\.)?schema\.org/)")
_MEMBERS = ("itemListElement", "steps", "step", "item")
_REFERRING = {"recipeIngredient", "recipeInstructions", "author", "image", *_MEMBERS}
_UNIT_CODES = {
    "G21": "cup",
    "G24": "tbsp",
    "G25": "tsp",
    "GRM": "g",
    "KGM": "kg",
    "MLT": "ml",
    "LTR": "l",
    "ONZ": "oz",
    "OZA": "fl oz",
    "LBR": "lb",
}
"""The UN/CEFACT codes that schema.org recommends."""


def matches(record: Record) -> bool:
    """Whether it is typed as a Recipe, or has a Recipe's ingredients."""
    kinds = record.get("@type") or record.get("type")
    names = (kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str))
    return "recipeIngredient" in record or any(_PREFIX.sub("", name).lower() == "recipe" for name in names)


def find(value: object) -> Iterator[Record]:
    """The Recipes anywhere in a value: in a `@graph`, a list, or a page's `mainEntity`."""
    return fields.outermost(value, matches)


def linked(value: object) -> object:
    """A JSON-LD document with its Recipes' references filled in, where its `@graph` lists steps or authors apart."""
    graph = value.get("@graph") if isinstance(value, Mapping) else None
    if not isinstance(graph, list):
        return value
    objects = [node for node in graph if isinstance(node, Mapping) and len(node) > 1]
    nodes = {node["@id"]: node for node in objects if isinstance(node.get("@id"), str) and not matches(node)}
    recipes = [_filled(node, nodes, 0) for node in objects if matches(node)]
    return recipes or value


def _filled(value: object, nodes: dict[str, Record], depth: int) -> object:
    """Each node is handed out once, so that references can neither loop nor multiply."""
    if depth > limits.NESTING:
        return None
    if isinstance(value, list):
        return [_filled(member, nodes, depth + 1) for member in value]
    if not isinstance(value, Mapping):
        return value
    node = nodes.pop(value["@id"], value) if len(value) == 1 and isinstance(value.get("@id"), str) else value
    return {key: _filled(part, nodes, depth + 1) if key in _REFERRING else part for key, part in node.items()}


def to_recipe(record: Record) -> Recipe:
    """The recipe in a Recipe object."""
    record = {_PREFIX.sub("", str(key)): value for key, value in record.items()}
    steps = list(_steps(fields.first(record, "recipeInstructions", "instructions", "step", "steps")))
    return Recipe(
        ingredients=_ingredients(fields.first(record, "recipeIngredient", "recipeIngredients", "ingredients")),
        steps=tuple(text for text, _ in steps),
        title=fields.text(fields.first(record, "name", "headline", "title")),
        id=fields.text(record.get("id")) or None,
        url=fields.page_address(record.get("url"), record.get("mainEntityOfPage")),
        description=fields.text(record.get("description")),
        author=", ".join(dict.fromkeys(fields.texts(record.get("author")))),
        servings=max(fields.texts(record.get("recipeYield")), key=len, default=None),
        tags=fields.tags(record.get("recipeCategory"), record.get("recipeCuisine"), record.get("keywords")),
        image=next(iter(fields.links(record.get("image"))), None),
        step_images=tuple((index, photo) for index, (_, photo) in enumerate(steps) if photo),
    )


def ingredient_line(record: Record) -> str:
    """The line for an ingredient given in parts, as a PropertyValue or a HowToSupply does."""
    quantity = fields.first(record, "value", "amount", "quantity", "requiredQuantity")
    measure = quantity if isinstance(quantity, Mapping) else {**record, "value": quantity}
    amount = fields.amount(measure.get("value"))
    unit = fields.text(fields.first(measure, "unitText", "unit")) or _UNIT_CODES.get(
        fields.text(measure.get("unitCode"))
    )
    name = fields.text(fields.first(record, "text", "name", "ingredient", "food", "item", "@value", "description"))
    if amount and name.startswith(f"{amount} "):
        return name
    line = " ".join(filter(None, (amount, unit, name)))
    return ", ".join(filter(None, (line, fields.text(fields.first(record, "note", "notes", "preparation")))))


def _ingredients(value: object) -> tuple[str, ...]:
    lines = list(_lines(value))
    if isinstance(value, str) and len(lines) == 1:
        return tuple(fields.split_run(lines[0]))
    return tuple(lines)


def _lines(value: object, depth: int = 0) -> Iterator[str]:
    members = list(fields.flatten(value, depth))
    for member in members:
        if isinstance(member, str):
            # In a list, a line break is only the page's own layout.
            lines = fields.split_lines(member if len(members) == 1 else fields.squeeze(member))
            yield from lines
        elif isinstance(member, Mapping):
            inner = fields.first(member, "itemListElement", "ingredients", "recipeIngredient", "@list")
            if inner:
                yield from map(fields.heading, fields.texts(member.get("name"))[:1])
                yield from _lines(inner, depth + 1)
            elif line := ingredient_line(member):
                yield line


def _steps(value: object, depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """Each step's text and photo. The names of sections are not steps."""
    members = list(fields.flatten(value, depth))
    for member in members:
        if isinstance(member, str):
            yield from ((text, None) for text in _split(member, alone=len(members) == 1))
        elif isinstance(member, Mapping):
            inner = list(_steps(fields.first(member, *_MEMBERS, "@list"), depth + 1))
            steps = inner or [(text, None) for text in _split(_wording(member), alone=len(members) == 1)]
            photo = next(iter(fields.links(member.get("image"))), None)
            yield from ((text, own or (None if index else photo)) for index, (text, own) in enumerate(steps))


def _wording(step: Record) -> str:
    """A step's name stands in for a missing text. If it is only "Step 1", nothing is left of it later."""
    is_section = any(kind.endswith(("Section", "ItemList")) for kind in fields.texts(step.get("@type")))
    written = fields.first(step, "text", "description", "@value") or (None if is_section else step.get("name"))
    return fields.block(written)


def _split(text: str, *, alone: bool) -> list[str]:
    """One string may hold all the steps. Among several, each is the step that its author meant."""
    steps = fields.split_steps(text)
    return steps if alone or not steps else [" ".join(steps)]
