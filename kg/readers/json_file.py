"""A JSON file: one record, several in a row, or an array of any length, such as Recipe1M's."""

import json
import re
from collections.abc import Iterator

from kg.core.errors import InputError
from kg.readers import limits, records
from kg.readers.document import Document, Found, NoRecipeError, UnpackingError
from kg.readers.fields import DECODER
from kg.readers.json_lines import fault

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_CHUNK = 1 << 18


def read(document: Document) -> Iterator[Found]:
    """The recipes of each record. Reading stops at a syntax error, since the next record cannot be found."""
    stream = _Records(document)
    # A file without a single recipe, such as a list of tags, is reported once and not for each of its values.
    strays: list[Found] = []
    any_recipe = False
    try:
        for value in stream:
            if any_recipe or records.holds_recipe(value):
                any_recipe = True
                yield from strays
                strays.clear()
                yield from records.read(value, document, stream.line)
            elif len(strays) < limits.INGREDIENTS:
                strays += records.read(value, document, stream.line)
            else:
                break
    except UnpackingError:
        raise
    except InputError as error:
        yield document.skip(f"{error}; the rest of the file is not read" if any_recipe else error, stream.line)
        return
    if not any_recipe:
        raise NoRecipeError('no recipe found: no object in it has "ingredients" or is a schema.org Recipe')


class _Records:
    """The values at the top of a file or of its array, decoded one at a time.

    ijson would refuse a whole file for one raw tab in a string or one NaN, and gives no line numbers.
    """

    def __init__(self, document: Document) -> None:
        self.line = 1
        self._characters = document.characters()
        self._buffer = ""
        self._position = 0

    def __iter__(self) -> Iterator[object]:
        while self._find_next():
            value, end = self._decode()
            yield value
            self._advance(end)

    def _find_next(self) -> bool:
        while True:
            gap = _BETWEEN_RECORDS.match(self._buffer, self._position)
            self._advance(gap.end() if gap else self._position)
            if self._position < len(self._buffer):
                return True
            if not self._fill():
                return False

    def _decode(self) -> tuple[object, int]:
        while True:
            try:
                return DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                may_go_on = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < len(r"\ud83c\udf45")
                if not (may_go_on and self._fill()):
                    self.line = line
                    raise fault(error) from error
            except (ValueError, RecursionError) as error:
                raise fault(error) from error

    def _advance(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _fill(self) -> bool:
        """Double what is held, so that a long record is decoded only a few times over."""
        held = self._buffer[self._position :]
        if len(held) >= limits.RECORD_SIZE:
            raise limits.too_large("the record", limits.RECORD_SIZE)
        more = self._characters.read(min(max(_CHUNK, len(held)), limits.RECORD_SIZE - len(held)))
        self._buffer, self._position = held + more, 0
        return bool(more)
