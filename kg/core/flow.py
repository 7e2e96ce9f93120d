"""The flow graph of a recipe: EaT-PIM's Definition 1, with the author's words kept beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.core.results import Result
from kg.core.spans import Span

IMPLIED_ACTION = "combine"
"""The action that joins inputs where the text states none."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Ingredient(Result):
    """One use of a food in one recipe. It is a leaf of the flow."""

    id: str
    """`i0`, `i1`, ... in the order of the lines."""
    line: int
    food: Food
    amount: float | None = None
    max_amount: float | None = None
    """The upper end of a range: 3 in "2-3 eggs"."""
    unit: str | None = None
    preparation: str | None = None
    """As written: "peeled and diced"."""
    alternatives: tuple[Food, ...] = ()
    """What the author offers in its place, sorted: margarine in "butter or margarine"."""
    also_names: tuple[Food, ...] = ()
    """Other foods that the line names, sorted: the oil in "tuna, packed in sesame oil"."""
    optional: bool = False
    section: str | None = None
    inferred: bool = False
    """No step names it, so its place in the flow is a guess."""
    grams: float | None = None
    grams_method: str | None = None
    """How the weight was found, such as `stated`, `density` or `piece`."""
    job: str | None = None
    """The key in the lexicon of what it does in this recipe, such as `binds`."""
    kinds: tuple[str, ...] = ()
    """The keys of what it is a kind of, sorted, where a supplied flow brings a hierarchy of its own."""

    not_in_json = ("also_names", "kinds")
    json_names: ClassVar = {"food": "name"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Equipment(Result):
    """A vessel or tool. It is a leaf of the flow."""

    id: str
    """`e0`, `e1`, ..."""
    kind: str
    """Its key in the lexicon, such as `paper_towel`."""

    not_in_json, also_in_json = ("kind",), ("name",)

    @property
    def name(self) -> str:
        """The kind in plain words."""
        return self.kind.replace("_", " ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Action(Result):
    """Something that the cook does. Its id also names its result."""

    id: str
    """`a0`, `a1`, ... in order."""
    action: str
    """Its key, such as `mix_in`: a-z, 0-9 and `_` only."""
    inputs: tuple[str, ...]
    """Ingredients, then equipment, then earlier actions, each by number (see `node_order`), without repeats."""
    verb: str | None = None
    """As written; None when the text does not state the action."""
    step: int | None = None
    """None when no step states it, as for the preparation in an ingredient line."""
    duration: str | None = None
    temperature: str | None = None
    until: str | None = None
    """The three conditions as written."""
    span: tuple[int, int] | None = None
    """The start and end of its verb in the text of its step."""
    minutes: tuple[float, float] | None = None
    """Its whole length, at least and at most."""
    celsius: float | None = None
    """The heat or cold around the food."""
    target_celsius: float | None = None
    """The temperature that the food itself is to reach."""
    confidence: float | None = None
    """The probability that it joins the right inputs; None where the parser had no choice to make."""
    discards: tuple[str, ...] = ()
    """The ids of the ingredients that are thrown away here, such as a marinade's, by number."""
    holds: tuple[str, ...] | None = None
    """The ids of the ingredients that it acts on, by number, where those are fewer than its inputs'."""
    heats: bool = False
    """It heats what it holds, whether the text says so or only implies it."""
    estimated_minutes: float | None = None
    """How long it is likely to take, where the text does not say."""
    kinds: tuple[str, ...] = ()
    """The keys of what it is a kind of, sorted, where a supplied flow brings a hierarchy of its own."""

    not_in_json, only_if_set = ("kinds",), ("holds",)


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    """A DAG from ingredients and equipment, through actions, to the dish. The last action is the output."""

    recipe: Recipe
    ingredients: tuple[Ingredient, ...]
    equipment: tuple[Equipment, ...]
    actions: tuple[Action, ...]
    spans: tuple[Span, ...] = ()
    """The one reading of its words. A flow with none counts as unread."""
    serves: float | None = None
    """The number of servings that the recipe states, or else an estimate."""
    serves_estimated: bool = False
    nutrition: tuple[tuple[str, float], ...] = ()
    """The computed nutrients of the whole dish, sorted: a name (`kcal`, `protein_g`) and its amount."""
    total_minutes: float | None = None
    """How long one cook should expect to take."""
    stated_minutes: float | None = None
    """The lower bound that the times in the text give."""
    hands_on_minutes: float | None = None
    unread_instructions: tuple[tuple[int, int, int], ...] = ()
    """The step, start and end of each sentence that seems to ask for something, but gave no action."""
    supplied_by: str | None = None
    """Who made the flow, if it was not parsed here."""

    @property
    def mentions(self) -> tuple[Span, ...]:
        """The words of the steps that refer to nodes, by their place in the text."""
        return tuple(span for span in self.spans if span.is_mention)

    @property
    def unlisted(self) -> tuple[Food, ...]:
        """Foods that only the steps name, sorted. They stay out of the graph, but count for allergies."""
        return tuple(sorted({span.food for span in self.spans if span.sense == "unlisted" and span.food}))

    notebook_picture: ClassVar[Callable[["Flow"], str | None]] = lambda flow: None
    """How a notebook draws a flow. The API, which knows how to draw, sets it."""

    def _repr_svg_(self) -> str | None:
        return Flow.notebook_picture(self)


def node_order(node: str) -> tuple[int, int]:
    """The sort key for node ids: ingredients, equipment, actions, each by number."""
    return "iea".index(node[0]), int(node[1:])
