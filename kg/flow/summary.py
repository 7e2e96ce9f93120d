"""A flow as the JSON object that `parse` prints, and that `ingest` takes back as a supplied flow."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

from kg.core import Action, Correction, Equipment, Flow, Food, Ingredient, Result, SubRecipe, Unread
from kg.foods.knowledge import Knowledge

_Summary = TypeVar("_Summary")


@dataclass(frozen=True, slots=True, kw_only=True)
class ParsedIngredient(Ingredient):
    """An ingredient with its line and its FoodOn class."""

    text: str
    foodon: str | None


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of a step that name nodes: `steps[step][start:end]`."""

    step: int
    start: int
    end: int
    nodes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class UnreadInstruction:
    """A sentence that seems to ask for something, but gave no action."""

    step: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ParsedFlow(Result):
    """A recipe's flow graph, with its text."""

    id: str | None
    file: str | None
    title: str
    ingredients: tuple[ParsedIngredient, ...]
    equipment: tuple[Equipment, ...]
    actions: tuple[Action, ...]
    lines: tuple[str, ...]
    steps: tuple[str, ...]
    unlisted: tuple[Food, ...]
    mentions: tuple[Mention, ...]
    corrections: tuple[Correction, ...]
    made_by: str | None
    domain: str | None
    servings: str | None
    description: str | None
    tags: tuple[str, ...]
    url: str | None
    notes: tuple[str, ...]
    unread: tuple[Unread, ...]
    doubts: tuple[str, ...]
    unread_instructions: tuple[UnreadInstruction, ...]
    sub_recipes: tuple[SubRecipe, ...]
    serves: float | None
    serves_estimated: bool
    total_minutes: float | None
    stated_minutes: float | None
    hands_on_minutes: float | None


def flow_json(flow: Flow, knowledge: Knowledge) -> dict[str, Any]:
    """The flow, with each ingredient's FoodOn class."""
    recipe = flow.recipe

    def linked(each: Ingredient) -> ParsedIngredient:
        link = None if each.food.domain else knowledge.link(each.food)
        return _gathered(ParsedIngredient, each, text=recipe.ingredients[each.line], foodon=link and link.iri)

    return _gathered(
        ParsedFlow,
        flow,
        recipe,
        ingredients=tuple(map(linked, flow.ingredients)),
        lines=recipe.ingredients,
        mentions=tuple(Mention(each.index, each.start, each.end, each.nodes) for each in flow.mentions),
        made_by=flow.supplied_by,
        unread_instructions=tuple(UnreadInstruction(n, recipe.steps[n][a:b]) for n, a, b in flow.unread_instructions),
    ).to_json()


def _gathered(kind: type[_Summary], *sources: object, **given: Any) -> _Summary:
    """Make a dataclass, with each field that is not given from the first source that has it."""
    names = (field.name for field in fields(kind) if field.name not in given)  # type: ignore[arg-type]
    return kind(**given, **{name: getattr(next(s for s in sources if hasattr(s, name)), name) for name in names})
