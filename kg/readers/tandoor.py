"""Tandoor's records, in which each step has its own ingredients. An export is a zip of zips, one a recipe."""

import math
import re
from collections.abc import Mapping
from functools import partial

from kg.core.recipe import Recipe, SubRecipe
from kg.readers import details, fields, figures, limits, schema_org, unread
from kg.readers.fields import Record

_READ_HERE = ("id", "steps", "keywords", "servings", "servings_text")
"""Its id is a row's number, and no export has one."""
_TEMPLATE = re.compile(r"\{\{-?(.{0,200}?)-?\}\}|\{%.{0,200}?%\}", re.S)
_COMMENT = re.compile(r"\{#(.{0,2000}?)#\}", re.S)
_LOOKUP = re.compile(r"ingredients\[(\d{1,4})\](?:\.(\w{1,20}))?")
_PRODUCT = re.compile(r"(\d{1,9}(?:\.\d*)?)((?:[*/]\d{1,9}(?:\.\d*)?)*)")
_EMBEDDED = "step {} is empty, as Tandoor exports a step that stands for another recipe; add that recipe's ingredients"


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
    doubts: list[str] = []
    for number, step in enumerate(_objects(record.get("steps")), 1):
        ingredients = _objects(step.get("ingredients"))
        if ingredients:
            lines += map(fields.heading, fields.texts(step.get("name")))
        for ingredient in ingredients:
            lines += filter(None, [_line(ingredient)])
            for food in _objects(ingredient.get("food")):
                links += _links(food.get("recipe"), line=len(lines) - 1 if lines else None)
        if other := fields.first(step, "step_recipe_data", "step_recipe"):
            links += _links(other)
        elif "step_recipe" not in step and not ingredients and not fields.text(step.get("instruction")):
            doubts.append(_EMBEDDED.format(number))
        if isinstance(instruction := step.get("instruction"), str):
            limits.require(len(instruction), limits.RECIPE_LENGTH, "characters in a step")
            written = _TEMPLATE.sub(partial(_fill, ingredients), _COMMENT.sub("", instruction))
            method = markdown.with_method(Recipe(ingredients=tuple(lines)), written)
            lines = list(method.ingredients)
            steps += method.steps
            notes += (
                *fields.texts(_COMMENT.findall(instruction)),
                *method.notes,
                *(piece.text for piece in method.unread),
            )
            limits.require(len(steps), limits.STEPS, "steps")
    work, wait = (figures.minutes(fields.text(record.get(key))) for key in ("working_time", "waiting_time"))
    recipe = Recipe(
        ingredients=tuple(lines),
        steps=tuple(steps),
        notes=tuple(notes),
        sub_recipes=tuple(links),
        doubts=tuple(doubts),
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
    """What Tandoor shows for `{{ ingredients[0].food }}` or `{{ scale(ingredients[1].numeric_amount / 2) }}`.

    The template is looked up, never run. One of another form stays as it is written.
    """

    def looked_up(lookup: re.Match[str]) -> str:
        ingredient = next(iter(ingredients[int(lookup[1]) :]), {})
        if lookup[2] == "numeric_amount":
            return fields.text(ingredient.get("amount"))
        return (fields.amount(ingredient.get(lookup[2])) if lookup[2] else _line({**ingredient, "note": None}))[:200]

    source = re.sub(r"^scale\((.*)\)$", r"\1", "".join((template[1] or "").split()))
    if lookup := _LOOKUP.fullmatch(source):
        return looked_up(lookup)
    if not (product := _PRODUCT.fullmatch(_LOOKUP.sub(looked_up, source))):
        return template[0]
    factors = (
        float(n) if sign == "*" else 1 / (float(n) or 1) for sign, n in re.findall(r"([*/])([\d.]+)", product[2])
    )
    return fields.amount(math.prod(factors, start=float(product[1])))
