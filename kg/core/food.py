"""Foods, and their links to FoodOn."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, order=True)
class Food:
    """A kind of food, the same in every store: from the lexicon, or else made from its normalised name."""

    key: str
    """The end of its IRI, such as `smoked_paprika`. It holds only a-z, 0-9, `_` and percent escapes."""
    name: str


@dataclass(frozen=True, slots=True)
class Link:
    """The FoodOn class of a food."""

    iri: str
    label: str
    match: Literal["close", "broad"]
    """The SKOS strength: `broad` when the class is wider than the food."""
    method: str
    """What found it: `correction`, `lexicon`, `label`, `tfidf` or `broader`."""
    confidence: float
