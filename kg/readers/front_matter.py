"""The YAML at the top of a Markdown or Cooklang file."""

import re
from collections.abc import Mapping

from kg.core.recipe import Recipe
from kg.readers import fields, limits
from kg.readers.fields import Record

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)[ \t]*+$", re.S | re.M)
_PAIR = re.compile(r"^(\w[\w ]{0,40}) ?[:=](.*)$", re.M)
_ALIAS = re.compile(r"(?:^|[\s\[{,:])&[\w-]")


def split(text: str) -> tuple[Record, str]:
    """The front matter by lower-case key, and the text with blank lines in its place."""
    found = _FRONT_MATTER.match(text)
    if found is None or not (_PAIR.search(found[2]) or not found[2].strip()):
        return {}, text
    limits.require(len(found[2]), limits.RECIPE_LENGTH, "characters of front matter")
    pairs = {str(key).strip().lower(): value for key, value in _load(found[2]).items()}
    return pairs, "\n" * found[0].count("\n") + text[found.end() :]


def details(pairs: Record) -> Recipe:
    """A recipe with the title, author and the like that the front matter gives."""
    return Recipe(
        ingredients=(),
        title=fields.text(fields.first(pairs, "title", "name")),
        id=fields.text(pairs.get("id")) or None,
        url=fields.page_address(*(pairs.get(key) for key in ("url", "source", "source.url", "source_url", "link"))),
        description=fields.text(fields.first(pairs, "description", "summary", "introduction")),
        author=", ".join(fields.texts(fields.first(pairs, "author", "authors"))),
        servings=fields.text(fields.first(pairs, "servings", "serves", "yield")),
        tags=fields.tags(*(pairs.get(key) for key in ("tags", "categories", "category", "keywords"))),
        image=next(iter(fields.links(fields.first(pairs, "image", "images", "photo", "picture"))), None),
    )


def _load(source: str) -> Record:
    """The base loader makes only strings, lists and mappings. Anchors could multiply them, so are not read."""
    import yaml

    if not _ALIAS.search(source) and source.count("[") + source.count("{") <= 10 * limits.NESTING:
        try:
            if isinstance(loaded := yaml.load(source, yaml.BaseLoader), Mapping):
                return loaded
        except (yaml.YAMLError, RecursionError, ValueError):
            pass
    # People write "title: Chili: the best", which is not YAML. This also serves for TOML.
    return {key: value.strip(" []").replace('"', "") for key, value in _PAIR.findall(source)}
