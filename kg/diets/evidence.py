"""Folds the spans of a recipe into findings: all that its text says about what is in the dish, whatever is avoided."""

from collections import defaultdict
from typing import Literal, NamedTuple

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.core.spans import Span, texts
from kg.diets.avoid import claimed
from kg.diets.judge import Judge
from kg.diets.verdicts import Clue
from kg.foods.contents import Contents
from kg.foods.knowledge import Knowledge

_QUOTED = 60
_MOST_UNKNOWN = 10
"""Past this many words of one text that are not understood, more tell the reader nothing new."""
_DOUBTFUL = frozenset({"choice", "implied", "package", "unknown"})


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Literal["ingredients", "in_steps", "in_notes"]
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


def findings(flow: Flow, knowledge: Knowledge) -> list[Finding]:
    """One finding for each ingredient, in order and with its own food first, then those of all other text."""
    recipe, lists, contents = flow.recipe, knowledge.foods.words, knowledge.lexicon.view(Contents)
    by_text: dict[tuple[str, int], dict[Clue, Span]] = defaultdict(dict)
    if not flow.spans:
        from kg.parse.spans import with_spans  # It loads the parser, which a stored flow does not need.

        flow = with_spans(flow, knowledge)
    for span in flow.spans:
        if span.sense in _DOUBTFUL and not span.nodes and not _is_ruled_out(span, recipe, knowledge):
            clues = by_text[span.part, span.index]
            if span.food or len(clues) <= _MOST_UNKNOWN or all(clue.food for clue in clues):
                clues.setdefault(_clue(span, recipe), span)
    rows = []
    for each in flow.ingredients:
        # The bare "sauce" of "hot sauce (such as Acme Sauce)" says nothing more.
        kinds = (kind for kind in knowledge.foods.ancestors(each.food) if not contents.of(kind).complete)
        others = sorted(set(each.also_names).difference(kinds)) if each.also_names else ()
        own = [Clue(food, True) for food in (each.food, *others)]
        own += (Clue(food, False, "it depends on your choice: ") for food in each.alternatives)
        if each.preparation and lists["adding"].within(lists.stems(each.preparation)):
            own.append(Clue(None, why=f'"{each.preparation}" may bring in other food'))
        own += by_text.pop(("line", each.line), ())  # The first ingredient of a line answers for its other words.
        rows.append(Finding("ingredients", recipe.ingredients[each.line], each.food.name, tuple(own), "", True))
    rows += (Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in flow.unlisted)
    rows += (_finding(span, clue, recipe) for clues in by_text.values() for clue, span in clues.items())
    rows += (Finding("in_notes", recipe.title, recipe.title, (Clue(None, why=why),), "source") for why in recipe.doubts)
    return rows


def _is_ruled_out(span: Span, recipe: Recipe, knowledge: Knowledge) -> bool:
    """Whether a title denies a food that it names, as "Chicken Pasta (vegan)" does."""
    concerns = claimed(recipe.title, knowledge).concerns if span.part == "title" else ()
    return any(span.food and Judge(knowledge).verdict(span.food, each).verdict != "clear" for each in concerns)


def _clue(span: Span, recipe: Recipe) -> Clue:
    written = span.words(recipe)
    if span.food:
        how = {"implied": f'"{written}" suggests', "package": "the directions on the package may call for"}
        return Clue(span.food, False, f"{how.get(span.sense, 'it names')} {span.food.name}, and ")
    if written.lstrip()[:1].isnumeric():
        return Clue(None, why="it is an amount, but its food is missing")
    return Clue(None, why=f'"{written}" may be a food, and what is in it is not known')


def _finding(span: Span, clue: Clue, recipe: Recipe) -> Finding:
    text, number = _quoted(texts(recipe, span.part)[span.index], span.start), span.index + 1
    places = {"line": "among the ingredients", "tag": "tags", "step": f"step {number}", "note": f"note {number}"}
    place = f"unread, {recipe.unread[span.index].place}" if span.part == "unread" else places.get(span.part, span.part)
    return Finding("in_steps" if span.part == "step" else "in_notes", text, span.words(recipe), (clue,), place)


def _quoted(text: str, at: int) -> str:
    """The words around an offset, or all of a short text."""
    if len(text) <= 2 * _QUOTED:
        return text
    start, end = text.rfind(" ", 0, max(at - _QUOTED, 0)) + 1, text.find(" ", at + _QUOTED)
    start, end = max(start, at - 2 * _QUOTED), min(end if end > 0 else len(text), at + 2 * _QUOTED)
    return f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"
