"""Turn the loose fields of other programs' records into lines, steps and details."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, TypeVar

from kg.core import Recipe
from kg.quantities.numerals import NUMBER, number_value
from kg.quantities.writing import exact_number
from kg.readers import keys, limits

Record = Mapping[str, Any]
Item = TypeVar("Item")

NOTHING = Recipe(ingredients=())
ENDS = (".", "!", "?", ":")
"""What a line ends with if the next does not go on with its sentence."""
_BREAK = re.compile(r"<(?:br|/?p|/?li|/?div|/?h[1-6]|/?[ou]l|/?tr)(?:[\s/][^<>]{0,1000})?>", re.I)
_APART = re.compile(r"<(s|del|strike)>[^<a-z]{0,20}</\1>|(?<=\d)<sup>(?=\d)", re.I)
"""An amount that is struck out, and the start of a raised fraction: neither is a part of the number beside it."""
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9:-]{0,20}(?:\s[^<>=]{1,40}=[^<>]{0,2000}|\s?/?)>|<!--[^<>]{0,2000}-->")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_INNER_NUMBER = re.compile(r"(?:^|(?<=[\s.!]))(?:(?i:step) ?(\d{1,3})[.:)]?|(\d{1,3})[.)]) ?(?=[A-Z])")
LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
"""Not the one in "1,5 kg"."""
_ADDRESS = re.compile(r"https?://[^/?\s]++(?:/|(?=\?))[^\s#]\S*", re.I)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u00ad"))


def without_loss(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """The pairs as an object. Lists under one key are joined; any other repeated key gets its place in brackets."""
    record: dict[str, Any] = {}
    for number, (key, value) in enumerate(pairs):
        if record.setdefault(key, value) is value or record[key] == value:
            continue
        if isinstance(record[key], list) and isinstance(value, list):
            record[key] += value
        else:
            record[f"{key} ({number + 1})" if record[key] else key] = value
    return record


DECODER = json.JSONDecoder(strict=False, object_pairs_hook=without_loss)
"""It accepts raw tabs and line breaks within strings, which many web pages have."""


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(without_colours(text).translate(_INVISIBLE).split())


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]{0,30}m", "", text) if "\x1b" in text else text


def without_markup(text: str) -> str:
    """The text without HTML tags and entities, with a line break for each block. Sites often escape twice."""
    limits.require(len(text), limits.TEXT_SIZE, "characters in one field")
    for _ in range(3):
        if "<" in text:
            text = _TAG.sub("", _APART.sub(" ", _BREAK.sub("\n", text)))
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def flatten(value: object, depth: int = 0) -> Iterator[Any]:
    """The members of nested lists, or a lone value, without nulls."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, list | tuple):
        limits.require(len(value), limits.LIST_LENGTH, "members of one list")
        for member in value:
            yield from flatten(member, depth + 1)
    elif value is not None:
        yield value


def objects(value: object, key: str = "", depth: int = 0) -> list[Record]:
    """The objects among the members of a value. With a `key`, any other member is an object that has only that."""
    members = (member for member in flatten(value, depth) if key or isinstance(member, Mapping))
    return [member if isinstance(member, Mapping) else {key: member} for member in members]


def outermost(value: object, wanted: Callable[[Record], object], depth: int = 0) -> Iterator[Record]:
    """The wanted objects anywhere in a value, but for those within another."""
    if isinstance(value, Mapping) and wanted(value):
        yield value
    elif isinstance(value, Mapping | list) and depth < limits.NESTING:
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from outermost(member, wanted, depth + 1)


def first(record: Record, *keys: str) -> Any:
    """The value of the first of the keys that has one."""
    return next((record[key] for key in keys if record.get(key)), None)


def texts(value: object, keys: tuple[str, ...] = ("name", "text", "@value")) -> list[str]:
    """The words of each string, number or named object in a value."""
    members = (first(member, *keys) if isinstance(member, Mapping) else member for member in flatten(value))
    scalars = (member for member in members if type(member) in (str, int, float))
    written = (str(scalar).removesuffix(".0" if isinstance(scalar, float) else "") for scalar in scalars)
    return [words for scalar in written if (words := squeeze(without_markup(scalar)))]


def block(value: object) -> str:
    """The strings in a value as lines, without the stars that some programs write around bold words."""
    return "\n".join(part for part in flatten(value) if isinstance(part, str)).replace("**", "")


def text(value: object) -> str:
    """The first of `texts`, or nothing."""
    return next(iter(texts(value)), "")


def tags(*values: object) -> tuple[str, ...]:
    """Tags from lists, or from strings with commas."""
    return tuple(tag.strip() for value in texts(values) for tag in value.split(",") if tag.strip())


