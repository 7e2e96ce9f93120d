"""The results of a search for what is similar."""

from dataclasses import dataclass

from kg.core import Result


@dataclass(frozen=True)
class SimilarRecipe:
    """A stored recipe that is near another, or near a description."""

    id: str
    title: str
    score: float
    """The cosine of the two vectors, from -1 to 1."""
    shared_foods: tuple[str, ...] = ()
    """The foods that both have, those that weigh most in the asked recipe's vector first."""
    shared_actions: tuple[str, ...] = ()


@dataclass(frozen=True)
class SimilarRecipes(Result):
    """The stored recipes that are nearest to one recipe or description, nearest first."""

    id: str | None
    """The store's id of the recipe that was asked about; for an unseen one, the id that its source gives it."""
    title: str
    """Its title, or the description."""
    similar: tuple[SimilarRecipe, ...]
    avoiding: tuple[str, ...]
    """All that are listed are clear of these."""
    model: str
    unknown_words: tuple[str, ...] = ()
    """The words of a description that the model has no vector for. They played no part."""


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A food, action or piece of equipment that is near another."""

    iri: str
    name: str
    score: float
    """The cosine of the two vectors."""
