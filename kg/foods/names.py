"""From any name to its food, and what the lexicon knows about that food."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, combinations
from typing import NamedTuple
from urllib.parse import quote

from pyoxigraph import NamedNode

from kg.core import Food
from kg.core.cache import cached
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.words import ANY_SLIP, PLURAL_ONLY, WORD, OrdinaryWords, WordList, WordLists, Words, plain, slips
from kg.vocabulary import CG, RDF, SKOS

UNNAMED = Food("unnamed_ingredient", "unnamed ingredient")
"""The food of a name that has no words."""

_LONGEST_NAME = 16
_PLURALS = {one: plural for plural, one in PLURAL_ONLY.items()}
_CACHED = 1 << 13
_DOUBLED = re.compile(r"(.)(?=\1)")
_TOKEN = re.compile(rf"{WORD.pattern}|[^- ‐‑'’®™\u00a0\n]")


class FoodSpan(NamedTuple):
    """A lexicon food that is named at `[start:end]`."""

    start: int
    end: int
    food: Food


class Foods:
    """The foods of a lexicon. Get it with `lexicon.view(Foods)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.words = lexicon, lexicon.view(WordLists)
        self._entries = {entry.key: entry for entry in lexicon.of_type(CG.Food)}
        self._foods = {
            key: Food(key, entry.value(SKOS.prefLabel) or key.replace("_", " ")) for key, entry in self._entries.items()
        }
        named = cached("food-names", lexicon.version, self._index_names)
        self._by_name = {tuple(name.split()): self._foods[key] for name, key in named.items()}
        self._by_letters = {"".join(name): food for name, food in self._by_name.items()}
        self.labels = WordList(set(self._by_name))
        """The stems of all names."""
        self.idle = self.words["descriptor"] | self.words["preparation"] | self.words["manner"]
        """The words that do not change what a food is."""
        diets = (*lexicon.of_type(CG.Allergen), *lexicon.of_type(CG.Diet))
        claims = {self.words.stems(claim) for entry in diets for claim in entry.values(CG.claim)}
        self.claims = WordList(claims)
        """What the label of a product may claim: "gluten-free", "vegan"."""
        claims = {*claims, *self.words["free_from"].phrases, *self.words["imitation"].phrases}
        denials = self.words["denying_claim"].phrases
        self._denied_claims = WordList({(*denial, *claim) for denial in denials for claim in claims})
        self._dropped = self.idle | self.words["brand"] | self._denied_claims
        self._shapes, self._parts = self.words["shape"], self.words["shape"] | self.words["part"]
        self.of_words = lru_cache(_CACHED)(self._of_words)
        self.idle_positions = lru_cache(_CACHED)(self._idle_positions)
        self._nearest = lru_cache(_CACHED)(self._find_nearest)
        self.lineage = lru_cache(_CACHED)(self._lineage)
        self.roles = lru_cache(_CACHED)(self._roles)
        self.base = lru_cache(_CACHED)(lambda food: self._chain(food, CG.variantOf)[-1])
        """The food that a food is a mere variant of, or itself: butter for unsalted butter."""
        self.words_of = lru_cache(_CACHED)(lambda food: frozenset(chain(*map(self.words.stems, self.names(food)))))
        """The stems of all names of a food."""
        self.respelt = lru_cache(_CACHED)(self._respelt)

    def food(self, name: str) -> Food:
        """The food that `name` means. Size, freshness, preparation and brand are dropped; unknown words are kept."""
        return self.of_words(self.words.stems(name))

    def is_misspelt(self, name: str) -> bool:
        """Whether a word of `name` is read as a slip for another."""
        return any(self.respelt(word) != word for word in self.words.stems(name))

    def known(self, food: Food) -> bool:
        """Whether the lexicon has `food`."""
        return food.key in self._foods

    def is_compound(self, food: Food) -> bool:
        """Whether `food` is made of several, not all of which the lexicon states: pesto, bread."""
        entry = self.entry(food)
        return entry is not None and CG.CompoundFood.value in entry.values(RDF.type)

    def by_key(self, key: str) -> Food | None:
        """The lexicon's food with this key."""
        return self._foods.get(key)

    def listed(self, entry: Entry, predicate: NamedNode) -> list[Food]:
        """The lexicon foods that an entry points to with `predicate`."""
        return [self._foods[key] for key in entry.keys(predicate) if key in self._foods]

    def all(self) -> list[Food]:
        """Every food of the lexicon."""
        return list(self._foods.values())

    def entry(self, food: Food) -> Entry | None:
        """All that the lexicon states about `food`."""
        return self._entries.get(food.key)

    def names(self, food: Food) -> tuple[str, ...]:
        """Its name, then its other names."""
        entry = self.entry(food)
        others = [*entry.values(SKOS.prefLabel), *entry.values(SKOS.altLabel)] if entry else []
        return tuple(dict.fromkeys([food.name, *others]))

    def nearest(self, food: Food) -> Food | None:
        """`food` itself, or the lexicon food that it is a kind of: relish for "zorblat relish"."""
        return self._foods.get(food.key) or self._nearest(food.name)

    def ancestors(self, food: Food) -> tuple[Food, ...]:
        """The lexicon foods that `food` is a kind of, nearest first."""
        return self.lineage(food)[1:]

    def is_among(self, food: Food, groups: str) -> bool:
        """Whether `food` is a kind of any in the word list `groups`."""
        return any(kind.name in self.words[groups] for kind in self.lineage(food))

    def parts(self, food: Food) -> list[Food]:
        """The foods that it, or what it is a kind of, is stated to be made from."""
        entries = filter(None, map(self.entry, self.lineage(food)))
        return [part for entry in entries for part in self.listed(entry, CG.madeFrom)]

    def find(self, text: str) -> list[FoodSpan]:
        """The longest names of lexicon foods in `text`, from left to right. No name spans punctuation."""
        tokens = list(_TOKEN.finditer(text))
        stems = tuple(self.words.stem(plain(token[0])) for token in tokens)
        return [FoodSpan(tokens[start].start(), tokens[end - 1].end(), food) for start, end, food in self.spans(stems)]

    def spans(self, words: Words) -> list[FoodSpan]:
        """As `find`, in stems and by their positions."""
        found, end = [], 0
        for start, word in enumerate(words):
            if start >= end and self.labels.begins(word) and (span := self.span_at(words, start)):
                found.append(span)
                end = span.end
        return found

    def span_at(self, words: Words, start: int) -> FoodSpan | None:
        """The longest name of a lexicon food that begins at `start`."""
        end = start + self.labels.at(words, start)
        return FoodSpan(start, end, self._by_name[words[start:end]]) if end > start else None

    def exact(self, words: Words) -> Food | None:
        """The lexicon food with just this name, however it is spaced: "corn starch" is cornstarch."""
        return self._by_name.get(words) or self._by_letters.get("".join(words))

    def has_word(self, word: str) -> bool:
        """Whether this stem is in any name of the lexicon."""
        return word in self.labels.words

    def is_imitation(self, food: Food) -> bool:
        """Whether its name says that it lacks something, or only stands in: "gluten-free pasta", "mock duck"."""
        words = self.words.stems(food.name)
        return not self.known(food) and ("free" in words or self.words["imitation"].within(words))

    def _lineage(self, food: Food) -> tuple[Food, ...]:
        """The food, and then its ancestors."""
        nearest = self.nearest(food)
        return tuple(dict.fromkeys((food, *self._chain(nearest, SKOS.broader)))) if nearest else (food,)

    def _chain(self, food: Food, relation: NamedNode) -> list[Food]:
        found = [food]
        while (entry := self.entry(found[-1])) and (above := self.listed(entry, relation)) and above[-1] not in found:
            found.append(above[-1])
        return found

    def _roles(self, food: Food) -> frozenset[str]:
        """The keys of its culinary roles, with those that it inherits."""
        return frozenset(role for entry in map(self.entry, self.lineage(food)) if entry for role in entry.keys(CG.role))

    def _respelt(self, word: str) -> str:
        """The one word of the lexicon's names that a word which is no English is a slip for: "zuchini"."""
        if len(word) < ANY_SLIP - 1 or self.has_word(word) or self._lexicon.view(OrdinaryWords).has(word):
            return word
        # Consonants may be doubled in the wrong place, as in "dessicated".
        near = (slips(word) & self.labels.words) | self._by_single_letters.get(_DOUBLED.sub("", word), set())
        near = {other for other in near if other[0] == word[0] and len(other) >= ANY_SLIP - 1}
        return near.pop() if len(near) == 1 else word

    @cached_property
    def _by_single_letters(self) -> dict[str, set[str]]:
        return {_DOUBLED.sub("", word): {word} for word in sorted(self.labels.words)}

    def _idle_positions(self, words: Words) -> tuple[int, ...]:
        """Where the words stand that do not change what the food is."""
        idle: list[int] = []
        position = 0
        while position < len(words):
            length = self._dropped.at(words, position)
            if not length and words[position].endswith("%"):  # "2% fat", "70% cocoa solids"
                what = self.words["percent_of"].at(words, position + 1)
                length = 1 + (what if position + 1 + what < len(words) else 0)
            idle += range(position, position + length)
            position += length or 1
        # "and" and "or" go with the idle words around them: "peeled and diced".
        marked = set(idle)
        joints = {n for n, word in enumerate(words) if word in ("and", "or") and {n - 1, n + 1} <= marked}
        return tuple(sorted(marked | joints))

    def _of_words(self, words: Words) -> Food:
        if not words:
            return UNNAMED
        if food := self.exact(words):
            return food
        if self._denied_claims.within(words):  # "Non-vegan cheese" is cheese.
            return self.of_words(self.claims.without(self._denied_claims.without(words)))
        idle = self.idle_positions(words)
        if food := self._despite(words, idle):
            return food
        dropped = set(idle) - self._bound(words, idle)
        core = tuple(word for n, word in enumerate(words) if n not in dropped) or words
        if len(words) > _LONGEST_NAME:
            return _made_from(core)
        if len(core) > 1 and core[-1] in self._shapes:
            whole = self.of_words(words[: max(n for n, word in enumerate(words) if word == core[-1])])
            if self.nearest(whole) and not (core[-1] == "leaf" and self.is_among(whole, "tree")):
                return whole  # Mint leaves are mint, but lime leaves are no limes.
        if (mended := tuple(map(self.respelt, core))) != words:
            return self.of_words(mended)
        return self._reordered(core) or self._without_the_obvious(core) or _made_from(core)

    def _despite(self, words: Words, idle: Sequence[int]) -> Food | None:
        """The lexicon food that keeps most of the idle words: "lean ground beef" is ground beef, not beef."""
        if not idle or len(words) > _LONGEST_NAME:
            return None
        certain = [n for n in reversed(idle) if "or" not in words[max(n - 1, 0) : n + 2]]  # "fresh or frozen peas"
        for count in (2, 1, 0):
            for kept in combinations(certain, count):
                if food := self.exact(tuple(w for n, w in enumerate(words) if n in kept or n not in idle)):
                    return food
        return None

    def _bound(self, words: Words, idle: Sequence[int]) -> set[int]:
        """Idle words that belong to their neighbours: "hot" in "zorblat hot sauce", "packed" in "oil-packed tuna"."""
        named = {n for start, end, _ in self.spans(words) if end - start > 1 for n in range(start, end)}
        inner = (n for n in idle if 0 < n < len(words) - 1 and words[n].endswith("ed"))
        return named | {n for n in inner if words[n - 1 : n] in self._by_name}

    def _reordered(self, words: Words) -> Food | None:
        """For "leg of lamb", lamb leg; for "strips of lemon peel", lemon peel."""
        if words[0] in self._shapes and (food := self.exact(words[2:] if words[1:2] == ("of",) else words[1:])):
            return food
        if "of" in words[1:-1]:
            at = words.index("of", 1)
            return self.exact(words[at + 1 :] + words[:at])
        return None

    def _without_the_obvious(self, words: Words) -> Food | None:
        """Gouda is a cheese and linguine is dried, so "Gouda cheese" and "dried linguine" say no more."""
        if words[0] in ("dry", "dried") and len(words) > 1 and self.known(food := self.of_words(words[1:])):
            kinds = (self.words.stems(kind.name) for kind in self.lineage(food))
            return food if any(map(self.words["sold_dry"].is_all, kinds)) else None
        kind, group = self.exact(words[:-1]), self.exact(words[-1:])
        is_obvious = kind and group and words[-1] in self.words["group"] and group in self.ancestors(kind)
        return kind if is_obvious else None

    def _find_nearest(self, name: str) -> Food | None:
        words = self.words.stems(name)[-_LONGEST_NAME:]
        while words:
            if food := self._head(words):
                return food
            if "of" in words[1:-1] and words[words.index("of", 1) - 1] in self._parts:
                words = words[words.index("of", 1) + 1 :]
            elif words[-1] in self._parts or words[-1] in self.words["modifier"]:
                words = words[:-1]
            else:
                break
        return None

    def _head(self, words: Words) -> Food | None:
        """The longest lexicon name that ends `words`, or that ends what stands before "with" or "de"."""
        end = next((n for n, word in enumerate(words) if n and word in self.words["after_head"]), len(words))
        endings = (words[start:stop] for stop in dict.fromkeys((end, len(words))) for start in range(stop))
        return next(filter(None, map(self._by_name.get, endings)), None)

    def _index_names(self) -> dict[str, str]:
        """The key for each name. A preferred name beats another food's other name; among equals the later one wins."""
        keys = {NamedNode(entry.iri): key for key, entry in self._entries.items()}
        by_name = {
            self.words.stems(name.value): keys[food]
            for kind in (SKOS.altLabel, SKOS.prefLabel)
            for food, predicate, name in self._lexicon.triples
            if predicate == kind and food in keys
        }
        # No food that is made from a name may take the key of one in the lexicon.
        by_name |= {stems: key for key in self._foods if (stems := self.words.stems(key)) not in by_name}
        by_name |= {other: key for stems, key in by_name.items() if (other := _other_number(stems)) not in by_name}
        return {" ".join(stems): key for stems, key in by_name.items() if stems}


def _other_number(words: Words) -> Words:
    """Gives "collard green" for "collard greens", and the reverse."""
    for n, word in enumerate(words) if len(words) > 1 else ():
        if other := PLURAL_ONLY.get(word) or (n and _PLURALS.get(word)):
            return (*words[:n], other, *words[n + 1 :])
    return words


def _made_from(words: Words) -> Food:
    """The name follows from the key alone, so a food has one name whichever line brought it."""
    return Food(quote("_".join(words), safe=""), " ".join(words).replace(" free ", "-free "))
