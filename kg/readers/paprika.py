"""Paprika's records. An export is a zip of gzipped JSON files, one a recipe."""

import re

from kg.core.recipe import Recipe, SubRecipe
from kg.readers import details, fields, limits
from kg.readers.fields import Record

_LINK = re.compile(r"\[(?:recipe:([^\[\]\n]{1,200})|photo:[^\[\]\n]{1,200})\]")
_READ_HERE = ("ingredients", "directions", "source", "photo", "image_url")
_BOLD_LINE = re.compile(r"^\*\*([^*:\d\n]{1,80}):?\*\*:? ?$", re.M)


def matches(record: Record) -> bool:
    """Whether it has Paprika's id and keeps its text in single strings."""
    return "uid" in record and any(isinstance(record.get(key), str) for key in ("ingredients", "directions"))


def to_recipe(record: Record) -> Recipe:
    """The recipe in a record."""
    lines = tuple(fields.split_lines(fields.block(_BOLD_LINE.sub(r"\1:", _unlinked(record, "ingredients")))))
    steps = tuple(fields.split_steps(fields.block(_unlinked(record, "directions"))))
    recipe = Recipe(
        ingredients=lines,
        steps=steps,
        author=fields.text(record.get("source")),
        image=fields.page_address(record.get("image_url")),
        sub_recipes=(
            *(SubRecipe(target=name, name=name, line=_holder(name, lines)) for name in _links(record, "ingredients")),
            *(SubRecipe(target=name, name=name, step=_holder(name, steps)) for name in _links(record, "directions")),
        ),
    )
    rest = {key: value for key, value in record.items() if key not in _READ_HERE}
    return details.described(recipe, (rest | {"notes": _unlinked(record, "notes")}).items())


def _links(record: Record, key: str) -> list[str]:
    names = dict.fromkeys(filter(None, map(fields.squeeze, _LINK.findall(fields.block(record.get(key))))))
    limits.require(len(names), limits.INGREDIENTS, "links to other recipes")
    return list(names)


def _holder(name: str, texts: tuple[str, ...]) -> int | None:
    return next((index for index, text in enumerate(texts) if name in text), None)


def _unlinked(record: Record, key: str) -> str:
    """`[recipe:Pesto]` is a link to another recipe, and `[photo:1]` places a photo."""
    return _LINK.sub(r"\1", "\n".join(part for part in fields.flatten(record.get(key)) if isinstance(part, str)))
