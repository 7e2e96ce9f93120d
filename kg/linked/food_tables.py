"""Joins a table of prices, footprints or anything else by food name: each column becomes a property of foods."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Literal as Choice
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Food, InputError, NotFoundError, Result
from kg.core.decoding import decode
from kg.foods.knowledge import Knowledge
from kg.foods.names import UNNAMED
from kg.readers import limits
from kg.readers.spreadsheets import sheets
from kg.vocabulary import CG, COLUMN, FOOD, INHERITED, RDF, RDFS, XSD, prefixed
from kg.workspace.loaded_sources import replaced_by, restate, source_key
from kg.workspace.workspace import Workspace

NumberedRows = list[tuple[int, list[str]]]

_BLANK = re.compile(r"|[-–—?]+|n/?a|nan|null|none|unknown", re.IGNORECASE)
_FIGURE = re.compile(
    r"(?P<before>[A-Z]{0,3}[^\w\s<>~.,+-]?) ?"
    r"(?P<digits>-?(?:[1-9]\d{0,2}(?:[ '.,]\d{3}){1,4}|[1-9]\d{0,14}|0|(?=\.))(?:[.,]\d{1,18})?(?:[eE][-+]?\d\d?)?)"
    r" ?(?P<after>(?:[^\d.,:–-]\D*|(?:[^\d.,:–-]\D*)?(?:/|per) ?\d+\D*)?)"
)
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_ROWS_SAMPLED = 300
_MOST_RESPELT = 100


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


@dataclass(frozen=True, slots=True)
class JoinedColumn(Result):
    """A column, and the property that holds its values."""

    header: str
    term: str
    is_numeric: bool
    unit: str


@dataclass(frozen=True, slots=True)
class RowRemark(Result):
    """A row to look over. Nothing of an unmatched one is stored; of a doubtful one, `why` says what is."""

    place: str
    name: str
    status: Choice["doubtful", "unmatched"]
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TableJoin(Result):
    """What became of a table."""

    source: str
    foods: int
    """How many foods it gives a value of their own."""
    columns: tuple[JoinedColumn, ...]
    remarks: tuple[RowRemark, ...]


def column_term(header: str) -> NamedNode:
    """Return the property for a header: `column:price_per_kg` for "Price (per kg)"."""
    return COLUMN[re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_") or "value"]


def join_table(workspace: Workspace, path: Path, name: str | None, food_column: str | None) -> TableJoin:
    """State a table's values, in the place of those that the same file or source gave before."""
    table = _FoodTable(workspace.knowledge, {FOOD(iri) for iri, _ in workspace.select("foods-in-use")})
    sheets, faults = [each for each in read_tables(path) if each[1]], []
    for sheet, rows in sheets:
        try:
            table.read(f"{sheet}, " if len(sheets) > 1 else "", rows, food_column)
        except InputError as error:
            faults.append(error)
            table.remarks.append(RowRemark(f"sheet {sheet}", "", "unmatched", str(error)))
    if not table.values:
        raise faults[0] if faults else InputError(f"{path} gives no value for any food. Nothing was changed.")
    foods = {food for food, _ in table.values}
    with workspace.writing() as writer:
        try:
            key = source_key(workspace.store, path, name)
        except InputError as error:
            raise InputError(f"{path}: {error}.") from None
        restate(writer, {key: set(table.triples())}, replaced_by(workspace.store, [key], name), foods)
    columns, remarks = tuple(table.columns.values()), tuple(table.remarks)
    return TableJoin(source=key.name or str(path.resolve()), foods=len(foods), columns=columns, remarks=remarks)


