"""Excel and OpenDocument spreadsheets. Each sheet is read as a CSV file of its cells would be."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from kg.core.errors import InputError
from kg.core.recipe import Recipe, Unread
from kg.readers import limits, office_files, tables
from kg.readers.document import Document, Found, NoRecipeError

_UNNAMED = re.compile(r"(?:sheet|tabelle|feuille?|table) ?\d*", re.I)


def read_xlsx(document: Document) -> Iterator[Found]:
    """Yield the recipes on each sheet of an Excel file. Comments on cells are unread text of them all."""
    import openpyxl

    package = office_files.package(document)
    with office_files.library_errors("Excel"):
        comments = office_files.margin_texts(package, r"xl/(comments)[/\w]*\.xml")
        book = openpyxl.load_workbook(package, read_only=True, data_only=True)
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            sheets.append((sheet.title, _as_csv(sheet.iter_rows(values_only=True))))
    yield from _read_sheets(sheets, comments, document)


def read_ods(document: Document) -> Iterator[Found]:
    """Yield the recipes on each sheet of an OpenDocument spreadsheet."""
    import odfdo

    package = office_files.package(document)
    with office_files.library_errors("OpenDocument"):
        body = odfdo.Document(package).body
        notes = (
            " ".join(p.inner_text for p in note.get_elements("text:p"))
            for note in body.get_elements("//office:annotation")
        )
        comments = tuple(Unread("comments", text) for text in notes)
        sheets = []
        for table in body.get_elements("table:table"):
            assert isinstance(table, odfdo.Table)
            table.rstrip(aggressive=True)
            limits.require(table.width * table.height, limits.SHEET_CELLS, "cells on a sheet")
            sheets.append((str(table.name), _as_csv(table.iter_values())))
    yield from _read_sheets(sheets, comments, document)


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    count = 0
    for row in rows:
        count += len(row) + 1
        limits.require(count, limits.SHEET_CELLS, "cells on a sheet")
        writer.writerow(map(_shown, row))
    return text.getvalue()


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, time | timedelta):
        return str(value)
    return f"{value:.10g}" if isinstance(value, float) else "" if value is None else str(value)


def _read_sheets(sheets: list[tuple[str, str]], comments: tuple[Unread, ...], document: Document) -> Iterator[Found]:
    filled = [(name, text) for name, text in sheets if text.strip('", \r\n')]
    if not filled:
        raise NoRecipeError("no recipe found: it is empty")
    for name, text in filled:
        title = document.stem if _UNNAMED.fullmatch(name) else name.replace("/", " ")
        sheet = document.inner(
            io.BytesIO(text.encode(errors="replace")), f"{title}.csv", name if len(filled) > 1 else ""
        )
        try:
            for found in tables.read(sheet):
                yield replace(found, unread=(*found.unread, *comments)) if isinstance(found, Recipe) else found
        except InputError as error:
            yield sheet.skip(error)
