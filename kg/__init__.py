"""cookgraph: a knowledge graph of recipes. The names in `__all__` are the public API; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kg.core.version import __version__ as __version__

if TYPE_CHECKING:
    from kg.api import CookGraph
    from kg.core.errors import CookgraphError, InputError, MissingExtraError, ModelError, NotFoundError, StoreError
    from kg.core.flow import Action, Equipment, Flow, Ingredient
    from kg.core.food import Food, Link
    from kg.core.recipe import Recipe, Skipped
    from kg.diets import RecipeCheck
    from kg.substitute.answers import Adaptation, Substitutes, Suggestion, Unanswered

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
_HOMES = ("core.errors", "core.recipe", "core.food", "core.flow", "api", "diets", "substitute.answers")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `cookgraph --help` and worker processes load only what they need."""
    if name == "settings":  # Format 1 had it here.
        return import_module("kg.store.settings")
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"kg.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'kg' has no attribute {name!r}")
