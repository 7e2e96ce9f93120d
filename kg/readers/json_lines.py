"""Records by the line that each starts on: JSON Lines, or JSON with one record, several, or an array of any length."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain

from kg.core.errors import InputError
from kg.core.recipe import Skipped
from kg.readers import limits, records
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.fields import DECODER

_RECORD_START = re.compile(r"[^\s,\[\]]")
_CHUNK = 1 << 18


def read(document: Document) -> Iterator[Found]:
    """The recipes of a JSON Lines file."""
    for number, value in values(document):
        yield from [value] if isinstance(value, Skipped) else records.read(value, document, number)


def values(document: Document) -> Iterator[tuple[int, object]]:
    """The number and the value of each line that is not blank; a `Skipped` for a line that is not JSON."""
    for number, line in enumerate(document.lines(), 1):
        if len(line) > limits.RECORD_SIZE:
            yield number, document.skip(limits.too_large("the line", limits.RECORD_SIZE), number)
        elif not line.isspace():
            try:
                # Files that were joined with `cat` have a byte order mark at each seam.
                yield number, DECODER.decode(line.removeprefix("\ufeff").rstrip("\n"))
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
        any_recipe = any_recipe or records.holds_recipe(value)
        if any_recipe:
            yield from chain(strays, records.read(value, document, line))
            strays = []
        elif len(strays) < limits.INGREDIENTS:
            strays += records.read(value, document, line)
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
            value, end = DECODER.raw_decode(buffer, start)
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
