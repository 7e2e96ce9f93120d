"""The lists that tables keep in one cell: in JSON, Python or R notation, on several lines, or with separators."""

import re

from kg.core import InputError
from kg.readers import fields, limits

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_FLAT_LIST = re.compile(rf"(?:\s*+(?:u?{_STRING}|NA|None|nan)\s*+(?:,\s*+|\Z))*+", re.S)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.S)
_LIST_START = re.compile(r"""(?:\[|c\()\s*+(?:u?['"]|[\]{)])""")
_COMPUTED_NUMBER = re.compile(r"\d{1,15}\.0{1,2}|\d(?:\.\d{1,15})?E[+-]0\d")
_THOUSANDS = re.compile(r"\d{1,3}\s\d{3}(?:[.,]\d+)?")
ERROR = re.compile(r"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|N/A)|Err:\d{3}")
"""What a formula gives that has failed."""
_MISSING = {"", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "inf", "None", "character(0)"}


def is_missing(cell: str) -> bool:
    """Whether it is empty, or what R or pandas writes for that."""
    return cell.strip() in _MISSING


def number(cell: str) -> str:
    """The cell, with a spreadsheet's "12.0", "1.5E+00" or "1 200" as a cook writes it."""
    cell = "".join(cell.split()) if _THOUSANDS.fullmatch(cell) else cell
    return f"{float(cell):.15g}" if _COMPUTED_NUMBER.fullmatch(cell) else cell


def ingredients(cell: str) -> list[str]:
    if (members := _members(cell, "ingredients")) is not None:
        return members
    lines = fields.split_lines(cell)
    return fields.split_run(lines[0]) if len(lines) == 1 and "\n" not in cell.strip("\n") else lines


def steps(cell: str) -> list[str]:
    members = _members(cell, "steps")
    return fields.split_steps(cell.replace("|", "\n")) if members is None else members


def listed(cell: str) -> list[str] | None:
    """The strings of `["a", "b"]`, `['a', 'b']` or `c("a", "b")`; None for any other text. Nothing is evaluated."""
    cell = cell.strip()
    if not _LIST_START.match(cell) or not cell.endswith(("]", ")")):
        return None
    try:
        decoded = fields.DECODER.decode(cell)
        members = [fields.first(one, "text", "name") if isinstance(one, dict) else one for one in decoded]
        return [member for member in fields.flatten(members) if isinstance(member, str)]
    except (ValueError, RecursionError):
        is_flat = _FLAT_LIST.fullmatch(cell.removeprefix("c")[1:-1])
        return [_ESCAPE.sub(_unescape, text[1:-1]) for text in re.findall(_STRING, cell, re.S)] if is_flat else None


def _members(cell: str, what: str) -> list[str] | None:
    limits.require(len(cell), limits.TEXT_SIZE, f"characters in the cell of {what}")
    members = [] if is_missing(cell) else listed(cell)
    if members is None and _LIST_START.match(cell.strip()):
        raise InputError(f"the list of {what} is malformed or cut short: {cell[:60]!r}")
    return members


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
