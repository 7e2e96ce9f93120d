"""The metro map in box-drawing characters."""

from rich.cells import cell_len, set_cell_size

from kg.core.flow import Flow
from kg.drawing import captions
from kg.drawing.captions import wrap
from kg.drawing.layout import IngredientEntry, MapRow, rows

_WIDEST_INGREDIENT, _NARROWEST_COLUMN = 40, 16
_GUESS = "(?)"

# By the directions in which a line leaves the cell: up, down, left, right.
_JOINTS = {"": " ", "ud": "│", "lr": "─", "ul": "╯", "ur": "╰", "udl": "┤", "udr": "├", "ulr": "┴", "udlr": "┼"}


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
