"""Tandoor's records, in which each step has its own ingredients. An export is a zip of zips, one a recipe."""

import re
from collections.abc import Mapping
from functools import partial

from kg.core.recipe import Recipe
from kg.readers import fields, limits, schema_org
from kg.readers.fields import Record

_TEMPLATE = re.compile(r"\{\{ ?(?:ingredients\[(\d{1,4})\](?:\.(\w{1,20}))?|scale\(([\d.]{1,12})\)) ?\}\}")


def matches(record: Record) -> bool:
    """Whether its steps are Tandoor's."""
    steps = record.get("steps")
    return (
        "ingredients" not in record
        and isinstance(steps, list)
        and any(isinstance(step, Mapping) and "instruction" in step for step in steps)
    )


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record, with the ingredients of all its steps in one list."""
    from kg.readers import markdown

    lines: list[str] = []
    steps: list[str] = []
    for step in _objects(record.get("steps")):
        ingredients = _objects(step.get("ingredients"))
        if ingredients:
            lines += map(fields.heading, fields.texts(step.get("name")))
        lines += filter(None, map(_line, ingredients))
        if isinstance(instruction := step.get("instruction"), str):
            limits.require(len(instruction), limits.RECIPE_LENGTH, "characters in a step")
            steps += markdown.steps(_TEMPLATE.sub(partial(_fill, ingredients), instruction))
            limits.require(len(steps), limits.STEPS, "steps")
    return Recipe(
        ingredients=tuple(lines),
        steps=tuple(steps),
        title=fields.text(record.get("name")),
        url=fields.page_address(record.get("source_url")),
        description=fields.text(record.get("description")),
        servings=" ".join(fields.texts([record.get("servings"), record.get("servings_text")])),
        tags=tuple(fields.texts(record.get("keywords"))),
    )


def _objects(value: object) -> list[Record]:
    return [member for member in fields.flatten(value) if isinstance(member, Mapping)]


def _line(ingredient: Record) -> str:
    if ingredient.get("is_header"):
        title = fields.text(fields.first(ingredient, "note", "food"))
        return title and fields.heading(title)
    unmeasured = {"amount": None, "unit": None} if ingredient.get("no_amount") else {}
    return schema_org.ingredient_line({**ingredient, **unmeasured})


def _fill(ingredients: list[Record], template: re.Match[str]) -> str:
    """What Tandoor shows for `{{ ingredients[0].food }}`. The template is looked up, never run."""
    index, part, number = template.groups()
    if number or int(index) >= len(ingredients):
        return number or ""
    ingredient = ingredients[int(index)]
    words = fields.amount(ingredient.get(part)) if part else _line({**ingredient, "note": None})
    return words[:200]
