"""The JSON routes for feedback and saved adaptations. Those that write need the server's token."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from kg.api import CookGraph
from kg.web import responses
from kg.web.backend import AppBackend
from kg.web.requests import AdaptQuestion, Feedback, FeedbackQuestion, Name
from kg.web.schemas import json_response

router = APIRouter()

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _require_token(backend: AppBackend, given: _Bearer) -> None:
    token = backend.access.token
    if token is None:
        raise HTTPException(403, "This server is read-only. Start it with `--writable` to save anything.")
    if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
        message = "Writing needs the server's token, as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


WRITES = [Depends(_require_token)]


@router.post("/feedback", status_code=204, dependencies=WRITES)
async def feedback(backend: AppBackend, given: Feedback) -> None:
    """Store that a swap works, or does not. It counts from the next question on."""

    def store(graph: CookGraph) -> None:
        recipe = given.resolve_if_given(graph)
        graph.add_feedback(given.replace, given.substitute, recipe=recipe, accepted=given.accepted)

    await backend.writer.call(store)


@router.post("/feedback/list", response_model=responses.FEEDBACK_LIST)
async def list_feedback(backend: AppBackend, question: FeedbackQuestion) -> Response:
    """List the feedback that applies to an ingredient or a recipe, or all of it."""
    entries = await backend.reader.call(
        lambda graph: graph.feedback(question.replace, recipe=question.resolve_if_given(graph))
    )
    return json_response({"feedback": [entry.to_json() for entry in entries]})


@router.delete("/feedback/{id}", status_code=204, dependencies=WRITES)
async def forget_feedback(backend: AppBackend, id: Name) -> None:
    """Take back one piece of feedback."""
    await backend.writer.call(lambda graph: graph.forget_feedback(id))


@router.post("/adaptations", response_model=responses.ADAPTATION, dependencies=WRITES)
async def save_adaptation(backend: AppBackend, question: AdaptQuestion) -> Response:
    """Adapt a stored recipe, and store the result as a recipe of its own. The answer's `id` is the new one's."""
    options = question.model_dump(exclude={"recipe", "text"})
    answer = await backend.writer.call(lambda graph: graph.adapt(question.resolve(graph), save=True, **options))
    return json_response(answer.to_json())
