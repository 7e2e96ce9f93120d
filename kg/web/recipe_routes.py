"""The JSON routes about recipes. None of them stores anything."""

from typing import Any

from fastapi import APIRouter, Response

from kg.api.corrections import SavedCorrection
from kg.api.whole import ServedGraph
from kg.diets.verdicts import RecipeCheck
from kg.flow.nutrition import Nutrition
from kg.flow.planning import Plan
from kg.flow.schedule import Timeline
from kg.flow.summary import ParsedFlow
from kg.similar.results import SimilarRecipes
from kg.substitute.answers import Adaptation, FeedbackEntry, Substitutes
from kg.web import requests
from kg.web.backend import AppBackend
from kg.web.requests import named, schema, schema_of

router = APIRouter()

_SOURCE_FIELDS = ("url", "author", "license", "prep_minutes", "cook_minutes", "total_minutes")


@router.post("/parse", response_model=schema("Parsed", ParsedFlow, iri=str | None, source=dict[str, Any], svg=str))
async def parse(backend: AppBackend, asked: requests.ParseQuestion) -> Response:
    """Give the flow graph of a recipe, with its own words and a picture."""

    def parsed(graph: ServedGraph) -> dict[str, Any]:
        flow, stored = graph.flow(asked.sized(graph)), isinstance(asked.recipe, str) and graph.find(asked.recipe)
        return graph.flow_json(graph.without_paths(flow) if stored else flow) | {
            "id": stored or flow.recipe.id,
            "iri": f"{graph.base}recipe/{stored}" if stored else None,
            "source": {name: getattr(flow.recipe, name) for name in _SOURCE_FIELDS},
            "svg": graph.draw(flow, "svg", narrow=asked.picture == "narrow", heading=asked.picture == "titled"),
        }

    return await backend.reader.json(parsed)


@router.post("/substitute", response_model=schema_of(Substitutes))
async def substitute(backend: AppBackend, asked: requests.SubstituteQuestion) -> Response:
    """Say what to use instead of an ingredient, in this recipe."""
    options = asked.options()
    ingredient = options.pop("replace")
    return await backend.reader.json(lambda graph: graph.substitute(asked.sized(graph), ingredient, **options))


@router.post("/check", response_model=schema_of(RecipeCheck))
async def check(backend: AppBackend, asked: requests.CheckQuestion) -> Response:
    """Say whether a recipe suits an allergy or a diet: `conflict`, `unknown` or `clear`."""
    return await backend.reader.json(lambda graph: graph.check(asked.resolve(graph), asked.avoid))


@router.post("/adapt", response_model=schema_of(Adaptation))
async def adapt(backend: AppBackend, asked: requests.AdaptQuestion) -> Response:
    """Give the whole recipe with a swap for every conflict, and what could not be solved."""
    return await backend.reader.json(asked.adaptation)


@router.post("/nutrition", response_model=schema_of(Nutrition))
async def nutrition(backend: AppBackend, asked: requests.SizedRecipe) -> Response:
    """Give the nutrients of the dish and of a serving, and the lines that could not be counted."""
    return await backend.reader.json(lambda graph: graph.nutrition(asked.sized(graph)))


@router.post("/timeline", response_model=schema_of(Timeline))
async def timeline(backend: AppBackend, asked: requests.SizedRecipe) -> Response:
    """Say what to do when, with one cook and one oven."""
    return await backend.reader.json(lambda graph: graph.timeline(asked.sized(graph)))


@router.post("/similar", response_model=schema_of(SimilarRecipes))
async def similar(backend: AppBackend, asked: requests.SimilarQuestion) -> Response:
    """List the stored recipes that are most like this one."""
    return await backend.reporter.json(lambda graph: graph.similar(asked.resolve(graph), **asked.options()))


@router.post("/plan", response_model=schema_of(Plan))
async def plan(backend: AppBackend, asked: requests.PlanQuestion) -> Response:
    """Plan a meal: one timeline on which its dishes are ready together, and one shopping list."""
    dishes, options = asked.recipes, asked.model_dump(exclude={"recipes"})
    return await backend.reader.json(lambda graph: graph.plan(*(named(graph, each) for each in dishes), **options))


@router.get("/corrections", response_model=schema("Corrections", corrections=list[SavedCorrection]))
async def corrections(backend: AppBackend, recipe: requests.Name | None = None) -> Response:
    """List the corrections of a stored recipe's flow, or of all."""
    return await backend.browser.json(lambda graph: {"corrections": graph.corrections(recipe)})


@router.post("/feedback/list", response_model=schema("FeedbackList", feedback=list[FeedbackEntry]))
async def list_feedback(backend: AppBackend, asked: requests.FeedbackQuestion) -> Response:
    """List the feedback that applies to an ingredient or a recipe, or all of it."""
    return await backend.reader.json(
        lambda graph: {"feedback": graph.feedback(asked.replace, recipe=asked.resolve_if_given(graph))}
    )
