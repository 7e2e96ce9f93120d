"""JSON records: cookgraph's own, those like it (Recipe1M, RecipeNLG), and the way to those of other programs."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from kg.core.errors import InputError
from kg.core.recipe import Recipe
from kg.readers import fields, limits, mealie, paprika, schema_org, tandoor
from kg.readers.document import Document, Found
from kg.readers.download import is_url
from kg.readers.fields import Record

_DIALECTS = (mealie, tandoor, schema_org, paprika)
_STEP_KEYS = ("steps", "instructions", "directions", "method")
_JSON_TYPES = {str: "text", list: "a list", dict: "an object", bool: "true or false", type(None): "null"}


def read(value: object, document: Document, line: int | None) -> Iterator[Found]:
    """The recipe that a value is, or those that it holds, as in a `@graph` or under `"recipes"`."""
    found: list[object] = list(fields.outermost(schema_org.linked(value), _converter))
    for record in found or [value]:
        yield document.attempt(partial(to_recipe, record), line)


def holds_recipe(value: object) -> bool:
    """Whether a value is, or holds, something meant as a recipe."""
    return next(fields.outermost(value, _converter), None) is not None


def to_recipe(value: object) -> Recipe:
    """The recipe in one object."""
    if not isinstance(value, Mapping):
        raise InputError(f'a recipe must be an object with "ingredients", not {_kind(value)}')
    record = value if _converter(value) else next(schema_org.find(schema_org.linked(value)), value)
    return (_converter(record) or _plain)(record)


def _converter(record: Record) -> Callable[[Record], Recipe] | None:
    if isinstance(record.get("ingredients"), list) and "@type" not in record:
        return _plain
    for dialect in _DIALECTS:
        if dialect.matches(record):
            convert: Callable[[Record], Recipe] = dialect.to_recipe
            return convert
    return _plain if any(str(key).lower() == "ingredients" for key in record) else None


def _plain(record: Record) -> Recipe:
    """Lists are kept exactly as given, since the output refers to their members by index."""
    if "ingredients" not in record:
        record = {str(key).lower(): value for key, value in record.items()}
    if record.get("ingredients") is None:
        raise InputError('"ingredients" is missing')
    step_key = next((key for key in _STEP_KEYS if record.get(key) is not None), "steps")
    steps = record.get(step_key)
    return Recipe(
        ingredients=_strings(record["ingredients"], "ingredients", fields.split_lines),
        steps=() if steps is None else _strings(steps, step_key, fields.split_steps),
        title=_scalar(record, "title") or fields.text(record.get("name")),
        id=_scalar(record, "id") or None,
        url=_address(record.get("url") or record.get("link")),
        description=_optional(record, "description"),
        author=_optional(record, "author"),
        servings=_optional(record, "servings") or _optional(record, "yield"),
        tags=fields.tags(record["tags"]) if "tags" in record else (),
        image=next(iter(fields.links(record["image"])), None) if "image" in record else None,
        step_images=_step_images(steps),
    )


def _strings(value: object, key: str, split: Callable[[str], list[str]]) -> tuple[str, ...]:
    if isinstance(value, str):
        limits.require(len(value), limits.RECIPE_LENGTH, f'characters in "{key}"')
        return tuple(split(value))
    if not isinstance(value, list | tuple):
        raise InputError(f'"{key}" must be a list of strings, not {_kind(value)}')
    return tuple(member if isinstance(member, str) else _wording(member, key) for member in value)


def _wording(member: object, key: str) -> str:
    """The text of `{"text": "2 eggs"}`, or of `{"quantity": 2, "name": "eggs"}`."""
    if isinstance(member, Mapping):
        if isinstance(written := member.get("text"), str):
            return written
        if any(isinstance(value, list) for name, value in member.items() if name in ("ingredients", "items", "steps")):
            raise InputError(f'"{key}" must be a list of strings, but holds groups')
        if line := schema_org.ingredient_line(member):
            return line
    raise InputError(f'"{key}" must be a list of strings, but holds {_kind(member)}')


def _step_images(steps: object) -> tuple[tuple[int, str], ...]:
    return tuple(
        (index, link)
        for index, step in enumerate(steps if isinstance(steps, list) else ())
        if isinstance(step, dict)
        for link in fields.links(fields.first(step, "images", "image"))
    )


def _scalar(record: Record, key: str) -> str:
    value = record.get(key)
    if value is not None and type(value) not in (str, int, float):
        raise InputError(f'"{key}" must be a string, not {_kind(value)}')
    return "" if value is None else str(value)


def _optional(record: Record, key: str) -> str | None:
    return fields.text(record[key]) or None if key in record else None


def _address(value: object) -> str | None:
    """RecipeNLG writes its links without a scheme."""
    if not isinstance(value, str):
        return None
    return f"http://{value}" if value.startswith("www.") else value if is_url(value) else None


def _kind(value: object) -> str:
    return _JSON_TYPES.get(type(value), "a number" if isinstance(value, int | float) else type(value).__name__)
