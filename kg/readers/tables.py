"""CSV and TSV: one recipe a row, as in the Food.com and RecipeNLG data sets; one ingredient a row; or a card."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from kg.core import InputError, Recipe, Unread
from kg.readers import cells, clues, details, fields, keys, limits, outline, table_rows, unread
from kg.readers.admission import composed
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.keys import LINES

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_NUMBERED = ("ingredients", "steps", "amount", "unit")
_STRUCTURE = (*_NUMBERED, "title", "id", "url", "group")
"""The fields that tell a table's shape. All other columns are details."""
_QUESTIONS = {field: keys.any_of(patterns) for field, patterns in keys.PHRASES["questions"].items()}

Cells = list[str]


class _Header(NamedTuple):
    delimiter: str
    position: int
    """How many rows with text stand above it."""
    cells: Cells
    above: tuple[Unread, ...]
    """The rows above it that name a food, which may be said of every recipe. Any other is the sheet's title."""
    columns: dict[str, list[int]]
    """Several columns for a field are numbered ones: "Ingredient 1", "Ingredient 2"."""
    units: Cells
    """The row below it, if that only says what the columns hold: "(text)", "g", "hours"."""

    def label(self, index: int) -> str:
        """The name of a column, with the unit that stands below it: "Time (hours)"."""
        unit = "".join(self.units[index : index + 1]).strip("()[] ")
        return f"{self.cells[index].strip()} ({unit})" if unit else self.cells[index].strip()

    def cell(self, row: Cells, field: str) -> str:
        return "\n".join(row[index] for index in self.columns.get(field, ())).strip(" ")

    @property
    def has_line_rows(self) -> bool:
        """Whether it says that each row is one ingredient."""
        first, *others = self.columns["ingredients"]
        return not others and ("amount" in self.columns or keys.plain(self.cells[first]) in keys.ONE_INGREDIENT)


def is_table(document: Document) -> bool:
    """Whether it has a header row with ingredients and another field."""
    header = _header(document)
    is_markdown = header and header.delimiter == "|" and document.opening.lstrip().startswith(("#", "---", "*"))
    return header is not None and len(header.columns) > 1 and not is_markdown


def read(document: Document) -> Iterator[Found]:
    """The recipes in the rows below the header, or on a sheet that is laid out as a card."""
    header = _header(document)
    if header is None or _is_card(header, document):
        yield from _read_card(document, header)
        return
    for line, rows in _by_recipe(header, _rows(document, header)):
        is_faulty = isinstance(rows, InputError)
        yield document.skip(rows, line) if is_faulty else document.attempt(_recipe, header, rows, line=line)


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _top_rows(document: Document, delimiter: str) -> list[Cells]:
    lines = io.StringIO(document.opening).readlines()[: 10 * _ROWS_ABOVE_HEADER]
    return list(islice((row for row in _reader(lines, delimiter) if any(map(str.strip, row))), 2 * _ROWS_ABOVE_HEADER))


def _header(document: Document) -> _Header | None:
    """The delimiter and the row under which the most fields are recognised."""
    headers = []
    for delimiter in _DELIMITERS:
        rows = _top_rows(document, delimiter)[:_ROWS_ABOVE_HEADER]
        for index, row in enumerate(rows):
            columns = _columns(row, document.columns)
            if "ingredients" in columns and all(name in columns for name in document.columns):
                texts = (fields.squeeze(" ".join(other)) for other in rows[:index])
                above = (text for text in texts if clues.foods_in(text) and not clues.COLLECTION.fullmatch(text))
                said = tuple(Unread("above the header", text) for text in above)
                units = next(filter(_gives_units, rows[index + 1 : index + 2]), [])
                headers.append(_Header(delimiter, index, row, said, columns, units))
    return max(headers, key=lambda header: (len(header.columns), -header.position, len(header.cells)), default=None)


def _gives_units(row: Cells) -> bool:
    words = filter(None, (cell.strip("()[] ") for cell in row))
    return all(LINES["column_kinds"].fullmatch(word) or LINES["measuring_units"].fullmatch(word) for word in words)


