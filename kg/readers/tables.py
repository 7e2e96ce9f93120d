"""CSV and TSV with one recipe a row, such as the Food.com and RecipeNLG data sets, or one ingredient a row."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING

from kg.core.errors import InputError, NotFoundError
from kg.core.recipe import Recipe
from kg.readers import cells, fields, limits, records
from kg.readers.admission import composed
from kg.readers.document import Document, Found, NoRecipeError

if TYPE_CHECKING:
    from _csv import Reader

HEADERS = {
    "ingredients": (
        *("ingredients", "ingredient", "recipeingredient", "recipeingredients", "ingredientlist", "ingredientslist"),
        *("ingredientlines", "ingredientsraw", "rawingredients", "recipeingredientparts", "ingredientname"),
    ),
    "steps": (
        *("steps", "directions", "instructions", "method", "recipeinstructions", "preparation", "procedure"),
        *("step", "direction", "instruction", "cookingdirections", "cookinginstructions", "preparationsteps"),
    ),
    "title": ("title", "recipetitle", "recipename", "name", "recipe", "dish", "dishname"),
    "id": ("id", "recipeid", "uid"),
    "url": ("url", "link", "sourceurl", "recipeurl"),
    "description": ("description", "summary"),
    "author": ("author", "authorname"),
    "servings": ("servings", "serves", "yield", "yields", "recipeyield", "recipeservings"),
    "tags": ("tags", "keywords", "categories", "category"),
    "image": ("image", "imageurl", "photo"),
    "amount": ("amount", "quantity", "qty"),
    "unit": ("unit", "units", "measure"),
}
"""The headers that are recognised for each field, best first, in lower case and without spaces or punctuation."""

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_ASIDE = re.compile(r"\([^()]*\)|[\W_]")

Row = dict[str, str]


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header_row: int
    width: int
    columns: dict[str, list[int]]
    """Several columns for a field are numbered ones: "Ingredient 1", "Ingredient 2"."""


def checked_columns(columns: Mapping[str, str]) -> Mapping[str, str]:
    """The user's choice of columns, if it names only fields that exist."""
    for name in columns:
        if name not in HEADERS:
            raise NotFoundError.among("recipe field", name, HEADERS, f"The fields are {', '.join(HEADERS)}.")
    return columns


def is_table(document: Document) -> bool:
    """Whether it has a header row with ingredients and another field."""
    layout = _layout(document)
    return layout is not None and len(layout.columns) > 1


def read(document: Document) -> Iterator[Found]:
    """The recipes in the rows below the header."""
    layout = _layout(document)
    if layout is None:
        raise NoRecipeError(_no_header(document))
    rows = _rows(document, layout)
    for _, group in groupby(_keyed(rows), key=lambda keyed: keyed[0]):
        (_, line, first), *rest = islice(group, limits.LIST_LENGTH)
        if isinstance(first, InputError):
            yield document.skip(first, line)
        else:
            yield document.attempt(partial(_recipe, [first, *(row for *_, row in rest if isinstance(row, dict))]), line)


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _layout(document: Document) -> _Layout | None:
    """The delimiter and the row under which the most fields are recognised."""
    lines = io.StringIO(document.opening).readlines()[: 10 * _ROWS_ABOVE_HEADER]
    layouts = []
    for delimiter in _DELIMITERS:
        for index, row in enumerate(islice(filter(_filled, _reader(lines, delimiter)), _ROWS_ABOVE_HEADER)):
            columns = _columns(row, document.columns)
            if "ingredients" in columns and all(name in columns for name in document.columns):
                layouts.append(_Layout(delimiter, index, len(row), columns))
    return max(layouts, key=lambda layout: (len(layout.columns), -layout.header_row, layout.width), default=None)


