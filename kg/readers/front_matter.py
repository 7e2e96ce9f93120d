"""A recipe in YAML: at the top of a Markdown or Cooklang file, or as a file of its own."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from kg.core import Recipe
from kg.readers import details, fields, keys, limits, outline, schema_org, unread
from kg.readers.document import Document, Found
from kg.readers.fields import Record

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)[ \t]*+$", re.S | re.M)
_PAIR = re.compile(r"^(\w[\w ]{0,40}) ?[:=](.*)$", re.M)
_LISTS = ("ingredients", "steps")
_STRAY = "text"
"""The key of lines that have none."""
_WIKILINK = re.compile(r"(?<=[ \"'])\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|,\n]{1,200})\]\]")
_ALIAS = re.compile(r"(?:^|[\s\[{,:])&[\w-]")


def split(text: str) -> tuple[Record, str]:
    """The front matter by lower-case key, and the text with blank lines in its place."""
    found = _FRONT_MATTER.match(text)
    if found is None or not (_PAIR.search(found[2]) or not found[2].strip()):
        return {}, text
    limits.require(len(found[2]), limits.RECIPE_LENGTH, "characters of front matter")
    source = "\n".join(line.rstrip().expandtabs(2) for line in _WIKILINK.sub(r"\1", found[2]).split("\n"))
    pairs = fields.without_loss((key.strip().lower(), value) for key, value in _load(source, found[1] == "+++").items())
    # YAML passes over comments.
    loaded = unread.words(repr(pairs).replace("\\n", " "))
    if lost := [line.strip("#- ") for line in source.split("\n") if unread.words(line) - loaded and "\\" not in line]:
        pairs["comments"] = [pairs.get("comments"), lost]
    return pairs, "\n" * found[0].count("\n") + text[found.end() :]


def to_recipe(pairs: Record) -> Recipe:
    """A recipe with what the front matter gives: its details, and sometimes its ingredients and steps too."""
    lists = {key: value for key, value in pairs.items() if keys.field_named(key) in _LISTS}
    listed, method = ([value for key, value in lists.items() if keys.field_named(key) == field] for field in _LISTS)
    lines = tuple(line for value in listed for line in schema_org.ingredient_lines(value))
    steps = tuple(step for value in method for step in schema_org.step_texts(value))
    rest = ((key, value) for key, value in pairs.items() if key not in lists)
    return unread.with_leftovers(details.described(Recipe(ingredients=lines, steps=steps), rest, "front matter"), lists)


def _load(source: str, is_toml: bool) -> Record:
    """YAML's base loader makes only strings, lists and mappings. Anchors could multiply them, so are not read."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            pairs = ((self.construct_object(key), self.construct_object(value)) for key, value in node.value)
            return fields.without_loss((str(key), value) for key, value in pairs)

    if not _ALIAS.search(source) and source.count("[") + source.count("{") <= 10 * limits.NESTING:
        with suppress(yaml.YAMLError, RecursionError, ValueError):
            if isinstance(loaded := tomllib.loads(source) if is_toml else yaml.load(source, Loader), Mapping):
                return {key: str(value) if isinstance(value, date) else value for key, value in loaded.items()}
    return _loose_pairs(source)


def _loose_pairs(source: str) -> Record:
    """People write "title: Chili: the best", which is not YAML."""
    pairs: dict[str, list[str]] = {}
    key = _STRAY
    for line in map(str.rstrip, source.splitlines()):
        if pair := _PAIR.match(line):
            key = pair[1].strip()
            pairs.setdefault(key, []).append(pair[2].strip(" []").replace('"', ""))
        else:
            item = line.lstrip().removeprefix("- ")
            pairs.setdefault(_STRAY if item == line.lstrip() else key, []).append(item)
    filled = {key: list(filter(None, texts)) for key, texts in pairs.items()}
    return {key: texts[0] if len(texts) == 1 else texts for key, texts in filled.items() if texts}


def read_yaml(document: Document) -> Iterator[Found]:
    """Yield the recipe of each document in a YAML file."""
    text = re.sub(r"\A((?:[ \t]*+(?:#.*)?\n)*+)---", r"\1", document.text())  # Comments may stand above the first.
    parts = map(str.strip, re.split(r"(?m)^(?:---|\.\.\.) *$", text))
    return outline.read_each([((), to_recipe(split(f"---\n{part}\n---\n")[0])) for part in parts if part], document)
