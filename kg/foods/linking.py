"""Finds the FoodOn class of a food: corrections, the lexicon, labels, TF-IDF, and last a broader class."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from kg.foods.food import Food, Link
from kg.foods.names import Foods
from kg.foods.wordlists import Words
from kg.vocabulary import SKOS

if TYPE_CHECKING:
    from kg.foods.foodon import FoodOn
    from kg.foods.search import Hit

THRESHOLD = 0.8
"""The least TF-IDF cosine that makes a link."""

DOUBTFUL = 0.7
"""A link with less confidence is worth a person's look."""

_SHORTLIST = 25


class Linker:
    """Prefers no link to a wrong one."""

    def __init__(self, foods: Foods, foodon: "FoodOn | None", corrections: Mapping[str, str | None]) -> None:
        self._foods = foods
        self._foodon = foodon
        self._corrections = corrections

    def link(self, food: Food) -> Link | None:
        """The best link of `food`."""
        if food.key in self._corrections:
            return self._corrected(food)
        return self._curated(food) or self._searched(food) or self._broader(food)

    def candidates(self, food: Food, top: int) -> list[Link]:
        """The classes whose names are most like the food's, best first, with the cosine as confidence."""
        return [self._of_hit(hit) for hit in self._hits(self._foods.words.stems(food.name), top)]

    def _corrected(self, food: Food) -> Link | None:
        iri = self._corrections[food.key]
        # The user's word stands even where a later FoodOn has retired the class without a successor.
        return self._to(self._live(iri) or iri, food, "close", "correction", 1.0) if iri else None

    def _curated(self, food: Food) -> Link | None:
        entry = self._foods.entry(food)
        if entry is None:
            return None
        if iri := self._live(entry.value(SKOS.closeMatch)):
            return self._to(iri, food, "close", "lexicon", 1.0)
        if iri := self._live(entry.value(SKOS.broadMatch)):
            return self._to(iri, food, "broad", "lexicon", 0.9)
        return None

    def _searched(self, food: Food) -> Link | None:
        words = self._foods.words.stems(food.name)
        for hit in self._hits(words, _SHORTLIST):
            if hit.cosine >= THRESHOLD and self._fits(words, hit):
                return self._of_hit(hit)
        return None

    def _fits(self, words: Words, hit: "Hit") -> bool:
        return hit.words[-1:] == words[-1:] and set(hit.words) <= set(words)

    def _broader(self, food: Food) -> Link | None:
        if self._foods.words["imitation"].within(self._foods.words.stems(food.name)) and not self._foods.known(food):
            return None
        for steps, kind in enumerate(self._foods.ancestors(food)):
            link = self._corrected(kind) if kind.key in self._corrections else self._curated(kind)
            if link:
                return replace(link, match="broad", method="broader", confidence=round(0.8 * 0.8**steps, 2))
        return None

    def _hits(self, words: Words, top: int) -> list["Hit"]:
        return self._foodon.search(words, top) if self._foodon else []

    def _of_hit(self, hit: "Hit") -> Link:
        return Link(hit.iri, hit.label, "close", "label" if hit.cosine > 0.999 else "tfidf", round(hit.cosine, 2))

    def _live(self, iri: str | None) -> str | None:
        return self._foodon.current(iri) if iri and self._foodon else iri

    def _to(self, iri: str, food: Food, match: Literal["close", "broad"], method: str, confidence: float) -> Link:
        return Link(iri, (self._foodon and self._foodon.label(iri)) or food.name, match, method, confidence)
