"""JSON Lines: one record a line."""

import json
from collections.abc import Iterator

from kg.core.errors import InputError
from kg.core.recipe import Skipped
from kg.readers import limits, records
from kg.readers.document import Document, Found
from kg.readers.fields import DECODER


def read(document: Document) -> Iterator[Found]:
    """The recipes of each line."""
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
                yield number, document.skip(fault(error), number)


def fault(error: ValueError | RecursionError) -> InputError:
    """What went wrong in decoding JSON."""
    if isinstance(error, json.JSONDecodeError):
        if error.pos >= len(error.doc.rstrip()) or (error.msg.startswith("Unterminated")):
            return InputError("not valid JSON: it ends too early")
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        return InputError(f"not valid JSON: {problem[0].lower()}{problem[1:]} at column {error.colno}")
    return limits.too_deep() if isinstance(error, RecursionError) else InputError("a number has too many digits")
