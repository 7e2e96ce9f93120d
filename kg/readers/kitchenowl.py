"""KitchenOwl's records, which call the ingredients "items" and have the method in the description."""

import re
from collections.abc import Mapping

from kg.core.recipe import Recipe
from kg.readers import details, fields
from kg.readers.fields import Record

_PILL = re.compile(r"(?<!\w)@(\w+)(?:\{([^{}]{0,200})\})?")
"""An ingredient within the method: `@olive_oil{2 tbsp}`."""
_READ_HERE = ("items", "description", "id", "household")


def matches(record: Record) -> bool:
    """Whether it is a recipe, and not the household that holds them, which has items too."""
    return isinstance(record.get("items"), list) and "yields" in record and "description" in record


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record."""
    from kg.readers import markdown  # It loads markdown-it.

    lines = tuple(
        _line(item) if isinstance(item, Mapping) else fields.text(item) for item in fields.flatten(record["items"])
    )
    written = record["description"] if isinstance(record["description"], str) else ""
    method = _PILL.sub(lambda pill: fields.measured(pill[1].replace("_", " "), pill[2] or ""), written)
    recipe = markdown.with_method(Recipe(ingredients=lines), method)
    return details.described(recipe, ((key, value) for key, value in record.items() if key not in _READ_HERE))


def _line(item: Record) -> str:
    """An item's description is its amount, a remark, or both: "200 g, sifted"."""
    parts = [part.strip() for part in fields.LIST_COMMA.split(fields.text(item.get("description"))) if part.strip()]
    amount = parts.pop(0) if parts and parts[0][0].isnumeric() else ""
    line = ", ".join([f"{amount} {fields.text(item.get('name'))}".strip(), *parts])
    return f"{line} (optional)" if item.get("optional") else line
