"""`/api`: the JSON API."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from kg.api import CookGraph
from kg.core.errors import NotFoundError
from kg.core.version import __version__
from kg.diets.verdicts import REMINDER
from kg.linked.library import library
from kg.vocabulary import PREFIXES
from kg.web import answers
from kg.web.backend import Uses
from kg.web.questions import AboutRecipe, AdaptQuestion, CheckQuestion, Feedback, SubstituteQuestion
from kg.web.shelf import Shelf

router = APIRouter(prefix="/api", tags=["JSON"], responses={"4XX": {"model": answers.Failure}})

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _may_write(backend: Uses, given: _Bearer) -> None:
    token = backend.access.token
    if token is None:
        raise HTTPException(403, "This server is read-only. Start it with `--writable` to take feedback.")
    if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
        message = "Writing needs the server's token, as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


@router.get("/about")
async def about(backend: Uses) -> answers.About:
    """The server's version, and the diets that it knows."""
    diets, avoid = await backend.reader.call(lambda graph: (graph.diets(), graph.avoided()))
    return answers.About(
        version=__version__,
        writable=backend.access.token is not None,
        diets=diets,
        avoid=avoid,
        reminder=REMINDER,
        prefixes=PREFIXES,
        base=await backend.shelf.call(Shelf.base),
    )


@router.get("/recipes")
async def recipes(
    backend: Uses,
    words: Annotated[str, Query(max_length=500)] = "",
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> answers.Listings:
    """The stored recipes whose title or id holds all the words, by title."""
    found = await backend.shelf.call(lambda shelf: shelf.search(words))
    page = [answers.Listing(id=each.id, title=each.title, iri=each.iri) for each in found[offset : offset + limit]]
    return answers.Listings(total=len(found), recipes=page)


@router.post("/parse", response_model=answers.Parsed)
async def parse(backend: Uses, question: AboutRecipe) -> dict[str, Any]:
    """The flow graph of a recipe. Nothing is stored."""

    def parsed(graph: CookGraph) -> dict[str, Any]:
        meant = question.meant(graph)
        flow = graph.flow(meant)
        recipe = flow.recipe
        return graph.flow_json(flow) | {
            "id": meant if isinstance(meant, str) else recipe.id,
            "description": recipe.description,
            "servings": recipe.servings,
            "lines": recipe.ingredients,
            "svg": graph.draw(flow, "svg"),
        }

    return await backend.reader.call(parsed)


@router.post("/substitute", response_model=answers.Substitutes)
async def substitute(backend: Uses, question: SubstituteQuestion) -> dict[str, Any]:
    """What to use instead of an ingredient, in this recipe."""
    options = question.model_dump(include={"top", "avoid", "pantry", "method"})
    return await backend.reader.call(
        lambda graph: graph.substitute(question.meant(graph), question.replace, **options).to_json()
    )


@router.post("/check", response_model=answers.Check)
async def check(backend: Uses, question: CheckQuestion) -> dict[str, Any]:
    """Whether a recipe suits an allergy or a diet: `conflict`, `unknown` or `clear`."""
    return await backend.reader.call(lambda graph: graph.check(question.meant(graph), question.avoid).to_json())


@router.post("/adapt", response_model=answers.Adaptation)
async def adapt(backend: Uses, question: AdaptQuestion) -> dict[str, Any]:
    """The whole recipe with a swap for every conflict, and what could not be solved. Nothing is stored."""
    options = question.model_dump(include={"top", "avoid", "pantry"})
    return await backend.reader.call(lambda graph: graph.adapt(question.meant(graph), **options).to_json())


@router.post("/feedback", status_code=204, dependencies=[Depends(_may_write)])
async def feedback(backend: Uses, given: Feedback) -> None:
    """Store that a swap works, or does not. It counts from the next question on."""

    def store(graph: CookGraph) -> None:
        recipe = None if given.recipe is None and given.text is None else given.meant(graph)
        graph.add_feedback(given.replace, given.substitute, recipe=recipe, accepted=given.accepted)

    await backend.writer.call(store)


@router.get("/queries")
async def queries() -> answers.Library:
    """The library of named queries."""
    return answers.Library(queries=list(library().values()))


@router.get("/queries/{name}")
async def prepared_query(request: Request, backend: Uses, name: str) -> answers.Prepared:
    """A query of the library as plain SPARQL. The URL's parameters are the query's: `?food=cheese`."""
    if name not in library():
        raise NotFoundError.among("query", name, library())
    return answers.Prepared(sparql=await backend.reader.call(lambda graph: graph.sparql(name, request.query_params)))
