"""Pictures of one recipe's flow, and the states of its ingredients."""

from kg.api.base import Base, RecipeLike
from kg.core import Flow
from kg.drawing import draw
from kg.flow.routes import IngredientStates, states

Flow.notebook_picture = lambda flow: draw(flow, "svg")


class Pictures(Base):
    """Pictures of one recipe's flow, and the states of its ingredients."""

    def draw(
        self, recipe: RecipeLike, format: str = "text", *, width: int = 100, narrow: bool = False, heading: bool = True
    ) -> str:
        """Draw a recipe's flow.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe.
            format: `text`, `svg`, `dot` or `mermaid`.
            width: The most columns that text may fill.
            narrow: Lay an SVG out for a phone, about 340 pixels wide.
            heading: Write the title above an SVG.

        Raises:
            InputError: The recipe cannot be found or read, or there is no such format.

        Example:
            >>> graph.draw("Omelette", "svg", narrow=True).startswith("<svg")
            True
        """
        return draw(self._resolve(recipe).flow, format, width=width, narrow=narrow, heading=heading)

    def states(self, recipe: RecipeLike) -> tuple[IngredientStates, ...]:
        """Return what each step does to each ingredient.

        Args:
            recipe: A stored recipe's id or title, a file, or a recipe.

        Raises:
            InputError: The recipe cannot be found or read.

        Example:
            >>> potato = graph.states("Mashed Potatoes")[0]
            >>> potato.heated, potato.changes[0].state
            (True, 'peeled')
        """
        return states(self._resolve(recipe).flow, self._workspace.lexicon)
