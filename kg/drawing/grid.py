"""Ingredients by steps, as a table for the terminal."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from kg.drawing.captions import printable, wrap
from kg.flow.states import COMBINED, IngredientStates

_WIDEST_NAME, _WIDEST_CELL, _GUTTER = 20, 22, 2
_NAMED = 2

_Column = list[list[str]]
"""A heading and one cell for each ingredient, each as wrapped lines."""


def draw_grid(ingredients: Sequence[IngredientStates], width: int) -> str:
    """Draw a table with a column for each step that changes something. Further tables take what does not fit."""
    first = [["ingredient"], *(wrap(printable(each.ingredient.food.name), _WIDEST_NAME) for each in ingredients)]
    steps = sorted({change.step for each in ingredients for change in each.changes if change.step is not None})
    tables = [[first]]
    for step in (None, *steps):
        heading = "at the start" if step is None else f"step {step + 1}"
        column = [[heading], *(wrap(printable(_cell(each, step)), _WIDEST_CELL) for each in ingredients)]
        if len(tables[-1]) > 1 and sum(_width(each) + _GUTTER for each in tables[-1]) + _width(column) > width:
            tables.append([first])
        tables[-1].append(column)
    return "\n\n".join(map(_table, tables))


def _cell(ingredient: IngredientStates, step: int | None) -> str:
    """All that one step does: "melted, sautéed with leek, garlic +2"."""
    changes = [change for change in ingredient.changes if change.step == step]
    if not changes:
        return "raw" if step is None else "·"
    labels = [change.label for change in changes if change.state != COMBINED] or [changes[0].label]
    words = ", ".join(dict.fromkeys(labels))
    joined = list(dict.fromkeys(name for change in changes for name in change.joined))
    if joined:
        words += f" with {', '.join(joined[:_NAMED])}" + (f" +{len(joined) - _NAMED}" if joined[_NAMED:] else "")
    return words


def _width(column: _Column) -> int:
    return max(cell_len(line) for cell in column for line in cell)


def _table(columns: list[_Column]) -> str:
    widths = list(map(_width, columns))
    heading, *body = zip(*columns, strict=True)
    rows = [heading, tuple(["─" * width] for width in widths), *body]
    lines = (line for row in rows for line in zip_longest(*row, fillvalue=""))
    return "\n".join((" " * _GUTTER).join(map(set_cell_size, line, widths)).rstrip() for line in lines)
