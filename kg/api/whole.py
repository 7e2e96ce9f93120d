"""The parts of the API, put together."""

from kg.api.annotations import AnnotationMethods
from kg.api.browsing import BrowsingMethods
from kg.api.corrections import CorrectionMethods
from kg.api.feedback import FeedbackMethods
from kg.api.foods import FoodKnowledge
from kg.api.linked_data import LinkedData
from kg.api.models import ModelsMethods
from kg.api.nutrition import NutritionMethods
from kg.api.pictures import Pictures
from kg.api.planning import PlanningMethods
from kg.api.prn import PrnMethods
from kg.api.recipes import Recipes
from kg.api.upkeep import Upkeep


class Api(
    PlanningMethods,
    Recipes,
    Pictures,
    LinkedData,
    Upkeep,
    FoodKnowledge,
    PrnMethods,
    AnnotationMethods,
    FeedbackMethods,
    BrowsingMethods,
    ModelsMethods,
    NutritionMethods,
    CorrectionMethods,
):
    """All of `CookGraph` but `web_app`, since the web layer is built on this."""
