"""What makes a recipe the same as one that is stored: its key and the digests of its content."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, fields
from pathlib import PurePath

from kg.core.recipe import Recipe


@dataclass(frozen=True, slots=True)
class Identity:
    """A recipe's place in a store."""

    id: str
    key: str
    """Its URL; else its id within its source; else its source and its title."""
    content: str
    """A digest of its title, lines and steps. Recipes that share it are duplicates."""
    revision: str
    """A digest of everything but the file that it came from."""


def identify(recipe: Recipe, source: str | None = None) -> Identity:
    """The identity that a recipe has unless another one already holds its key."""
    source = source or PurePath(recipe.file or "").name.removesuffix(".gz")
    key = recipe.url or (f"{source}#id={recipe.id}" if recipe.id else f"{source}#title={recipe.title}")
    everything = [
        repr(value) for field in fields(recipe) if field.name != "file" and (value := getattr(recipe, field.name))
    ]
    return Identity(
        id=make_id(key),
        key=key,
        content=_digest(recipe.title, recipe.ingredients, recipe.steps),
        revision=_digest(*everything)[:12],
    )


def make_id(key: str, namesake: int = 0) -> str:
    """A readable id that depends on the key alone: `pound-cake-1a2b3c4d`. Later holders of a key are numbered."""
    name = re.split(r"#(?:id|title)=", key, maxsplit=1)[-1]
    if "://" in name:
        name = max(name.split("/")[3:] or [name], key=len)
    plain = unicodedata.normalize("NFKD", name[:200]).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", plain))[:40].strip("-") or "recipe"
    return f"{slug}-{_digest(key)[:8]}" + (f"-{namesake + 1}" if namesake else "")


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
