"""A flow in box-drawing characters: as a metro map, and as a table of ingredients by steps."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from kg.core import Flow
from kg.drawing import captions
from kg.drawing.captions import printable, wrap
from kg.drawing.layout import IngredientEntry, MapRow, rows
from kg.flow.routes import COMBINED, IngredientStates

_WIDEST_INGREDIENT, _NARROWEST_COLUMN = 40, 16
_WIDEST_NAME, _WIDEST_CELL, _GUTTER = 20, 22, 2
_NAMED = 2
_GUESS = "(?)"
# By the directions in which a line leaves the cell: up, down, left, right.
_JOINTS = {"": " ", "ud": "│", "lr": "─", "ul": "╯", "ur": "╰", "udl": "┤", "udr": "├", "ulr": "┴", "udlr": "┼"}
_Column = list[list[str]]
"""A heading and one cell for each ingredient, each as wrapped lines."""


def draw_text(flow: Flow, width: int) -> str:
    """Draw the flow in four columns: step numbers, ingredients, lanes, and what the cook does."""
    laid = list(rows(flow))
    lanes = 1 + max(row.lane for row in laid)
    margin = len(str(len(flow.recipe.steps))) + 2
    free = width - margin - 2 * lanes - 5
    longest = max((cell_len(_caption(entry)) for row in laid for entry in row.entries), default=0)
    left = min(longest, _WIDEST_INGREDIENT, max(free // 2, _NARROWEST_COLUMN))
    right = max(free - left, _NARROWEST_COLUMN)
    lines = [*wrap(captions.title(flow), width), ""]
    for row in laid:
        if row.step is not None and row is not laid[0]:
            lines.append(" " * (margin + left + 4) + _passing(row.above, lanes))
        lines += _numbered(row.step, _row(row, lanes, left, right), margin)
    lines += ["", *captions.legend(flow, [row.action for row in laid], (_GUESS, "○", "?"), width)]
    return "\n".join(line.rstrip() for line in lines).rstrip() + "\n"


def draw_steps(flow: Flow, width: int, *, is_scaled: bool) -> str:
    """Write out the numbered steps of a recipe whose amounts were changed."""
    margin = len(str(len(flow.recipe.steps))) + 2
    steps = (wrap(captions.printable(step), width - margin) for step in flow.recipe.steps)
    lines = [line for number, step in enumerate(steps) for line in _numbered(number, step, margin)]
    if is_scaled:
        serves = f"Serves {flow.serves:g}. " if flow.serves else ""
        lines += ["", *wrap(f"{serves}Times and the sizes of pans are as written, and may need to change.", width)]
    return "\n".join(lines) + "\n"


def _numbered(step: int | None, lines: list[str], margin: int) -> list[str]:
    number = "" if step is None else f"{step + 1}."
    return [number.ljust(margin) + lines[0], *(" " * margin + line for line in lines[1:])]


def _row(row: MapRow, lanes: int, left: int, right: int) -> list[str]:
    remarks, tools = "; ".join(row.remarks), ", ".join(row.tools.values())
    doing = captions.verb(row.action) + (remarks and f": {remarks}") + (tools and f" [{tools}]")
    *before, beside = _ingredients(row, left) or [" " * (left + 4)]
    first, *rest = wrap(doing, right - 2)
    return [
        *(line + _passing(row.above, lanes) for line in before),
        beside + _junction(row, lanes) + first,
        *(" " * (left + 4) + _passing(row.below, lanes) + "  " + line for line in rest),
    ]


def _ingredients(row: MapRow, left: int) -> list[str]:
    """The entries on a bracket, which ends level with the action."""
    lines = []
    for number, entry in enumerate(row.entries):
        *early, last = wrap(_caption(entry), left)
        lines += [set_cell_size(line, left) + ("  │ " if number else "    ") for line in early]
        joint = ("┴─" if number else "──") if number == len(row.entries) - 1 else ("┤ " if number else "╮ ")
        lines.append(f"{last} {'─' * (left - cell_len(last) + 1)}{joint}")
    return lines


def _passing(busy: set[int], lanes: int) -> str:
    return "".join("│ " if lane in busy else "  " for lane in range(lanes))


def _junction(row: MapRow, lanes: int) -> str:
    """The action's dot, and one level line that joins all its inputs to it."""
    taken = {lane for _, lane in row.sources}
    start, end = -1 if row.entries else min(taken | {row.lane}), max(taken | {row.lane})
    cells = []
    for lane in range(lanes):
        if lane == row.lane:
            cell = "○" if row.action.verb is None else "●" if row.has_food else "◇"
        elif lane in row.above and lane not in taken:
            cell = "│"
        else:
            ways = (lane in row.above, lane in row.below, start < lane <= end, start <= lane < end)
            cell = _JOINTS["".join(way for way, used in zip("udlr", ways, strict=True) if used)]
        cells.append(cell + ("─" if start <= lane < end else " "))
    return "".join(cells)


def _caption(entry: IngredientEntry) -> str:
    return f"{entry.caption} {_GUESS}" if entry.ingredient.inferred else entry.caption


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
