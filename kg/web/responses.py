"""The schemas of the bodies that the JSON API gives, which are what the commands print with `--format jsonl`."""

from typing import Any

from kg.diets.verdicts import RecipeCheck
from kg.flow.nutrition import Nutrition
from kg.flow.schedule import Timeline
from kg.flow.summary import ParsedFlow
from kg.linked.library import NamedQuery
from kg.search.request import SearchResults
from kg.similar.results import SimilarRecipes
from kg.substitute.answers import Adaptation, FeedbackEntry, Substitutes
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

LISTINGS = schema_of(SearchResults)
PARSED = schema(
    "Parsed",
    "A flow with its picture and what its source says.",
    ParsedFlow,
    iri=str | None,
    source=dict[str, Any],
    svg=str,
)
SUBSTITUTES = schema_of(Substitutes)
CHECK = schema_of(RecipeCheck)
ADAPTATION = schema_of(Adaptation)
NUTRITION = schema_of(Nutrition)
TIMELINE = schema_of(Timeline)
SIMILAR = schema_of(SimilarRecipes)
FEEDBACK_LIST = schema("FeedbackList", "What was said of swaps.", feedback=list[FeedbackEntry])

LIBRARY = schema("Library", "The named queries.", queries=list[NamedQuery])
PREPARED = schema("Prepared", "Plain SPARQL, ready for `/sparql`.", sparql=str)
TERMS = schema("Terms", "The prefixed names that a query can use, with their descriptions.", terms=dict[str, str])
HINTS = schema("Hints", "Why a query gave no rows, or not all.", hints=list[str])
