"""Brings the findings of sub-recipes into the recipe that uses them."""

from collections.abc import Callable
from typing import TypeAlias

from kg.core.flow import Flow
from kg.core.recipe import Recipe, SubRecipe
from kg.diets.evidence import Finding, findings
from kg.diets.verdicts import Clue
from kg.foods.knowledge import Knowledge

FindRecipe: TypeAlias = Callable[[Flow, SubRecipe], Flow | None]
"""Gives the recipe that a flow's reference leads to, or None. The same recipe must come as an equal flow."""
_Targets = list[tuple[SubRecipe, Flow | None]]


class _Contents:
    """The clues of a recipe and of all that it leads to. Of those from deeper recipes, one stands for each food."""

    def __init__(self, own: list[Clue]) -> None:
        self.clues, self._foods = list(dict.fromkeys(own)), {clue[:2] for clue in own}
        self._users: list[tuple[_Contents, bool]] = []

    def flow_into(self, user: "_Contents", *, is_sure: bool) -> None:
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

    def __init__(self, knowledge: Knowledge, find: FindRecipe | None) -> None:
        self._knowledge, self._find = knowledge, find
        self._contents: dict[Recipe, _Contents] = {}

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

    def _read(self, flow: Flow) -> tuple[list[Finding], _Targets]:
        """The recipe's own findings and its links. A line that leads to a recipe is judged by that, not by its name."""
        found = ((link, self._find(flow, link) if self._find else None) for link in flow.recipe.sub_recipes)
        # A recipe that leads to itself, as "starter" may, says nothing about that line.
        targets = [(link, target) for link, target in found if not target or target.recipe != flow.recipe]
        rows = findings(flow, self._knowledge)
        for row in {_row_of(flow, link) for link, target in targets if target}:
            if row is not None:
                rows[row] = rows[row]._replace(clues=rows[row].clues[1:])
        return rows, targets

    def _reached(self, start: Flow, first: SubRecipe) -> list[Clue]:
        """The clues of all recipes that one reference leads to, however deep."""
        waiting: list[tuple[_Contents | None, SubRecipe, Flow]] = [(None, first, start)]
        new: dict[Recipe, _Contents] = {}  # Kept only when whole: `find` may raise, and a part could pass as clear.
        for user, via, flow in waiting:
            if (contents := self._contents.get(flow.recipe) or new.get(flow.recipe)) is None:
                (rows, targets), where = self._read(flow), f'in "{flow.recipe.title or _name(via)}", '
                own = [clue._replace(why=where + clue.why) for finding in rows for clue in finding.clues]
                own += [] if flow.ingredients else [Clue(None, why=f"{where}no ingredient was recognised")]
                own += (_not_found(link) for link, target in targets if not target)
                contents = new[flow.recipe] = _Contents(own)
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
    return link.name or link.target