def links(value: object, keys: tuple[str, ...] = ("url", "contentUrl", "src", "path")) -> list[str]:
    """The addresses in a value: strings, or objects such as an ImageObject."""
    members = (first(member, *keys) if isinstance(member, Mapping) else member for member in flatten(value))
    return [link.replace("&amp;", "&").strip() for link in members if isinstance(link, str) and link]


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def page_address(*values: object) -> str | None:
    """The first URL of a page. A site's home page is no recipe's address, since it would make them all one."""
    return next((link for link in links(values, ("url", "@id")) if _ADDRESS.fullmatch(link)), None)


def amount(value: object) -> str:
    """A number as a cook writes it: 1.5 is "1 1/2". Zero stands for no amount."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,9}\.\d{1,20}", value):
        value = float(value)
    if not isinstance(value, int | float) or not 0 <= value < 1e9:
        return text(value)
    return exact_number(value) if value else ""


def times(value: object) -> float | None:
    """How many times a sub-recipe is made, if its quantity is a plain number."""
    written = text(value)
    return number_value(written) or None if re.fullmatch(NUMBER, written, re.I) else None


def measured(name: str, measure: str) -> str:
    """The line for a food and what stands beside it: "2 eggs", "salt, to taste"."""
    if not measure or not name:
        return name or measure
    if is_remark(measure) and not measure.lower().startswith("about "):
        return f"{name}, {measure}"
    return f"{name} {measure}" if name[0].isnumeric() else f"{measure} {name}"


def escaped(name: str, kept: str) -> str:
    """A name as the end of an IRI, with all but the characters `kept` in percent-encoding."""
    return re.sub(f"[^{kept}]", lambda other: "%" + other[0].encode().hex("%").upper(), name)


def heading(title: str) -> str:
    """A heading as it stands among ingredient lines."""
    return f"{title.rstrip(': ')}:"


def without_bullet(line: str) -> str:
    """The line without the mark of a list item."""
    return keys.LINES["bullets"].sub("", line)


def without_number(step: str) -> str:
    """The step without "3." or "Step 3:" before it."""
    return keys.LINES["step_numbers"].sub("", step)


def split_lines(block: str) -> list[str]:
    """The ingredient lines in one string."""
    return [text for line in without_markup(block).splitlines() if (text := without_bullet(squeeze(line)))]


def split_steps(block: str) -> list[str]:
    """The steps in one string: its lines, or its numbered parts, as in "1. Boil the rice. 2. Drain it."."""
    return [step for line in unwrap(split_lines(block)) for step in split_numbered(line)]


def split_numbered(line: str) -> list[str]:
    """The steps in one line, without their numbers. These must count up: "gas mark 4. Grease a tin" is one step."""
    starts, expected = [], 1
    for found in _INNER_NUMBER.finditer(line):
        number = int(found[1] or found[2])
        if number == expected or found.start() == 0:
            starts.append(found.start())
            expected = number + 1
    cuts = pairwise([0, *(starts if len(starts) > 1 else ()), len(line)])
    steps = (without_number(line[start:end].strip()) for start, end in cuts)
    return [step for step in steps if any(map(str.isalpha, step))]


def grouped(items: Iterable[Item], goes_on: Callable[[list[Item], Item], object]) -> list[list[Item]]:
    """The items in groups: each joins the group before it, if it `goes_on` with that."""
    groups: list[list[Item]] = []
    for item in items:
        if not (groups and goes_on(groups[-1], item)):
            groups.append([])
        groups[-1].append(item)
    return groups


def unwrap(lines: list[str]) -> list[str]:
    """Lines with those joined that were broken in mid-sentence to fit a page."""

    def goes_on(above: list[str], line: str) -> bool:
        carries_on = line[0].islower() or (line[0].isdigit() and without_number(line) == line)
        return carries_on and len(above[-1]) > 40 and not above[-1].endswith(ENDS)

    return [" ".join(paragraph) for paragraph in grouped(lines, goes_on)]


def split_run(line: str) -> list[str]:
    """The ingredients in a single line: "2 eggs; salt", "eggs, milk, salt" or "1 onion, chopped, 2 eggs"."""
    for separator in "|;":
        if separator in line:
            return [part.strip() for part in line.split(separator) if part.strip()]
    parts: list[list[str]] = []
    brackets = 0
    for part in filter(None, map(str.strip, LIST_COMMA.split(line))):
        if not parts or (brackets <= 0 and not is_remark(part)):
            parts.append([])
        parts[-1].append(part)
        brackets += part.count("(") - part.count(")")
    return [", ".join(part) for part in parts]


def is_remark(words: str) -> bool:
    """Whether words only say more about an ingredient: "finely chopped", "cut into cubes", "to taste"."""
    return bool(keys.LINES["remarks"].fullmatch(words))


def ends_open(line: str) -> bool:
    """Whether a line cannot end where it does: "1 onion, finely", "2 eggs or"."""
    return bool(keys.LINES["open_ends"].search(line[-30:]))
