"""Turn a table that lays out one recipe into blocks: a list with a column of amounts, or a whole card."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from kg.core import InputError
from kg.readers import cells, clues, facts, fields, keys, plain_text
from kg.readers.blocks import UNRANKED, Block
from kg.readers.clues import Section

_METHOD = Block("heading", "Method", UNRANKED)
_DATE = re.compile(r"\d{1,2}-[A-Z][a-z]{2}(?:-\d{2,4})?|[A-Z][a-z]{2}-\d{1,2}|\d{4}-\d\d-\d\d.*")


def blocks(rows: Iterable[tuple[int | None, Sequence[str]]]) -> Iterator[Block]:
    """Yield the blocks of the rows, each of which comes with its line."""
    reader, gap = _RowReader(), True
    for line, row in rows:
        for index, block in enumerate(reader.read([cell.strip() for cell in row], line)):
            yield replace(block, line=block.line or line, gap=block.gap or (gap and not index))
        gap = not any(map(str.strip, row))
    yield from reader.finish()


def measure(amount: str, unit: str, header: str = "") -> str:
    """Return an amount with its unit, which may stand in its header: "Weight (g)"."""
    amount = cells.number(amount.strip())
    if _DATE.fullmatch(amount):
        raise InputError(f"the amount {amount!r} is a date, as a spreadsheet makes of 1/2; format the column as text")
    if cells.ERROR.fullmatch(amount):
        raise InputError(f"an amount has a formula that gives {amount}; mend it in the spreadsheet")
    if amount and not unit and not any(map(str.isalpha, amount)):
        word = "".join(re.findall(r"[^\W\d_]+", keys.LINES["header_servings"].sub("", header).lower())[-1:])
        unit = word if clues.is_unit(word) and word not in ("quantity", "measure", "amount") else ""
    return "" if not amount and keys.LINES["measuring_units"].fullmatch(unit) else f"{amount} {unit}".strip()


def servings_in(header: str) -> str:
    """Return "4" for the header "Amount (4 portions)"."""
    found = keys.LINES["header_servings"].search(header)
    return found[1] or found[2] or "" if found else ""


def _role(header: str) -> str | None:
    if keys.plain(header) in (*keys.OTHERS["items"], "name") or clues.section_named(header) is Section.INGREDIENTS:
        return "ingredients"
    return keys.column_named(header) or ("amount" if servings_in(header) else keys.field_named(header))


class _RowReader:
    """Reads each row under the last header."""

    def __init__(self) -> None:
        self._header, self._labels, self._group = list[str](), list[str](), ""
        self._steps: list[Block] = []
        """Those of a column beside the ingredients."""

    def read(self, row: list[str], line: int | None) -> Iterator[Block]:
        filled = [cell for cell in row if cell]
        labels, self._labels, roles = self._labels, [], set(map(_role, filled))
        if labels:
            pairs = zip_longest(labels, row, fillvalue="")
            yield from _lines(f"{key.rstrip(':')}: {value}" if key else value for key, value in pairs if value)
        elif len(filled) > 1 and "ingredients" in roles and ("amount" in roles or all(roles)):
            title = next((cell for cell in filled if clues.section_named(cell) is Section.INGREDIENTS), "Ingredients")
            yield from (*self.finish(), Block("heading", title, UNRANKED))
            yield from [Block("paragraph", f"Serves {count}") for count in map(servings_in, filled) if count][:1]
            yield from (Block("hidden", cell) for cell in filled if not _role(cell) and clues.names_food(cell))
            self._header = row
        elif len(filled) > 1 and {"steps"} <= roles <= {"steps", "ignored", "description", "total_minutes"}:
            yield from (*self.finish(), _METHOD)
        elif len(filled) > 1 and all(map(facts.is_label, filled)):
            self._labels = row
        elif filled and clues.section_named(filled[0]) and not facts.stated_in(": ".join(filled[:2])):
            yield from (*self.finish(), Block("heading", filled[0], UNRANKED))
            yield from _loose([cell for cell in filled[1:] if not keys.column_named(cell) and _role(cell) != "steps"])
        else:
            yield from self._under_header(row, line) if self._header else _loose(filled)

    def finish(self) -> list[Block]:
        """End the table under the last header, and return its steps."""
        steps, self._header, self._steps = self._steps, [], []
        return [_METHOD, *steps] if steps else []

    def _under_header(self, row: list[str], line: int | None) -> Iterator[Block]:
        by_role: defaultdict[str | None, list[str]] = defaultdict(list)
        amounts = []
        for header, cell in zip_longest(self._header, row, fillvalue=""):
            role = _role(header)
            if cell and not (role == "ignored" and not clues.names_food(cell)):
                is_own = role in ("ingredients", *keys.COLUMNS) or (role == "steps" and not fields.is_remark(cell))
                by_role[role if is_own else None].append(cell)
                amounts += [(cell, header)] if role == "amount" else []
        self._steps += (replace(block, line=line) for block in _lines(by_role.pop("steps", [])))
        names = by_role.get("ingredients", [])
        if len(names) != 1 or "\n" in names[0] or facts.is_label(names[0]):
            yield from _loose([cell for found in by_role.values() for cell in found])
            return
        if (group := next(iter(by_role["group"]), self._group)) != self._group:
            self._group = group
            yield Block("heading", group, UNRANKED)
        unit = " ".join(by_role["unit"])
        amounts = [one for one in amounts if servings_in(one[1]) in ("", servings_in(amounts[0][1]))]
        first, *others = [measure(cell, unit, header) for cell, header in amounts] or [measure("", unit)]
        text = fields.measured(names[0], first.strip("-–— ")) + "".join(f" ({other})" for other in others)
        yield from _lines([", ".join([text, *map(fields.squeeze, by_role[None])])])


def _lines(texts: Iterable[str]) -> Iterator[Block]:
    return (replace(block, line=None, gap=False) for text in texts for block in plain_text.blocks(text))


def _loose(filled: list[str]) -> Iterator[Block]:
    """Return the blocks of a row under no header: a detail, a numbered step, or an ingredient in several cells."""
    filled = [cells.number(cell) for cell in filled]
    if len(filled) < 2 or any("\n" in cell for cell in filled):
        return _lines(filled)
    pairs = [f"{key.rstrip(':')}: {value}" for key, value in zip(filled[::2], filled[1::2], strict=False)]
    is_titled = keys.field_named(filled[0]) in ("title", "description")
    measures = [cell for cell in filled if clues.is_only_measure(cell) or clues.is_unit(cell)]
    names = [cell for cell in filled if cell not in measures]
    if len(filled) % 2 == 0 and (is_titled or all(map(facts.stated_in, pairs))):
        return _lines(pairs)
    if re.fullmatch(r"(?i)(?:step )?\d{1,3}\.?", filled[0]) and clues.look(filled[1]) in clues.SENTENCES:
        return _lines([f"{filled[0].rstrip('.')}. {' '.join(filled[1:])}"])
    if measures and names and sum(not clues.is_unit(cell) for cell in measures) <= 1:
        return _lines([fields.measured(", ".join(names), " ".join(measures))])
    is_one_line = measures or fields.is_remark(filled[-1]) or not clues.names_food(filled[0])
    return _lines([" ".join(filled)] if is_one_line else filled)
