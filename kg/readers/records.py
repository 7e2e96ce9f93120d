"""JSON and JSON Lines: cookgraph's own records with their corrections, those like them, and those of other programs."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeGuard

from kg.core import Correction, Flow, InputError, Recipe, Skipped, SubRecipe, Unread
from kg.readers import apps, details, fields, keys, limits, schema_org, unread
from kg.readers.admission import admit
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.fields import Record

Lines = tuple[str, ...]

_JSON_TYPES = {str: "text", list: "a list", dict: "an object", bool: "true or false", type(None): "null"}
_RECORD_START = re.compile(r"[^\s,\[\]]")
_CHUNK = 1 << 18
_SHAPES = '{"step": 3, "holds": [0, 1]} or {"step": 1, "verb": "sweat", "action": "saute"}'


def read_lines(document: Document) -> Iterator[Found]:
    """The recipes of a JSON Lines file."""
    for number, value in line_values(document):
        yield from [value] if isinstance(value, Skipped) else _recipes_in(value, document, number)


def line_values(document: Document) -> Iterator[tuple[int, object]]:
    """The number and the value of each line that is not blank; a `Skipped` for a line that is not JSON."""
    for number, line in enumerate(document.lines(), 1):
        if len(line) > limits.RECORD_SIZE:
            yield number, document.skip(limits.too_large("the line", limits.RECORD_SIZE), number)
        elif not line.isspace():
            try:
                # Files that were joined with `cat` have a byte order mark at each seam.
                yield number, fields.DECODER.decode(line.removeprefix("\ufeff").rstrip("\n"))
            except (ValueError, RecursionError) as error:
                yield number, document.skip(_fault(error), number)


def _fault(error: ValueError | RecursionError) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        if error.pos >= len(error.doc.rstrip()) or (error.msg.startswith("Unterminated")):
            return InputError("not valid JSON: it ends too early")
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        return InputError(f"not valid JSON: {problem[0].lower()}{problem[1:]} at column {error.colno}")
    return limits.too_deep() if isinstance(error, RecursionError) else InputError("a number has too many digits")


def read_json(document: Document) -> Iterator[Found]:
    """The recipes of a JSON file. One without any, such as a list of tags, is reported once, not for each value."""
    strays: list[Found] = []
    any_recipe = False
    for line, value in _top_values(document):
        if isinstance(value, InputError):
            yield document.skip(f"{value}; the rest of the file is not read" if any_recipe else value, line)
            return
        any_recipe = any_recipe or any(fields.outermost(value, _converter))
        if any_recipe:
            yield from chain(strays, _recipes_in(value, document, line))
            strays = []
        elif len(strays) < limits.INGREDIENTS:
            strays += _recipes_in(value, document, line)
        else:
            break
    if not any_recipe:
        raise NoRecipeError('no recipe found: no object in it has "ingredients" or is a schema.org Recipe')


def _top_values(document: Document) -> Iterator[tuple[int, object]]:
    """Yield the values at the top of a file or of its array, each with its line, and last any syntax error.

    ijson would refuse a whole file for one raw tab in a string or one NaN, and gives no line numbers.
    """
    characters, buffer, end, line = io.TextIOWrapper(document.binary(), document.encoding, "replace"), "", 0, 1
    while True:
        start = found.start() if (found := _RECORD_START.search(buffer, end)) else len(buffer)
        line += buffer.count("\n", end, start)
        try:
            value, end = fields.DECODER.raw_decode(buffer, start)
        except (ValueError, RecursionError) as error:
            place, buffer, end = getattr(error, "pos", start) - start, buffer[start:], 0
            may_go_on = str(error).startswith("Unterminated") or len(buffer) - place < len(r"\ud83c\udf45")
            # What is held doubles, so that a long record is decoded only a few times over.
            more = characters.read(min(max(_CHUNK, len(buffer)), limits.RECORD_SIZE - len(buffer))) if may_go_on else ""
            if may_go_on and len(buffer) >= limits.RECORD_SIZE:
                yield line, limits.too_large("the record", limits.RECORD_SIZE)
            elif buffer and not more:
                yield line + buffer.count("\n", 0, place), _fault(error)
            if not more:
                return
            buffer += more
        else:
            yield line, value
            line += buffer.count("\n", start, end)


def _recipes_in(value: object, document: Document, line: int | None) -> Iterator[Found]:
    """The recipe that a value is, or those that it holds, as in a `@graph` or under `"recipes"`."""
    for record in list[object](fields.outermost(schema_org.linked(value), _converter)) or [value]:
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


def to_recipe(value: object) -> Recipe:
    """The recipe in one object."""
    if not isinstance(value, Mapping):
        raise InputError(f'a recipe must be an object with "ingredients", not {_kind(value)}')
    record = value if _converter(value) else next(schema_org.find(value), value)
    convert, stated = _converter(record) or _plain, record.get("corrections")
    if stated is None:
        return convert(record)
    recipe = convert({key: part for key, part in record.items() if key not in ("corrections", "acts_on")})
    return replace(recipe, corrections=stated_corrections(stated, record, recipe))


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
    report = keys.OTHERS["report"] if {"swaps", "solved"} <= record.keys() else ()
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
        url=rest.pop("url") if fields.is_url(rest.get("url")) else None,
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


def stated_corrections(value: object, record: Record, recipe: Recipe) -> tuple[Correction, ...]:
    """Return the corrections in `value`, which count the members of `record`'s lists, as counting those of `recipe`."""
    if not isinstance(value, list | tuple):
        raise InputError(f'"corrections" must be a list of objects such as {_SHAPES}')
    limits.require(len(value), limits.STEPS, "corrections")
    lines, steps = _positions(record, "ingredients", recipe.ingredients), _positions(record, "steps", recipe.steps)
    found = []
    for number, one in enumerate(value, 1):
        try:
            found.append(_correction(one, lines, steps, recipe))
        except InputError as error:
            raise InputError(f"correction {number} of {len(value)}: {error}") from None
    return tuple(dict.fromkeys(found))


