"""cookgraph: a knowledge graph of recipes. The names in `__all__` are the public API; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kg.core.version import __version__ as __version__

if TYPE_CHECKING:
    from kg.api import CookGraph
    from kg.core.errors import CookgraphError, InputError, MissingExtraError, ModelError, NotFoundError, StoreError
    from kg.core.flow import Action, Equipment, Flow, Ingredient
    from kg.core.food import Food, Link
    from kg.core.recipe import Recipe, Skipped, SubRecipe, Unread
    from kg.core.spans import Span
    from kg.diets import RecipeCheck
    from kg.flow.nutrition import Nutrition
    from kg.flow.planning import Plan
    from kg.flow.schedule import Instruction, ScheduledAction, Timeline
    from kg.flow.shopping import ShoppingItem
    from kg.search.request import SearchHit, SearchResults
    from kg.similar.results import Neighbour, SimilarRecipe, SimilarRecipes
    from kg.similar.vectors import Vectors
    from kg.substitute.annotation_listing import SavedSubstitute
    from kg.substitute.answers import (
        Adaptation,
        CitedRecipe,
        FeedbackEntry,
        NutritionChange,
        Substitutes,
        SuggestedFood,
        Suggestion,
        TextChange,
        Unanswered,
        Unsolved,
    )
    from kg.training.reports import ModelSummary, TrainReport

__all__ = [
    "Action",
    "Adaptation",
    "CitedRecipe",
    "CookGraph",
    "CookgraphError",
    "Equipment",
    "FeedbackEntry",
    "Flow",
    "Food",
    "Ingredient",
    "InputError",
    "Instruction",
    "Link",
    "MissingExtraError",
    "ModelError",
    "ModelSummary",
    "Neighbour",
    "NotFoundError",
    "Nutrition",
    "NutritionChange",
    "Plan",
    "Recipe",
    "RecipeCheck",
    "SavedSubstitute",
    "ScheduledAction",
    "SearchHit",
    "SearchResults",
    "ShoppingItem",
    "SimilarRecipe",
    "SimilarRecipes",
    "Skipped",
    "Span",
    "StoreError",
    "SubRecipe",
    "Substitutes",
    "SuggestedFood",
    "Suggestion",
    "TextChange",
    "Timeline",
    "TrainReport",
    "Unanswered",
    "Unread",
    "Unsolved",
    "Vectors",
]
_HOMES = (
    "core.errors",
    "core.recipe",
    "core.food",
    "core.flow",
    "api",
    "diets",
    "substitute.answers",
    "substitute.annotation_listing",
    "flow.nutrition",
    "flow.schedule",
    "flow.shopping",
    "flow.planning",
    "similar.results",
    "similar.vectors",
    "training.reports",
    "search.request",
)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `cookgraph --help` and worker processes load only what they need."""
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"kg.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'kg' has no attribute {name!r}")
