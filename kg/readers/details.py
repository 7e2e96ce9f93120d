"""Fill a recipe's details from the keys, columns or labels of its source. What fits no field is kept as unread."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kg.core.recipe import Recipe, Unread
from kg.readers import cells, clues, fields, figures, keys, limits

_TIMES = ("prep_minutes", "cook_minutes", "total_minutes")
_HOURS = re.compile(r"\((?:in )?h(?:ou)?r?s?\)", re.I)
_CODE = re.compile(
    r"(?:https?://|data:|www\.)\S*|[\w./+=:-]*\d[\w./+=:-]*|\S+\.(?:jpe?g|png|webp|gif)|true|false|yes|no|on|off|null|none",
    re.I,
)
"""An address, an id, a file's name or a switch: no words of a recipe."""
_NO_TEXT = ("id", "url", "image", "ignored", "date_published")
_LONGEST_DETAIL = 60


def described(recipe: Recipe, pairs: Iterable[tuple[str, object]], kind: str = "key") -> Recipe:
    """Return the recipe with the details that `pairs` give. `kind` is what a key is called: "key", "column"."""
    given = sorted(((str(key), value) for key, value in pairs if value not in (None, "", [], {})), key=_precedence)
    if not given:
        return recipe
    collector = _DetailCollector(recipe, kind)
    for key, value in given:
        collector.add(key, value)
    return collector.result()


def _precedence(pair: tuple[str, object]) -> int:
    return keys.rank(pair[0]) if keys.field_named(pair[0]) != "notes" else 0


