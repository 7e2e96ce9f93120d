"""Reads a table's rows from a file, and a column's cells as numbers or as text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal

from kg.core.decoding import decode
from kg.core.errors import InputError
from kg.readers import limits
from kg.readers.spreadsheets import sheets
from kg.vocabulary import XSD

NumberedRows = list[tuple[int, list[str]]]

_BLANK = re.compile(r"|[-–—?]+|n/?a|nan|null|none|unknown", re.IGNORECASE)
_FIGURE = re.compile(
    r"(?P<before>[A-Z]{0,3}[^\w\s<>~.,+-]?) ?"
    r"(?P<digits>-?(?:[1-9]\d{0,2}(?:[ '.,]\d{3}){1,4}|[1-9]\d{0,14}|0|(?=\.))(?:[.,]\d{1,18})?(?:[eE][-+]?\d\d?)?)"
    r" ?(?P<after>(?:[^\d.,:–-]\D*|(?:[^\d.,:–-]\D*)?(?:/|per) ?\d+\D*)?)"
)
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class ColumnValues(NamedTuple):
    """A column's value in each row: None for a blank, and the reason as a `str` for a cell that does not fit."""

    values: list[Literal | str | None]
    is_numeric: bool
    unit: str
    """What stands beside its numbers, such as "€" or "days"."""


def read_tables(path: Path) -> list[tuple[str, NumberedRows]]:
    """Return each sheet's name and its rows that hold anything. A CSV or TSV file is one sheet with no name."""
    if path.stat().st_size > limits.RECORD_SIZE:
        raise limits.too_large(str(path), limits.RECORD_SIZE)
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return [(name, _rows(text, ",")) for name, text in sheets(content)]
    text = decode(content)
    if "\0" in text:
        raise InputError(f"{path} is not a CSV, TSV, .xlsx or .ods file.")
    # Decimal commas split most rows of a file with semicolons too, but not its header.
    return [("", _rows(text, max("\t;,|", key=lambda delimiter: _even_rows(text[:100_000], delimiter))))]


def _even_rows(text: str, delimiter: str) -> int:
    widths = Counter(len(row) for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, delimiter: str) -> NumberedRows:
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"The table cannot be read, as a quotation mark is out of place ({error}).") from None
    return [(n, [" ".join(cell.split()) for cell in row]) for n, row in enumerate(rows, 1) if "".join(row).strip()]


def column_values(cells: Sequence[str]) -> ColumnValues:
    """Read a column as numbers if most of its cells are, and else as text. Its numbers must share their unit."""
    filled = [cell for cell in cells if not _BLANK.fullmatch(cell)]
    figures = {cell: found for cell in filled if (found := figure_in(cell))}
    if 2 * sum(cell in figures for cell in filled) <= len(filled):
        return ColumnValues([None if _BLANK.fullmatch(cell) else Literal(cell) for cell in cells], False, "")
    units = Counter(_unit(figures[cell]) for cell in filled if cell in figures)
    # Among bare numbers, "$3" is the same kind of value, but "2 weeks" may not be.
    unit = max(units, key=lambda each: (len(each) == 1 and unicodedata.category(each) == "Sc", units[each], not each))
    marks = {_decimal_mark(each["digits"]) for each in figures.values() if not _AMBIGUOUS.fullmatch(each["digits"])}

    def value(cell: str) -> Literal | str | None:
        if cell not in figures:
            return None if _BLANK.fullmatch(cell) else f"{cell!r} is not one number"
        if _unit(figures[cell]) not in ("", unit):
            return f"{cell!r} is not in the unit of the other rows{unit and f' ({unit})'}"
        digits = figures[cell]["digits"]
        if _AMBIGUOUS.fullmatch(digits) and "," in digits and len(marks - {""}) != 1:
            return f"{cell!r} may mean {digits.replace(',', '')} or {digits.replace(',', '.')}; write one of those"
        mark = ("," if marks - {""} == {","} else ".") if _AMBIGUOUS.fullmatch(digits) else _decimal_mark(digits)
        plain = "".join("." if each == mark else each for each in digits if each == mark or each not in " '.,")
        return Literal(f"{Decimal(plain).normalize() + 0:f}", datatype=XSD.decimal)

    return ColumnValues(list(map(value, cells)), True, unit)


def figure_in(cell: str) -> re.Match[str] | None:
    """Return the parts of a cell that holds one number, perhaps with a unit."""
    found = _FIGURE.fullmatch(cell) if len(cell) < 80 else None
    return found if found and any(map(str.isdigit, found["digits"])) else None


def _unit(figure: re.Match[str]) -> str:
    return re.sub(r"(?<=[a-z]{3})s\b", "", f"{figure['before']} {figure['after']}".strip().lower())


def _decimal_mark(digits: str) -> str:
    """Return the last point or comma of a number, unless that one repeats, as between thousands."""
    last = digits[max(digits.rfind("."), digits.rfind(",")) :][:1]
    return last if last in (".", ",") and digits.count(last) == 1 else ""
