"""The bodies that the JSON API gives: what the commands print with `--format jsonl`, described for OpenAPI."""

from pydantic import BaseModel, Field

from kg.diets.verdicts import FoodCheck, Level
from kg.linked.library import NamedQuery
from kg.substitute.answers import Confidence, Unsolved


class Failure(BaseModel):
    """What went wrong."""

    error: str


class About(BaseModel):
    """The server, and what it can be asked."""

    version: str
    writable: bool
    diets: dict[str, list[str]] = Field(description="Each allergen and diet, with what it keeps out.")
    avoid: list[str] = Field(description="The saved avoid list.")
    reminder: str = Field(description="To show beside any verdict.")
    prefixes: dict[str, str] = Field(description="Those that a query need not declare.")
    base: str


class Listing(BaseModel):
    """A stored recipe."""

    id: str
    title: str
    iri: str


class Listings(BaseModel):
    """One page of a search."""

    total: int
    recipes: list[Listing]


class Ingredient(BaseModel):
    """One use of a food. A line may give two, or none."""

    id: str
    line: int
    text: str
    name: str
    foodon: str | None
    amount: float | None
    max_amount: float | None
    unit: str | None
    preparation: str | None
    alternatives: list[str]
    optional: bool
    section: str | None
    inferred: bool = Field(description="No step names it, so its place in the flow is a guess.")


class Equipment(BaseModel):
    """A vessel or a tool."""

    id: str
    name: str


class Action(BaseModel):
    """Something that the cook does. Its id also names its result, and the last is the dish."""

    id: str
    action: str
    verb: str | None
    step: int | None
    inputs: list[str]
    duration: str | None
    temperature: str | None
    until: str | None


class Parsed(BaseModel):
    """A flow graph, with the recipe's own words and a picture."""

    id: str | None
    title: str
    description: str | None
    servings: str | None
    lines: list[str] = Field(description="The ingredient lines as written, with their headings.")
    steps: list[str]
    ingredients: list[Ingredient]
    equipment: list[Equipment]
    actions: list[Action]
    unlisted: list[str] = Field(description="Foods that only the steps name.")
    svg: str


class Suggestion(BaseModel):
    """One thing to use instead."""

    name: str
    score: float
    confidence: Confidence
    why: list[str]
    amount: str | None
    tip: str | None
    foods: list[str]


class Substitutes(BaseModel):
    """The substitutes for one ingredient, best first."""

    title: str
    replace: str
    food: str
    steps: list[int] = Field(description="The steps that a swap touches.")
    method: str
    model: str
    notes: list[str]
    substitutes: list[Suggestion]


class Check(BaseModel):
    """The verdict on a recipe, and on each ingredient in the flow's order."""

    id: str | None
    title: str
    avoid: list[str]
    verdict: Level
    ingredients: list[FoodCheck]
    in_steps: list[FoodCheck]
    in_notes: list[FoodCheck]


class Adaptation(BaseModel):
    """A recipe with a swap for each conflict. The first substitute of each swap is the one that was made."""

    id: str | None
    title: str
    ingredients: list[str]
    steps: list[str]
    swaps: list[Substitutes]
    unsolved: list[Unsolved]
    notes: list[str]


class Library(BaseModel):
    """The named queries."""

    queries: list[NamedQuery]


class Prepared(BaseModel):
    """Plain SPARQL, ready for `/sparql`."""

    sparql: str
