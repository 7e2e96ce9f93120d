"""What a search asks for, and what it finds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.core.errors import InputError, NotFoundError
from kg.diets.verdicts import Level
from kg.store.nutrient_terms import NUTRIENT_TERMS

LEVELS: tuple[Level, ...] = ("clear", "unknown", "conflict")
"""The verdicts, best first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchRequest:
    """The words and filters of a search. A recipe must pass all of them."""

    words: str = ""
    foods: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    techniques: tuple[str, ...] = ()
    have: tuple[str, ...] = ()
    """Foods in the kitchen. The recipes that lack the fewest others come first."""
    avoid: tuple[str, ...] = ()
    worst: Level | None = None
    """The worst verdict that a recipe may have."""
    max_minutes: float | None = None
    at_most: Mapping[str, float] = field(default_factory=dict)
    at_least: Mapping[str, float] = field(default_factory=dict)
    """Bounds on the nutrients of a serving."""
    limit: int | None = None
    offset: int = 0

    def __post_init__(self) -> None:
        if self.worst not in (None, *LEVELS):
            raise NotFoundError.among("verdict", str(self.worst), LEVELS, f"The verdicts are {', '.join(LEVELS)}.")
        for name in (*self.at_most, *self.at_least):
            if name not in NUTRIENT_TERMS:
                raise NotFoundError.among("nutrient", name, NUTRIENT_TERMS, f"There are: {', '.join(NUTRIENT_TERMS)}.")
        numbers = (self.max_minutes, self.limit, self.offset, *self.at_most.values(), *self.at_least.values())
        for number in numbers:
            if number is not None and not 0 <= number < math.inf:
                raise InputError(f"A search's bounds must be numbers of 0 or more, not {number}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchHit:
    """A stored recipe that a search found."""

    id: str
    title: str
    iri: str
    source_id: str | None
    matched: tuple[str, ...]
    """The foods, techniques and tools through which it was found."""
    verdict: Level | None
    """None where nothing is avoided."""
    minutes: float | None
    """How long one cook should expect it to take."""
    per_serving: dict[str, float]
    """The computed `kcal` of a serving, and each nutrient that was filtered on, where they are known."""
    serves_estimated: bool = False
    """The recipe states no servings, so those figures rest on an estimate."""
    missing: tuple[str, ...] | None = None
    """With `have`, the foods that it needs and that are not there."""
    swaps: dict[str, str] = field(default_factory=dict)
    """With `have`, what is there to use for each other food that is not."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchResults:
    """One page of a search, best first."""

    total: int
    total_is_exact: bool
    """If not, it is an upper bound: verdicts on single foods are worked out only as far as the page needs."""
    unsuitable: int
    """How many more recipes were found, and left out for their verdict."""
    avoid: tuple[str, ...]
    """What the verdicts are about. It includes any diet among the words, such as "gluten-free"."""
    recipes: tuple[SearchHit, ...]
    understood: tuple[str, ...] = ()
    """How diets, times, nutrients and misspellings among the words were read."""
    is_approximate: bool = False
    """No recipe has every word, so these are the nearest by the flow model. Every filter still holds."""
    notes: tuple[str, ...] = ()
    """What else the user should know, such as the filter that left nothing."""
