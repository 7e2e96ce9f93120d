"""Brings the findings of sub-recipes into the recipe that uses them."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from kg.core.flow import Flow
from kg.core.recipe import Recipe, SubRecipe
from kg.diets.evidence import Finding, findings
from kg.diets.verdicts import Clue
from kg.foods.knowledge import Knowledge

FindRecipe: TypeAlias = Callable[[Flow, SubRecipe], Flow | None]
"""Gives the recipe that a flow's reference leads to, or None. The same recipe must come as an equal flow."""


def with_sub_recipes(flow: Flow, knowledge: Knowledge, find: FindRecipe | None) -> list[Finding]:
    """The findings of a recipe, with those of all recipes that it leads to. A cycle adds nothing twice."""
    rows = _own(flow, knowledge, find)
    for link in flow.recipe.sub_recipes:
        clues = tuple(dict.fromkeys(_reached(flow, link, knowledge, find)))
        if (row := _row_of(flow, link)) is not None:
            rows[row] = rows[row]._replace(clues=(*rows[row].clues, *clues))
        elif link.step is not None or link.line is not None:
            place = "" if link.step is None else f"step {link.step + 1}"
            rows.append(Finding("in_steps", _name(link), _name(link), clues, place, True))
        else:
            offered = tuple(clue._replace(sure=False) for clue in clues)
            rows.append(Finding("in_notes", _name(link), _name(link), offered, "linked recipe"))
    return rows


def _own(flow: Flow, knowledge: Knowledge, find: FindRecipe | None) -> list[Finding]:
    """The recipe's own findings. A line that leads to a recipe is judged by that, and not by its name."""
    rows = findings(flow, knowledge)
    targets = ((link, find(flow, link)) for link in flow.recipe.sub_recipes) if find else ()
    # A recipe that leads to itself, as "starter" may, says nothing about that line.
    followed = {_row_of(flow, link) for link, target in targets if target and target.recipe != flow.recipe}
    for row in followed:
        if row is not None:
            rows[row] = rows[row]._replace(clues=rows[row].clues[1:])
    return rows


def _reached(start: Flow, first: SubRecipe, knowledge: Knowledge, find: FindRecipe | None) -> Iterator[Clue]:
    """The clues of all recipes that one reference leads to, however deep."""
    seen: set[Recipe] = {start.recipe}
    waiting = [(start, first, True)]
    while waiting:
        user, link, sure = waiting.pop()
        flow = find(user, link) if find else None
        if flow is None:
            yield Clue(None, why=f'the recipe "{_name(link)}" was not found, so what is in it is not known')
        elif flow.recipe not in seen:
            seen.add(flow.recipe)
            where = f'in "{flow.recipe.title or _name(link)}", '
            if not flow.ingredients:
                yield Clue(None, why=f"{where}no ingredient was recognised")
            for finding in _own(flow, knowledge, find):
                yield from (Clue(clue.food, clue.sure and sure, where + clue.why) for clue in finding.clues)
            waiting += (
                (flow, each, sure and (each.line, each.step) != (None, None)) for each in flow.recipe.sub_recipes
            )


def _row_of(flow: Flow, link: SubRecipe) -> int | None:
    """The index of the ingredient that a reference stands for: of several in its line, the one of its name."""
    rows = [n for n, ingredient in enumerate(flow.ingredients) if ingredient.line == link.line]
    if len(rows) > 1:
        rows = [n for n in rows if flow.ingredients[n].food.name in _name(link).lower()]
    return rows[0] if rows else None


def _name(link: SubRecipe) -> str:
    return link.name or link.target