class _FoodTable:
    """The values of one file's sheets, by food and column."""

    def __init__(self, knowledge: Knowledge, in_use: set[str]) -> None:
        self._knowledge, self._foods, self._in_use = knowledge, knowledge.foods, in_use
        self.values: dict[tuple[Food, NamedNode], tuple[Literal, str]] = {}
        """Each value, with the place of the row that gave it."""
        self.columns: dict[NamedNode, JoinedColumn] = {}
        self.remarks: list[RowRemark] = []
        self._unmatched = 0

    def triples(self) -> Iterator[Triple]:
        for term, column in self.columns.items():
            yield Triple(term, RDF.type, CG.Column)
            yield Triple(term, CG.inheritedFrom, INHERITED[COLUMN(term.value)])
            yield Triple(term, RDFS.label, Literal(column.header))
        yield from (Triple(FOOD[food.key], term, value) for (food, term), (value, _) in self.values.items())

    def read(self, sheet: str, rows: NumberedRows, food_column: str | None) -> None:
        """Take in one sheet. Rows with one cell above the header are its title."""
        top = next((n for n, (_, row) in enumerate(rows) if sum(map(bool, row)) > 1), None)
        if top is None:
            raise InputError("The table needs a column of food names and at least one of values.")
        header, body = rows[top][1], rows[top + 1 :]
        for number, row in body:
            if any(row[len(header) :]):
                raise InputError(f"Row {number} has more cells than the header. Is a comma in it not in quotes?")
        cells = [[row[n] if n < len(row) else "" for _, row in body] for n in range(len(header))]
        at = self._food_column(header, cells, food_column)
        columns = self._value_columns(header, cells, at)
        matches = [self._match(name) for name in cells[at]]
        remarks = {}
        # Where rows name the same food, the one that calls it by its own name counts, and else the first.
        for n in sorted(range(len(body)), key=lambda n: not self._foods.exact(self._foods.words.stems(cells[at][n]))):
            (food, doubt), place = matches[n], f"{sheet}row {body[n][0]}"
            doubts = [doubt, *(self._put(food, term, each.values[n], place) for term, each in columns.items() if food)]
            if why := "; ".join(filter(None, doubts)):
                remarks[n] = RowRemark(place, cells[at][n], "doubtful" if food else "unmatched", why)
        self.remarks += (remarks[n] for n in sorted(remarks))

    def _food_column(self, header: list[str], cells: list[list[str]], chosen: str | None) -> int:
        """Return the column that was chosen, or else the one that names the most different foods."""
        if chosen is not None:
            if column_term(chosen) not in (terms := list(map(column_term, header))):
                raise NotFoundError.among("column", chosen, header, f"The columns are {', '.join(header)}.")
            return terms.index(column_term(chosen))
        named = [{self._foods.nearest(self._foods.food(cell)) for cell in each[:_ROWS_SAMPLED]} for each in cells]
        at = max(range(len(header)), key=lambda n: len(named[n] - {None}))
        if not named[at] - {None}:
            raise InputError("No column under the header holds names of foods. Name the one with --food-column.")
        if self._foods.known(self._foods.food(header[at])) and any(map(figure_in, header)):
            raise InputError(f"The first row must name the columns, but it is about {header[at]!r}.")
        return at

    def _value_columns(self, header: list[str], cells: list[list[str]], at: int) -> dict[NamedNode, ColumnValues]:
        read = {n: column_values(each) for n, each in enumerate(cells) if n != at and header[n] and any(each)}
        # pandas and R write their row numbers under an empty header.
        if unnamed := [n for n, each in enumerate(cells) if n not in (0, at) and any(each) and not header[n]]:
            raise InputError(f"Column {unnamed[0] + 1} has values, but no header.")
        terms = {column_term(header[n]): n for n in read}
        for n in read.keys() - terms.values():
            raise InputError(f"Two columns would both be {prefixed(column_term(header[n]).value)}. Rename one.")
        for term, n in terms.items():
            self.columns.setdefault(term, JoinedColumn(header[n], prefixed(term.value), *read[n][1:]))
        return {term: read[n] for term, n in terms.items()}

    def _match(self, name: str) -> tuple[Food | None, str]:
        """Return the food that a name means, if any, and what is doubtful about that."""
        foods, name = self._foods, name[:200]
        if (food := foods.food(name)) == UNNAMED:
            return None, "it has no name"
        for each in (food, foods.food(" ".join(reversed(name.split(","))))):
            if foods.known(each) or each.key in self._in_use:
                return each, f"it is taken for {each.name}" if foods.is_misspelt(name) else ""
        if foods.known(plain := foods.food(re.sub(r"\(.*?\)|,.*", " ", name))):
            return plain, f"it is taken for {plain.name}"
        if (link := self._knowledge.link(food)) and link.match == "close":
            return food, ""
        if kind := foods.nearest(food):
            return food, f"it is stored as a kind of {kind.name} that no recipe has yet, and not as {kind.name} itself"
        self._unmatched += 1
        known = (spelling for each in foods.all() for spelling in foods.names(each))
        near = get_close_matches(name.lower(), known, 1, 0.8) if self._unmatched <= _MOST_RESPELT else []
        return None, "no food has that name" + "".join(f". Did you mean {each}?" for each in near)

    def _put(self, food: Food, term: NamedNode, value: Literal | str | None, place: str) -> str:
        """Keep a value, or return why it is left out."""
        if isinstance(value, Literal):
            kept, first = self.values.setdefault((food, term), (value, place))
            value = None if kept == value else f"{first} is also {food.name}, and gives {kept.value}"
        return f"its {self.columns[term].header} is left out, as {value}" if value else ""
