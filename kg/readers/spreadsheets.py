"""Excel and OpenDocument spreadsheets. Each sheet is read as a CSV file of what its cells show would be."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from kg.core import InputError, Recipe, Unread
from kg.readers import cells, clues, fields, html_text, limits, office_files, tables, unread
from kg.readers.confinement import confined
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.office_files import NOTE_END, NOTE_START, attribute

_NO_VALUE = "a formula with no saved value"
_FAULT = re.compile(rf"{_NO_VALUE}(?: in \w+)?|{cells.ERROR.pattern}")
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(General|[0#?@][0#?.,/ ]*(?:(?<=/)\d+)?(?<! ))|(.)', re.I)
_PAGE_MARGIN = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)[^<>]*>([^<]+)")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|\w)')


class _Book(NamedTuple):
    sheets: list[tuple[str, str]]
    """The name of each, and its cells as CSV."""
    asides: list[Unread]
    """Text outside the cells' values, which may be said of any recipe."""
    doubts: tuple[str, ...]


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes on each sheet.

    A sheet without a recipe, such as a cover, is no fault unless it has amounts. What it says of foods is unread.
    """
    book = _open(document.content(limits.DOWNLOAD_SIZE))
    filled = [(name, text) for name, text in book.sheets if text.strip('", \r\n')]
    found, others = list[Found](), []
    for name, text in filled:
        is_unnamed = re.fullmatch(r"(?i)(?:sheet|tabelle|feuille?|table) ?\d*", name)
        title = document.stem if is_unnamed else name.replace("/", " ")
        sheet = document.inner(io.BytesIO(text.encode(errors="replace")), f"{title}.csv", name * (len(filled) > 1))
        try:
            found += (_complete(one, sheet) for one in tables.read(sheet))
        except InputError as error:
            others.append((name, text, sheet.skip(error), isinstance(error, NoRecipeError)))
    recipes = [one for one in found if isinstance(one, Recipe)]
    named = "\n".join(text for recipe in recipes for text in (recipe.title, *recipe.ingredients)) if others else ""
    known, foods = unread.letters(named), clues.foods_in(named)
    asides = [piece for piece in book.asides if unread.words(piece.text) and not clues.is_control(piece.text)]
    for name, text, skipped, has_no_recipe in others:
        rows = list(csv.reader(io.StringIO(text[: limits.RECIPE_LENGTH])))
        named_foods = ((cell, clues.foods_in(cell)) for row in rows for cell in row)
        said = (cell for cell, its in named_foods if its and not (its <= foods and unread.letters(cell) in known))
        asides += (Unread(f"sheet {name!r}", fields.squeeze(cell)) for cell in said)
        has_amounts = any(clues.look(fields.squeeze(" ".join(row))) is clues.Look.AMOUNT for row in rows if any(row))
        if not (recipes and has_no_recipe) or has_amounts or len(text) > limits.RECIPE_LENGTH:
            found.append(skipped)
    yield from (unread.with_more(one, asides, book.doubts) for one in found)


def _complete(found: Found, sheet: Document) -> Found:
    """Return a recipe, unless a cell of it has no value: an amount or an ingredient would be missing."""
    if isinstance(found, Recipe) and (fault := _FAULT.search(unread.text_held(found))):
        cause = fault[0] if _NO_VALUE in fault[0] else f"a formula that gives {fault[0]}"
        return sheet.skip(f"{found.title[:80]!r} has {cause}; open the file in a spreadsheet, check that, and save it")
    return found


def sheets(content: bytes) -> list[tuple[str, str]]:
    """Return the name of each sheet of an Excel or OpenDocument file, with its cells as CSV."""
    return _open(content).sheets


def _open(content: bytes) -> _Book:
    is_ods = b"opendocument" in content[:100] or b"META-INF/manifest.xml" in content
    return confined("OpenDocument file", _open_ods, content) if is_ods else confined("Excel file", _open_xlsx, content)


def _open_xlsx(content: bytes) -> _Book:
    from openpyxl import load_workbook

    packed = office_files.package(content)
    source = b"".join(packed.read(name) for name in packed.namelist() if "worksheets/" in name)
    margins = (_MARGIN_CODE.sub(" ", fields.without_markup(text.decode())) for text in _PAGE_MARGIN.findall(source))
    asides = [Unread("header or footer", fields.squeeze(text)) for text in margins if clues.names_food(text)]
    asides += office_files.paragraphs(packed)
    # A program that computes nothing may save 0 for each formula, and ask for them to be computed on opening.
    asks = attribute(office_files.xml(packed, "xl/workbook.xml").find("{*}calcPr"), "fullCalcOnLoad")
    # openpyxl gives a sheet's own formatted text only if it loads it all.
    values = load_workbook(io.BytesIO(content), read_only=b"strike" not in source, data_only=True, rich_text=True)
    formulas = load_workbook(io.BytesIO(content), read_only=True) if re.search(rb"<(?:\w+:)?f[ >]", source) else None
    sheets = []
    for sheet in values.worksheets:
        written = _rows(formulas[sheet.title]) if formulas else ()
        computed = {cell.coordinate for row in written for cell in row if cell.data_type == "f"}
        rows = ([_xlsx_cell(cell, computed, asks in ("1", "true"), asides) for cell in row] for row in _rows(sheet))
        sheets.append((sheet.title, _as_csv(rows)))
    return _Book(sheets, asides, office_files.embedded(packed))


def _rows(sheet: Any) -> Any:
    if sheet.parent.read_only:
        sheet.reset_dimensions()  # Some programs state them wrongly.
    return sheet.iter_rows()


def _xlsx_cell(cell: Any, computed: set[str], is_stale: bool, asides: list[Unread]) -> str:
    """Return what a cell shows. What is struck out in it goes to `asides`."""
    value = cell.value
    is_blank = (value is None and cell.data_type == "n") or (is_stale and value == 0)
    if is_blank and computed and getattr(cell, "coordinate", "") in computed:
        return f"{_NO_VALUE} in {cell.coordinate}"
    if value is None or isinstance(value, datetime):
        return value.date().isoformat() if value else ""
    shown = ""
    for run in value if isinstance(value, list) else [value]:
        if getattr(run, "font", cell.font).strike:
            asides.append(Unread("struck out", str(run)))
        else:
            shown += f"{run:.10g}" if isinstance(run, float) else str(run)
    if not shown or cell.is_date or cell.number_format == "General":
        return shown
    # A unit may be a part of the format, as in `0" g"`. Its rounding is not applied.
    parts = _FORMAT_PART.findall(re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', cell.number_format)[0])
    if isinstance(value, int | float) and ("", "", "", "%") in parts:
        shown = f"{value * 100:.10g}"
    elif not isinstance(value, int | float) and "@" not in cell.number_format.partition(";")[0]:
        return shown
    place = next((index for index, part in enumerate(parts) if part[2]), None)
    return "".join(shown if index == place else part[0] + part[1] + part[3] for index, part in enumerate(parts)).strip()


def _open_ods(content: bytes) -> _Book:
    opened = office_files.OpenDocument(content)
    asides = list(office_files.paragraphs(opened.packed))
    for aside in list(opened.body.iter("{*}annotation", "{*}shapes", "{*}frame", "{*}custom-shape")):
        asides.append(Unread("a comment or a drawing", fields.text(opened.html(aside)).strip(NOTE_START + NOTE_END)))
        aside.clear()

    def shown(cell: Any) -> str:
        if attribute(cell, "value-type") == "date" or not len(cell):
            value = attribute(cell, "date-value")[:10] or attribute(cell, "value")
            return value or (attribute(cell, "formula") and _NO_VALUE)
        page = html_text.parse(opened.html(cell).replace(NOTE_START + NOTE_END, ""))
        asides.extend(Unread("struck out", struck.text_content()) for struck in page.iter("s"))
        text = "\n".join(html_text.lines(page))
        is_number = text and attribute(cell, "value-type") == "float" and "/" not in text
        return re.sub(r"\d[\d.,]*", f"{float(attribute(cell, 'value')):.10g}", text, count=1) if is_number else text

    def rows(table: Any) -> Iterator[list[str]]:
        for row in table.iter("{*}table-row"):
            runs = [(shown(cell), int(attribute(cell, "number-columns-repeated") or 1)) for cell in row]
            while runs and not runs[-1][0]:
                runs.pop()
            limits.require(sum(count for _, count in runs), limits.SHEET_CELLS, "cells on a sheet")
            texts = [text for text, count in runs for _ in range(count)]
            repeats = int(attribute(row, "number-rows-repeated") or 1) if texts else 1
            limits.require(repeats, limits.INGREDIENTS, "equal rows in a run")
            yield from [texts] * repeats

    sheets = [(attribute(table, "name"), _as_csv(rows(table))) for table in opened.body.iter("{*}table")]
    return _Book(sheets, asides, office_files.embedded(opened.packed))


def _as_csv(rows: Iterable[Sequence[str]]) -> str:
    text, count = io.StringIO(), 0
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in rows:
        count += len(row) + 1
        limits.require(count, limits.SHEET_CELLS, "cells on a sheet")
        writer.writerows([row] if any(row) or count < limits.TEXT_LINES else [])
    return text.getvalue()
