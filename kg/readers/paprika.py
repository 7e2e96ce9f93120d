"""Paprika's records. An export is a zip of gzipped JSON files, one a recipe."""

from kg.readers import fields
from kg.readers.fields import Record
from kg.recipe import Recipe


def matches(record: Record) -> bool:
    """Whether it has Paprika's id and keeps its text in single strings."""
    return "uid" in record and any(isinstance(record.get(key), str) for key in ("ingredients", "directions"))


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record. Its notes are not steps."""
    return Recipe(
        ingredients=tuple(map(_line, fields.split_lines(_block(record, "ingredients")))),
        steps=tuple(fields.split_steps(_block(record, "directions"))),
        title=fields.text(record.get("name")),
        id=fields.text(record.get("uid")) or None,
        url=fields.page_address(record.get("source_url")),
        description=fields.text(record.get("description")),
        author=fields.text(record.get("source")),
        servings=fields.text(record.get("servings")),
        tags=tuple(fields.texts(record.get("categories"))),
        image=fields.page_address(record.get("image_url")),
    )


def _block(record: Record, key: str) -> str:
    return "\n".join(part for part in fields.flatten(record.get(key)) if isinstance(part, str))


def _line(line: str) -> str:
    """A line in bold is a heading, and `[recipe:Pesto]` is a link to another recipe."""
    if line.startswith("**") and line.endswith("**"):
        return fields.heading(line.strip("*"))
    before, link, rest = line.partition("[recipe:")
    return before + rest.replace("]", "", 1) if link else line
