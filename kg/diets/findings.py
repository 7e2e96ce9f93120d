"""Folds the spans of a recipe and its sub-recipes into findings: what may be in the dish, whatever is avoided."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias

from kg.core import Flow, Recipe, SubRecipe
from kg.core.spans import Span, texts
from kg.diets.avoid import claimed
from kg.diets.judge import Judge
from kg.diets.verdicts import Clue
from kg.foods.contents import Contents
from kg.foods.knowledge import Knowledge

FindRecipe: TypeAlias = Callable[[Flow, SubRecipe], Flow | None]
"""Gives the recipe that a flow's reference leads to, or None. The same recipe must come as an equal flow."""
_QUOTED = 60
_MOST_UNKNOWN = 10
"""Past this many words of one text that are not understood, more tell the reader nothing new."""


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Literal["ingredients", "in_steps", "in_notes"]
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


class _Gathered:
    """The clues of a recipe and of all that it leads to. Of those from deeper recipes, one stands for each food."""

    def __init__(self, own: list[Clue]) -> None:
        self.clues, self._foods = list(dict.fromkeys(own)), {clue[:2] for clue in own}
        self._users: list[tuple[_Gathered, bool]] = []

    def flow_into(self, user: "_Gathered", *, is_sure: bool) -> None:
        """Give another recipe these clues, and all that come later. A cycle adds nothing twice."""
        self._users.append((user, is_sure))
        passing = [(user, is_sure, clue) for clue in self.clues]
        for to, is_used, (food, sure, why) in passing:
            if (clue := Clue(food, sure and is_used, why))[:2] not in to._foods:
                to._foods.add(clue[:2])
                to.clues.append(clue)
                passing += ((*further, clue) for further in to._users)


class Follower:
    """Follows references with one `find`, and reads each recipe that they lead to once."""

    def __init__(self, knowledge: Knowledge, judge: Judge, find: FindRecipe | None) -> None:
        self._knowledge, self._judge, self._find = knowledge, judge, find
        self._contents: dict[Recipe, _Gathered] = {}

    def findings(self, flow: Flow) -> list[Finding]:
        """The findings of a recipe, with those of all recipes that it leads to."""
        rows, targets = self._read(flow)
        for link, target in targets:
            clues = tuple(self._reached(target, link) if target else [_not_found(link)])
            if (row := _row_of(flow, link)) is not None:
                rows[row] = rows[row]._replace(clues=(*rows[row].clues, *clues))
            elif _is_used(link):
                place = "" if link.step is None else f"step {link.step + 1}"
                rows.append(Finding("in_steps", _name(link), _name(link), clues, place, True))
            else:
                offered = tuple(clue._replace(sure=False) for clue in clues)
                rows.append(Finding("in_notes", _name(link), _name(link), offered, "linked recipe"))
        return rows

    def _read(self, flow: Flow) -> tuple[list[Finding], list[tuple[SubRecipe, Flow | None]]]:
        """The recipe's own findings and its links. A line that leads to a recipe is judged by that, not by its name."""
        found = ((link, self._find(flow, link) if self._find else None) for link in flow.recipe.sub_recipes)
        # A recipe that leads to itself, as "starter" may, says nothing about that line.
        targets = [(link, target) for link, target in found if not target or target.recipe != flow.recipe]
        rows = _own_findings(flow, self._knowledge, self._judge)
        for row in {_row_of(flow, link) for link, target in targets if target}:
            if row is not None:
                rows[row] = rows[row]._replace(clues=rows[row].clues[1:])
        return rows, targets

    def _reached(self, start: Flow, first: SubRecipe) -> list[Clue]:
        """The clues of all recipes that one reference leads to, however deep."""
        waiting: list[tuple[_Gathered | None, SubRecipe, Flow]] = [(None, first, start)]
        new: dict[Recipe, _Gathered] = {}  # Kept only when whole: `find` may raise, and a part could pass as clear.
        for user, via, flow in waiting:
            if (contents := self._contents.get(flow.recipe) or new.get(flow.recipe)) is None:
                (rows, targets), where = self._read(flow), f'in "{flow.recipe.title or _name(via)}", '
                own = [clue._replace(why=where + clue.why) for finding in rows for clue in finding.clues]
                own += [] if flow.ingredients else [Clue(None, why=f"{where}no ingredient was recognised")]
                own += (_not_found(link) for link, target in targets if not target)
                contents = new[flow.recipe] = _Gathered(own)
                waiting += ((contents, link, target) for link, target in targets if target)
            if user:
                contents.flow_into(user, is_sure=_is_used(via))
        self._contents |= new
        return self._contents[start.recipe].clues


