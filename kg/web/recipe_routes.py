"""The JSON routes about one recipe. None of them stores anything."""

from typing import Any

from fastapi import APIRouter, Response

from kg.api import CookGraph
from kg.web import responses
from kg.web.backend import AppBackend
from kg.web.requests import (
    AboutRecipe,
    AdaptQuestion,
    CheckQuestion,
    ParseQuestion,
    SimilarQuestion,
    SizedRecipe,
    SubstituteQuestion,
)
from kg.web.schemas import json_response

router = APIRouter()

_SOURCE_FIELDS = ("url", "author", "license", "prep_minutes", "cook_minutes", "total_minutes")


@router.post("/parse", response_model=responses.PARSED)
async def parse(backend: AppBackend, question: ParseQuestion) -> Response:
    """Give the flow graph of a recipe, with its own words and a picture."""

    def parsed(graph: CookGraph) -> dict[str, Any]:
        named = question.resolve(graph)
        flow = graph.flow(question.sized(graph, named))
        recipe, fields = flow.recipe, graph.flow_json(flow)
        return fields | {
            "file": None,  # The server's folders are not the visitor's business.
            "id": named if isinstance(named, str) else recipe.id,
            "iri": f"{graph.base}recipe/{named}" if isinstance(named, str) else None,
            "source": {name: getattr(recipe, name) for name in _SOURCE_FIELDS},
            "svg": graph.draw(flow, "svg", narrow=question.picture == "narrow", heading=question.picture == "titled"),
        }

    return json_response(await backend.reader.call(parsed))


@router.post("/substitute", response_model=responses.SUBSTITUTES)
async def substitute(backend: AppBackend, question: SubstituteQuestion) -> Response:
    """Say what to use instead of an ingredient, in this recipe."""
    options = question.model_dump(exclude={"replace", *SizedRecipe.model_fields})
    answer = await backend.reader.call(
        lambda graph: graph.substitute(question.sized(graph, question.resolve(graph)), question.replace, **options)
    )
    return json_response(answer.to_json())


@router.post("/check", response_model=responses.CHECK)
async def check(backend: AppBackend, question: CheckQuestion) -> Response:
    """Say whether a recipe suits an allergy or a diet: `conflict`, `unknown` or `clear`."""
    answer = await backend.reader.call(lambda graph: graph.check(question.resolve(graph), question.avoid))
    return json_response(answer.to_json())


@router.post("/adapt", response_model=responses.ADAPTATION)
async def adapt(backend: AppBackend, question: AdaptQuestion) -> Response:
    """Give the whole recipe with a swap for every conflict, and what could not be solved."""
    options = question.model_dump(exclude={"recipe", "text"})
    answer = await backend.reader.call(lambda graph: graph.adapt(question.resolve(graph), **options))
    return json_response(answer.to_json())


@router.post("/nutrition", response_model=responses.NUTRITION)
async def nutrition(backend: AppBackend, question: SizedRecipe) -> Response:
    """Give the nutrients of the dish and of a serving, and the lines that could not be counted."""
    answer = await backend.reader.call(lambda graph: graph.nutrition(question.sized(graph, question.resolve(graph))))
    return json_response(answer.to_json())


@router.post("/timeline", response_model=responses.TIMELINE)
async def timeline(backend: AppBackend, question: AboutRecipe) -> Response:
    """Say what to do when, with one cook and one oven."""
    answer = await backend.reader.call(lambda graph: graph.timeline(question.resolve(graph)))
    return json_response(answer.to_json())


@router.post("/similar", response_model=responses.SIMILAR)
async def similar(backend: AppBackend, question: SimilarQuestion) -> Response:
    """List the stored recipes that are most like this one."""
    answer = await backend.reporter.call(
        lambda graph: graph.similar(question.resolve(graph), top=question.top, avoid=question.avoid)
    )
    return json_response(answer.to_json())
