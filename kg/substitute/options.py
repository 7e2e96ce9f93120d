"""A candidate on its way to being a suggestion, and the order among candidates."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.flow.jobs import IngredientJob
from kg.flow.uses import FlowUses
from kg.substitute.answers import Confidence, Source
from kg.substitute.feedback_index import IngredientFeedback
from kg.substitute.free_from import LabelledFood
from kg.substitute.rules import Match

LEAVE_OUT, USE_LESS = "leave it out", "use less"
FLESH = frozenset({"meat", "seafood", "animal_fat", "poultry_stock", "meat_stock", "seafood_stock"})
"""The kinds of food that a meatless dish lacks."""
_SURE_BONUS = 1.5


class Standing(IntEnum):
    """What speaks for an option, strongest first. Only the user's word and a free-from form go before the score."""

    ACCEPTED_HERE = 1
    ACCEPTED = 2
    HABIT = 3
    FREE_FROM = 4
    RULE = 5
    OMISSION = 6
    RECIPE = 7
    MODEL = 8
    REJECTED = 9

    @property
    def source(self) -> Source:
        """The name that a suggestion gives it."""
        return _SOURCES.get(self, "feedback")


_SOURCES: dict[Standing, Source] = {
    Standing.FREE_FROM: "free-from",
    Standing.RULE: "rule",
    Standing.OMISSION: "omission",
    Standing.RECIPE: "recipe",
    Standing.MODEL: "model",
}


@dataclass(slots=True)
class Option:
    """One thing that might replace an ingredient."""

    name: str
    food: Food
    """What feedback on it names. For several parts, it is the food made from their joint name."""
    parts: tuple[LabelledFood, ...]
    score: float
    standing: Standing = Standing.MODEL
    match: Match | None = None
    confidence: Confidence = "low"
    doubt: str = ""
    """Why the confidence is no higher."""

    @property
    def foods(self) -> tuple[Food, ...]:
        """All that the cook needs for it."""
        return tuple(part.food for part in self.parts)

    def order(self) -> tuple[bool, Standing, float]:
        """Return its sort key. What is only a guess comes last, whatever its standing."""
        sureness = _SURE_BONUS * (self.confidence == "high")
        return self.confidence == "low", min(self.standing, Standing.RULE), -self.score - sureness


class SwapContext(NamedTuple):
    """One ingredient that is to be replaced, with all that is known about its place."""

    uses: FlowUses
    ingredient: Ingredient
    job: IngredientJob | None
    matches: list[Match]
    feedback: IngredientFeedback
    metric: bool

    @property
    def line(self) -> str:
        """The ingredient's line, as written."""
        return self.uses.flow.recipe.ingredients[self.ingredient.line]
