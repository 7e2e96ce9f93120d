"""cookgraph: a knowledge graph of recipes. The names in `__all__` are the public API; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kg.api import CookGraph
    from kg.errors import CookgraphError, InputError, MissingExtraError, ModelError, NotFoundError, StoreError
    from kg.flow.graph import Action, Equipment, Flow, Ingredient
    from kg.foods.food import Food, Link
    from kg.recipe import Recipe, Skipped

__version__ = "0.1.0"

__all__ = [
    "Action",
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
    "Skipped",
    "StoreError",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `cookgraph --help` and worker processes load only what they need."""
    if name in __all__:
        for home in ("kg.errors", "kg.recipe", "kg.foods.food", "kg.flow.graph", "kg.api"):
            if hasattr(module := import_module(home), name):
                return getattr(module, name)
    raise AttributeError(f"module 'kg' has no attribute {name!r}")
