"""Folds the spans of a recipe into findings: all that its text says about what is in the dish, whatever is avoided."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe
from kg.core.spans import Span, texts
from kg.diets.avoid import claimed
from kg.diets.judge import Judge
from kg.diets.verdicts import Clue
from kg.foods.knowledge import Knowledge
from kg.parse.spans import with_spans

_QUOTED = 60
_MOST_UNKNOWN = 10
"""Past this many words of one text that are not understood, more tell the reader nothing new."""
_DOUBTFUL = frozenset({"choice", "implied", "package", "unknown"})

Part = Literal["ingredients", "in_steps", "in_notes"]


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Part
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


def findings(flow: Flow, knowledge: Knowledge) -> list[Finding]:
    """One finding for each ingredient, in order, then those of the steps and of all other text."""
    if not flow.spans:
        flow = with_spans(flow, knowledge)
    recipe = flow.recipe
    by_text: dict[tuple[str, int], dict[Clue, Span]] = defaultdict(dict)
    for span in flow.spans:
        if span.sense in _DOUBTFUL and not span.nodes and not _is_ruled_out(span, recipe, knowledge):
            clues = by_text[span.part, span.index]
            if span.food or len(clues) <= _MOST_UNKNOWN or all(clue.food for clue in clues):
                clues.setdefault(_clue(span, recipe), span)
    rows = []
    for each in flow.ingredients:
        # The first ingredient of a line answers for the words that none of them took.
        own = dict.fromkeys((*ingredient_clues(each, knowledge), *by_text.pop(("line", each.line), ())))
        rows.append(Finding("ingredients", recipe.ingredients[each.line], each.food.name, tuple(own), "", True))
    rows += (Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in flow.unlisted)
    rows += (_finding(span, clue, recipe) for clues in by_text.values() for clue, span in clues.items())
    rows += (Finding("in_notes", recipe.title, recipe.title, (Clue(None, why=why),), "source") for why in recipe.doubts)
    return rows


def ingredient_clues(ingredient: Ingredient, knowledge: Knowledge) -> Iterator[Clue]:
    """The clues that an ingredient gives without its text. The first is its own food."""
    lists = knowledge.foods.words
    yield Clue(ingredient.food, True)
    yield from (Clue(food, True) for food in ingredient.also_names)
    yield from (Clue(food, False, "it depends on your choice: ") for food in ingredient.alternatives)
    if ingredient.preparation and lists["adding"].within(lists.stems(ingredient.preparation)):
        yield Clue(None, why=f'"{ingredient.preparation}" may bring in other food')


def _is_ruled_out(span: Span, recipe: Recipe, knowledge: Knowledge) -> bool:
    """Whether a title denies a food that it names, as "Chicken Pasta (vegan)" does."""
    concerns = claimed(recipe.title, knowledge).concerns if span.part == "title" else ()
    return any(span.food and Judge(knowledge).verdict(span.food, each).verdict != "clear" for each in concerns)


def _clue(span: Span, recipe: Recipe) -> Clue:
    written = span.words(recipe)
    if span.food:
        how = f'"{written}" suggests' if span.sense == "implied" else "it names"
        return Clue(span.food, False, f"{how} {span.food.name}, and ")
    if span.sense == "package":
        return Clue(None, why="the directions on the package may call for other food")
    if written.lstrip()[:1].isnumeric():
        return Clue(None, why="it is an amount, but its food is missing")
    return Clue(None, why=f'"{written}" may be a food, and what is in it is not known')


def _finding(span: Span, clue: Clue, recipe: Recipe) -> Finding:
    text = texts(recipe, span.part)[span.index]
    if span.part == "unread":
        place = f"unread, {recipe.unread[span.index].place}"
    elif span.part in ("step", "note"):
        place = f"{span.part} {span.index + 1}"
    else:
        place = {"line": "among the ingredients", "tag": "tags"}.get(span.part, span.part)
    part: Part = "in_steps" if span.part == "step" else "in_notes"
    return Finding(part, _quoted(text, span.start), span.words(recipe), (clue,), place)


def _quoted(text: str, at: int) -> str:
    """The words around an offset, or all of a short text."""
    if len(text) <= 2 * _QUOTED:
        return text
    start, end = text.rfind(" ", 0, max(at - _QUOTED, 0)) + 1, text.find(" ", at + _QUOTED)
    start, end = max(start, at - 2 * _QUOTED), min(end if end > 0 else len(text), at + 2 * _QUOTED)
    return f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"