def _not_found(link: SubRecipe) -> Clue:
    return Clue(None, why=f'the recipe "{_name(link)}" was not found, so what is in it is not known')


def _is_used(link: SubRecipe) -> bool:
    """Whether a line or a step has the reference. One in a note is only offered."""
    return link.line is not None or link.step is not None


def _row_of(flow: Flow, link: SubRecipe) -> int | None:
    """The index of the ingredient that a reference stands for: of several in its line, the one of its name."""
    rows = [n for n, ingredient in enumerate(flow.ingredients) if ingredient.line == link.line]
    if len(rows) > 1:
        rows = [n for n in rows if flow.ingredients[n].food.name in _name(link).lower()]
    return rows[0] if rows else None


def _name(link: SubRecipe) -> str:
    """The name to show. A whole path would tell of the server's folders."""
    return link.name or (PurePath(link.target).name if PurePath(link.target).is_absolute() else link.target)


def _own_findings(flow: Flow, knowledge: Knowledge, judge: Judge) -> list[Finding]:
    """One finding for each ingredient, in order and with its own food first, then those of all other text."""
    recipe, lists, contents = flow.recipe, knowledge.foods.words, knowledge.lexicon.view(Contents)
    by_text: dict[tuple[str, int], dict[Clue, Finding]] = defaultdict(dict)
    written: dict[str, tuple[str, ...]] = {}
    if not flow.spans:
        from kg.parse.spans import with_spans  # It loads the parser, which a stored flow does not need.

        flow = with_spans(flow, knowledge)
    for span in flow.spans:
        if span.nodes or span.sense not in ("choice", "implied", "package", "unknown"):
            continue
        denied = claimed(recipe.title, knowledge).concerns if span.part == "title" else ()
        if span.food and any(judge.verdict(span.food, concern).verdict != "clear" for concern in denied):
            continue  # The title denies a food that it names: "Chicken Pasta (vegan)".
        clues = by_text[span.part, span.index]
        if span.food or len(clues) <= _MOST_UNKNOWN or all(clue.food for clue in clues):
            written[span.part] = written.get(span.part) or texts(recipe, span.part)
            finding = _finding(span, written[span.part][span.index], recipe)
            clues.setdefault(finding.clues[0], finding)
    rows = []
    for each in flow.ingredients:
        # The bare "sauce" of "hot sauce (such as Acme Sauce)" says nothing more.
        others = (
            f for f in each.also_names if contents.of(f).complete or f not in knowledge.foods.ancestors(each.food)
        )
        own = [Clue(food, True) for food in (each.food, *others)]
        own += (Clue(food, False, "it depends on your choice: ") for food in each.alternatives)
        if each.preparation and lists["adding"].within(lists.stems(each.preparation)):
            own.append(Clue(None, why=f'"{each.preparation}" may bring in other food'))
        own += by_text.pop(("line", each.line), ())  # The first ingredient of a line answers for its other words.
        rows.append(Finding("ingredients", recipe.ingredients[each.line], each.food.name, tuple(own), "", True))
    rows += (Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in flow.unlisted)
    rows += (finding for clues in by_text.values() for finding in clues.values())
    rows += (Finding("in_notes", recipe.title, recipe.title, (Clue(None, why=why),), "source") for why in recipe.doubts)
    return rows


def _finding(span: Span, text: str, recipe: Recipe) -> Finding:
    """The doubt that a span of `text` raises."""
    words, number = text[span.start : span.end], span.index + 1
    if span.food:
        how = {"implied": f'"{words}" suggests', "package": "the directions on the package may call for"}
        why = f"{how.get(span.sense, 'it names')} {span.food.name}, and "
    elif words.lstrip()[:1].isnumeric():
        why = "it is an amount, but its food is missing"
    else:
        why = f'"{words}" may be a food, and what is in it is not known'
    places = {"line": "among the ingredients", "tag": "tags", "step": f"step {number}", "note": f"note {number}"}
    place = f"unread, {recipe.unread[span.index].place}" if span.part == "unread" else places.get(span.part, span.part)
    clues = (Clue(span.food, False, why),)
    return Finding("in_steps" if span.part == "step" else "in_notes", _quoted(text, span.start), words, clues, place)


def _quoted(text: str, at: int) -> str:
    """The words around an offset, or all of a short text."""
    if len(text) <= 2 * _QUOTED:
        return text
    start, end = text.rfind(" ", 0, max(at - _QUOTED, 0)) + 1, text.find(" ", at + _QUOTED)
    start, end = max(start, at - 2 * _QUOTED), min(end if end > 0 else len(text), at + 2 * _QUOTED)
    return f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"
