"""Looking at one recipe: its flow, and the states of its ingredients."""

from typing import TYPE_CHECKING

from kg.api.base import Base, RecipeLike

if TYPE_CHECKING:
    from kg.flow.states import IngredientStates


class Pictures(Base):
    """`draw` and `states`."""

    def draw(self, recipe: RecipeLike, format: str = "text", *, width: int = 100) -> str:
        """A picture of the recipe's flow: `text` of at most `width` columns, `svg`, `dot` or `mermaid`."""
        from kg.drawing import draw

        return draw(self._flow(recipe), format, width=width)

    def states(self, recipe: RecipeLike) -> tuple["IngredientStates", ...]:
        """What each step does to each ingredient."""
        from kg.flow.states import states

        return states(self._flow(recipe), self._workspace.lexicon)
