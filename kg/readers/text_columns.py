"""Read text that is set in two columns, as a PDF or a typed card has it: down the left one, then down the right."""

import re
from collections.abc import Iterator
from itertools import groupby

from kg.readers import clues, fields
from kg.readers.clues import Look, Section

Line = tuple[int, str]

_GUTTER = re.compile(r"(?<=\S)(?: {3,}+| ?\t\s*+)(?=\S)")
_SLACK = 6
"""Characters by which a column may wander, since letters differ in width."""


def unfolded(texts: list[str]) -> list[Line]:
    """Return the lines, each with its number, in the order in which they are read."""
    lines = list(enumerate(texts, 1))
    found: list[Line] = []
    position = 0
    while (start := next((n for n in range(position, len(lines)) if _heads_two_sections(texts[n])), None)) is not None:
        found += _lists_unfolded(lines[position:start])
        column = texts[start].rindex(_cells(texts[start])[1])
        ends = (n for n in range(start + 1, len(lines)) if _ends_columns(texts[n], column))
        position = next(ends, len(lines))
        halves = [(number, _halves(text, column)) for number, text in lines[start:position]]
        for side in (0, 1):
            found += [(number, pair[side]) for number, pair in halves if pair[side] or not any(pair)]
            found.append((halves[-1][0], ""))
    return [*found, *_lists_unfolded(lines[position:])]


def _cells(text: str) -> list[str]:
    """Split a line at its wide gaps. A bullet or a number stays with what follows it."""
    cells: list[str] = []
    for cell in _GUTTER.split(text.strip()):
        if cells and re.fullmatch(r"[^\d¼-¾⅐-⅞]|\d{1,2}[.)]", cells[-1]):
            cells[-1] += f"\t{cell}"
        else:
            cells.append(cell)
    return cells


def _heads_two_sections(text: str) -> bool:
    cells = _GUTTER.split(text.strip())
    return len(cells) == 2 and set(map(clues.section_named, cells)) == {Section.INGREDIENTS, Section.STEPS}


def _ends_columns(text: str, column: int) -> bool:
    is_alone = not _GUTTER.search(text.strip()) and len(text) - len(text.lstrip()) < column - _SLACK
    is_heading = clues.section_named(text.strip()) not in (None, Section.INGREDIENTS)
    return _heads_two_sections(text) or (is_alone and (is_heading or len(text.rstrip()) > column + _SLACK))


def _halves(text: str, column: int) -> tuple[str, str]:
    if text.startswith("\t") or len(text) - len(text.lstrip()) >= column - _SLACK:
        return "", text.strip()
    gaps = [gap for gap in _GUTTER.finditer(text) if "\t" in gap[0] or gap.end() >= column - 3 * _SLACK]
    gap = min(gaps, key=lambda gap: abs(gap.end() - column), default=None)
    return (text[: gap.start()], text[gap.end() :]) if gap else (text.rstrip(), "")


def _lists_unfolded(lines: list[Line]) -> Iterator[Line]:
    for _, group in groupby(lines, key=lambda line: bool(_GUTTER.search(line[1].strip()))):
        rows = [(number, text, _entries(text)) for number, text in group]
        yield from ((number, entries[0] if entries else text) for number, text, entries in rows)
        for column in range(1, max(len(entries) for *_, entries in rows)):
            yield from ((number, entries[column]) for number, _, entries in rows if column < len(entries))


def _entries(text: str) -> list[str]:
    """Return the ingredients that stand side by side in a line, or nothing for any other line."""
    cells = _cells(text) if len(text) < 300 else []
    if len(cells) < 2:
        return []
    if len(cells) == 2 and clues.is_only_measure(cells[1]) and clues.look(cells[0]) is Look.NAME:
        return [fields.measured(fields.without_bullet(fields.squeeze(cells[0])), cells[1])]
    entries: list[str] = []
    for cell in cells:
        is_unit = bool(entries) and clues.is_unit(cell)
        if entries and (is_unit or clues.is_only_measure(entries[-1]) or fields.is_remark(cell)):
            entries[-1] += f" {cell}"
        else:
            entries.append(cell)
    looks = [clues.look(fields.without_bullet(fields.squeeze(entry))) for entry in entries]
    return entries if set(looks) <= {Look.AMOUNT, Look.NAME} else []