def _columns(row: Cells, chosen: Mapping[str, str]) -> dict[str, list[int]]:
    exact = [cell.strip().casefold() for cell in row]
    columns = {name: [exact.index(key)] for name in chosen if (key := chosen[name].strip().casefold()) in exact}
    taken = set(chain.from_iterable(columns.values()))
    headers = ["" if index in taken else keys.plain(cell) for index, cell in enumerate(row)]
    stems = [header.rstrip("0123456789") for header in headers]
    for name in _STRUCTURE:
        known = stems if name in _NUMBERED else headers
        if name not in chosen and (best := next((one for one in keys.HEADERS[name] if one in known), None)):
            columns[name] = [n for n, one in enumerate(known) if one == best] if known is stems else [known.index(best)]
    if "amount" in columns and (named := [n for n, header in enumerate(headers) if header in keys.OTHERS["items"]]):
        columns.setdefault("ingredients", named[:1])
    free = [(n, header) for n, header in enumerate(headers) if not keys.field_named(header) and row[n][-1:] != "."]
    asked = {name: [n for n, header in free if pattern.search(header)][:1] for name, pattern in _QUESTIONS.items()}
    asked = {name: indexes for name, indexes in asked.items() if indexes}
    return asked | columns if len({*map(tuple, (asked | columns).values())}) > 1 else columns


def _is_card(header: _Header, document: Document) -> bool:
    """Return True if the whole sheet is one recipe, or a few, with "Ingredients" above a list."""
    if document.columns or "title" in header.columns or len(header.columns["ingredients"]) > 1:
        return False
    below = [row + [""] * len(header.cells) for row in _top_rows(document, header.delimiter)[header.position + 1 :]]
    if any(clues.section_named(cell) is clues.Section.STEPS for row in below for cell in row[:2]):
        return True
    if "id" in header.columns or not all(_holds_one_line(header.cell(row, "ingredients")) for row in below):
        return False
    return header.has_line_rows or header.position > 0 or not all(header.cell(row, "steps") for row in below)


def _read_card(document: Document, header: _Header | None) -> Iterator[Found]:
    def labels(delimiter: str) -> tuple[int, int]:
        top = [cell for row in _top_rows(document, delimiter) for cell in row]
        return sum(bool(clues.opens_main_section(cell) or keys.column_named(cell)) for cell in top), len(top)

    delimiter = max(_DELIMITERS, key=labels) if header is None or len(header.cells) == 1 else header.delimiter
    top = _top_rows(document, delimiter)
    is_wide = bool(top) and sum(map(bool, top[0])) > 2 and not any(map(keys.column_named, top[0]))
    if document.columns or not labels(delimiter)[0] or (header is None and is_wide):
        raise NoRecipeError(_no_header(document))
    text = document.text()
    limits.check_text(text)
    reader = _reader(io.StringIO(re.sub(r"\Asep=.$", "", text, flags=re.M)), delimiter)
    cards = _cards([(reader.line_num, row) for row in reader])
    return outline.read_each([(table_rows.blocks(card), fields.NOTHING) for card in cards], document)


def _cards(rows: list[tuple[int, Cells]]) -> list[list[tuple[int, Cells]]]:
    """Return the sheet, or each of its columns with the labels, if it has a title and ingredients in each."""
    wide = {keys.field_named(row[0]) for _, row in rows if sum(map(bool, row)) > 2 and not keys.column_named(row[1])}
    if not {"title", "ingredients"} <= wide:
        return [rows]
    columns = range(1, min(max(len(row) for _, row in rows), limits.RECIPES_ON_A_PAGE))
    filled = (n for n in columns if any("".join(row[n : n + 1]) for _, row in rows))
    return [[(line, [*row[:1], *row[n : n + 1]]) for line, row in rows] for n in filled]


def _no_header(document: Document) -> str:
    top = fields.squeeze(document.opening.lstrip().partition("\n")[0])[:200]
    if document.columns:
        wanted = ", ".join(map(repr, {"ingredients": "ingredients", **document.columns}.values()))
        return f"no header row has the columns {wanted}; the first row is {top!r}"
    return f"no column of ingredients found; name it with --column ingredients=HEADER. The first row is {top!r}"


