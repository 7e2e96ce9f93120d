"""Foods, and their links to FoodOn."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, order=True)
class Food:
    """A kind of food, the same in every store: from the lexicon, or else made from its normalised name."""

    key: str
    """The end of its IRI, such as `smoked_paprika`. It holds only a-z, 0-9, `_` and percent escapes."""
    name: str

    def __hash__(self) -> int:
        return hash(self.key)  # Foods are the keys of many caches, and this is twice as quick as the default.

    @property
    def domain(self) -> str | None:
        """The field of work, if it is no food but a material of another kind of procedure."""
        return self.key.partition("__")[0] if "__" in self.key else None


def material(domain: str, key: str, name: str) -> Food:
    """Return a material of a procedure that is no recipe. Its key, such as `wet_lab__agar`, is never a food's."""
    return Food(f"{domain}__{key}", name)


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
