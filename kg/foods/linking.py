"""Finds the FoodOn class of a food: corrections, the lexicon, labels, TF-IDF, and last a broader class."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from kg.foods.food import Food, Link
from kg.foods.names import Foods
from kg.foods.wordlists import Words
from kg.vocabulary import OBO, SKOS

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

    def candidates(self, food: Food, top: int) -> list["Hit"]:
        """The classes whose names are most like the food's, best first."""
        return self._hits(self._foods.words.stems(food.name), top)

    def _corrected(self, food: Food) -> Link | None:
        iri = self._corrections[food.key]
        # The user's word stands even where a later FoodOn has retired the class without a successor.
        return self._to(self._live(iri) or iri, "close", "correction", 1.0) if iri else None

    def _curated(self, food: Food) -> Link | None:
        entry = self._foods.entry(food)
        if entry is None:
            return None
        if iri := self._live(entry.value(SKOS.closeMatch)):
            return self._to(iri, "close", "lexicon", 1.0)
        if iri := self._live(entry.value(SKOS.broadMatch)):
            return self._to(iri, "broad", "lexicon", 0.9)
        return None

    def _searched(self, food: Food) -> Link | None:
        words = self._foods.words.stems(food.name)
        kinds = self._foods.ancestors(food)
        for hit in self._hits(words, _SHORTLIST):
            if hit.cosine >= THRESHOLD and (match := self._fit(words, hit.words, kinds)):
                exact = set(words) == set(hit.words)
                return Link(hit.iri, hit.label, match, "label" if exact else "tfidf", round(0.9 * hit.cosine, 2))
        return None

    def _fit(self, words: Words, name: Words, kinds: tuple[Food, ...]) -> Literal["close", "broad"] | None:
        """A high cosine is not enough: "chocolate milk" is no "milk chocolate", and "lemon" no "lemon pie"."""
        if name[:-1] == words and name[-1] in self._foods.words["unsaid"]:
            return "close"
        if name[-1] != words[-1] or not set(name) <= set(words):
            return None
        if set(name) == set(words):
            return "close"
        # The lexicon knows better than a homonym what the shorter name means.
        adds_nothing = self._foods.exact(name) or (kinds and set(name) <= set(self._foods.words.stems(kinds[0].name)))
        return None if adds_nothing or self._is_imitation(words) else "broad"

    def _broader(self, food: Food) -> Link | None:
        words = self._foods.words.stems(food.name)
        kinds = self._foods.ancestors(food)
        if not self._foods.known(food) and self._is_imitation(words):
            kinds = kinds if kinds and self._is_imitation(self._foods.words.stems(kinds[0].name)) else ()
        elif not kinds:
            return self._by_ending(words)
        for steps, kind in enumerate(kinds):
            if kind.key in self._corrections and self._corrections[kind.key] is None:
                break
            if link := self._corrected(kind) if kind.key in self._corrections else self._curated(kind):
                return replace(link, match="broad", method="broader", confidence=round(0.75 * 0.8**steps, 2))
        return None

    def _by_ending(self, words: Words) -> Link | None:
        """The class that is called what the name ends in, where the lexicon has none."""
        for start in range(max(1, len(words) - 3), len(words)):
            for hit in self._hits(words[start:], 1):
                if hit.words == words[start:]:
                    return Link(hit.iri, hit.label, "broad", "broader", 0.6)
        return None

    def _is_imitation(self, words: Words) -> bool:
        return self._foods.words["imitation"].within(words)

    def _hits(self, words: Words, top: int) -> list["Hit"]:
        return self._foodon.search(words, top) if self._foodon else []

    def _live(self, iri: str | None) -> str | None:
        return self._foodon.current(iri) if iri and self._foodon else iri

    def _to(self, iri: str, match: Literal["close", "broad"], method: str, confidence: float) -> Link:
        label = (self._foodon and self._foodon.label(iri)) or self._lexicon_labels.get(iri) or OBO(iri)
        return Link(iri, label, match, method, confidence)

    @cached_property
    def _lexicon_labels(self) -> dict[str, str]:
        """Until FoodOn is loaded, a class goes by the name of the first food that matches it closely."""
        entries = ((food, self._foods.entry(food)) for food in reversed(self._foods.all()))
        return {iri: food.name for food, entry in entries if entry for iri in entry.values(SKOS.closeMatch)}