def _rows(document: Document, header: _Header) -> Iterator[tuple[int, Cells | InputError]]:
    """Yield each row below the header with its first line, and with as many cells as the header has."""
    # Tab-separated files seldom quote, so a cell that begins with a quote is no fault there.
    reader = _reader(document.lines(), header.delimiter, strict=header.delimiter != "\t")
    width, above = len(header.cells), header.position + 1
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            row = InputError(f"not valid CSV up to line {reader.line_num} ({error}); check its quotes")
        if above:
            above -= isinstance(row, InputError) or any(map(str.strip, row))
        elif isinstance(row, InputError):
            yield line, row
        elif sum(map(len, row)) > limits.RECORD_SIZE - len(row):
            yield line, limits.too_large("the row", limits.RECORD_SIZE)
        elif any(map(str.strip, row[width:])):
            advice = f"put quotes around a cell that holds {header.delimiter!r}"
            yield line, InputError(f"the row has {len(row)} cells but the header has {width}; {advice}")
        elif any(map(str.strip, row)) and row not in (header.cells, header.units):
            is_sum = keys.plain(row[0]) == "total" and not unread.words(*row[1:])
            yield from [] if is_sum else [(line, row[:width] + [""] * (width - len(row)))]


def _by_recipe(header: _Header, rows: Iterable[tuple[int, Cells | InputError]]) -> Iterator[tuple[int, Any]]:
    """Yield the first line and the rows of each recipe, or an error. Ingredients' rows may be sorted in any way."""
    held: dict[object, tuple[int, Any]] = {}
    first, own = None, list[Cells]()
    for line, row in rows:
        if not (first and isinstance(row, list) and _continues(header, first, row)):
            if not header.has_line_rows:
                yield from held.values()
                held.clear()
            first = row if isinstance(row, list) and _is_one_line(header, row) else None
            key = _name(header, first) if first else line
            _, own = held.setdefault(key, (line, [] if isinstance(row, list) else row))
        if isinstance(row, list) and len(own) < limits.LIST_LENGTH:
            own.append(row)
    yield from held.values()


def _is_one_line(header: _Header, row: Cells) -> bool:
    cell = header.cell(row, "ingredients")
    is_list = "\n" in cell and any(clues.is_measured(line) for line in fields.split_lines(cell))
    is_part = header.has_line_rows and ("amount" in header.columns or not header.cell(row, "steps"))
    return _holds_one_line(cell) or (is_part and not is_list)


def _holds_one_line(cell: str) -> bool:
    is_list = "\n" in cell or cell.startswith(("[", "c(")) or len(cell) > limits.LINE_LENGTH
    return not is_list and len(fields.split_run(cell)) <= (1 if ";" in cell or "|" in cell else 2)


def _name(header: _Header, row: Cells) -> str:
    """Return what tells a row's recipe from others. A plain "ID" beside a title may only number the rows."""
    has_own_id = any(keys.plain(header.cells[index]) != "id" for index in header.columns.get("id", ()))
    title, id_ = (re.sub(r"[\W_]", "", composed(_detail(header.cell(row, one))).casefold()) for one in ("title", "id"))
    if "title" in header.columns and (header.has_line_rows or "steps" not in header.columns) and not has_own_id:
        return title
    return f"{title}\n{id_}" if title or id_ else ""


def _continues(header: _Header, first: Cells, row: Cells) -> bool:
    """With one ingredient a row, the rows of a recipe repeat its title, id and steps, or leave them empty."""
    name, own = _name(header, first), _name(header, row)
    agrees = all(part in ("", other) for part, other in zip(own.split("\n"), name.split("\n"), strict=False))
    # A row that names the recipe again and has other steps is another recipe of that name.
    has_other_steps = header.cell(row, "steps") not in ("", header.cell(first, "steps"))
    is_other = bool(own) and "id" not in header.columns and has_other_steps and not header.has_line_rows
    return bool(name) and agrees and not is_other and _is_one_line(header, row)


