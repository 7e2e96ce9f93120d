"""The report below a recipe that cookgraph adapted. It names the foods that were taken out, so it is not read.

A comment lists a checksum of each of its lines. Whatever the user adds or edits has none, and is read as a note.
"""

import re
import zlib
from collections.abc import Iterable

_MARK = re.compile(r"^(?:## Changes\s+)?<!-- cookgraph: changes((?: [0-9a-f]{8})*) -->", re.M)
_UNLISTED = re.compile(r"- (?:Swapped: .* confidence\)|Estimated nutrition of |Saved as )")
"""The lines that are told by their wording, in a report whose comment lists none."""


def mark(lines: Iterable[str]) -> str:
    """Return the comment that stands between the heading "## Changes" and the lines of a report."""
    return f"<!-- cookgraph: changes{''.join(f' {_checksum(line)}' for line in lines)} -->"


def removed(text: str) -> str:
    """Return Markdown with empty lines in place of those of its reports."""
    top, *parts = _MARK.split(text)
    for heading, listed, below in zip(_MARK.finditer(text), parts[::2], parts[1::2], strict=True):
        sums, lines = set(listed.split()), below.split("\n")
        kept = ("" if (_checksum(line) in sums if sums else _UNLISTED.match(line)) else line for line in lines)
        top += "## Notes" + "\n" * heading[0].count("\n") + "\n".join(kept)
    return top


def _checksum(line: str) -> str:
    """Only the letters count, since editors change bullets, spaces and dashes."""
    return f"{zlib.crc32(''.join(filter(str.isalpha, line)).encode(errors='replace')):08x}"
