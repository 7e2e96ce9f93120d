"""The values that every layer shares: recipes, flows, foods, results and errors. The common ones are named here."""

from kg.core.batches import batched
from kg.core.errors import (
    CookgraphError,
    ExistsError,
    InputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StoreError,
)
from kg.core.flow import IMPLIED_ACTION, Action, Equipment, Flow, Ingredient, node_order
from kg.core.food import Food
from kg.core.progress import Progress, log, silent
from kg.core.recipe import Correction, Mark, Recipe, Skipped, SubRecipe, Unread
from kg.core.results import Result
from kg.core.spans import Span, WordForm

__all__ = [
    "IMPLIED_ACTION",
    "Action",
    "CookgraphError",
    "Correction",
    "Equipment",
    "ExistsError",
    "Flow",
    "Food",
    "Ingredient",
    "InputError",
    "Mark",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Progress",
    "Recipe",
    "Result",
    "Skipped",
    "Span",
    "StoreError",
    "SubRecipe",
    "Unread",
    "WordForm",
    "batched",
    "log",
    "node_order",
    "silent",
]
