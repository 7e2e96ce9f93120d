"""Mealie's records: in snake case in its exports, and in camel case from its API."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kg.core.recipe import Recipe, SubRecipe
from kg.readers import fields, keys, schema_org, unread
from kg.readers.fields import Record

_APP_KEYS = ("image", "comments")
"""Its image is no address, and its comments are other users'."""


def matches(record: Record) -> bool:
    """Whether it has Mealie's field names."""
    return "recipe_ingredient" in record or (
        "recipeIngredient" in record and "slug" in record and "@type" not in record
    )


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record. All but its ingredients follow schema.org."""
    rest = {key: value for key, value in record.items() if key not in _APP_KEYS}
    ingredients = list(fields.flatten([rest.pop("recipe_ingredient", None), rest.pop("recipeIngredient", None)]))
    rest["recipeInstructions"] = [rest.pop("recipe_instructions", None), rest.get("recipeInstructions")]
    servings, quantity, unit = (
        " ".join(fields.amount(rest.pop(key)) for key in list(rest) if keys.plain(str(key)) == name).strip()
        for name in ("recipeservings", "recipeyieldquantity", "recipeyield")
    )
    made = f"{quantity} {unit}".strip() if quantity or not servings or unit[:1].isdigit() else ""
    rest["servings"] = f"{servings} servings ({made})" if servings and made else servings or made
    lines: list[str] = []
    links: list[SubRecipe] = []
    copies: list[str] = []
    for ingredient in ingredients:
        lines += filter(None, _lines(ingredient))
        if other := _referenced(ingredient):
            name = fields.text(other.get("name"))
            target = fields.text(fields.first(other, "id", "slug")) or name
            times = None if ingredient.get("unit") else fields.times(ingredient.get("quantity"))
            links.append(SubRecipe(target=target, name=name, line=len(lines) - 1 if lines else None, times=times))
            copies += (f"{name}: {line}" for line in _copied_lines(other, 0))
    recipe = schema_org.to_recipe(rest)
    recipe = replace(recipe, ingredients=tuple(lines), sub_recipes=tuple(links), notes=(*recipe.notes, *copies))
    return unread.with_leftovers(recipe, {"recipeIngredient": ingredients})


def _referenced(ingredient: object) -> Record | None:
    other = (
        fields.first(ingredient, "referencedRecipe", "referenced_recipe") if isinstance(ingredient, Mapping) else None
    )
    return other if isinstance(other, Mapping) else None


def _copied_lines(recipe: Record, depth: int) -> Iterator[str]:
    """Mealie writes out a linked recipe within the one that uses it. That recipe may be in no other file."""
    for ingredient in fields.flatten(fields.first(recipe, "recipe_ingredient", "recipeIngredient"), depth):
        yield from filter(None, _lines(ingredient))
        if other := _referenced(ingredient):
            yield from _copied_lines(other, depth + 2)


def _lines(ingredient: object) -> Iterator[str]:
    if not isinstance(ingredient, Mapping):
        yield fields.text(ingredient)
        return
    yield from map(fields.heading, fields.texts(ingredient.get("title")))
    if food := ingredient.get("food") or _referenced(ingredient):
        yield schema_org.ingredient_line({**ingredient, "food": food})
    else:
        # A line that Mealie has not taken apart is all in the note, beside a quantity of 1 that means nothing.
        yield fields.text(fields.first(ingredient, "display", "note", "original_text", "originalText"))
