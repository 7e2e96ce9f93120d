"""From any name to its food, and what the lexicon knows about that food."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple
from urllib.parse import quote

from pyoxigraph import NamedNode

from kg.core.food import Food
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.spelling import PLURAL_ONLY, WORD, near_spellings, plain
from kg.lexicon.wordlists import WordLists, Words
from kg.vocabulary import CG, RDF, SKOS

UNNAMED = Food("unnamed_ingredient", "unnamed ingredient")
"""The food of a name that has no words."""

_LONGEST_NAME = 16
_PLURALS = {one: plural for plural, one in PLURAL_ONLY.items()}
_CACHED = 1 << 16
_RESPELT = range(6, 24)
"""The lengths of the words that are mended. A shorter one is as likely another word."""
_DOUBLED = re.compile(r"(.)(?=\1)")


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
        self._by_name = self._index_names(lexicon)
        self._by_letters = {"".join(name): food for name, food in self._by_name.items()}
        self._beginnings = {name[:length] for name in self._by_name for length in range(1, len(name))}
        self._idle = self.words["descriptor"] | self.words["preparation"] | self.words["manner"] | self.words["brand"]
        self._shapes, self._parts = self.words["shape"], self.words["shape"] | self.words["part"]
        self.of_words = lru_cache(_CACHED)(self._of_words)
        self.idle_positions = lru_cache(_CACHED)(self._idle_positions)
        self._nearest = lru_cache(_CACHED)(self._find_nearest)
        self._ancestors = lru_cache(_CACHED)(self._find_ancestors)
        self.base = lru_cache(_CACHED)(self._base)
        self.words_of = lru_cache(_CACHED)(self._words_of)
        self.respelt = lru_cache(_CACHED)(self._respelt)

    def food(self, name: str) -> Food:
        """The food that `name` means. Size, freshness, preparation and brand are dropped; unknown words are kept."""
        return self.of_words(self.words.stems(name))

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
        return self._ancestors(food)

    def parts(self, food: Food) -> list[Food]:
        """The foods that it, or what it is a kind of, is stated to be made from."""
        entries = filter(None, map(self.entry, (food, *self.ancestors(food))))
        return [part for entry in entries for part in self.listed(entry, CG.madeFrom)]

    def roles(self, food: Food) -> frozenset[str]:
        """The keys of its culinary roles, with those that it inherits."""
        entries = map(self.entry, (food, *self.ancestors(food)))
        return frozenset(role for entry in entries if entry for role in entry.keys(CG.role))

    def _base(self, food: Food) -> Food:
        """The food that `food` is a mere variant of, or itself: butter for unsalted butter."""
        seen = {food}
        while (plainer := self._pointed_to(food, CG.variantOf)) and plainer not in seen:
            seen.add(food := plainer)
        return food

    def find(self, text: str) -> list[FoodSpan]:
        """The longest names of lexicon foods in `text`, from left to right. No name spans punctuation."""
        found: list[FoodSpan] = []
        for run in _runs(text):
            stems = tuple(self.words.stem(plain(text[start:end])) for start, end in run)
            found += [FoodSpan(run[start][0], run[end - 1][1], food) for start, end, food in self.spans(stems)]
        return found

    def spans(self, words: Words) -> list[FoodSpan]:
        """As `find`, in stems and by their positions."""
        found, start = [], 0
        while start < len(words):
            if longest := self.span_at(words, start):
                found.append(longest)
            start = longest.end if longest else start + 1
        return found

    def span_at(self, words: Words, start: int) -> FoodSpan | None:
        """The longest name of a lexicon food that begins at `start`."""
        longest = None
        for end in range(start + 1, len(words) + 1):
            name = words[start:end]
            if name in self._by_name:
                longest = FoodSpan(start, end, self._by_name[name])
            if name not in self._beginnings:
                break
        return longest

    def exact(self, words: Words) -> Food | None:
        """The lexicon food with just this name, however it is spaced: "corn starch" is cornstarch."""
        return self._by_name.get(words) or self._by_letters.get("".join(words))

    def begins_name(self, *words: str) -> bool:
        """Whether the first of these stems is a lexicon name, or all of them begin one."""
        return words[:1] in self._by_name or words in self._beginnings or words in self._by_name

    def has_word(self, word: str) -> bool:
        """Whether this stem is in any name of the lexicon."""
        return word in self._name_words

    def is_imitation(self, food: Food) -> bool:
        """Whether its name says that it lacks something, or only stands in: "gluten-free pasta", "mock duck"."""
        words = self.words.stems(food.name)
        return not self.known(food) and ("free" in words or self.words["imitation"].within(words))

    @cached_property
    def _name_words(self) -> frozenset[str]:
        return frozenset(word for name in self._by_name for word in name)

    def _words_of(self, food: Food) -> frozenset[str]:
        """The stems of all its names."""
        return frozenset(word for name in self.names(food) for word in self.words.stems(name))

    def _respelt(self, word: str) -> str:
        """The one word of the lexicon's names that a word which is no English is a slip for: "zuchini"."""
        if len(word) not in _RESPELT or word in self._name_words or self._lexicon.view(OrdinaryWords).has(word):
            return word
        # Consonants may be doubled in the wrong place, as in "dessicated".
        near = (near_spellings(word) & self._name_words) | self._by_single_letters.get(_DOUBLED.sub("", word), set())
        near = {other for other in near if other[0] == word[0] and len(other) >= _RESPELT.start - 1}
        return near.pop() if len(near) == 1 else word

    @cached_property
    def _by_single_letters(self) -> dict[str, set[str]]:
        return {_DOUBLED.sub("", word): {word} for word in sorted(self._name_words)}

    def _idle_positions(self, words: Words) -> tuple[int, ...]:
        """Where the words stand that do not change what the food is."""
        idle: list[int] = []
        position = 0
        while position < len(words):
            length = self._idle.at(words, position) or self._percentage_at(words, position)
            idle += range(position, position + length)
            position += length or 1
        # "and" and "or" go with the idle words around them: "peeled and diced".
        if "and" not in words and "or" not in words:
            return tuple(idle)
        marked = set(idle)
        joints = [
            n for n, word in enumerate(words) if word in ("and", "or") and n not in marked and {n - 1, n + 1} <= marked
        ]
        return tuple(sorted(idle + joints))

    def _percentage_at(self, words: Words, start: int) -> int:
        """The length of "2% fat" or "70% cocoa solids"."""
        if not words[start].endswith("%"):
            return 0
        what = self.words["percent_of"].at(words, start + 1)
        return 1 + (what if start + 1 + what < len(words) else 0)

    def _of_words(self, words: Words) -> Food:
        if not words:
            return UNNAMED
        if food := self.exact(words):
            return food
        idle = self.idle_positions(words)
        if food := self._despite(words, idle):
            return food
        dropped = set(idle) - self._bound(words, idle)
        core = tuple(word for n, word in enumerate(words) if n not in dropped) or words
        if len(words) > _LONGEST_NAME:
            return _made_from(core)
        if len(core) > 1 and core[-1] in self._shapes:
            last = max(n for n, word in enumerate(words) if word == core[-1])
            if self._has_shape(whole := self.of_words(words[:last]), core[-1]):
                return whole
        if len(core) < len(words):
            return self.of_words(core)
        if (mended := tuple(map(self.respelt, core))) != core:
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

    def _has_shape(self, food: Food, shape: str) -> bool:
        """Mint leaves are mint, but lime leaves are no limes."""
        kinds = {kind.name for kind in (food, *self.ancestors(food))}
        return self.nearest(food) is not None and not (shape == "leaf" and any(k in self.words["tree"] for k in kinds))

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
            kinds = (self.words.stems(kind.name) for kind in (food, *self.ancestors(food)))
            return food if any(self.words["sold_dry"].at(kind, 0) == len(kind) for kind in kinds) else None
        kind, group = self.exact(words[:-1]), self.exact(words[-1:])
        if kind and group and words[-1] in self.words["group"] and group in self.ancestors(kind):
            return kind
        return None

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

    def _find_ancestors(self, food: Food) -> tuple[Food, ...]:
        line = [food]
        parent = self._pointed_to(food, SKOS.broader) if self.known(food) else self.nearest(food)
        while parent and parent not in line:
            line.append(parent)
            parent = self._pointed_to(parent, SKOS.broader)
        return tuple(line[1:])

    def _pointed_to(self, food: Food, relation: NamedNode) -> Food | None:
        entry = self.entry(food)
        keys = entry.keys(relation) if entry else []
        return self._foods.get(keys[-1]) if keys else None

    def _index_names(self, lexicon: Lexicon) -> dict[Words, Food]:
        """A preferred name beats another food's other name; among equals the later statement wins."""
        by_name: dict[Words, Food] = {}
        for kind in (SKOS.altLabel, SKOS.prefLabel):
            named = [
                (self.words.stems(name), key) for key, entry in self._entries.items() for name in entry.values(kind)
            ]
            if len(dict(named)) < len(set(named)):
                named = self._in_file_order(lexicon, kind)
            by_name |= {stems: self._foods[key] for stems, key in named if stems}
        # No food that is made from a name may take the key of one in the lexicon.
        for key, food in self._foods.items():
            if key != food.name.replace(" ", "_") and (stems := self.words.stems(key)):
                by_name.setdefault(stems, food)
        for stems, food in list(by_name.items()):
            if len(stems) > 1 and (other := _other_number(stems)):
                by_name.setdefault(other, food)
        return by_name

    def _in_file_order(self, lexicon: Lexicon, kind: NamedNode) -> list[tuple[Words, str]]:
        keys = {NamedNode(entry.iri): key for key, entry in self._entries.items()}
        return [
            (self.words.stems(name.value), keys[food])
            for food, predicate, name in lexicon.triples
            if predicate == kind and food in keys
        ]


def _other_number(words: Words) -> Words | None:
    """Gives "collard green" for "collard greens", and the reverse."""
    for n, word in enumerate(words):
        if other := PLURAL_ONLY.get(word) or (n and _PLURALS.get(word)):
            return (*words[:n], other, *words[n + 1 :])
    return None


def _made_from(words: Words) -> Food:
    """The name follows from the key alone, so a food has one name whichever line brought it."""
    name = " ".join(words)
    return Food(quote("_".join(words), safe=""), name.replace(" free ", "-free "))


def _runs(text: str) -> Iterator[list[tuple[int, int]]]:
    """The offsets of the words of `text`, in runs that only spaces and hyphens divide."""
    run: list[tuple[int, int]] = []
    for match in WORD.finditer(text):
        if run and text[run[-1][1] : match.start()].strip(" -‐‑'’®™\u00a0\n"):
            yield run
            run = []
        run.append(match.span())
    if run:
        yield run
