"""JSON records: cookgraph's own, those like it (Recipe1M, RecipeNLG), and the way to those of other programs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.recipe import Recipe, SubRecipe, Unread
from kg.readers import apps, corrections, details, fields, keys, limits, schema_org, unread
from kg.readers.admission import admit
from kg.readers.document import Document, Found
from kg.readers.download import is_url
from kg.readers.fields import Record

Lines = tuple[str, ...]

_ADAPTATION_KEYS = ("solved", "unsolved", "swaps", "changes", "similar", "nutrition")
"""The report beside a recipe that cookgraph adapted. It names the foods that were taken out."""
_JSON_TYPES = {str: "text", list: "a list", dict: "an object", bool: "true or false", type(None): "null"}


def read(value: object, document: Document, line: int | None) -> Iterator[Found]:
    """The recipe that a value is, or those that it holds, as in a `@graph` or under `"recipes"`."""
    found: list[object] = list(fields.outermost(schema_org.linked(value), _converter))
    for record in found or [value]:
        build = partial(to_flow, record, document.file) if is_flow(record) else partial(to_recipe, record)
        yield document.attempt(build, line=line)


def is_flow(record: object) -> TypeGuard[Record]:
    """Whether a JSON value is meant as a flow: it has actions with inputs."""
    actions = record.get("actions") if isinstance(record, Mapping) else None
    return isinstance(actions, list) and any(isinstance(each, Mapping) and "inputs" in each for each in actions)


def to_flow(record: Record, file: str | None = None) -> Flow:
    """The flow that another extractor supplies in one object."""
    from kg.readers.supplied_flows import checked_flow  # It loads pydantic.

    return checked_flow(record, lambda text: admit(to_recipe(text), file))


def holds_recipe(value: object) -> bool:
    """Whether a value is, or holds, something meant as a recipe."""
    return next(fields.outermost(value, _converter), None) is not None


def to_recipe(value: object) -> Recipe:
    """The recipe in one object."""
    if not isinstance(value, Mapping):
        raise InputError(f'a recipe must be an object with "ingredients", not {_kind(value)}')
    record = value if _converter(value) else next(schema_org.find(value), value)
    convert, stated = _converter(record) or _plain, record.get("corrections")
    if stated is None:
        return convert(record)
    recipe = convert({key: part for key, part in record.items() if key not in ("corrections", "acts_on")})
    return replace(recipe, corrections=corrections.stated(stated, record, recipe))


def _converter(record: Record) -> Callable[[Record], Recipe] | None:
    if (isinstance(record.get("ingredients"), list) and "@type" not in record) or _parts_key(record):
        return _plain
    # An object with an "ingredient" is one line of a list.
    plurals = (key for key in map(str, record) if keys.plain(key) not in keys.ONE_INGREDIENT)
    return apps.converter(record) or (_plain if "ingredients" in map(keys.field_named, plurals) else None)


def _parts_key(record: Record) -> str | None:
    """Return the key of the parts of one dish, each of which has its own ingredients."""
    for key in () if "ingredients" in record else ("parts", "components", "sections", "groups"):
        parts = record.get(key)
        if isinstance(parts, list) and parts and all(isinstance(one, dict) and "ingredients" in one for one in parts):
            return key
    return None


def _plain(record: Record) -> Recipe:
    """Lists are kept exactly as given, since the output refers to their members by index."""
    report = _ADAPTATION_KEYS if {"swaps", "solved"} <= record.keys() else ()
    rest = {str(key): value for key, value in record.items() if key not in report}
    if key := _parts_key(rest):
        parts = rest.pop(key)
        methods = (part[name] for part in parts if (name := _key_of("steps", part)))
        rest = {"steps": list(schema_org.step_texts(list(methods))) or None, **rest, "ingredients": parts}
    line_key, step_key = _key_of("ingredients", rest), _key_of("steps", rest)
    if line_key is None:
        raise InputError('"ingredients" is missing')
    listed, method = rest.pop(line_key), rest.pop(step_key) if step_key else None
    lines = _strings(listed, line_key, fields.split_lines, schema_org.ingredient_lines)
    steps = _strings(method, step_key, fields.split_steps, schema_org.step_texts) if step_key else ()
    for key in [key for key, value in rest.items() if value and isinstance(value, list) and keys.is_part_list(key)]:
        lines += (fields.heading(key.replace("_", " ")), *schema_org.ingredient_lines(rest.pop(key)))
    shown = [(n, step) for n, step in enumerate(method if isinstance(method, list) else ()) if isinstance(step, dict)]
    pieces = ((fields.text(one.get("place")), fields.text(one.get("text"))) for one in _own(rest, "unread"))
    recipe = Recipe(
        ingredients=lines,
        steps=steps,
        title=_scalar(rest, "title"),
        id=_scalar(rest, "id") or None,
        url=rest.pop("url") if is_url(rest.get("url")) else None,
        step_images=tuple((n, url) for n, step in shown for url in fields.links(fields.first(step, "images", "image"))),
        unread=tuple(Unread(*piece) for piece in pieces),
        doubts=tuple(fields.texts(rest.pop("doubts", None))),
        sub_recipes=tuple(_link(one, len(lines), len(steps)) for one in _own(rest, "sub_recipes")),
    )
    return unread.with_leftovers(details.described(recipe, rest.items()), {line_key: listed, step_key or "": method})


def _key_of(field: str, record: Record) -> str | None:
    named = (key for key, value in record.items() if value is not None and keys.field_named(key) == field)
    return field if record.get(field) is not None else min(named, key=keys.rank, default=None)


def _own(record: dict[str, object], key: str) -> list[Record]:
    """Take out the objects under a key of cookgraph's own output. Any other value stays, and so is unread."""
    value = record.get(key)
    is_own = isinstance(value, list) and all(isinstance(member, Mapping) for member in value)
    return fields.objects(record.pop(key)) if is_own else []


