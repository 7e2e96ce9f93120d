"""cookgraph: a knowledge graph of recipes. These names, its `__all__`, are the public API; all else may change."""

from typing import TYPE_CHECKING

from kg.core.lazy import import_on_use
from kg.core.version import __version__ as __version__

if TYPE_CHECKING:
    from kg.api.corrections import SavedCorrection as SavedCorrection
    from kg.api.upkeep import Status as Status
    from kg.core.errors import CookgraphError as CookgraphError
    from kg.core.errors import InputError as InputError
    from kg.core.errors import MissingExtraError as MissingExtraError
    from kg.core.errors import ModelError as ModelError
    from kg.core.errors import NotFoundError as NotFoundError
    from kg.core.errors import StoreError as StoreError
    from kg.core.flow import Action as Action
    from kg.core.flow import Equipment as Equipment
    from kg.core.flow import Flow as Flow
    from kg.core.flow import Ingredient as Ingredient
    from kg.core.food import Food as Food
    from kg.core.food import Link as Link
    from kg.core.recipe import Correction as Correction
    from kg.core.recipe import Recipe as Recipe
    from kg.core.recipe import Skipped as Skipped
    from kg.core.recipe import SubRecipe as SubRecipe
    from kg.core.recipe import Unread as Unread
    from kg.core.spans import Span as Span
    from kg.diets import RecipeCheck as RecipeCheck
    from kg.flow.nutrition import Nutrition as Nutrition
    from kg.flow.planning import Plan as Plan
    from kg.flow.schedule import Instruction as Instruction
    from kg.flow.schedule import ScheduledAction as ScheduledAction
    from kg.flow.schedule import Timeline as Timeline
    from kg.flow.shopping import ShoppingItem as ShoppingItem
    from kg.ingest.pipeline import IngestReport as IngestReport
    from kg.linked.food_tables import TableJoin as TableJoin
    from kg.search.request import SearchHit as SearchHit
    from kg.search.request import SearchResults as SearchResults
    from kg.similar.results import Neighbour as Neighbour
    from kg.similar.results import SimilarRecipe as SimilarRecipe
    from kg.similar.results import SimilarRecipes as SimilarRecipes
    from kg.similar.vectors import Vectors as Vectors
    from kg.substitute.annotating import SavedSubstitute as SavedSubstitute
    from kg.substitute.answers import Adaptation as Adaptation
    from kg.substitute.answers import CitedRecipe as CitedRecipe
    from kg.substitute.answers import FeedbackEntry as FeedbackEntry
    from kg.substitute.answers import NutritionChange as NutritionChange
    from kg.substitute.answers import Substitutes as Substitutes
    from kg.substitute.answers import SuggestedFood as SuggestedFood
    from kg.substitute.answers import Suggestion as Suggestion
    from kg.substitute.answers import TextChange as TextChange
    from kg.substitute.answers import Unanswered as Unanswered
    from kg.substitute.answers import Unsolved as Unsolved
    from kg.training.runs import ModelSummary as ModelSummary
    from kg.training.runs import TrainReport as TrainReport
    from kg.web.graph import CookGraph as CookGraph
    from kg.workspace.loaded_sources import LoadedSource as LoadedSource
else:
    __getattr__ = import_on_use(__name__)
