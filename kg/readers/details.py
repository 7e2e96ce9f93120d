"""Fill a recipe's details from the keys, columns or labels of its source. What fits no field is kept as unread."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kg.core import Recipe, Unread
from kg.readers import cells, clues, facts, fields, keys, limits

Placed = Iterator[tuple[str, object]]

_NUTRITION = "published_nutrition"
_PLAIN: dict[str, Callable[[object], object]] = {
    "id": fields.text,
    "author": lambda value: ", ".join(dict.fromkeys(fields.texts(value))),
    "image": lambda value: next(iter(fields.links(value)), None),
    "license": lambda value: next(iter(fields.links(value, ("url", "@id", "name"))), None),
    "rating_count": facts.count,
    "date_published": facts.date,
}
_NO_TEXT = ("id", "url", "image", "ignored", "date_published")
_LONGEST_DETAIL = 60


def described(recipe: Recipe, pairs: Iterable[tuple[str, object]], kind: str = "key") -> Recipe:
    """Return the recipe with the details that `pairs` give. `kind` is what a key is called: "key", "column".

    The first value of a field holds, by the order of names in `keys.toml`. Another title or description is a note.
    """
    given = [(str(key), value) for key, value in pairs if value not in (None, "", [], {})]
    given.sort(key=lambda pair: 0 if keys.field_named(pair[0]) == "notes" else keys.rank(pair[0]))
    changes: dict[str, Any] = {}
    lists: defaultdict[str, list[Any]] = defaultdict(list)
    for field, value in (placed for pair in given for placed in _placed(*pair, kind) if placed[1]):
        held = changes.get(field) or getattr(recipe, field)
        if isinstance(held, tuple):
            lists[field].append(value)
        elif not held:
            changes[field] = value
        elif held != value and field in ("title", "description"):
            lists["notes"].append(value)
    lists["tags"] += lists["categories"]
    changes |= {field: tuple(dict.fromkeys((*getattr(recipe, field), *more))) for field, more in lists.items() if more}
    if nutrients := changes.get(_NUTRITION):
        changes[_NUTRITION] = tuple(sorted(dict(reversed(nutrients)).items()))
    return replace(recipe, **changes) if changes else recipe


def leaves(value: object, key: str = "", depth: int = 0, without: Container[str] = ()) -> Iterator[tuple[str, str]]:
    """Yield each text within a value, with its nearest key: no ids, addresses, or objects under the keys `without`."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, Mapping):
        for name, member in value.items():
            is_left_out = isinstance(member, Mapping) and keys.plain(str(name)) in without
            if keys.field_named(str(name)) not in _NO_TEXT and not is_left_out:
                yield from leaves(member, str(name), depth + 1, without)
    elif isinstance(value, list | tuple):
        yield from (leaf for member in value for leaf in leaves(member, key, depth + 1, without))
    elif isinstance(value, str) and any(map(str.isalpha, text := value.strip())):
        is_code = " " not in text and (len(text) > 200 or keys.LINES["codes"].fullmatch(text))
        yield from () if is_code else [(key, fields.squeeze(fields.without_markup(text)))]


def _placed(key: str, value: object, kind: str) -> Placed:
    """Yield each field of `Recipe` that a key fills, with its value or with one member of it."""
    field = keys.field_named(key) or ""
    if field in _PLAIN:
        yield field, _PLAIN[field](value)
    elif figure := facts.nutrient(key, value):
        yield _NUTRITION, figure.popitem()
    elif field in ("tags", "categories", "cuisines"):
        yield from ((field, tag.lstrip("#")) for tag in fields.tags(value))
    elif field in ("title", "description", "servings") and (texts := fields.texts(value)):
        text = max(texts, key=len) if field == "servings" else " ".join(texts)
        yield field, None if field == "servings" and (text == "0" or cells.is_missing(text)) else text
        yield "notes", field == "servings" and len(text) > _LONGEST_DETAIL and text
    elif field.endswith("_minutes"):
        yield from _time(field, key, value, kind)
    elif field in ("url", "source"):
        yield from _source(value, is_own=kind == "front matter" or (field == "url" and kind != "label"))
    elif field in ("notes", "nutrition"):
        yield from (one for member in fields.flatten(value) for one in _note(field, key, member))
    elif field == "rating":
        yield from zip(("rating", "rating_count"), facts.rating(value), strict=True)
    elif field == "settings":
        yield _unread(key, [text for _, text in leaves(value) if clues.names_food(text.replace("_", " "))], kind)
    elif field != "ignored":
        yield _unread(key, value, kind)


def _source(value: object, *, is_own: bool) -> Placed:
    """A URL is a recipe's key in a store, so one that is only cited, perhaps by several recipes, is a note."""
    if isinstance(value, str) and value.startswith("www."):
        value = f"http://{value}"  # As RecipeNLG writes its links.
    yield "url", is_own and fields.page_address(value)
    if isinstance(value, Mapping):
        yield "author", fields.text(value.get("author"))
    elif isinstance(value, str) and (" " in value.strip() or (not is_own and "://" in value)):
        yield "notes", f"Source: {fields.text(value)}"


def _time(field: str, key: str, value: object, kind: str) -> Placed:
    if isinstance(value, Mapping) and keys.plain(key) == "time":
        yield from (placed for name, part in value.items() for placed in _placed(str(name), part, kind))
        return
    text = fields.text(fields.first(value, "maxValue", "minValue", "@value") if isinstance(value, Mapping) else value)
    yield field, facts.minutes(text, "h" if re.search(r"(?i)\((?:in )?h(?:ou)?r?s?\)", key) else "m")
    yield "notes", not facts.is_only_time(text) and f"{key}: {text}"


def _note(field: str, key: str, note: object) -> Placed:
    """A statement of nutrition is a note too if it has other words than its figures."""
    label = "" if keys.plain(key).removesuffix("s") in ("note", "recipenote") else f"{key.capitalize()}: "
    if field == "nutrition":
        found, left = facts.nutrition(note)
        yield from ((_NUTRITION, figure) for figure in found.items())
        lines = [left and fields.text(note)]
    elif isinstance(note, str):
        lines = fields.unwrap(fields.split_lines(note))
    else:
        lines = [": ".join(text for _, text in leaves(note))]
    yield from (("notes", label + line) for line in lines if line)


def _unread(key: str, value: object, kind: str) -> tuple[str, object]:
    """A key without text may name a food itself, as the column "Walnuts (g)" does."""
    text = "; ".join(text for _, text in leaves(value))
    if value and value != "0" and clues.names_food(name := key.replace("_", " ")):
        text = f"{name}: {text or fields.text(value)}"
    elif not text and isinstance(value, Mapping):
        text = "; ".join(str(name) for name in value if clues.names_food(str(name)))
    return "unread", text and Unread(f"{kind} {key[:80]!r}", text)
