"""The results of substitution, adaptation and feedback."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import ClassVar, Literal

from kg.core import Flow, Food, Ingredient, Result, Skipped, SubRecipe, Unread

Confidence = Literal["high", "medium", "low"]
CONFIDENCES: tuple[Confidence, ...] = ("high", "medium", "low")

Source = Literal["feedback", "rule", "free-from", "omission", "recipe", "model"]
"""What a suggestion rests on: the user's word, a curated rule, the same product with a free-from label, a job that
the dish can do without, the line's own "or", or the learned model alone."""

METHODS = ("blend", "flow", "eatpim", "eatpim-calculated", "slot")
"""The flow model with the swap rules and feedback, and without them; the paper's ranking, against the learned output
where there is one, or always the calculated one; and the place alone."""


@dataclass(frozen=True, slots=True)
class CitedRecipe:
    """A stored recipe that an answer points to."""

    id: str
    title: str


@dataclass(frozen=True, slots=True)
class SuggestedFood(Result):
    """One food of a suggestion, and how much of it to use."""

    food: Food
    amount: str | None = None
    """In words, without the food's name: "2 tablespoons", or "about 200 g" for an estimate."""

    also_in_json = ("key",)
    json_names: ClassVar = {"food": "name", "key": "food"}

    @property
    def key(self) -> str:
        """The food's key."""
        return self.food.key


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion(Result):
    """One thing to use instead. `leave it out` has no foods."""

    name: str
    """As the pantry gives it, if there is one. A swap of several parts names all: "milk and lemon juice"."""
    foods: tuple[Food, ...]
    score: float
    """Higher is better. It compares the suggestions for one ingredient."""
    confidence: Confidence
    why: tuple[str, ...] = ()
    amount: str | None = None
    """How much, in this recipe: "¾ cup olive oil". An estimate starts with "about"."""
    tip: str | None = None
    """What else to do or to expect."""
    parts: tuple[SuggestedFood, ...] = ()
    """Each of `foods` with its own amount."""
    source: Source = "model"
    check_label: bool = False
    """It is a product that suits only if its label says so."""
    evidence: tuple[CitedRecipe, ...] = ()
    """Stored recipes like this one that have the substitute at that place."""

    not_in_json, also_in_json = ("foods",), ("food_keys",)
    json_names: ClassVar = {"food_keys": "foods"}

    @property
    def food_keys(self) -> tuple[str, ...]:
        """The keys of its foods."""
        return tuple(food.key for food in self.foods)


@dataclass(frozen=True, slots=True, kw_only=True)
class Substitutes(Result):
    """The answer for one ingredient of one recipe."""

    flow: Flow
    ingredient: Ingredient
    suggestions: tuple[Suggestion, ...]
    """Best first."""
    steps: tuple[int, ...]
    """The indices of the steps that a swap touches."""
    method: str
    model: str
    notes: tuple[str, ...] = ()
    """What the cook should know: that nothing is good, or to read labels."""
    job_label: str | None = None
    """What the ingredient does here, to be read after "it": "is creamed"."""

    not_in_json, also_in_json = ("flow", "ingredient"), ("title", "line", "food", "line_index", "job")
    json_names: ClassVar = {"line": "replace", "line_index": "line", "suggestions": "substitutes"}

    @property
    def title(self) -> str:
        """The recipe's title."""
        return self.flow.recipe.title

    @property
    def food(self) -> Food:
        """The food that is replaced."""
        return self.ingredient.food

    @property
    def job(self) -> str | None:
        """The key of what it does here."""
        return self.ingredient.job

    @property
    def line_index(self) -> int:
        """The place of its line, from 0."""
        return self.ingredient.line

    @property
    def line(self) -> str:
        """The ingredient's line, as written."""
        return self.flow.recipe.ingredients[self.ingredient.line]


@dataclass(frozen=True, slots=True)
class Unanswered(Result):
    """A question of a batch that could not be answered, and why."""

    error: str
    substitutes: tuple[Suggestion, ...] = ()


@dataclass(frozen=True, slots=True)
class Unsolved:
    """A line, or words of a step or a note, that an adapted recipe could not clear."""

    text: str
    verdict: str
    """`conflict` or `unknown`."""
    why: str
    line: int | None = None
    step: int | None = None
    """Its index among the adapted recipe's lines or steps."""


@dataclass(frozen=True, slots=True)
class TextChange:
    """A line or a step that an adaptation added, changed or dropped."""

    part: Literal["line", "step"]
    index: int | None
    """Its place in the adapted recipe; None if it was dropped."""
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class NutritionChange:
    """The computed nutrients before and after an adaptation."""

    per: Literal["serving", "dish"]
    before: Mapping[str, float]
    after: Mapping[str, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Adaptation(Result):
    """A whole recipe, changed to avoid some foods or to have less or more of a nutrient."""

    flow: Flow
    """The adapted text, parsed again."""
    swaps: tuple[Substitutes, ...]
    """The first suggestion of each is the one that was made."""
    unsolved: tuple[Unsolved, ...]
    notes: tuple[str, ...] = ()
    saved_as: str | None = None
    """The variant's id in the store."""
    outcome: str | None = None
    """What saving did: `added`, `replaced` or `unchanged`."""
    changes: tuple[TextChange, ...] = ()
    nutrition: NutritionChange | None = None
    similar: tuple[CitedRecipe, ...] = ()
    """What to cook instead, where a conflict is left."""

    title: str = field(init=False)
    """The new title, which claims only what the check has found. This field and the next are the new recipe's."""
    servings: str | None = field(init=False)
    ingredients: tuple[str, ...] = field(init=False)
    steps: tuple[str, ...] = field(init=False)
    unread: tuple[Unread, ...] = field(init=False)
    sub_recipes: tuple[SubRecipe, ...] = field(init=False)
    author: str | None = field(init=False)

    not_in_json, also_in_json, only_if_set = ("flow",), ("solved", "tips"), ("outcome",)
    json_names: ClassVar = {"saved_as": "id"}

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self) if not each.init):
            object.__setattr__(self, name, getattr(self.flow.recipe, name))

    @property
    def tips(self) -> tuple[str, ...]:
        """The new recipe's own notes: the original's, how to use the new foods, label warnings and the source."""
        return self.flow.recipe.notes

    @property
    def solved(self) -> bool:
        """Whether the adapted text, read again, is clear of all that is avoided and within all bounds."""
        return not self.unsolved


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedbackEntry(Result):
    """One stored verdict of the user on a swap."""

    id: str
    """What `forget_feedback` takes."""
    ingredient: str
    """The line or the name that was replaced, as it was given."""
    food: str
    """The key of its food."""
    substitute: str
    accepted: bool
    recipe: str | None
    """The id of the stored recipe that it was given for."""
    title: str | None
    """The title of its recipe; None if it holds in general."""
    given: str

    json_names: ClassVar = {"ingredient": "replace", "substitute": "with"}


@dataclass(frozen=True, slots=True, kw_only=True)
class AnnotateReport(Result):
    """What `annotate` wrote."""

    recipes: int
    ingredients: int
    annotations: int
    up_to_date: int
    """Recipes that were passed over, having annotations from the same model, settings and feedback."""
    model: str


@dataclass(frozen=True, slots=True)
class FeedbackReport:
    """What an import of feedback stored."""

    added: int
    unchanged: int
    skipped: tuple[Skipped, ...]