def _link(link: Record, lines: int, steps: int) -> SubRecipe:
    line, step, times = map(link.get, ("line", "step", "times"))
    return SubRecipe(
        target=fields.text(fields.first(link, "target", "name")),
        name=fields.text(link.get("name")),
        line=line if type(line) is int and 0 <= line < lines else None,
        step=step if type(step) is int and 0 <= step < steps else None,
        times=times if isinstance(times, int | float) and 0 < times < limits.LIST_LENGTH else None,
    )


def _strings(value: object, key: str, split: Callable[[str], list[str]], ungroup: Callable[[object], Lines]) -> Lines:
    """A member is `"2 eggs"`, `{"text": "2 eggs"}`, `{"quantity": 2, "name": "eggs"}`, or a group."""
    if isinstance(value, str):
        limits.require(len(value), limits.RECIPE_LENGTH, f'characters in "{key}"')
        return tuple(split(value))
    if isinstance(value, Mapping):
        return ungroup(value)
    if not isinstance(value, list | tuple):
        raise InputError(f'"{key}" must be a list of strings, not {_kind(value)}')
    texts: list[str] = []
    for member in value:
        if isinstance(written := member.get("text") if isinstance(member, Mapping) else member, str):
            texts.append(written)
        elif isinstance(member, Mapping) and (found := ungroup(member) or [text for _, text in details.leaves(member)]):
            texts += found
        else:
            raise InputError(f'"{key}" must be a list of strings, but holds {_kind(member)}')
    return tuple(texts)


def _scalar(record: dict[str, object], key: str) -> str:
    value = record.pop(key, None)
    if value is not None and type(value) not in (str, int, float):
        raise InputError(f'"{key}" must be a string, not {_kind(value)}')
    return "" if value is None else str(value)


def _kind(value: object) -> str:
    return _JSON_TYPES.get(type(value), "a number" if isinstance(value, int | float) else type(value).__name__)
