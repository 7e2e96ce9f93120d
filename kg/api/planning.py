"""A whole meal: what to do when, and what to buy."""

from dataclasses import replace
from datetime import time
from itertools import islice

from kg.api.base import Names, RecipeLike, listed
from kg.api.substitution import Substitution
from kg.core import InputError, Skipped
from kg.flow.planning import MOST_DISHES, Plan, Planner
from kg.workspace.household import asked_or_saved


class Planning(Substitution):
    """Meals of several dishes."""

    def plan(
        self,
        *recipes: RecipeLike,
        serve_at: str | time | None = None,
        servings: float | None = None,
        avoid: Names = (),
        cooks: int = 1,
        ovens: int = 1,
        units: str | None = None,
    ) -> Plan:
        """Plan a meal: one timeline on which the dishes are ready together, and one shopping list.

        Each dish is first adapted to the household's list and `avoid`, then scaled. `draw_timeline` draws the result.

        Args:
            recipes: Stored recipes' ids or titles, files, folders, or recipes.
            serve_at: A time of day, such as `19:00`. Without it, times run from 0:00.
            servings: The number of servings to make of each dish.
            avoid: Allergens, diets or foods. What cannot be swapped is named in the plan's `unsolved`.
            cooks: How many people cook.
            ovens: How many ovens there are.
            units: `metric` or `us`; by default, the shopping list has those of most lines.

        Raises:
            InputError: A recipe cannot be found or read, there are over 30, or a time or a number is out of range.

        Example:
            >>> meal = graph.plan("Roast Chicken", "Mashed Potatoes", serve_at="19:00", servings=4)
            >>> meal.instructions[0].at < "18:00", [item.recipes for item in meal.shopping if item.food == "butter"]
            (True, [('Roast Chicken', 'Mashed Potatoes')])
        """
        workspace, avoid = self._workspace, listed(avoid)
        planner = Planner(workspace.knowledge, serve_at, servings, cooks, ovens, units)
        dishes = list(islice(self._resolve_all(recipes), MOST_DISHES + 1))
        if not 0 < len(dishes) <= MOST_DISHES:
            raise InputError(f"A plan takes from 1 to {MOST_DISHES} recipes.")
        is_avoiding = bool(asked_or_saved(workspace, avoid).names)
        adapt = self._adapter(1, avoid, None, None, save=False, overwrite=False) if is_avoiding else None
        swaps, unsolved, notes = list[str](), list[str](), list[str]()
        for dish in dishes:
            if isinstance(dish, Skipped):  # A meal without one of its dishes is no use.
                raise InputError(str(dish))
            flow = dish.flow
            if adapt:
                title, adapted = flow.recipe.title, adapt(dish)
                flow = replace(adapted.flow, recipe=replace(adapted.flow.recipe, title=title))
                changes = (each for each in adapted.changes if each.part == "line")
                swaps += (f"{title}: {each.after or 'nothing'} for {each.before or 'nothing'}" for each in changes)
                unsolved += (f"{title}: {each.text}: {each.why} ({each.verdict})" for each in adapted.unsolved)
                notes += adapted.notes if adapted.changes or adapted.unsolved else adapted.notes[-1:]
            planner.add(flow, dish.find)
        meal = planner.plan()
        all_notes = tuple(dict.fromkeys((*meal.notes, *notes)))
        return replace(meal, swaps=tuple(swaps), unsolved=tuple(unsolved), notes=all_notes)
