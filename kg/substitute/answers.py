"""The results of substitution, adaptation and feedback."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Skipped

Confidence = Literal["high", "medium", "low"]
CONFIDENCES: tuple[Confidence, ...] = ("high", "medium", "low")

Source = Literal["feedback", "rule", "free-from", "omission", "recipe", "model"]
"""What a suggestion rests on: the user's word, a curated rule, the same product with a free-from label, a job that
the dish can do without, the line's own "or", or the learned model alone."""

METHODS = ("blend", "eatpim", "eatpim-calculated", "slot")
"""The default ranker; the paper's, against the learned output where there is one, or always the calculated one; and
the slot model alone."""


@dataclass(frozen=True, slots=True)
class SuggestedFood:
    """One food of a suggestion, and how much of it to use."""

    food: Food
    amount: str | None = None
    """In words, without the food's name: "2 tablespoons", or "about 200 g" for an estimate."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """One thing to use instead. `leave it out` has no foods."""

    name: str
    """As the pantry gives it, if there is one. A swap of several parts names all: "milk and lemon juice"."""
    foods: tuple[Food, ...]
    score: float
    """Higher is better. It compares suggestions from one source for one ingredient."""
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

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--format jsonl` prints."""
        return {
            "name": self.name,
            "score": self.score,
            "confidence": self.confidence,
            "why": list(self.why),
            "amount": self.amount,
            "tip": self.tip,
            "foods": [food.key for food in self.foods],
            "parts": [{"food": part.food.key, "name": part.food.name, "amount": part.amount} for part in self.parts],
            "source": self.source,
            "check_label": self.check_label,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Substitutes:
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

    @property
    def line(self) -> str:
        """The ingredient's line, as written."""
        return self.flow.recipe.ingredients[self.ingredient.line]

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--format jsonl` prints."""
        return {
            "title": self.flow.recipe.title,
            "replace": self.line,
            "food": self.ingredient.food.name,
            "line": self.ingredient.line,
            "job": self.ingredient.job,
            "job_label": self.job_label,
            "steps": list(self.steps),
            "method": self.method,
            "model": self.model,
            "notes": list(self.notes),
            "substitutes": [suggestion.to_json() for suggestion in self.suggestions],
        }


@dataclass(frozen=True, slots=True)
class Unanswered:
    """A question of a batch that could not be answered, and why."""

    error: str

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--format jsonl` prints."""
        return {"substitutes": [], "error": self.error}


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


@dataclass(frozen=True, slots=True)
class ClearRecipe:
    """A stored recipe that is like one that could not be adapted, and is clear as it stands."""

    id: str
    title: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Adaptation:
    """A whole recipe, changed to avoid some foods or to have less or more of a nutrient."""

    flow: Flow
    """The adapted text, parsed again."""
    swaps: tuple[Substitutes, ...]
    """The first suggestion of each is the one that was made."""
    unsolved: tuple[Unsolved, ...]
    notes: tuple[str, ...] = ()
    saved_as: str | None = None
    """The variant's id in the store."""
    changes: tuple[TextChange, ...] = ()
    nutrition: NutritionChange | None = None
    similar: tuple[ClearRecipe, ...] = ()
    """What to cook instead, where a conflict is left."""

    @property
    def solved(self) -> bool:
        """Whether the adapted text, read again, is clear of all that is avoided."""
        return not self.unsolved

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--format jsonl` prints: a recipe that `ingest` reads, with what was changed."""
        recipe = self.flow.recipe
        return {
            "id": self.saved_as,
            "title": recipe.title,
            "solved": self.solved,
            "unsolved": [asdict(left) for left in self.unsolved],
            "servings": recipe.servings,
            "ingredients": list(recipe.ingredients),
            "steps": list(recipe.steps),
            "swaps": [swap.to_json() for swap in self.swaps],
            "changes": [asdict(change) for change in self.changes],
            "nutrition": asdict(self.nutrition) if self.nutrition else None,
            "similar": [asdict(each) for each in self.similar],
            "notes": list(self.notes),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedbackEntry:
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

    def to_json(self) -> dict[str, Any]:
        """Return the object that `feedback list --format jsonl` prints."""
        names = {"ingredient": "replace", "substitute": "with"}
        return {names.get(name, name): value for name, value in asdict(self).items()}


@dataclass(frozen=True, slots=True, kw_only=True)
class AnnotateReport:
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
