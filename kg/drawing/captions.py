"""The words in a picture. Each is printable text, which a format then only has to escape."""

import unicodedata
from collections import Counter

from rich.cells import cell_len, chop_cells

from kg.core.flow import Action, Flow

_INVISIBLE = frozenset(("Cc", "Cf", "Cs", "Cn"))
_JOINERS = "\u200c\u200d"


def printable(text: str) -> str:
    """`text` on one line, without the characters that steer a terminal or that XML forbids."""
    kept = (c for c in text if c.isspace() or c in _JOINERS or unicodedata.category(c) not in _INVISIBLE)
    return " ".join("".join(kept).split())


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` terminal cells. `textwrap` counts characters, and some fill two cells."""
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += " " + word
        else:
            lines += chop_cells(word, max(width, 2))
    return lines or [""]


def title(flow: Flow) -> str:
    """What to call the recipe."""
    return printable(flow.recipe.title or flow.recipe.id or "") or "Untitled recipe"


def leaf_captions(flow: Flow) -> dict[str, str]:
    """By node id: an ingredient's line as written, or its food where the line has several; a tool's name."""
    on_line = Counter(ingredient.line for ingredient in flow.ingredients)
    captions = {tool.id: printable(tool.name) for tool in flow.equipment}
    for ingredient in flow.ingredients:
        written = printable(flow.recipe.ingredients[ingredient.line]) if on_line[ingredient.line] == 1 else ""
        captions[ingredient.id] = written or printable(ingredient.food.name)
    return captions


def verb(action: Action) -> str:
    """The action in plain words: "mix in"."""
    return action.action.replace("_", " ")


def conditions(action: Action) -> str:
    """How hot, how long and until when: "350°F, 20 minutes, until golden"."""
    until = action.until and f"until {action.until.removeprefix('until ')}"
    temperature = None if until and action.temperature and action.temperature in until else action.temperature
    return printable(", ".join(filter(None, (temperature, action.duration, until))))


def unlisted_note(flow: Flow) -> str:
    """A sentence on the foods that the graph leaves out, or nothing."""
    names = ", ".join(food.name for food in flow.unlisted)
    return printable(f"The steps also name: {names}.") if names else ""
