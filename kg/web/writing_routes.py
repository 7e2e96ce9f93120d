"""The JSON routes that write. Each needs the server's token."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from kg.api.corrections import SavedCorrection
from kg.core import InputError
from kg.readers.records import to_flow
from kg.substitute.answers import Adaptation
from kg.web.backend import AppBackend
from kg.web.requests import AdaptQuestion, Feedback, Name, NewCorrection, schema, schema_of

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_FLOW = """As `parse` gives it: `title`, `made_by`, `steps` (texts), `ingredients` (each with `id`, and `text` or
`name`), `equipment` (`id`, `name`) and `actions` (`id`, `action`, the ids of its `inputs`, and its `step` from 0)."""


async def _require_token(backend: AppBackend, given: _Bearer) -> None:
    token = backend.access.token
    if token is None:
        raise HTTPException(403, "This server is read-only. Start it with `--writable` to save anything.")
    if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
        message = "Writing needs the server's token, as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


router = APIRouter(dependencies=[Depends(_require_token)])


@router.post("/feedback", status_code=204)
async def feedback(backend: AppBackend, given: Feedback) -> None:
    """Store that a swap works, or does not. It counts from the next question on."""
    swap = given.replace, given.substitute
    await backend.writer.call(
        lambda graph: graph.add_feedback(*swap, recipe=given.resolve_if_given(graph), accepted=given.accepted)
    )


@router.delete("/feedback/{id}", status_code=204)
async def forget_feedback(backend: AppBackend, id: Name) -> None:
    """Take back one piece of feedback."""
    await backend.writer.call(lambda graph: graph.forget_feedback(id))


@router.post("/adaptations", response_model=schema_of(Adaptation))
async def save_adaptation(backend: AppBackend, asked: AdaptQuestion, overwrite: bool = False) -> Response:
    """Adapt a stored recipe, and store the result. One with other swaps is replaced only with `overwrite`."""
    return await backend.writer.json(lambda graph: asked.adaptation(graph, save=True, overwrite=overwrite))


@router.post("/corrections", response_model=schema_of(SavedCorrection))
async def correct(backend: AppBackend, given: NewCorrection) -> Response:
    """Say all that a step of a stored recipe acts on, or what a verb means. The flow is read again to fit."""
    return await backend.writer.json(lambda graph: graph.correct(**given.model_dump()))


@router.delete("/corrections/{id}", status_code=204)
async def undo_correction(backend: AppBackend, id: Name) -> None:
    """Take back a correction, by the id that it was given."""
    await backend.writer.call(lambda graph: graph.undo_correction(id))


@router.post("/flows", response_model=schema("Supplied", outcome=str))
async def supply_flow(backend: AppBackend, flow: Annotated[dict[str, Any], Body(description=_FLOW)]) -> dict[str, str]:
    """Store a flow that was made elsewhere, as it is given. It replaces one that was supplied with its id or title."""
    report = await backend.writer.call(lambda graph: graph.ingest(to_flow(flow), source="supplied", workers=1))
    if report.skipped:
        raise InputError(report.skipped[0].reason)
    outcome = "added" if report.added else "replaced" if report.replaced else "unchanged"
    return {"outcome": "duplicate" if report.duplicates else outcome}
