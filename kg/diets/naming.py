"""Takes apart names that the lexicon lacks: "gluten-free pasta", "beef tenderloin medallion", "zorblat cheese"."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kg.core import Food
from kg.diets.avoid import DietNames
from kg.foods.contents import Contents
from kg.foods.names import Foods, FoodSpan
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords, WordList, Words
from kg.vocabulary import CG

_LONGEST = 12
"""A name of more words is not understood."""


class NameParts(NamedTuple):
    """The parts of a name."""

    foods: Sequence[Food]
    """The lexicon foods that it mentions."""
    doubts: set[str] | None
    """The allergens that its other words may add. None if it may have anything."""
    claims: set[str]
    """The allergens that it says it is without."""
    recognised: bool
    """Whether it names a food, and has no strange word."""
    imitation: bool
    """Whether it only stands in for what it mentions, as "mock duck" does."""
    equipment: bool
    """Whether it is no food at all, as toothpicks are."""

    @property
    def complete(self) -> bool:
        """Whether the name says all that a search for it could."""
        return bool(self.doubts == set() or self.claims or self.imitation)


class _Rule(NamedTuple):
    suits: set[str]
    adds: set[str]
    is_form: bool


class NameReader:
    """Reads names by `ontology/words/qualifiers.ttl`. Get it with `lexicon.view(NameReader)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._contents = lexicon.view(Foods), lexicon.view(Contents)
        self._diets, self._ordinary = lexicon.view(DietNames), lexicon.view(OrdinaryWords)
        self._lists, self._claims = self._foods.words, self._foods.claims
        self._common = {entry.key for entry in lexicon.of_type(CG.CommonAddition)}
        classes = {CG.Allergen.value: set(self._diets.allergens), CG.CommonAddition.value: self._common}
        self._rules: dict[Words, list[_Rule]] = defaultdict(list)
        for kind in (CG.Qualifier, CG.Form):
            for entry in lexicon.of_type(kind):
                adds = set(entry.keys(CG.mayAdd)).union(*(classes.get(iri, ()) for iri in entry.values(CG.mayAdd)))
                rule = _Rule(set(entry.keys(CG.suits)), adds, kind == CG.Form)
                for words in filter(None, map(self._lists.stems, entry.values(CG.word))):
                    self._rules[words].append(rule)
        self._harmless = self._foods.idle | self._lists["brand"]
        self._qualifiers = WordList(set(self._rules)) | self._harmless

    def read(self, food: Food) -> NameParts:
        """Take the name of `food` apart."""
        words, claims = self._without_claims(self._lists.stems(food.name))
        same = self._foods.of_words(words)
        spans = [span for span in self._foods.spans(words) if words[span.end : span.end + 1] != ("free",)]
        named = {at for span in spans for at in range(span.start, span.end)}
        others = (word for at, word in enumerate(words) if at not in named and "free" not in words[at : at + 2])
        imitation = self._lists["imitation"].within(words) and not self._foods.known(same)
        understood = ([same], set[str]()) if self._foods.known(same) else self._understood(words, spans)
        foods, doubts = understood if understood and not imitation else ([span.food for span in spans], None)
        recognised = doubts is not None or (bool(spans) and all((word,) in self._rules for word in others))
        # Vegan yogurt has something else in the place of its milk; gluten-free oats are still only oats.
        is_remade = any(self._contents.of(each).allergens.get(key) for each in foods for key in claims)
        is_tool = self._ordinary.names_tool(words)
        return NameParts(foods, None if is_remade else doubts, claims, recognised, imitation, is_tool)

    def _without_claims(self, words: Words) -> tuple[Words, set[str]]:
        """Split a name from the allergens that its claims rule out. A claim that cannot be true rules out nothing."""
        rest = self._claims.without(words)
        claims = (words[n : n + self._claims.at(words, n)] for n in range(len(words)))
        ruled_out = {key for claim in claims for key in self._diets.claims.get(claim, ())}
        present = tuple(word for n, word in enumerate(rest) if rest[n + 1 : n + 2] != ("free",))
        return rest, {key for key in ruled_out if not self._diets.belying[key].within(present)}

    def _understood(self, words: Words, spans: Sequence[FoodSpan]) -> tuple[list[Food], set[str]] | None:
        """The foods of a name and what its other words may add, if it is a kind or a form of one food."""
        for end in range(1, len(words) + 1) if len(words) <= _LONGEST else ():
            start = next((at for at in range(end) if self._foods.exact(words[at:end])), 0)
            head, is_cut = self._foods.exact(words[start:end]), any(span.start < end < span.end for span in spans)
            if head and not is_cut and (after := self._after(words[end:], head)) is not None:
                overlapping = [span.food for span in spans if span.start < start < span.end]
                found = self._before(words[:start], head, overlapping)
                return found and (found[0], found[1] | after)
        return None

    def _after(self, words: Words, food: Food) -> set[str] | None:
        """What the words after a food add, if they are all pieces or forms of it."""
        doubts, at = set[str](), 0
        while at < len(words):
            length = self._qualifiers.at(words, at) or 1
            rules = self._suiting(words[at : at + length], food)
            added = [rule.adds for rule in rules if rule.is_form or not rule.adds]
            if not added and words[at] not in self._lists["shape"] and not self._foods.idle.at(words, at):
                return None
            doubts, at = doubts | min(added or [set()], key=len), at + length
        return doubts

    def _before(self, words: Words, head: Food, parts: list[Food]) -> tuple[list[Food], set[str]] | None:
        """Reads the words before the last food: qualifiers, and other foods that are in it or are the same."""
        others, phrases = self._pieces(words, head)
        # "Prosciutto ham" and "pesto sauce" say no more than their first word.
        head = next((part for part in reversed(parts + others) if head in self._foods.ancestors(part)), head)
        makeup, lineage, doubts = self._contents.of(head), self._foods.lineage(head), set[str]()
        is_dish = not makeup.complete or self._foods.is_among(head, "made_into_dishes")
        for other in (other for other in others if other not in makeup.sources):
            # Spinach pasta and ground beef and pork are no dishes, but orange chicken is.
            is_flavor = lineage[-1].name in self._lists["only_boiled"] and self._contents.of(other).simple
            if is_dish and makeup.simple and not (is_flavor or lineage[-1] == self._foods.lineage(other)[-1]):
                return None
            doubts |= self._common
        for phrase in phrases:
            if rules := self._suiting(phrase, head):
                doubts |= min((rule.adds for rule in rules), key=len)
            elif not (self._harmless.at(phrase, 0) or phrase[0].isdigit()):
                if is_dish or not all(map(self._ordinary.has, phrase)):
                    return None
                doubts.update(self._common, *(self._contents.of(kind).allergens for kind in self._contents.kinds[head]))
        return [*(part for part in parts + others if part not in lineage), head], doubts

    def _pieces(self, words: Words, head: Food) -> tuple[list[Food], list[Words]]:
        """The foods and the phrases of some words. The "pearl" of a pearl onion is a variety, and no food."""
        foods, phrases, at = [], [], 0
        while at < len(words):
            span, length = self._foods.span_at(words, at), self._qualifiers.at(words, at)
            is_free = span and words[span.end : span.end + 1] == ("free",)
            is_variety = span and length >= span.end - at and self._suiting(words[at : at + length], head)
            if span and not is_free and not (is_variety and not self._contents.of(span.food).allergens):
                foods.append(span.food)
                at = span.end
            else:
                phrases.append(words[at : at + (length or 1)])
                at += length or 1
        return foods, phrases

    def _suiting(self, words: Words, food: Food) -> list[_Rule]:
        kinds = {kind.key for kind in self._foods.lineage(food)}
        kinds.update([CG.SimpleFood.value.rpartition("/")[2]] * self._contents.of(food).simple)
        return [rule for rule in self._rules.get(words, ()) if not rule.suits or not kinds.isdisjoint(rule.suits)]
