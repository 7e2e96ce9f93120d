"""The words in a picture, as printable text that a format only has to escape."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from kg.core.flow import Action, Flow

_INVISIBLE = frozenset(("Cc", "Cf", "Cs", "Cn"))
_SURE = 0.7
_JOINERS = "\u200c\u200d"


def printable(text: str) -> str:
    """Return `text` on one line, without the characters that steer a terminal or that XML forbids."""
    if text.isprintable():
        return " ".join(text.split())
    kept = (c for c in text if c.isspace() or c in _JOINERS or unicodedata.category(c) not in _INVISIBLE)
    return " ".join("".join(kept).split())


def wrap(text: str, width: int) -> list[str]:
    """Cut text into lines of at most `width` terminal cells. `textwrap` counts characters, and some fill two cells."""
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += " " + word
        else:
            lines += chop_cells(word, max(width, 2))
    return lines or [""]


def wrapped(paragraphs: Iterable[str], width: int) -> list[str]:
    """Return the printable lines of some paragraphs."""
    return [line for paragraph in paragraphs for line in wrap(printable(paragraph), width)]


def title(flow: Flow) -> str:
    """Return what to call the recipe."""
    return printable(flow.recipe.title or flow.recipe.id or "") or "Untitled recipe"


def leaf_captions(flow: Flow) -> dict[str, str]:
    """Return, by node id, an ingredient's line as written, or its food where the line has several; a tool's name."""
    on_line = Counter(ingredient.line for ingredient in flow.ingredients)
    captions = {tool.id: printable(tool.name) for tool in flow.equipment}
    for ingredient in flow.ingredients:
        written = printable(flow.recipe.ingredients[ingredient.line]) if on_line[ingredient.line] == 1 else ""
        captions[ingredient.id] = written or printable(ingredient.food.name)
    return captions


def verb(action: Action) -> str:
    """Return the action in plain words, "mix in", with a question mark if it is doubtful."""
    return action.action.replace("_", " ") + "?" * is_doubtful(action)


def remarks(flow: Flow, action: Action) -> list[str]:
    """Return what is said of an action besides its verb."""
    return list(filter(None, (_conditions(action), _discards(flow, action))))


def _conditions(action: Action) -> str:
    """Say how hot, how long and until when: "350°F, 20 minutes, until golden"."""
    until = action.until and f"until {action.until.removeprefix('until ')}"
    temperature = None if until and action.temperature and action.temperature in until else action.temperature
    return printable(", ".join(filter(None, (temperature, action.duration, until))))


def is_doubtful(action: Action) -> bool:
    """Return whether the parser is unsure that the action joins the right inputs."""
    return action.confidence is not None and action.confidence < _SURE


def _discards(flow: Flow, action: Action) -> str:
    """Return "throw away: bay leaf, thyme", or nothing."""
    names = (each.food.name for each in flow.ingredients if each.id in action.discards)
    return printable(f"throw away: {', '.join(dict.fromkeys(names))}") if action.discards else ""


def clock(minutes: float) -> str:
    """Write a length of time: "45 s", "20 min", "1 h 5 min", "2 d 3 h"."""
    days, seconds = divmod(round(minutes * 60), 86400)
    parts = zip((days, seconds // 3600, seconds // 60 % 60, seconds % 60), ("d", "h", "min", "s"), strict=True)
    return " ".join([f"{number} {unit}" for number, unit in parts if number][:2]) or "0 min"


def legend(flow: Flow, drawn: Sequence[Action], marks: tuple[str, str, str], width: int) -> list[str]:
    """Return lines on the foods left out of the graph, and on the marks for a guess, an implied action and doubt."""
    guess, implied, doubt = marks
    notes = {
        f"The steps also name: {', '.join(food.name for food in flow.unlisted)}.": bool(flow.unlisted),
        f"{guess} No step names this ingredient, so its place is a guess.": any(i.inferred for i in flow.ingredients),
        f"{implied} The steps do not state this action.": any(action.verb is None for action in drawn),
        f"{doubt} The text leaves open what this action works on.": any(map(is_doubtful, drawn)),
    }
    return wrapped((note for note, applies in notes.items() if applies), width)
