"""Takes apart names that the lexicon lacks: "gluten-free pasta", "beef tenderloin medallion", "zorblat cheese"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.core.food import Food
from kg.diets.avoid import DietNames
from kg.foods.claims import Claims
from kg.foods.contents import Contents
from kg.foods.names import Foods, FoodSpan
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.wordlists import WordList, Words
from kg.vocabulary import CG

_LONGEST = 12
"""A name of more words is not understood."""

Doubts = frozenset[str]
"""The keys of allergens."""


@dataclass(frozen=True, slots=True)
class NameParts:
    """The parts of a name."""

    foods: tuple[Food, ...]
    """The lexicon foods that it mentions."""
    doubts: Doubts | None
    """The allergens that its other words may add. None if it is not understood, and so may have anything."""
    claims: frozenset[str]
    """The allergens that it says it is without."""
    recognised: bool
    """Whether it names a food, and has no strange word."""
    imitation: bool
    """Whether it only stands in for what it mentions, as "mock duck" does."""
    equipment: bool
    """Whether it is no food at all, as toothpicks are."""


class _Rule(NamedTuple):
    suits: frozenset[str]
    adds: Doubts
    is_form: bool


class NameReader:
    """Reads names by `ontology/words/qualifiers.ttl`. Get it with `lexicon.view(NameReader)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._foods, self._contents = lexicon, lexicon.view(Foods), lexicon.view(Contents)
        self._diets, self._ordinary = lexicon.view(DietNames), lexicon.view(OrdinaryWords)
        self._lists, self._claims = self._foods.words, lexicon.view(Claims).of_products
        self._common = frozenset(entry.key for entry in lexicon.of_type(CG.CommonAddition))
        self._rules: dict[Words, list[_Rule]] = defaultdict(list)
        for kind in (CG.Qualifier, CG.Form):
            for entry in lexicon.of_type(kind):
                rule = _Rule(frozenset(entry.keys(CG.suits)), self._added(entry), kind == CG.Form)
                for words in filter(None, map(self._lists.stems, entry.values(CG.word))):
                    self._rules[words].append(rule)
        self._idle = self._lists["descriptor"] | self._lists["preparation"] | self._lists["manner"]
        self._qualifiers = WordList(set(self._rules)) | self._idle | self._lists["brand"]

    def read(self, food: Food) -> NameParts:
        """Take the name of `food` apart."""
        words, claims = self._without_claims(self._lists.stems(food.name))
        same = self._foods.of_words(words)
        spans = [span for span in self._foods.spans(words) if words[span.end : span.end + 1] != ("free",)]
        named = {at for span in spans for at in range(span.start, span.end)}
        others = (word for at, word in enumerate(words) if at not in named and "free" not in words[at : at + 2])
        imitation = self._lists["imitation"].within(words) and not self._foods.known(same)
        understood = ([same], frozenset[str]()) if self._foods.known(same) else self._understood(words, spans)
        foods, doubts = understood if understood and not imitation else ([span.food for span in spans], None)
        return NameParts(
            foods=tuple(foods),
            doubts=doubts,
            claims=claims,
            recognised=doubts is not None or (bool(spans) and all((word,) in self._rules for word in others)),
            imitation=imitation,
            equipment=self._ordinary.names_tool(words),
        )

    def _added(self, entry: Entry) -> Doubts:
        """What a rule may add. A class stands for all its allergens."""
        classes = [kind for kind in (CG.Allergen, CG.CommonAddition) if kind.value in entry.values(CG.mayAdd)]
        members = (allergen.key for kind in classes for allergen in self._lexicon.of_type(kind))
        return frozenset(members if classes else entry.keys(CG.mayAdd))

    def _without_claims(self, words: Words) -> tuple[Words, frozenset[str]]:
        """Split a name from the allergens that its claims rule out. A claim that cannot be true rules out nothing."""
        rest, ruled_out, at = [], set[str](), 0
        while at < len(words):
            length = self._claims.at(words, at)
            ruled_out.update(self._diets.claims.get(words[at : at + length], ()))
            rest += words[at : at + (not length)]
            at += length or 1
        present = tuple(word for n, word in enumerate(rest) if rest[n + 1 : n + 2] != ["free"])
        return tuple(rest), frozenset(key for key in ruled_out if not self._diets.belying[key].within(present))

    def _understood(self, words: Words, spans: Sequence[FoodSpan]) -> tuple[list[Food], Doubts] | None:
        """The foods of a name and what its other words may add, if it is a kind or a form of one food."""
        for end in range(1, len(words) + 1) if len(words) <= _LONGEST else ():
            head = next((span for start in range(end) if (span := self._named(words, start, end))), None)
            is_cut = any(span.start < end < span.end for span in spans)
            after = self._forms(words[end:], head.food) if head and not is_cut else None
            if head and after is not None:
                found = self._before(
                    words[: head.start], head.food, [s.food for s in spans if s.start < head.start < s.end]
                )
                return found and (found[0], found[1] | after)
        return None

    def _named(self, words: Words, start: int, end: int) -> FoodSpan | None:
        food = self._foods.exact(words[start:end])
        return FoodSpan(start, end, food) if food else None

    def _forms(self, words: Words, food: Food) -> Doubts | None:
        """What the words after a food add, if they are all pieces or forms of it."""
        doubts, at = frozenset[str](), 0
        while at < len(words):
            length = self._qualifiers.at(words, at) or 1
            rules = [rule for rule in self._suiting(words[at : at + length], food) if rule.is_form or not rule.adds]
            if not rules and words[at] not in self._lists["shape"] and not self._idle.at(words, at):
                return None
            doubts, at = doubts | min((rule.adds for rule in rules), key=len, default=frozenset()), at + length
        return doubts

    def _before(self, words: Words, head: Food, parts: list[Food]) -> tuple[list[Food], Doubts] | None:
        """Reads the words before the last food: qualifiers, and other foods that are in it or are the same."""
        pieces = list(self._pieces(words, head))
        parts = [*parts, *(piece for piece in pieces if isinstance(piece, Food))]
        # "Prosciutto ham" and "pesto sauce" say no more than their first word.
        head = next((part for part in reversed(parts) if head in self._foods.ancestors(part)), head)
        makeup, doubts = self._contents.of(head), set[str]()
        parts = [part for part in parts if part not in (head, *self._foods.ancestors(head))]
        is_dish = any(kind.name in self._lists["made_into_dishes"] for kind in (head, *self._foods.ancestors(head)))
        is_dish = is_dish or not makeup.complete
        for piece in pieces:
            if isinstance(piece, Food):
                if piece in parts and piece not in makeup.sources:
                    if is_dish and makeup.simple and not self._is_flavored(head, piece):
                        return None
                    doubts |= self._common
            elif rules := self._suiting(piece, head):
                doubts |= min((rule.adds for rule in rules), key=len)
            elif not (self._idle.at(piece, 0) or self._lists["brand"].at(piece, 0) or piece[0].isdigit()):
                if is_dish or not all(map(self._ordinary.has, piece)):
                    return None
                doubts |= self._common | self._contents.among_kinds(head)
        return [*parts, head], frozenset(doubts)

    def _is_flavored(self, head: Food, other: Food) -> bool:
        """Whether two foods make no dish: spinach pasta and ground beef and pork do not, but orange chicken does."""
        first, second = ((food, *self._foods.ancestors(food))[-1] for food in (head, other))
        return first == second or (first.name in self._lists["only_boiled"] and self._contents.of(other).simple)

    def _pieces(self, words: Words, head: Food) -> Iterator[Food | Words]:
        """Yield the foods and the phrases of some words. The "pearl" of a pearl onion is a variety, and no food."""
        at = 0
        while at < len(words):
            span, length = self._foods.span_at(words, at), self._qualifiers.at(words, at)
            is_free = span and words[span.end : span.end + 1] == ("free",)
            is_variety = span and length >= span.end - at and self._suiting(words[at : at + length], head)
            if span and not is_free and not (is_variety and not self._contents.of(span.food).allergens):
                yield span.food
                at = span.end
            else:
                yield words[at : at + (length or 1)]
                at += length or 1

    def _suiting(self, words: Words, food: Food) -> list[_Rule]:
        kinds = {kind.key for kind in (food, *self._foods.ancestors(food))}
        is_simple = self._contents.of(food).simple
        kinds.update([CG.SimpleFood.value.rpartition("/")[2]] * is_simple)
        return [rule for rule in self._rules.get(words, ()) if not rule.suits or not kinds.isdisjoint(rule.suits)]