def _recipe(header: _Header, rows: list[Cells]) -> Recipe:
    first = rows[0]
    by_line = len(rows) > 1 or (_is_one_line(header, first) and bool(header.cell(first, "amount")))
    names = {index: field for field, indexes in header.columns.items() for index in indexes}
    used = {n for n, field in names.items() if field in _STRUCTURE and (by_line or field not in keys.COLUMNS)}
    lines = list(_line_rows(header, rows)) if by_line else _listed(header, first, used)
    methods = dict.fromkeys(header.cell(row, "steps") for row in rows)
    methods = {cell: None for cell in methods if not (by_line and fields.is_remark(cell.strip(" .")))}
    ids = {header.cell(row, "id") for row in rows} - {""}
    pairs = dict.fromkeys(
        (names[n] if names.get(n) in keys.SPELLINGS else header.label(n) or str(n + 1), cell.strip())
        for row in rows
        for n, cell in enumerate(row)
        if (n not in used or names.get(n) == "url") and not cells.is_missing(cell)
        if not (by_line and _is_remark(header, n, cell))
    )
    bare = (row for row in rows if by_line and not header.cell(row, "ingredients") and not header.cell(row, "steps"))
    strays = (fields.squeeze(" ".join(cell for cell in row if cell != header.cell(first, "title"))) for row in bare)
    recipe = Recipe(
        ingredients=tuple(lines),
        steps=tuple(step for cell in methods for step in cells.steps(cell)),
        unread=(*header.above, *(Unread("a row with no ingredient", one) for one in strays if clues.foods_in(one))),
        title=_detail(header.cell(first, "title")),
        servings=next((table_rows.servings_in(header.cells[n]) for n in header.columns.get("amount", ())), None),
        id=cells.number(_detail(ids.pop())) or None if len(ids) == 1 else None,
    )
    return details.described(recipe, (_pair(key, cell) for key, cell in pairs), "column")


def _pair(key: str, cell: str) -> tuple[str, object]:
    """Food.com lists the calories, and then shares of daily values."""
    nutrition = re.fullmatch(r"\[([\d.]+)(?:, [\d.]+){6}\]", cell)
    return ("calories", nutrition[1]) if nutrition else (key, cells.listed(cell) or cells.number(cell))


def _detail(cell: str) -> str:
    return "" if cells.is_missing(cell) else fields.text(cell.replace("**", "").replace("\0", ""))


def _listed(header: _Header, row: Cells, used: set[int]) -> list[str]:
    """Return the lines of a row that is a whole recipe, and add the further columns that they come from to `used`."""
    names, amounts, units = (header.columns.get(field, []) for field in ("ingredients", "amount", "unit"))
    if len(names) > 1 and len(names) in (len(amounts), len(units)):
        used.update(amounts, units)
        triples = zip_longest(*([row[n] for n in indexes] for indexes in (names, amounts, units)), fillvalue="")
        lines = [fields.squeeze(fields.measured(name, table_rows.measure(*measure))) for name, *measure in triples]
    else:
        lines = cells.ingredients(header.cell(row, "ingredients"))
    for index, name in enumerate(header.cells):
        if index not in used and keys.is_part_list(name):
            used.add(index)
            more = cells.ingredients(row[index])
            lines += [fields.heading(name.strip()), *more] if more else []
    return list(filter(None, lines))


def _line_rows(header: _Header, rows: list[Cells]) -> Iterator[str]:
    group = ""
    for row in rows:
        if header.cell(row, "group") not in ("", group):
            group = header.cell(row, "group")
            yield fields.heading(group)
        amount = next(((row[n], header.label(n)) for n in header.columns.get("amount", ())), ("", ""))
        measure = table_rows.measure(amount[0], header.cell(row, "unit").strip(), amount[1])
        remarks = (cell.strip(" .") for index, cell in enumerate(row) if _is_remark(header, index, cell))
        if line := fields.measured(header.cell(row, "ingredients"), measure):
            yield fields.squeeze(", ".join([line, *remarks]))


def _is_remark(header: _Header, index: int, cell: str) -> bool:
    """Return True for "finely chopped" in a column of notes or preparation."""
    is_free_text = keys.field_named(header.cells[index]) in ("notes", "steps", "prep_minutes")
    return is_free_text and fields.is_remark(cell.strip(" ."))
