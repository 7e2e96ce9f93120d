"""A recipe as its author wrote it, before any parsing."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mark:
    """Words of a step that the author marked up, as Cooklang does: `steps[step][start:end]`."""

    step: int
    start: int
    end: int
    line: int | None = None
    """The ingredient line that the words name; None for cookware."""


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


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that was left out, and why."""

    file: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.reason}"
