"""The words in a picture, as printable text that a format only has to escape."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from kg.core import Action, Flow, Ingredient

_INVISIBLE = frozenset(("Cc", "Cf", "Cs", "Cn"))
_SURE = 0.7
_JOINERS = "\u200c\u200d"


def printable(text: str) -> str:
    """Return `text` on one line, without the characters that steer a terminal or that XML forbids."""
    if not text.isprintable():
        text = "".join(c for c in text if c.isspace() or c in _JOINERS or unicodedata.category(c) not in _INVISIBLE)
    return " ".join(text.split())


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


def of_ingredients(flow: Flow) -> Iterator[tuple[Ingredient, str]]:
    """Yield each ingredient with its line as written, or with its food where the line has several."""
    on_line = Counter(ingredient.line for ingredient in flow.ingredients)
    for ingredient in flow.ingredients:
        written = printable(flow.recipe.ingredients[ingredient.line]) if on_line[ingredient.line] == 1 else ""
        yield ingredient, written or printable(ingredient.food.name)


def verb(action: Action) -> str:
    """Return the action in plain words, "mix in", with a question mark if it is doubtful."""
    return action.action.replace("_", " ") + "?" * is_doubtful(action)


def remarks(flow: Flow, action: Action) -> list[str]:
    """Return what else is said of an action: "350°F, 20 minutes, until golden" and "throw away: bay leaf, thyme"."""
    until = action.until and f"until {action.until.removeprefix('until ')}"
    temperature = None if until and action.temperature and action.temperature in until else action.temperature
    conditions = ", ".join(filter(None, (temperature, action.duration, until)))
    discards = ", ".join(dict.fromkeys(each.food.name for each in flow.ingredients if each.id in action.discards))
    return list(filter(None, map(printable, (conditions, discards and f"throw away: {discards}"))))


def is_doubtful(action: Action) -> bool:
    """Return whether the parser is unsure that the action joins the right inputs."""
    return action.confidence is not None and action.confidence < _SURE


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
