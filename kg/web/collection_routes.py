"""The JSON routes about the whole store: what it is, search, and the query library."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from kg.core.errors import InputError, NotFoundError
from kg.core.version import __version__
from kg.diets.verdicts import REMINDER, Level
from kg.vocabulary import PREFIXES
from kg.web import responses
from kg.web.backend import AppBackend
from kg.web.requests import HintsQuestion, Name
from kg.web.schemas import json_response

router = APIRouter()

_Names = Annotated[list[Name], Field(max_length=100)]


@router.get("/about", response_model=responses.ABOUT)
async def about(backend: AppBackend) -> Response:
    """Give the server's version, the diets that it knows, and the saved avoid list."""
    store = await backend.browser.call(
        lambda graph: {"diets": graph.diets(), "avoid": graph.avoided(), "base": graph.base}
    )
    writable = backend.access.token is not None
    return json_response(
        store | {"version": __version__, "writable": writable, "reminder": REMINDER, "prefixes": PREFIXES}
    )


@router.get("/avoid-names", response_model=responses.AVOID_NAMES)
async def avoid_names(backend: AppBackend, name: Name) -> Response:
    """Give the usual names of something to avoid, or status 404 with the nearest ones."""
    return json_response({"names": await backend.browser.call(lambda graph: graph.avoid_names(name))})


@router.get("/recipes", response_model=responses.LISTINGS)
async def recipes(
    backend: AppBackend,
    words: Annotated[str, Query(max_length=500)] = "",
    food: Annotated[_Names, Query(description="An ingredient, or any kind of it.")] = [],  # noqa: B006
    foodon_class: Annotated[_Names, Query(alias="class", description="A FoodOn class, by label or id.")] = [],  # noqa: B006
    technique: Annotated[_Names, Query(description="An action, or any kind of it.")] = [],  # noqa: B006
    have: Annotated[_Names, Query(description="A food in the kitchen. What lacks least comes first.")] = [],  # noqa: B006
    avoid: Annotated[_Names, Query(description="What to give a verdict on.")] = [],  # noqa: B006
    worst: Annotated[Level | None, Query(description="The worst verdict to list; with `avoid`, `clear`.")] = None,
    max_minutes: float | None = None,
    at_most: Annotated[_Names, Query(description="For a serving: `kcal=500`.")] = [],  # noqa: B006
    at_least: Annotated[_Names, Query(description="For a serving: `protein_g=20`.")] = [],  # noqa: B006
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """Search the stored recipes by title, food, FoodOn class, technique and description. The closest come first."""
    found = await backend.browser.call(
        lambda graph: graph.search(
            words,
            foods=food,
            classes=foodon_class,
            techniques=technique,
            have=have,
            avoid=avoid,
            worst=worst,
            max_minutes=max_minutes,
            at_most=_bounds(at_most),
            at_least=_bounds(at_least),
            limit=limit,
            offset=offset,
        )
    )
    return json_response(asdict(found))


def _bounds(given: list[str]) -> dict[str, float]:
    try:
        return {name: float(number) for name, number in (each.split("=") for each in given)}
    except ValueError:
        raise InputError("A bound on a nutrient is its name and a number, as in `kcal=500`.") from None


@router.get("/queries", response_model=responses.LIBRARY)
async def queries(backend: AppBackend) -> Response:
    """List the library of named queries."""
    return json_response({"queries": await backend.browser.call(lambda graph: list(map(asdict, graph.queries())))})


@router.get("/queries/{name}", response_model=responses.PREPARED)
async def prepared_query(request: Request, backend: AppBackend, name: str) -> Response:
    """Give a query of the library as plain SPARQL. The URL's parameters are the query's: `?food=cheese`."""
    names = await backend.browser.call(lambda graph: [each.name for each in graph.queries()])
    if name not in names:
        raise NotFoundError.among("query", name, names)
    return json_response({"sparql": await backend.browser.call(lambda graph: graph.sparql(name, request.query_params))})


@router.get("/terms", response_model=responses.TERMS)
async def terms(backend: AppBackend) -> Response:
    """List the prefixed names that a query can use."""
    return json_response({"terms": await backend.browser.call(lambda graph: graph.terms())})


@router.post("/query-hints", response_model=responses.HINTS)
async def query_hints(backend: AppBackend, question: HintsQuestion) -> Response:
    """Say why a query may have given no rows, or that its default limit cut it short. The query is not run."""
    hints = await backend.browser.call(
        lambda graph: graph.query_hints(question.query, question.parameters, rows=question.rows)
    )
    return json_response({"hints": hints})
