"""Paprika's records. An export is a zip of gzipped JSON files, one a recipe."""

import re

from kg.core.recipe import Recipe
from kg.readers import fields
from kg.readers.fields import Record

_LINK = re.compile(r"\[(?:recipe:([^\[\]\n]{1,200})|photo:[^\[\]\n]{1,200})\]")
_BOLD_LINE = re.compile(r"^\*\*([^*:\d\n]{1,80}):?\*\*:? ?$", re.M)


def matches(record: Record) -> bool:
    """Whether it has Paprika's id and keeps its text in single strings."""
    return "uid" in record and any(isinstance(record.get(key), str) for key in ("ingredients", "directions"))


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record. Its notes are not steps."""
    return Recipe(
        ingredients=tuple(fields.split_lines(fields.block(_BOLD_LINE.sub(r"\1:", _unlinked(record, "ingredients"))))),
        steps=tuple(fields.split_steps(fields.block(_unlinked(record, "directions")))),
        title=fields.text(record.get("name")),
        id=fields.text(record.get("uid")) or None,
        url=fields.page_address(record.get("source_url")),
        description=fields.text(record.get("description")),
        author=fields.text(record.get("source")),
        servings=fields.text(record.get("servings")),
        tags=tuple(fields.texts(record.get("categories"))),
        image=fields.page_address(record.get("image_url")),
    )


def _unlinked(record: Record, key: str) -> str:
    """`[recipe:Pesto]` is a link to another recipe, and `[photo:1]` places a photo."""
    text = record.get(key)
    return _LINK.sub(r"\1", text) if isinstance(text, str) else ""
