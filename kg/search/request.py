"""What a search asks for, and what it finds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.core.errors import NotFoundError
from kg.diets.verdicts import Level
from kg.store.nutrient_terms import NUTRIENT_TERMS


class Bound(NamedTuple):
    """A limit on a recipe's total `minutes`, or on a nutrient in a serving."""

    figure: str
    amount: float
    is_least: bool = False

    def __str__(self) -> str:
        name, _, unit = self.figure.rpartition("_")
        what = f"{unit} of {name.replace('_', ' ')}" if name else unit
        return f"at {'least' if self.is_least else 'most'} {self.amount:g} {what}{' a serving' * (unit != 'minutes')}"

    def passing(self, figures: Mapping[str, float]) -> set[str]:
        """Return the recipes whose figure is within it."""
        least, most = (self.amount, math.inf) if self.is_least else (0, self.amount)
        return {recipe for recipe, figure in figures.items() if least <= figure <= most}


def bounds_of(minutes: float | None, at_most: Mapping[str, float], at_least: Mapping[str, float]) -> list[Bound]:
    """Return the bounds in the arguments of `CookGraph.search`."""
    for name in {*at_most, *at_least} - NUTRIENT_TERMS.keys():
        raise NotFoundError.among("nutrient", name, NUTRIENT_TERMS, f"There are: {', '.join(NUTRIENT_TERMS)}.")
    bounds = [] if minutes is None else [Bound("minutes", minutes)]
    return bounds + [Bound(*each) for each in at_most.items()] + [Bound(*each, True) for each in at_least.items()]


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
