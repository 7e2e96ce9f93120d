"""What the JSON API takes, and the OpenAPI schemas of what it sends."""

from dataclasses import is_dataclass, replace
from functools import cache, reduce
from itertools import islice
from operator import or_
from types import UnionType
from typing import Annotated, Any, Literal, Self, Union, cast, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, WithJsonSchema, create_model, model_validator

from kg.api.whole import Api, ServedGraph
from kg.core import Flow, Food, InputError, Recipe, Skipped
from kg.core.results import json_attributes
from kg.diets.verdicts import Level
from kg.flow.planning import MOST_DISHES
from kg.readers import limits, read_text, recipe_from_json
from kg.readers.records import is_flow, stated_corrections, to_flow
from kg.substitute.answers import METHODS, Adaptation

_LINES = {"type": "array", "items": {"type": "string"}}
_RECIPE_SCHEMA = {
    "type": "object",
    "description": "A recipe as in JSON Lines, or a schema.org Recipe.",
    "properties": {"id": {"type": "string"}, "title": {"type": "string"}, "ingredients": _LINES, "steps": _LINES},
}
_INGREDIENT = "The ingredient's name, line or id (`i2`)."
_CORRECTIONS = 'For a recipe that is not stored: `[{"step": 1, "holds": [0, 2]}]`.'
_AVOID = 'Allergens, diets or foods. They add to the saved list; "none" starts from nothing.'

Name = Annotated[str, Field(min_length=1, max_length=limits.LINE_LENGTH)]
_Names = Annotated[list[Name], Field(max_length=100)]
_JsonRecipe = Annotated[dict[str, Any], WithJsonSchema(_RECIPE_SCHEMA)]


class Question(BaseModel):
    """A request. A key that is not known is refused, since a misspelt `avoid` must not be passed over."""

    model_config = ConfigDict(extra="forbid")


class AboutRecipe(Question):
    """Names a recipe by `recipe` or by `text`."""

    recipe: Name | _JsonRecipe | None = Field(None, description="A stored recipe's id or title, or a whole recipe.")
    text: str | None = Field(None, min_length=1, description="A recipe as text, in any format that `ingest` reads.")
    corrections: list[dict[str, Any]] | None = Field(default=None, description=_CORRECTIONS)

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if self.recipe is not None and self.text is not None:
            raise ValueError('give "recipe" or "text", not both')
        return self

    def options(self) -> dict[str, Any]:
        """Return the fields that say what to do with the recipe."""
        return self.model_dump(exclude={*SizedRecipe.model_fields})

    def resolve(self, graph: Api) -> str | Recipe | Flow:
        """Return a stored recipe's id, or the recipe itself."""
        found = _recipe_in(self.text) if self.recipe is None else named(graph, self.recipe)
        if self.corrections is None:
            return found
        if not isinstance(found, Recipe):
            raise InputError('"corrections" go with a recipe\'s text. For a stored one, use /api/corrections.')
        return replace(found, corrections=stated_corrections(self.corrections, {}, found))


def named(graph: Api, recipe: str | dict[str, Any]) -> str | Recipe | Flow:
    """Return a stored recipe's id, or the recipe that an object is. Nothing is taken for a path or a URL."""
    if isinstance(recipe, str):
        return graph.find(recipe)
    return to_flow(recipe) if is_flow(recipe) else recipe_from_json(recipe)


def _recipe_in(text: str | None) -> Recipe | Flow:
    if text is None:
        raise InputError('Give "recipe" (an id, a title or an object) or "text".')
    first, *more = list(islice(read_text(text), 2)) or [Skipped("text", "it is empty")]
    if more:
        raise InputError("The text holds more than one recipe. Give one at a time.")
    if isinstance(first, Skipped):
        place = f"line {first.line}: " if first.line else ""
        raise InputError(f"No recipe could be read from the text: {place}{first.reason.removesuffix('.')}.")
    return first


class SizedRecipe(AboutRecipe):
    """A recipe, in another size or other units if these are given."""

    servings: float | None = Field(default=None, gt=0, description="How many to make.")
    factor: float | None = Field(default=None, gt=0, description="What to multiply the amounts by.")
    units: Literal["metric", "us"] | None = None

    def sized(self, graph: Api) -> str | Recipe | Flow:
        """Return the recipe in the size asked for."""
        size = self.model_dump(include={"servings", "factor", "units"}, exclude_none=True)
        return graph.scale(self.resolve(graph), **size) if size else self.resolve(graph)


class ParseQuestion(SizedRecipe):
    """A recipe to parse and draw."""

    picture: Literal["titled", "wide", "narrow"] = Field(default="titled", description="The last two have no title.")


class CheckQuestion(AboutRecipe):
    """A recipe, and what to keep out of it."""

    avoid: _Names = Field(default=[], description=_AVOID)


class AdaptQuestion(CheckQuestion):
    """A recipe to change so that it avoids some foods."""

    top: int = Field(default=3, ge=1, le=100)
    pantry: list[Name] | None = Field(default=None, max_length=2000, description="Rank only these names.")

    def adaptation(self, graph: ServedGraph, *, save: bool = False, overwrite: bool = False) -> Adaptation:
        """Return the adapted recipe."""
        made = graph.adapt(self.resolve(graph), save=save, overwrite=overwrite, **self.options())
        return replace(made, flow=graph.without_paths(made.flow))


