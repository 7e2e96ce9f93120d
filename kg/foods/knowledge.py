"""All that is known about foods in one store: the lexicon, FoodOn if it is loaded, and the user's corrections."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from pyoxigraph import Literal as RdfLiteral
from pyoxigraph import NamedNode, Triple

from kg.core.batches import lists_by_key
from kg.core.food import Food, Link
from kg.foods.names import Foods
from kg.foods.units import Weights
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words
from kg.vocabulary import CG, FOOD, OBO, RDF, SKOS, XSD

if TYPE_CHECKING:
    from kg.foods.foodon import FoodOn

_RULES = 1
"""Raise it when a change to linking gives other links, so that stores refresh theirs."""
_LEAST_COSINE = 0.8
_SHORTLIST = 25
_WPATH_K = 0.8


class Knowledge:
    """Links foods to FoodOn, and says how alike they are. `corrections` maps a food's key to its class, or to None."""

    def __init__(
        self, lexicon: Lexicon, foodon: "FoodOn | None" = None, corrections: Mapping[str, str | None] | None = None
    ) -> None:
        self.lexicon, self.foodon, self.corrections = lexicon, foodon, dict(corrections or {})
        self.link, self._classes_above = lru_cache(1 << 13)(self._link), lru_cache(1 << 13)(self._find_classes_above)

    @cached_property
    def foods(self) -> Foods:
        """The foods of the lexicon."""
        return self.lexicon.view(Foods)

    @cached_property
    def same_foods(self) -> dict[str, list[Food]]:
        """The lexicon's foods by the class that they match closely."""
        entries = ((food, self.foods.entry(food)) for food in self.foods.all())
        return lists_by_key((iri, food) for food, entry in entries if entry and (iri := entry.value(SKOS.closeMatch)))

    @cached_property
    def version(self) -> str:
        """Changes whenever something derived from this knowledge might."""
        parts = (_RULES, self.lexicon.version, self.foodon and self.foodon.digest, sorted(self.corrections.items()))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    def classes(self, food: Food) -> tuple[str, ...]:
        """The IRI of its class, then of that class's ancestors."""
        if not (link := self.link(food)):
            return ()
        return (link.iri, *self.foodon.ancestors(link.iri)) if self.foodon else (link.iri,)

    def similarity(self, one: Food, other: Food) -> float:
        """wpath (Zhu and Iglesias 2017), from 0 to 1: `1 / (1 + path length * k ** IC(common ancestor))`.

        The path runs through FoodOn where that holds both foods, and else through the lexicon's parents.
        """
        if one.key == other.key:
            return 1.0
        first, second = self._classes_above(one), self._classes_above(other)
        if self.foodon and first and second:
            information: Callable[[str], float] = self.foodon.information
        else:
            first, second = ({kind.key: n for n, kind in enumerate(self.foods.lineage(food))} for food in (one, other))
            information = self._lexicon_information
        paths = ((steps + second[kind], information(kind)) for kind, steps in first.items() if kind in second)
        return max((1 / (1 + length * math.pow(_WPATH_K, content)) for length, content in paths), default=0.0)

    def _find_classes_above(self, food: Food) -> dict[str, int]:
        """How many steps up each of its FoodOn classes is. A broad link is itself one step."""
        if not self.foodon or not (link := self.link(food)):
            return {}
        return {iri: steps + (link.match == "broad") for iri, steps in self.foodon.distances(link.iri).items()}

    @cached_property
    def _lexicon_information(self) -> Callable[[str], float]:
        foods = self.foods.all()
        below = Counter(kind.key for food in foods for kind in self.foods.lineage(food))
        return lambda key: math.log(len(foods) / below[key])

    def _link(self, food: Food) -> Link | None:
        """The FoodOn class of a food: as stated, else by TF-IDF, else a broader one. No link beats a wrong one."""
        stated = self._stated(food)
        return stated if stated or food.key in self.corrections else self._searched(food) or self._broader(food)

    def _stated(self, food: Food) -> Link | None:
        """The link that the user, or else the lexicon, gives."""
        if food.key in self.corrections:
            iri = self.corrections[food.key]
            # The user's word stands even where a later FoodOn has retired the class without a successor.
            return self._to(self._live(iri) or iri, "close", "correction", 1.0) if iri else None
        entry = self.foods.entry(food)
        if entry and (iri := self._live(entry.value(SKOS.closeMatch))):
            return self._to(iri, "close", "lexicon", 1.0)
        if entry and (iri := self._live(entry.value(SKOS.broadMatch))):
            return self._to(iri, "broad", "lexicon", 0.9)
        return None

    def _searched(self, food: Food) -> Link | None:
        words = self.foods.words.stems(food.name)
        for hit in self.foodon.search(words, _SHORTLIST, _LEAST_COSINE) if self.foodon else ():
            if self._ends_in_noun(words) and (match := self._fit(words, hit.words)):
                exact = set(words) == set(hit.words)
                return Link(hit.iri, hit.label, match, "label" if exact else "tfidf", round(0.9 * hit.cosine, 2))
        return None

    def _fit(self, words: Words, name: Words) -> Literal["close", "broad"] | None:
        """A high cosine is not enough: "chocolate milk" is no "milk chocolate", and "lemon" no "lemon pie"."""
        is_within = name[-1] == words[-1] and set(name) <= set(words)
        if (is_within and set(name) == set(words)) or (name[:-1] == words and name[-1] in self.foods.words["unsaid"]):
            return "close"
        # A broader name may leave out "sour" or "Cornish", but no food: lamb rump is no kind of FoodOn's "rump".
        named = {word for start, end, _ in self.foods.spans(words) for word in words[start:end]}
        # And what the shorter name means, the lexicon knows better than a homonym does.
        is_broader = is_within and named <= set(name) and not self.foods.exact(name)
        return "broad" if is_broader and not self.foods.words["imitation"].within(words) else None

    def _broader(self, food: Food) -> Link | None:
        words, kinds = self.foods.words.stems(food.name), self.foods.ancestors(food)
        is_new, imitation = not self.foods.known(food), self.foods.words["imitation"]
        is_of_imitation = kinds and imitation.within(self.foods.words.stems(kinds[0].name))
        if is_new and imitation.within(words) and not is_of_imitation:
            return None
        if not kinds:
            return self._by_ending(words)
        # "waffle mix" is only made into waffles, and "guava shell" only taken from a guava.
        is_loose = is_new and all(end < len(words) for _, end, _ in self.foods.spans(words)[-1:])
        for steps, kind in enumerate(kinds, is_loose):
            if link := self._stated(kind):
                return replace(link, match="broad", method="broader", confidence=round(0.75 * 0.8**steps, 2))
            if kind.key in self.corrections:
                break
        return None

    def _by_ending(self, words: Words) -> Link | None:
        """The class that is called what the name ends in, where the lexicon has none. One word is often a homonym."""
        if not self.foodon or not self._ends_in_noun(words):
            return None
        endings = (words[start:] for start in range(max(1, len(words) - 3), len(words)))
        telling = (ending for ending in endings if len(ending) > 1 or ending[0] in self.foods.words["plain_noun"])
        hit = next((hit for ending in telling for hit in self.foodon.search(ending, 1) if hit.words == ending), None)
        return hit and Link(hit.iri, hit.label, "broad", "broader", 0.6)

    def _ends_in_noun(self, words: Words) -> bool:
        """What is left of a broken line, such as "mixed" or "1 ounce", names nothing."""
        last = words[-1:]
        is_vague = self.foods.words["modifier"].within(last) or self.foods.words["too_wide"].within(last)
        return bool(last) and not self.foods.idle_positions(last) and not is_vague

    def _live(self, iri: str | None) -> str | None:
        return self.foodon.current(iri) if iri and self.foodon else iri

    def _to(self, iri: str, match: Literal["close", "broad"], method: str, confidence: float) -> Link:
        # Until FoodOn is loaded, a class goes by the name of the first food that matches it closely.
        label = (self.foodon and self.foodon.label(iri)) or next((f.name for f in self.same_foods.get(iri, ())), None)
        return Link(iri, label or OBO(iri), match, method, confidence)


