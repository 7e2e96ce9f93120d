"""cookgraph: a knowledge graph of recipes. The names in `__all__` are the public API; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kg.api import CookGraph
    from kg.diets import RecipeCheck
    from kg.errors import CookgraphError, InputError, MissingExtraError, ModelError, NotFoundError, StoreError
    from kg.flow.graph import Action, Equipment, Flow, Ingredient
    from kg.foods.food import Food, Link
    from kg.recipe import Recipe, Skipped
    from kg.substitute.answers import Adaptation, Substitutes, Suggestion, Unanswered

__version__ = "0.1.0"

__all__ = [
    "Action",
    "Adaptation",
    "CookGraph",
    "CookgraphError",
    "Equipment",
    "Flow",
    "Food",
    "Ingredient",
    "InputError",
    "Link",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Recipe",
    "RecipeCheck",
    "Skipped",
    "StoreError",
    "Substitutes",
    "Suggestion",
    "Unanswered",
]
_HOMES = ("errors", "recipe", "foods.food", "flow.graph", "api", "diets", "substitute.answers")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `cookgraph --help` and worker processes load only what they need."""
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"kg.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'kg' has no attribute {name!r}")
