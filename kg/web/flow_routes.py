"""The JSON routes that plan a meal, correct a flow, or store one. Those that write need the server's token."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt

from kg.api import CookGraph
from kg.api.corrections import SavedCorrection
from kg.core.errors import InputError
from kg.flow.planning import MOST_DISHES, Plan
from kg.readers.records import to_flow
from kg.web.backend import AppBackend
from kg.web.requests import AboutRecipe, JsonRecipe, Name
from kg.web.schemas import json_response, schema, schema_of
from kg.web.writing_routes import WRITES

router = APIRouter()

_FLOW = """As `parse` gives it: `title`, `made_by`, `steps` (texts), `ingredients` (each with `id`, and `text` or
`name`), `equipment` (`id`, `name`) and `actions` (`id`, `action`, the ids of its `inputs`, and its `step` from 0)."""


class PlanQuestion(BaseModel):
    """The dishes of a meal."""

    model_config = ConfigDict(extra="forbid")

    recipes: list[Name | JsonRecipe] = Field(max_length=MOST_DISHES, description="Ids, titles or whole recipes.")
    serve_at: Name | None = Field(default=None, description="A time of day, such as 19:00.")
    servings: float | None = Field(default=None, gt=0, description="Of each dish.")
    avoid: list[Name] = Field(default=[], max_length=100, description="What to adapt the dishes to.")
    cooks: int = 1
    ovens: int = 1
    units: Literal["metric", "us"] | None = None


class NewCorrection(BaseModel):
    """What a step of a stored recipe acts on, or what one of its verbs means."""

    model_config = ConfigDict(extra="forbid")

    recipe: Name = Field(description="A stored recipe's id or title.")
    step: StrictInt = Field(description="Counted from 0.")
    holds: list[StrictInt | Name] | None = Field(
        default=None, max_length=500, description="All that the step acts on: lines counted from 0, or names."
    )
    verb: Name | None = Field(default=None, description="Instead of `holds`: words of the step.")
    action: Name | None = Field(default=None, description="The kind of action that `verb` means.")
    by: Name | None = Field(default=None, description="Who says so.")


@router.post("/plan", response_model=schema_of(Plan))
async def plan(backend: AppBackend, question: PlanQuestion) -> Response:
    """Plan a meal: one timeline on which its dishes are ready together, and one shopping list."""

    def planned(graph: CookGraph) -> Plan:
        recipes = [AboutRecipe(recipe=each, text=None).resolve(graph) for each in question.recipes]
        return graph.plan(*recipes, **question.model_dump(exclude={"recipes"}))

    return json_response((await backend.reader.call(planned)).to_json())


@router.get("/corrections", response_model=schema("Corrections", "Corrections.", corrections=list[SavedCorrection]))
async def corrections(backend: AppBackend, recipe: Name | None = None) -> Response:
    """List the corrections of a stored recipe's flow, or of all."""
    found = await backend.browser.call(lambda graph: graph.corrections(recipe))
    return json_response({"corrections": [each.to_json() for each in found]})


@router.post("/corrections", response_model=schema_of(SavedCorrection), dependencies=WRITES)
async def correct(backend: AppBackend, given: NewCorrection) -> Response:
    """Say what a step of a stored recipe acts on, or what a verb means. The flow is read again to fit."""
    return json_response((await backend.writer.call(lambda graph: graph.correct(**given.model_dump()))).to_json())


@router.delete("/corrections/{id}", status_code=204, dependencies=WRITES)
async def undo_correction(backend: AppBackend, id: Name) -> None:
    """Take back a correction, by the id that it was given."""
    await backend.writer.call(lambda graph: graph.undo_correction(id))


@router.post("/flows", response_model=schema("Supplied", "A flow that is stored.", outcome=str), dependencies=WRITES)
async def supply_flow(backend: AppBackend, flow: Annotated[dict[str, Any], Body(description=_FLOW)]) -> Response:
    """Store a flow that was made elsewhere, as it is given. It replaces one that was supplied with its id or title."""
    report = await backend.writer.call(lambda graph: graph.ingest(to_flow(flow), source="supplied", workers=1))
    if report.skipped:
        raise InputError(report.skipped[0].reason)
    outcome = "added" if report.added else "replaced" if report.replaced else "unchanged"
    return json_response({"outcome": "duplicate" if report.duplicates else outcome})
