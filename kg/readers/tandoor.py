"""Tandoor's records, in which each step has its own ingredients. An export is a zip of zips, one a recipe."""

import re
from collections.abc import Mapping
from functools import partial

from kg.core.recipe import Recipe, SubRecipe
from kg.readers import details, fields, figures, limits, schema_org, unread
from kg.readers.fields import Record

_READ_HERE = ("id", "steps", "keywords", "servings", "servings_text")
"""Its id is a row's number, and no export has one."""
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
    from kg.readers import markdown  # It loads markdown-it.

    lines: list[str] = []
    steps: list[str] = []
    notes: list[str] = []
    links: list[SubRecipe] = []
    for step in _objects(record.get("steps")):
        ingredients = _objects(step.get("ingredients"))
        if ingredients:
            lines += map(fields.heading, fields.texts(step.get("name")))
        for ingredient in ingredients:
            lines += filter(None, [_line(ingredient)])
            for food in _objects(ingredient.get("food")):
                links += _links(food.get("recipe"), line=len(lines) - 1 if lines else None)
        if other := fields.first(step, "step_recipe_data", "step_recipe"):
            links += _links(other)
        if isinstance(instruction := step.get("instruction"), str):
            limits.require(len(instruction), limits.RECIPE_LENGTH, "characters in a step")
            written = _TEMPLATE.sub(partial(_fill, ingredients), instruction)
            method = markdown.with_method(Recipe(ingredients=tuple(lines)), written)
            lines = list(method.ingredients)
            steps += method.steps
            notes += (*method.notes, *(piece.text for piece in method.unread))
            limits.require(len(steps), limits.STEPS, "steps")
    work, wait = (figures.minutes(fields.text(record.get(key))) for key in ("working_time", "waiting_time"))
    recipe = Recipe(
        ingredients=tuple(lines),
        steps=tuple(steps),
        notes=tuple(notes),
        sub_recipes=tuple(links),
        servings=" ".join(fields.texts([record.get("servings"), record.get("servings_text")])),
        tags=tuple(fields.texts(record.get("keywords"))),
        cook_minutes=wait,
        total_minutes=(work or 0) + (wait or 0) or None,
    )
    recipe = details.described(recipe, ((key, value) for key, value in record.items() if key not in _READ_HERE))
    others = [
        {key: step[key] for key in step if not str(key).startswith("instruction")} for step in _objects(record["steps"])
    ]
    return unread.with_leftovers(recipe, {"steps": others})


def _links(other: object, line: int | None = None) -> list[SubRecipe]:
    """A food or a whole step may stand for another recipe, given as an object or by its id."""
    record = other if isinstance(other, Mapping) else {"id": other}
    name = fields.text(record.get("name"))
    target = name or fields.text(record.get("id"))
    return [SubRecipe(target=target, name=name, line=line)] if target else []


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