def _correction(one: object, lines: Sequence[int | None], steps: Sequence[int | None], recipe: Recipe) -> Correction:
    shapes = ({"step", "holds"}, {"step", "verb", "action"}, {"step", "holds", "verb", "action"})
    if not isinstance(one, Mapping) or {key for key in one if one[key] is not None} - {"saved_as"} not in shapes:
        raise InputError(f"it must be an object such as {_SHAPES}")
    step, holds, verb, action = _index(one["step"], steps, "step"), *map(one.get, ("holds", "verb", "action"))
    if holds is not None:
        if not isinstance(holds, list | tuple):
            raise InputError('"holds" must be a list of the numbers of ingredient lines, counted from 0')
        holds = tuple(sorted({_index(line, lines, "ingredient line") for line in holds}))
    if verb is not None:
        if not all(isinstance(word, str) and word.strip() and word.isprintable() for word in (verb, action)):
            raise InputError('"verb" and "action" must be words')
        if verb.casefold() not in recipe.steps[step].casefold():
            raise InputError(f"step {one['step']}, counted from 0, does not say {verb[:80]!r}")
    return Correction(step=step, holds=holds, verb=verb, action=action)


def _index(number: object, positions: Sequence[int | None], what: str) -> int:
    if type(number) is not int or not 0 <= number < len(positions):
        raise InputError(f"there is no {what} {str(number)[:20]}: the recipe has {len(positions)}, counted from 0")
    if (position := positions[number]) is None:
        raise InputError(f"{what} {number}, counted from 0, is empty")
    return position


def _positions(record: Record, field: str, read: tuple[str, ...]) -> Sequence[int | None]:
    """Return where each member of a list stands in the recipe; None if reading dropped it for being empty."""
    given = next((value for key, value in record.items() if value and keys.field_named(str(key)) == field), None)
    if not isinstance(given, list | tuple) or len(given) == len(read) or tuple(given) == read[: len(given)]:
        return range(len(read))
    filled = (index for index, member in enumerate(given) if any(details.leaves(member)))
    if len(places := {index: place for place, index in enumerate(filled)}) != len(read):
        raise InputError(f"corrections count the {field}, so these must be one flat list, with one in each member")
    return [places.get(index) for index in range(len(given))]
