"""The bodies that the JSON API takes."""

from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, WithJsonSchema, model_validator

from kg.api import CookGraph
from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.recipe import Recipe, Skipped
from kg.readers import limits, read_text, recipe_from_json
from kg.readers.records import is_flow, to_flow

_LINES = {"type": "array", "items": {"type": "string"}}
_RECIPE_SCHEMA = {
    "type": "object",
    "description": "A recipe as in JSON Lines, or a schema.org Recipe.",
    "properties": {"id": {"type": "string"}, "title": {"type": "string"}, "ingredients": _LINES, "steps": _LINES},
}

Name = Annotated[str, Field(min_length=1, max_length=limits.LINE_LENGTH)]
JsonRecipe = Annotated[dict[str, Any], WithJsonSchema(_RECIPE_SCHEMA)]


class AboutRecipe(BaseModel):
    """Names a recipe by `recipe` or by `text`."""

    model_config = ConfigDict(extra="forbid")

    recipe: Name | JsonRecipe | None = Field(None, description="A stored recipe's id or title, or a whole recipe.")
    text: str | None = Field(None, min_length=1, description="A recipe as text, in any format that `ingest` reads.")

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if self.recipe is not None and self.text is not None:
            raise ValueError('give "recipe" or "text", not both')
        return self

    def resolve_if_given(self, graph: CookGraph) -> str | Recipe | Flow | None:
        """Like `resolve`, for a request that need not name a recipe."""
        return None if self.recipe is None and self.text is None else self.resolve(graph)

    def resolve(self, graph: CookGraph) -> str | Recipe | Flow:
        """Return a stored recipe's id, or the recipe itself. Nothing in a request is taken for a path or a URL."""
        if isinstance(self.recipe, str):
            return graph.find(self.recipe)
        if self.recipe is not None:
            return to_flow(self.recipe) if is_flow(self.recipe) else recipe_from_json(self.recipe)
        if self.text is None:
            raise InputError('Give "recipe" (an id, a title or an object) or "text".')
        first, *more = list(islice(read_text(self.text), 2)) or [Skipped("text", "it is empty")]
        if more:
            raise InputError("The text holds more than one recipe. Give one at a time.")
        if isinstance(first, Skipped):
            place = f"line {first.line}: " if first.line else ""
            raise InputError(f"No recipe could be read from the text: {place}{first.reason.removesuffix('.')}.")
        return first


class SizedRecipe(AboutRecipe):
    """A recipe, in another size or other units if these are given."""

    servings: float | None = Field(default=None, gt=0, description="For a recipe that states its own.")
    factor: float | None = Field(default=None, gt=0, description="What to multiply the amounts by.")
    units: Literal["metric", "us"] | None = None

    def sized(self, graph: CookGraph, named: str | Recipe | Flow) -> str | Recipe | Flow:
        """Return the recipe that `resolve` gave, in the size asked for."""
        if (self.servings, self.factor, self.units) == (None, None, None):
            return named
        return graph.scale(named, servings=self.servings, factor=self.factor, units=self.units)


class ParseQuestion(SizedRecipe):
    """A recipe to parse and draw."""

    picture: Literal["titled", "wide", "narrow"] = Field(default="titled", description="The last two have no title.")


class CheckQuestion(AboutRecipe):
    """A recipe, and what to keep out of it."""

    avoid: list[Name] = Field(
        default=[],
        max_length=100,
        description='Allergens, diets or foods. They add to the saved list; "none" starts from nothing.',
    )


class AdaptQuestion(CheckQuestion):
    """A recipe to change so that it avoids some foods."""

    top: int = Field(default=3, ge=1, le=100)
    pantry: list[Name] | None = Field(default=None, max_length=2000, description="Rank only these names.")


class SimilarQuestion(CheckQuestion):
    """A recipe to find others like. With something to avoid, only those that are clear."""

    top: int = Field(default=10, ge=1, le=100)


class SubstituteQuestion(SizedRecipe, AdaptQuestion):
    """An ingredient of a recipe to replace."""

    replace: Name = Field(description="The ingredient's name, line or id (`i2`).")
    top: int = Field(default=5, ge=1, le=100)
    method: Literal["blend", "eatpim", "eatpim-calculated", "slot"] = "blend"


class HintsQuestion(BaseModel):
    """A query that was run, and how many rows it gave."""

    model_config = ConfigDict(extra="forbid")

    query: str = Field(min_length=1, description="A name from the library, or SPARQL.")
    parameters: dict[str, str] = {}
    rows: int = Field(default=0, ge=0)


class FeedbackQuestion(AboutRecipe):
    """Which feedback to list: all, that on a recipe, or that on an ingredient."""

    replace: Name | None = Field(default=None, description="The ingredient's name, line or id (`i2`).")


class Feedback(AboutRecipe):
    """A swap that works, or does not: in a recipe or, without one, in general."""

    replace: Name = Field(description="The ingredient's name, line or id (`i2`).")
    substitute: Name = Field(alias="with")
    accepted: StrictBool = True
