"""The schemas of the bodies that the JSON API gives, which are what the commands print with `--format jsonl`."""

from typing import Any

from kg.core.flow import Action, Equipment, Flow, Ingredient
from kg.core.recipe import SubRecipe, Unread
from kg.diets.verdicts import Level, RecipeCheck
from kg.flow.nutrition import Nutrition
from kg.flow.schedule import Timeline
from kg.linked.library import NamedQuery
from kg.search.request import SearchHit, SearchResults
from kg.similar.results import SimilarRecipes
from kg.substitute.answers import Adaptation, FeedbackEntry, Substitutes, Suggestion
from kg.web.schemas import schema, schema_of

FAILURE = schema("Failure", "What went wrong.", error=str)
ABOUT = schema(
    "About",
    "The server: each diet with what it keeps out, the saved avoid list, and the reminder to show beside a verdict.",
    version=str,
    writable=bool,
    diets=dict[str, list[str]],
    avoid=list[str],
    reminder=str,
    prefixes=dict[str, str],
    base=str,
)
AVOID_NAMES = schema("AvoidNames", "The usual names of what was typed.", names=list[str])

schema_of("Listing", SearchHit)
LISTINGS = schema_of("Listings", SearchResults)

schema_of("Ingredient", Ingredient, without=("food", "also_names", "unit_key"), text=str, name=str, foodon=str | None)
schema_of("Equipment", Equipment, without=["kind"], name=str)
schema_of("Action", Action)
PARSED = schema_of(
    "Parsed",
    Flow,
    without=("recipe", "nutrition"),
    id=str | None,
    iri=str | None,
    title=str,
    description=str | None,
    servings=str | None,
    source=dict[str, Any],
    lines=list[str],
    steps=list[str],
    notes=list[str],
    unread=list[Unread],
    sub_recipes=list[SubRecipe],
    svg=str,
)

SUBSTITUTES = schema_of(
    "Substitutes",
    Substitutes,
    without=("flow", "ingredient", "suggestions"),
    title=str,
    replace=str,
    food=str,
    substitutes=list[Suggestion],
)
CHECK = schema_of("Check", RecipeCheck, verdict=Level)
ADAPTATION = schema_of(
    "Adaptation",
    Adaptation,
    without=("flow", "saved_as"),
    id=str | None,
    title=str,
    ingredients=list[str],
    steps=list[str],
)
NUTRITION = schema_of("Nutrition", Nutrition)
TIMELINE = schema_of("Timeline", Timeline, untimed=list[str])
SIMILAR = schema_of("SimilarRecipes", SimilarRecipes)
schema_of("FeedbackEntry", FeedbackEntry, without=("ingredient", "substitute"), replace=str, **{"with": str})
FEEDBACK_LIST = schema("FeedbackList", "What was said of swaps.", feedback=list[FeedbackEntry])

LIBRARY = schema("Library", "The named queries.", queries=list[NamedQuery])
PREPARED = schema("Prepared", "Plain SPARQL, ready for `/sparql`.", sparql=str)
TERMS = schema("Terms", "The prefixed names that a query can use, with their descriptions.", terms=dict[str, str])
HINTS = schema("Hints", "Why a query gave no rows, or not all.", hints=list[str])