def _filled(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _plain(header: str) -> str:
    return _ASIDE.sub("", unicodedata.normalize("NFKC", header).casefold())


def _columns(row: list[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    exact = [cell.strip().casefold() for cell in row]
    columns = {
        name: [exact.index(key)] for name, header in chosen.items() if (key := header.strip().casefold()) in exact
    }
    taken = set(chain.from_iterable(columns.values()))
    headers = ["" if index in taken or len(cell) > 100 else _plain(cell) for index, cell in enumerate(row)]
    stems = [header.rstrip("0123456789") for header in headers]
    for name, spellings in HEADERS.items():
        known = headers if name not in ("ingredients", "steps") else stems
        if name not in chosen and (best := next((spelling for spelling in spellings if spelling in known), None)):
            columns[name] = [index for index, header in enumerate(known) if header == best]
            if known is headers:
                del columns[name][1:]
    return columns


def _no_header(document: Document) -> str:
    top = fields.squeeze(document.opening.lstrip().partition("\n")[0])[:200]
    if document.columns:
        wanted = ", ".join(map(repr, {"ingredients": "ingredients", **document.columns}.values()))
        return f"no header row has the columns {wanted}; the first row is {top!r}"
    return f"no column of ingredients found; name it with --column ingredients=HEADER. The first row is {top!r}"


def _rows(document: Document, layout: _Layout) -> Iterator[tuple[int, Row | InputError]]:
    """Each row's first line and its cells by field."""
    rows = _cells(document, layout.delimiter)
    header = next(islice(rows, layout.header_row, None), (0, []))[1]
    for line, row in rows:
        if isinstance(row, InputError):
            yield line, row
        elif _filled(row[layout.width :]):
            advice = f"put quotes around a cell that holds {layout.delimiter!r}"
            yield line, InputError(f"the row has {len(row)} cells but the header has {layout.width}; {advice}")
        elif row != header:
            row += [""] * (layout.width - len(row))
            columns = layout.columns.items()
            yield line, {name: "\n".join(row[index] for index in indexes).strip(" ") for name, indexes in columns}


def _cells(document: Document, delimiter: str) -> Iterator[tuple[int, list[str] | InputError]]:
    # Tab-separated files seldom quote, so a cell that begins with a quote is no fault there.
    reader = _reader(document.lines(), delimiter, strict=delimiter != "\t")
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield line, InputError(f"not valid CSV up to line {reader.line_num} ({error}); check its quotes")
        else:
            if sum(map(len, row)) > limits.RECORD_SIZE - len(row):
                yield line, limits.too_large("the row", limits.RECORD_SIZE)
            elif _filled(row):
                yield line, row


def _keyed(rows: Iterable[tuple[int, Row | InputError]]) -> Iterator[tuple[int, int, Row | InputError]]:
    """Each row with the line at which its recipe starts."""
    start, first = 0, None
    for line, row in rows:
        if not (first and isinstance(row, dict) and _continues(first, row)):
            start, first = line, row if isinstance(row, dict) and _holds_one_line(row) else None
        yield start, line, row


def _holds_one_line(row: Row) -> bool:
    cell = row["ingredients"]
    if "\n" in cell or cell.startswith(("[", "c(")) or len(cell) > limits.LINE_LENGTH:
        return False
    return len(fields.split_run(cell)) <= (1 if ";" in cell or "|" in cell else 2)


def _continues(first: Row, row: Row) -> bool:
    """With one ingredient a row, the rows of a recipe repeat its title, id and steps, or leave them empty."""
    is_named = any(first.get(name) for name in ("title", "id"))
    agrees = all(not row[name] or _same(row[name], first[name]) for name in ("title", "id", "url") if name in row)
    # A row that names the recipe again and has other steps is another recipe of that name.
    is_other = bool(row.get("title")) and "id" not in row and row.get("steps") not in (None, "", first.get("steps"))
    return is_named and agrees and not is_other and _holds_one_line(row)


def _same(cell: str, other: str) -> bool:
    one, two = (composed(text).casefold().strip(". ") for text in (cell, other))
    return one == two


def _recipe(rows: list[Row]) -> Recipe:
    first = rows[0]
    given = {name: cell.strip() for name, cell in first.items() if name != "steps" and not cells.is_missing(cell)}
    given |= {name: cells.number(given[name]) for name in ("id", "servings") if name in given}
    lists: dict[str, object] = {
        name: cells.listed(given[name]) or given[name] for name in ("tags", "image") if name in given
    }
    recipe = records.to_recipe(dict(given, **lists, ingredients=[]))
    if len(rows) == 1 and not (_holds_one_line(first) and first.get("amount")):
        lines = cells.ingredients(first["ingredients"])
    else:
        lines = [_line(row) for row in rows if row["ingredients"]]
    steps = chain.from_iterable(map(cells.steps, dict.fromkeys(row.get("steps", "") for row in rows)))
    return replace(recipe, ingredients=tuple(lines), steps=tuple(steps), title=fields.squeeze(recipe.title))


def _line(row: Row) -> str:
    return fields.squeeze(f"{cells.number(row.get('amount', ''))} {row.get('unit', '')} {row['ingredients']}")