def food_triples(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """The link, classes and kinds of a food in use. All have its IRI as subject, and none repeats the lexicon."""
    entry = knowledge.foods.entry(food)
    for predicate, value in _statements(food, knowledge):
        if entry is None or value.value not in entry.values(predicate):
            yield Triple(FOOD[food.key], predicate, value)


def _statements(food: Food, knowledge: Knowledge) -> Iterator[tuple[NamedNode, NamedNode | RdfLiteral]]:
    if not knowledge.foods.known(food):
        yield RDF.type, CG.Food
        yield SKOS.prefLabel, RdfLiteral(food.name)
    for kind in knowledge.foods.lineage(food):
        yield CG.kindOf, FOOD[kind.key]
    if link := knowledge.link(food):
        # The lexicon's own SKOS statement stays in the store under a correction, so the link in force has its own term.
        yield CG.linkedClass, NamedNode(link.iri)
        yield (SKOS.closeMatch if link.match == "close" else SKOS.broadMatch), NamedNode(link.iri)
        yield CG.linkMethod, RdfLiteral(link.method)
        yield CG.linkConfidence, RdfLiteral(f"{link.confidence:g}", datatype=XSD.decimal)
    if usda := knowledge.lexicon.view(Weights).facts(food).value(CG.usdaFood):
        yield CG.usdaFood, NamedNode(usda)
    for iri in knowledge.classes(food):
        yield CG.foodClass, NamedNode(iri)
