"""What a text says that a dish is without: "vegan", "egg and nut free", "without eggs or milk"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WORD, WordList, Words, plain
from kg.vocabulary import CG, SKOS

_TOKEN = re.compile(rf"w/o\b|{WORD.pattern}|[,/+.;:!?()\n]", re.IGNORECASE)
_JOINTS = frozenset({",", "/", "+", "and", "or", "nor"})
_LONGEST_LIST = 12


class Claim(NamedTuple):
    """What the words at `[start:end]` rule out: allergens, diets and foods, by names that `--avoid` takes."""

    start: int
    end: int
    names: tuple[str, ...]


class Claims:
    """Reads claims. Get it with `lexicon.view(Claims)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._lists = lists = self._foods.words
        allergens = lexicon.of_type(CG.Allergen)
        entries = [*allergens, *lexicon.of_type(CG.Diet)]
        self._avoided: dict[Words, str] = {}
        self._stated: dict[Words, list[str]] = {}
        for entry in entries:
            label = entry.value(SKOS.prefLabel) or entry.key
            names = [lists.stems(name) for name in (label, *entry.values(SKOS.altLabel))]
            # Alone, "egg" and "shellfish" ask for those foods, and "vegan" for a diet.
            is_food = entry in allergens or self._foods.exact(names[0])
            self._avoided |= dict.fromkeys(names if is_food else (), label)
            alone = () if is_food else (name for name in names if not self._foods.exact(name))
            for words in {*alone, *map(lists.stems, entry.values(CG.claim))}:
                self._stated.setdefault(words, []).append(label)
        self._avoided_names, self._stated_names = WordList(set(self._avoided)), WordList(set(self._stated))

    def in_text(self, text: str) -> list[Claim]:
        """The claims of a title or a search, by their offsets in it."""
        tokens = list(_TOKEN.finditer(text))
        words = tuple(self._lists.stem(plain(token[0].lower().replace("w/o", "without"))) for token in tokens)
        return [Claim(tokens[start].start(), tokens[end - 1].end(), names) for start, end, names in self.among(words)]

    def among(self, words: Words) -> Iterator[Claim]:
        """The claims in some stems and punctuation, by their positions."""
        at = 0
        while at < len(words):
            claim = self._denial(words, at) or self._free_list(words, at) or self._statement(words, at)
            if claim and not (at and words[at - 1] in ("not", "non")):
                yield claim
            at = claim.end if claim else at + 1

    def _statement(self, words: Words, start: int) -> Claim | None:
        """Reads "vegan" and "eggless", but not the "kosher" of "kosher salt"."""
        end = start + self._stated_names.at(words, start)
        is_claim = end > start and not self._lists["no_claim"].at(words, start)
        return Claim(start, end, tuple(self._stated[words[start:end]])) if is_claim else None

    def _denial(self, words: Words, start: int) -> Claim | None:
        """Reads "without eggs or milk"."""
        length = self._lists["denying"].at(words, start)
        items = self._list(words, start + length) if length else []
        if not items:
            return None
        items = items[: next((n for n in range(1, len(items)) if self._begins_anew(words, items, n)), None)]
        last = items[-1]
        if words[start] == "no" and self._lists["baked"].within(words[last.end - 1 : last.end + 1]):
            # "No butter cookies" and "no milk chocolate cake" are without butter and milk.
            items[-1] = last = self._name(words[: last.end - 1], last.start) or last
        return Claim(start, last.end, tuple(name for item in items for name in item.names))

    def _begins_anew(self, words: Words, items: list[Claim], n: int) -> bool:
        """Whether a comma ends a denial before an item: "without eggs or soy, chicken" and "no eggs, muffins"."""
        item = items[n]
        before, after = set(words[items[0].end : item.start]), set(words[item.end : items[-1].start])
        if words[item.start - 1] != "," or self._is_usual(words, item) or after & {"or", "nor"}:
            return False
        is_short = n == 1 or all(self._is_usual(words, each) for each in items[:n])  # Not "no rice, pasta, bread".
        return bool(before & {"and", "or", "nor"}) or (is_short and not after and self._is_dish(words, item))

    def _is_usual(self, words: Words, item: Claim) -> bool:
        return words[item.start : item.end] in self._avoided or words[item.start] in self._lists["often_avoided"]

    def _is_dish(self, words: Words, item: Claim) -> bool:
        return any(self._lists[key].within(words[item.start : item.end + 1]) for key in ("baked", "course"))

    def _free_list(self, words: Words, start: int) -> Claim | None:
        """Reads "egg and nut free". In "chicken and gluten-free dumplings" the chicken stays."""
        items = self._list(words, start)
        end = items[-1].end if items else start
        if not items or words[end : end + 1] != ("free",) or self._lists["no_claim"].at(words, end):
            return None
        usual = [self._is_usual(words, item) for item in items]
        names_the_dish = words[items[0].end] == "," and self._is_dish(words, items[0])  # "Muffins, raisin free".
        is_shared = all(usual) or not (usual[-1] or names_the_dish)
        return Claim(start, end + 1, tuple(name for item in items for name in item.names)) if is_shared else None

    def _list(self, words: Words, at: int) -> list[Claim]:
        items: list[Claim] = []
        while len(items) < _LONGEST_LIST and (item := self._name(words, at + self._lists["any"].at(words, at))):
            items.append(item)
            at = item.end
            while at < len(words) and words[at] in _JOINTS:
                at += 1
            if at == item.end:
                break
        return items

    def _name(self, words: Words, start: int) -> Claim | None:
        """The allergen or food that is named from `start` on. It ends before "free"."""
        if "free" in words[start + 1 : start + 6]:
            words = words[: words.index("free", start + 1)]
        end, food = start + self._avoided_names.at(words, start), self._foods.span_at(words, start)
        if food and food.end > end:
            return Claim(start, food.end, (food.food.name,))
        return Claim(start, end, (self._avoided[words[start:end]],)) if end > start else None