class SimilarQuestion(CheckQuestion):
    """A recipe to find others like. With something to avoid, only those that are clear."""

    top: int = Field(default=10, ge=1, le=100)


class SubstituteQuestion(SizedRecipe, AdaptQuestion):
    """An ingredient of a recipe to replace."""

    replace: Name = Field(description=_INGREDIENT)
    top: int = Field(default=5, ge=1, le=100)
    method: Literal[METHODS] = "blend"  # type: ignore[valid-type]


class FeedbackQuestion(AboutRecipe):
    """Which feedback to list: all, that on a recipe, or that on an ingredient."""

    replace: Name | None = Field(default=None, description=_INGREDIENT)

    def resolve_if_given(self, graph: Api) -> str | Recipe | Flow | None:
        """Return the recipe, if the request names one."""
        return None if self.recipe is None and self.text is None else self.resolve(graph)


class Feedback(FeedbackQuestion):
    """A swap that works, or does not: in a recipe or, without one, in general."""

    replace: Name = Field(description=_INGREDIENT)
    substitute: Name = Field(alias="with")
    accepted: StrictBool = True


class PlanQuestion(Question):
    """The dishes of a meal."""

    recipes: list[Name | _JsonRecipe] = Field(max_length=MOST_DISHES, description="Ids, titles or whole recipes.")
    serve_at: Name | None = Field(default=None, description="A time of day, such as 19:00.")
    servings: float | None = Field(default=None, gt=0, description="Of each dish.")
    avoid: _Names = Field(default=[], description=_AVOID)
    cooks: int = 1
    ovens: int = 1
    units: Literal["metric", "us"] | None = None


class NewCorrection(Question):
    """What a step of a stored recipe acts on, or what one of its verbs means."""

    recipe: Name = Field(description="A stored recipe's id or title.")
    step: StrictInt = Field(description="Counted from 0.")
    holds: list[StrictInt | Name] | None = Field(default=None, max_length=500, description="Lines from 0, or names.")
    verb: Name | None = Field(default=None, description="Instead of `holds`: words of the step.")
    action: Name | None = Field(default=None, description="The kind of action that `verb` means.")
    by: Name | None = Field(default=None, description="Who says so.")


class SearchQuestion(Question):
    """The words and filters of a search."""

    words: str = Field(default="", max_length=500, description="Diets, times and nutrients among them are filters.")
    foods: _Names = Field(default=[], alias="food", description="An ingredient, or any kind of it.")
    classes: _Names = Field(default=[], alias="class", description="A FoodOn class, by label or id.")
    techniques: _Names = Field(default=[], alias="technique", description="An action, or any kind of it.")
    have: _Names = Field(default=[], description="A food in the kitchen. What lacks least comes first.")
    avoid: _Names = Field(default=[], description=_AVOID)
    worst: Level | None = Field(default=None, description="The worst verdict to list; with `avoid`, `clear`.")
    max_minutes: float | None = None
    at_most: _Names = Field(default=[], description="For a serving: `kcal=500`.")
    at_least: _Names = Field(default=[], description="For a serving: `protein_g=20`.")
    limit: int = Field(default=50, ge=0, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


class QueryQuestion(Question):
    """A query, and the values of its parameters."""

    query: str = Field(min_length=1, description="A name from the library, or SPARQL. Our prefixes are known.")
    parameters: dict[str, str] = Field(default={}, description="The value of each `$name`.")


class HintsQuestion(QueryQuestion):
    """A query that was run, and how many rows it gave."""

    rows: int = Field(default=0, ge=0)


@cache
def schema_of(source: type) -> type[BaseModel]:
    """Return the schema of a dataclass's JSON. It only describes: answers are sent as the API gives them."""
    return schema(source.__name__, source)


def schema(name: str, source: type | None = None, /, **hints: Any) -> type[BaseModel]:
    """Return the schema of a body with some keys, beside those of a dataclass's JSON."""
    fields, own = dict[str, Any](), get_type_hints(source) if source else {}
    for key, attribute in json_attributes(source).items() if source else ():
        derived = getattr(source, attribute, None)
        hint = get_type_hints(derived.fget)["return"] if isinstance(derived, property) else own[attribute]
        # Pydantic calls a field with a factory optional, and states no default for it.
        may_lack = attribute in getattr(source, "only_if_set", ())
        fields[key] = _json_type(hint), Field(default_factory=list) if may_lack else ...
    fields |= {key: (_json_type(hint), ...) for key, hint in hints.items()}
    summary = ((source and source.__doc__) or "").partition("\n")[0]
    return cast(type[BaseModel], create_model(name, __config__=ConfigDict(extra="allow"), __doc__=summary, **fields))


def _json_type(hint: Any) -> Any:
    origin = get_origin(hint)
    if hint is Food:
        return str
    if isinstance(hint, type) and is_dataclass(hint):
        return schema_of(hint)
    if origin is None or origin is Literal:
        return hint
    parts = tuple(map(_json_type, get_args(hint)))
    return reduce(or_, parts) if origin in (Union, UnionType) else origin[parts]
