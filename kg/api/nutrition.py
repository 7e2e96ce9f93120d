"""A recipe's numbers: its nutrients, its timeline, and its amounts for other servings or units."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kg.api.base import Base, NamedRecipe, RecipeLike
from kg.core import Flow, Skipped
from kg.flow.nutrition import Nutrition, nutrition
from kg.flow.scaling import scaled
from kg.flow.schedule import Timeline, timeline


class Numbers(Base):
    """A recipe's numbers: its nutrients, its timeline, and its amounts for other servings or units."""

    def nutrition(self, recipe: RecipeLike, *, servings: float | None = None) -> Nutrition:
        """Estimate the nutrients of a dish and of one serving, and list the lines that could not be counted.

        A linked recipe counts by its share. A nutrient that is not known is None.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe.
            servings: The number of servings to divide the dish into, instead of the recipe's own.

        Raises:
            InputError: The recipe cannot be found or read, or `servings` is not above 0 and at most 1,000.

        Example:
            >>> found = graph.nutrition({"ingredients": ["100 g sugar", "1 zorblat"], "servings": 2})
            >>> found.total["kcal"], found.per_serving["kcal"], found.uncounted
            (387.0, 193.5, ('1 zorblat',))
        """
        return self._nutrition(servings, self._resolve(recipe))

    def nutrition_all(self, *recipes: RecipeLike, servings: float | None = None) -> Iterator[Nutrition | Skipped]:
        """Estimate the nutrients of every recipe in the files and folders named. A bad record gives a `Skipped`.

        Args:
            recipes: Stored recipes' ids or titles, files, folders, or recipes.
            servings: As for `nutrition`.

        Raises:
            InputError: A recipe cannot be found, or `servings` is not above 0 and at most 1,000.

        Example:
            >>> [each.title for each in graph.nutrition_all("Hummus", "Omelette")]
            ['Hummus', 'Omelette']
        """
        return self._each(partial(self._nutrition, servings), recipes)

    def scale(
        self,
        recipe: RecipeLike,
        *,
        servings: float | None = None,
        factor: float | None = None,
        units: str | None = None,
    ) -> Flow:
        """Return a recipe's flow with its amounts scaled and converted, in the lines and in the steps.

        Node ids stay, and mentions and spans point into the new text. Times and the sizes of pans are not scaled.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe.
            servings: The number of servings to make.
            factor: What to multiply the amounts by, instead.
            units: `metric` or `us`.

        Raises:
            InputError: The recipe cannot be found or read, it states no servings to scale from, or a number is out
                of range.

        Example:
            >>> recipe = {"ingredients": ["1 cup flour", "1 egg"], "steps": ["Bake at 350°F."], "servings": 2}
            >>> doubled = graph.scale(recipe, servings=4, units="metric").recipe
            >>> doubled.ingredients, doubled.steps
            (('250 g flour', '2 eggs'), ('Bake at 175°C.',))
        """
        flow = self._resolve(recipe).flow
        return scaled(flow, self._workspace.lexicon, servings=servings, factor=factor, units=units)

    def timeline(self, recipe: RecipeLike) -> Timeline:
        """Schedule a recipe for one cook and one oven. An action that states no time has an estimate.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe.

        Raises:
            InputError: The recipe cannot be found or read.

        Example:
            >>> plan = graph.timeline({"ingredients": ["1 egg"], "steps": ["Boil the egg for 7 minutes. Peel it."]})
            >>> plan.stated_minutes, plan.total_minutes, [each.action for each in plan.untimed]
            (7.0, 16.0, ['peel'])
        """
        return timeline(self._resolve(recipe).flow, self._workspace.lexicon)

    def draw_timeline(
        self,
        recipe: RecipeLike | Timeline,
        format: str = "text",
        *,
        width: int = 100,
        narrow: bool = False,
        heading: bool = True,
    ) -> str:
        """Draw a recipe's timeline, or a meal's plan with its shopping list.

        Args:
            recipe: A stored recipe's id or title, a file, a recipe, a timeline or a plan.
            format: `text` or `svg`.
            width: The most columns that text may fill.
            narrow: Lay an SVG out for a phone, 340 pixels wide.
            heading: Write the title above an SVG.

        Raises:
            InputError: The recipe cannot be found or read, or there is no such format.

        Example:
            >>> "with one cook and one oven" in graph.draw_timeline("Apple Pie")
            True
        """
        from kg.drawing import draw_timeline

        drawn = recipe if isinstance(recipe, Timeline) else self.timeline(recipe)
        return draw_timeline(drawn, format, width=width, narrow=narrow, heading=heading)

    def _nutrition(self, servings: float | None, named: NamedRecipe) -> Nutrition:
        return replace(nutrition(named.flow, self._opened.lexicon, servings, named.find), id=named.id)
