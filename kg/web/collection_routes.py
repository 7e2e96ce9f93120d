"""The JSON routes about the whole store: what it is, search, and queries."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from kg.core import InputError, NotFoundError
from kg.core.version import __version__
from kg.diets.verdicts import REMINDER
from kg.linked.library import NamedQuery, QueryParameter, declared_parameters, library
from kg.search.request import SearchResults
from kg.vocabulary import PREFIXES
from kg.web.backend import AppBackend
from kg.web.requests import HintsQuestion, Name, QueryQuestion, SearchQuestion, schema, schema_of

router = APIRouter()

_SERVER = {"version": __version__, "reminder": REMINDER, "prefixes": PREFIXES}
_ABOUT = {"diets": dict[str, list[str]], "avoid": list[str], "base": str, "writable": bool}
_PREPARED = schema("Prepared", sparql=str)


@router.get("/about", response_model=schema("About", **_ABOUT, version=str, reminder=str, prefixes=dict[str, str]))
async def about(backend: AppBackend) -> Response:
    """Give each diet with what it keeps out, the saved avoid list, and the reminder to show beside a verdict."""
    server = _SERVER | {"writable": backend.access.token is not None}
    return await backend.browser.json(
        lambda graph: server | {"diets": graph.diets(), "avoid": graph.avoided(), "base": graph.base}
    )


@router.get("/avoid-names", response_model=schema("AvoidNames", names=list[str]))
async def avoid_names(backend: AppBackend, name: Name) -> Response:
    """Give the usual names of something to avoid, or status 404 with the nearest ones."""
    return await backend.browser.json(lambda graph: {"names": graph.avoid_names(name)})


@router.get("/recipes", response_model=schema_of(SearchResults))
async def recipes(backend: AppBackend, question: Annotated[SearchQuestion, Query()]) -> Response:
    """Search the stored recipes in plain words, by filters, or by what is in the kitchen. The closest come first."""
    options = question.model_dump()
    try:
        for side in ("at_most", "at_least"):
            options[side] = {name: float(number) for name, number in (each.split("=") for each in options[side])}
    except ValueError:
        raise InputError("A bound on a nutrient is its name and a number, as in `kcal=500`.") from None
    return await backend.browser.json(lambda graph: graph.search(**options))


@router.get("/queries", response_model=schema("Library", queries=list[NamedQuery]))
async def queries(backend: AppBackend) -> Response:
    """List the library of named queries."""
    return await backend.browser.json(lambda graph: {"queries": graph.queries()})


@router.get("/queries/{name}", response_model=_PREPARED)
async def prepared_query(request: Request, backend: AppBackend, name: str) -> Response:
    """Give a query of the library as plain SPARQL. The URL's parameters are the query's: `?food=cheese`."""
    if name not in library():
        raise NotFoundError.among("query", name, library())
    return await prepare_query(backend, QueryQuestion(query=name, parameters=dict(request.query_params)))


@router.post("/queries", response_model=_PREPARED)
async def prepare_query(backend: AppBackend, question: QueryQuestion) -> Response:
    """Give any query as plain SPARQL for `/sparql`, with a term in the place of each parameter."""
    return await backend.browser.json(lambda graph: {"sparql": graph.sparql(question.query, question.parameters)})


@router.post("/query-parameters", response_model=schema("Parameters", parameters=list[QueryParameter]))
async def query_parameters(backend: AppBackend, query: Annotated[str, Body(embed=True)]) -> Response:
    """List the parameters that a query's comments declare."""
    return await backend.browser.json(lambda _: {"parameters": declared_parameters(query)})


@router.post("/query-hints", response_model=schema("Hints", hints=list[str]))
async def query_hints(backend: AppBackend, question: HintsQuestion) -> Response:
    """Say why a query's answer may mislead, or be slow in coming. The query is not run."""
    return await backend.browser.json(lambda graph: {"hints": graph.query_hints(**question.model_dump())})


@router.get("/terms", response_model=schema("Terms", terms=dict[str, str]))
async def terms(backend: AppBackend) -> Response:
    """List the prefixed names that a query can use, with their descriptions."""
    return await backend.browser.json(lambda graph: {"terms": graph.terms()})


@router.post("/labels", response_model=schema("Labels", labels=dict[str, str]))
async def labels(backend: AppBackend, iris: Annotated[list[Name], Body(embed=True, max_length=2000)]) -> Response:
    """Give the name of each IRI that has one."""
    return await backend.browser.json(lambda graph: {"labels": graph.labels(iris)})