def leaves(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each text within a value, with its nearest key. Ids, addresses and settings are no text."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, Mapping):
        for name, member in value.items():
            if keys.field_named(str(name)) not in _NO_TEXT:
                yield from leaves(member, str(name), depth + 1)
    elif isinstance(value, list | tuple):
        for member in value:
            yield from leaves(member, key, depth + 1)
    elif isinstance(value, str) and any(map(str.isalpha, value)) and not _is_code(value.strip()):
        yield key, fields.squeeze(fields.without_markup(value))


def _is_code(text: str) -> bool:
    return " " not in text and (len(text) > 200 or bool(_CODE.fullmatch(text)))


class _DetailCollector:
    """Gathers the changes to a recipe. The first value of a field holds."""

    def __init__(self, recipe: Recipe, kind: str) -> None:
        self._recipe = recipe
        self._kind = kind
        self._changes: dict[str, Any] = {}
        self._nutrients = dict(recipe.published_nutrition)
        self._lists: dict[str, list[Any]] = {}

    def add(self, key: str, value: object) -> None:
        """Place one value."""
        field = keys.field_named(key)
        if field in _TIMES:
            self._time(field, key, value)
        elif field in keys.NUTRIENT_UNITS and (figure := figures.nutrient(field, value)):
            self._nutrients = figure | self._nutrients
        elif field in ("tags", "categories", "cuisines"):
            self._extend(field, (tag.lstrip("#") for tag in fields.tags(value)))
        elif field in ("title", "description", "servings"):
            self._wording(field, key, value)
        elif field == "notes":
            self._notes(key, value)
        elif field == "nutrition":
            self._nutrition(key, value)
        elif field == "settings":
            self._unread(key, [text for _, text in leaves(value) if clues.names_food(text.replace("_", " "))])
        elif field != "ignored" and not self._simple(field, value):
            self._unread(key, value)

    def result(self) -> Recipe:
        """Return the recipe with all that was added. Categories are tags too."""
        self._extend("tags", self._lists.get("categories", ()))
        for field, members in self._lists.items():
            self._changes[field] = tuple(dict.fromkeys((*getattr(self._recipe, field), *members)))
        if self._nutrients:
            self._changes["published_nutrition"] = tuple(sorted(self._nutrients.items()))
        return replace(self._recipe, **self._changes) if self._changes else self._recipe

    def _set(self, field: str, value: object) -> bool:
        """Return False if the field has another value already."""
        held = self._changes.get(field) or getattr(self._recipe, field)
        if value and not held:
            self._changes[field] = value
        return not held or held == value

    def _extend(self, field: str, members: Iterable[object]) -> None:
        if kept := list(filter(None, members)):
            self._lists.setdefault(field, []).extend(kept)

    def _simple(self, field: str | None, value: object) -> bool:
        match field:
            case "id":
                self._set(field, fields.text(value))
            case "url" | "source":
                self._source(value, is_own=self._kind == "front matter" or (field == "url" and self._kind != "label"))
            case "author":
                self._set(field, ", ".join(dict.fromkeys(fields.texts(value))))
            case "image":
                self._set(field, next(iter(fields.links(value)), None))
            case "rating":
                stars, votes = figures.rating(value)
                self._set(field, stars)
                self._set("rating_count", votes)
            case "rating_count":
                self._set(field, figures.count(value))
            case "date_published":
                self._set(field, figures.date(value))
            case "license":
                self._set(field, next(iter(fields.links(value, ("url", "@id", "name"))), None))
            case _:
                return False
        return True

    def _source(self, value: object, *, is_own: bool) -> None:
        """A URL is a recipe's key in a store, so one that is only cited, perhaps by several recipes, is a note."""
        if isinstance(value, str) and value.startswith("www."):
            value = f"http://{value}"  # As RecipeNLG writes its links.
        if is_own:
            self._set("url", fields.page_address(value))
        if isinstance(value, Mapping):
            self._set("author", fields.text(value.get("author")))
        elif isinstance(value, str) and (" " in value.strip() or (not is_own and "://" in value)):
            self._extend("notes", [f"Source: {fields.text(value)}"])

    def _wording(self, field: str, key: str, value: object) -> None:
        texts = fields.texts(value)
        text = max(texts, key=len, default="") if field == "servings" else " ".join(texts)
        if field == "servings":
            self._set(field, None if text == "0" or cells.is_missing(text) else text)
        if not texts:
            self._unread(key, value)
        elif len(text) > _LONGEST_DETAIL if field == "servings" else not self._set(field, text):
            self._extend("notes", [text])

    def _time(self, field: str, key: str, value: object) -> None:
        if isinstance(value, Mapping) and keys.plain(key) == "time":
            for name, part in value.items():
                self.add(str(name), part)
            return
        text = fields.text(
            fields.first(value, "maxValue", "minValue", "@value") if isinstance(value, Mapping) else value
        )
        self._set(field, figures.minutes(text, "h" if _HOURS.search(key) else "m"))
        if not figures.is_only_time(text):
            self._extend("notes", [f"{key}: {text}"])

    def _notes(self, key: str, value: object) -> None:
        label = "" if keys.plain(key).removesuffix("s") in ("note", "recipenote") else f"{key.capitalize()}: "
        for note in fields.flatten(value):
            if isinstance(note, str):
                self._extend("notes", (label + line for line in fields.unwrap(fields.split_lines(note))))
            elif text := ": ".join(text for _, text in leaves(note)):
                self._extend("notes", [label + text])

    def _nutrition(self, key: str, value: object) -> None:
        for member in fields.flatten(value):
            found, left = figures.nutrition(member)
            self._nutrients = found | self._nutrients
            if left:
                self._extend("notes", [f"{key.capitalize()}: {fields.text(member)}"])

    def _unread(self, key: str, value: object) -> None:
        """A key without text may name a food itself, as the column "Walnuts (g)" does."""
        text = "; ".join(text for _, text in leaves(value))
        if value and value != "0" and clues.names_food(name := key.replace("_", " ")):
            text = f"{name}: {text or fields.text(value)}"
        elif not text and isinstance(value, Mapping):
            text = "; ".join(str(name) for name in value if clues.names_food(str(name)))
        self._extend("unread", [text and Unread(f"{self._kind} {key[:80]!r}", text)])
