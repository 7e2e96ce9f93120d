"""Mealie's records: in snake case in its exports, and in camel case from its API."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kg.core.recipe import Recipe
from kg.readers import fields, schema_org
from kg.readers.fields import Record


def matches(record: Record) -> bool:
    """Whether it has Mealie's field names."""
    return "recipe_ingredient" in record or (
        "recipeIngredient" in record and "slug" in record and "@type" not in record
    )


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record. All but its ingredients follow schema.org."""
    common = {
        "name": record.get("name"),
        "id": record.get("id"),
        "description": record.get("description"),
        "url": fields.first(record, "org_url", "orgURL"),
        "recipeYield": fields.first(record, "recipe_yield", "recipeYield", "recipe_servings", "recipeServings"),
        "recipeCategory": fields.first(record, "recipe_category", "recipeCategory"),
        "keywords": record.get("tags"),
        "recipeInstructions": fields.first(record, "recipe_instructions", "recipeInstructions"),
    }
    ingredients = fields.flatten(fields.first(record, "recipe_ingredient", "recipeIngredient"))
    lines = (line for ingredient in ingredients for line in _lines(ingredient) if line)
    return replace(schema_org.to_recipe(common), ingredients=tuple(lines))


def _lines(ingredient: object) -> Iterator[str]:
    if not isinstance(ingredient, Mapping):
        yield fields.text(ingredient)
        return
    yield from map(fields.heading, fields.texts(ingredient.get("title")))
    if ingredient.get("food"):
        yield schema_org.ingredient_line(ingredient)
    else:
        # A line that Mealie has not taken apart is all in the note, beside a quantity of 1 that means nothing.
        yield fields.text(fields.first(ingredient, "display", "note", "original_text", "originalText"))
