"""A recipe as its author wrote it, before any parsing."""

from dataclasses import dataclass

from kg.core.results import Result


@dataclass(frozen=True, slots=True)
class Mark:
    """Words of a step that the author marked up, as Cooklang does: `steps[step][start:end]`."""

    step: int
    start: int
    end: int
    line: int | None = None
    """The ingredient line that the words name; None for cookware."""


@dataclass(frozen=True, slots=True, order=True)
class Unread:
    """Text of a recipe's source that a reader could not place, and where it stood: "line 12", "column 'Extra'"."""

    place: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SubRecipe:
    """A reference to another recipe, from an ingredient line or a step."""

    target: str
    """What the source points to: a relative path, an id, a URL or a title."""
    name: str = ""
    """The other recipe's title, as far as the source gives it."""
    line: int | None = None
    step: int | None = None
    times: float | None = None
    """How many times the other recipe is made, where the source says so: 2 for Cooklang's `@./Roux{2}`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction(Result):
    """A user's statement about one step, which the parser obeys: what it acts on, or what one of its verbs means."""

    step: int
    holds: tuple[int, ...] | None = None
    """The step acts on exactly these ingredient lines, sorted."""
    verb: str | None = None
    """Words of the step, as written."""
    action: str | None = None
    """The key in the lexicon of the action that `verb` stands for."""
    saved_as: str | None = None
    """The IRI under which a store keeps it; None if the recipe's own source states it."""

    not_in_json, only_if_set = ("saved_as",), ("holds", "verb", "action")


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """Ingredient lines and steps, as written and in order. A heading among the lines ends with a colon."""

    ingredients: tuple[str, ...]
    steps: tuple[str, ...] = ()
    title: str = ""
    id: str | None = None
    """The id that its source gives it."""
    url: str | None = None
    file: str | None = None
    """The path or URL that it was read from."""
    description: str | None = None
    author: str | None = None
    servings: str | None = None
    tags: tuple[str, ...] = ()
    image: str | None = None
    step_images: tuple[tuple[int, str], ...] = ()
    """Pairs of a step's index and the path or URL of its photo."""
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    """Notes, tips and variations, in order."""
    unread: tuple[Unread, ...] = ()
    """All other text of the source that is not known clutter, in order. It counts for allergies."""
    doubts: tuple[str, ...] = ()
    """Why this may not be all of the recipe, each with the cure. With any, no verdict is `clear`."""
    sub_recipes: tuple[SubRecipe, ...] = ()
    locked: tuple[int, ...] = ()
    """The ingredient lines whose amounts are not to be scaled, sorted."""
    corrections: tuple[Correction, ...] = ()
    prep_minutes: float | None = None
    cook_minutes: float | None = None
    total_minutes: float | None = None
    """The three times as the source states them."""
    cuisines: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    published_nutrition: tuple[tuple[str, str], ...] = ()
    """The source's figures for a serving, sorted: schema.org's property (`calories`) and the text ("240 kcal")."""
    rating: float | None = None
    rating_count: int | None = None
    date_published: str | None = None
    license: str | None = None
    domain: str | None = None
    """The field of work of a procedure that is no recipe, such as `wet_lab`. Its flow was supplied."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that was left out, and why."""

    file: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.reason}"
