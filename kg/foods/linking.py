"""Finds the FoodOn class of a food: corrections, the lexicon, labels, TF-IDF, and last a broader class."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from kg.core.food import Food, Link
from kg.foods.names import Foods
from kg.lexicon.wordlists import Words
from kg.vocabulary import OBO, SKOS

if TYPE_CHECKING:
    from kg.foods.foodon import FoodOn
    from kg.foods.search import Hit

THRESHOLD = 0.8
"""The least TF-IDF cosine that makes a link."""

_SHORTLIST = 25


class Linker:
    """Prefers no link to a wrong one."""

    def __init__(self, foods: Foods, foodon: "FoodOn | None", corrections: Mapping[str, str | None]) -> None:
        self._foods, self._lists, self._foodon, self._corrections = foods, foods.words, foodon, corrections
        self._no_noun = foods.words["modifier"] | foods.words["too_wide"]

    def link(self, food: Food) -> Link | None:
        """The best link of `food`."""
        stated = self._stated(food)
        return stated if stated or food.key in self._corrections else self._searched(food) or self._broader(food)

    @cached_property
    def same_foods(self) -> dict[str, list[Food]]:
        """The lexicon's foods by the class that they match closely."""
        foods: dict[str, list[Food]] = {}
        for food in self._foods.all():
            if (entry := self._foods.entry(food)) and (iri := entry.value(SKOS.closeMatch)):
                foods.setdefault(iri, []).append(food)
        return foods

    def _stated(self, food: Food) -> Link | None:
        """The link that the user, or else the lexicon, gives."""
        if food.key in self._corrections:
            iri = self._corrections[food.key]
            # The user's word stands even where a later FoodOn has retired the class without a successor.
            return self._to(self._live(iri) or iri, "close", "correction", 1.0) if iri else None
        entry = self._foods.entry(food)
        if entry and (iri := self._live(entry.value(SKOS.closeMatch))):
            return self._to(iri, "close", "lexicon", 1.0)
        if entry and (iri := self._live(entry.value(SKOS.broadMatch))):
            return self._to(iri, "broad", "lexicon", 0.9)
        return None

    def _searched(self, food: Food) -> Link | None:
        words = self._lists.stems(food.name)
        for hit in self._hits(words, _SHORTLIST) if self._ends_in_noun(words) else ():
            if hit.cosine >= THRESHOLD and (match := self._fit(words, hit.words)):
                exact = set(words) == set(hit.words)
                return Link(hit.iri, hit.label, match, "label" if exact else "tfidf", round(0.9 * hit.cosine, 2))
        return None

    def _fit(self, words: Words, name: Words) -> Literal["close", "broad"] | None:
        """A high cosine is not enough: "chocolate milk" is no "milk chocolate", and "lemon" no "lemon pie"."""
        is_within = name[-1] == words[-1] and set(name) <= set(words)
        if (is_within and set(name) == set(words)) or (name[:-1] == words and name[-1] in self._lists["unsaid"]):
            return "close"
        # A broader name may leave out "sour" or "Cornish", but no food: lamb rump is no kind of FoodOn's "rump".
        named = {word for start, end, _ in self._foods.spans(words) for word in words[start:end]}
        # And what the shorter name means, the lexicon knows better than a homonym does.
        is_broader = is_within and named <= set(name) and not self._foods.exact(name)
        return "broad" if is_broader and not self._lists["imitation"].within(words) else None

    def _broader(self, food: Food) -> Link | None:
        words, kinds = self._lists.stems(food.name), self._foods.ancestors(food)
        is_new, imitation = not self._foods.known(food), self._lists["imitation"]
        is_of_imitation = kinds and imitation.within(self._lists.stems(kinds[0].name))
        if is_new and imitation.within(words) and not is_of_imitation:
            return None
        if not kinds:
            return self._by_ending(words)
        # "waffle mix" is only made into waffles, and "guava shell" only taken from a guava.
        is_loose = is_new and all(end < len(words) for _, end, _ in self._foods.spans(words)[-1:])
        for steps, kind in enumerate(kinds, is_loose):
            if link := self._stated(kind):
                return replace(link, match="broad", method="broader", confidence=round(0.75 * 0.8**steps, 2))
            if kind.key in self._corrections:
                break
        return None

    def _by_ending(self, words: Words) -> Link | None:
        """The class that is called what the name ends in, where the lexicon has none. One word is often a homonym."""
        for start in range(max(1, len(words) - 3), len(words)) if self._ends_in_noun(words) else ():
            ending = words[start:]
            for hit in self._hits(ending, 1) if len(ending) > 1 or ending[0] in self._lists["plain_noun"] else ():
                if hit.words == ending:
                    return Link(hit.iri, hit.label, "broad", "broader", 0.6)
        return None

    def _ends_in_noun(self, words: Words) -> bool:
        """What is left of a broken line, such as "mixed" or "1 ounce", names nothing."""
        last = words[-1:]
        return bool(last) and not self._foods.idle_positions(last) and not self._no_noun.within(last)

    def _hits(self, words: Words, top: int) -> list["Hit"]:
        return self._foodon.search(words, top) if self._foodon else []

    def _live(self, iri: str | None) -> str | None:
        return self._foodon.current(iri) if iri and self._foodon else iri

    def _to(self, iri: str, match: Literal["close", "broad"], method: str, confidence: float) -> Link:
        # Until FoodOn is loaded, a class goes by the name of the first food that matches it closely.
        label = (self._foodon and self._foodon.label(iri)) or next((f.name for f in self.same_foods.get(iri, ())), None)
        return Link(iri, label or OBO(iri), match, method, confidence)
