"""Which of a recipe's listed ingredients some words of a step may mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from kg.core import Food, Ingredient
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words
from kg.parse.grammar import FUNCTION_WORDS
from kg.parse.steps.step_words import StepWords
from kg.vocabulary import CG

_RIVALS = 24
"""The most ingredients that one word is tried against, so that time stays linear in a recipe of any size."""
LONGEST_LINE = 300
"""So much of a line is compared with the steps."""
_LINE_PARTS = re.compile(r"[,;:()]| - | -- | for | plus | to | packed | in ")


class LineFit(IntEnum):
    """How well some words name an ingredient."""

    NONE = 0
    HEAD = 1
    """Only the last word agrees: "olive oil" for vegetable oil."""
    MODIFIER = 2
    """Another word of its line: "vanilla" for vanilla bean paste."""
    NARROWER = 3
    """ "cheddar" for cheese."""
    GROUP = 4
    """ "nuts" for walnuts."""
    SHORT = 5
    """ "oil" for olive oil."""
    FOOD = 6
    """The same food in one word, or several words of its line: "brown sugar" for light brown sugar."""
    FULL = 7
    """The same food in several words."""
    MARKED = 8
    """The author says so."""


class LineMatch(NamedTuple):
    """An ingredient, by its position in the list, that some words may mean."""

    ingredient: int
    fit: LineFit


class IngredientNames(NamedTuple):
    """The ways in which a step may name one ingredient."""

    words: frozenset[str]
    heads: frozenset[str]
    foods: frozenset[str]
    """The keys of its food, of the food that this is a variant of, and of the author's alternatives."""
    kinds: frozenset[str]
    """The keys of its food, of all that food's ancestors, and of its roles."""
    pairs: tuple[tuple[str, str], ...]
    """The words that stand next to each other in its names."""


class LineNames:
    """Finds the names of an ingredient, and remembers them: `lexicon.view(LineNames).of`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._words, self.of = lexicon.view(Foods), lexicon.view(StepWords), lru_cache(1 << 13)(self._of)

    def _of(self, line: str, named: tuple[Food, ...], is_alone: bool) -> IngredientNames:
        """Describe an ingredient by its food and then its alternatives, and by its line if it `is_alone` there."""
        foods, own, names = self._foods, named[0], [self._foods.words.stems(food.name) for food in named]
        if not foods.known(own) and self._is_equipment(foods.words.stems(line), list(names[0])):
            return IngredientNames(frozenset(), frozenset(), frozenset(), frozenset(), ())
        names += [self._as_written(line, names[0])] if is_alone else []
        pairs = tuple(pair for name in names for pair in pairwise(name) if FUNCTION_WORDS.isdisjoint(pair))
        names = [tuple(word for word in name if word not in FUNCTION_WORDS) for name in names]
        # The last word may be only a shape: "cinnamon stick", "pudding mix".
        heads = (n[-2:] if n[-1] in self._words.parts or n[-1] == "mix" else n[-1:] for n in names if n)
        keys = frozenset(key for food in named for key in (food.key, foods.base(food).key))
        kinds = foods.roles(own).union(kind.key for kind in (own, *foods.ancestors(own)))
        return IngredientNames(frozenset(chain(*names)), frozenset(chain(*heads)), keys, kinds, pairs)

    def _is_equipment(self, line: Words, name: list[str]) -> bool:
        """Return True for "a 12-inch skillet" among the lines, so that the steps' skillet stays equipment."""
        tools = filter(None, (self._words.tools.at(name, index) for index in range(len(name))))
        is_vessel = any(end == len(name) and kind in self._words.holders for end, kind in tools)
        return is_vessel or "equipment" in line or "thermometer" in name

    def _as_written(self, line: str, name: Words) -> Words:
        """Return the author's own name for the food: "caster sugar", "coriander leaves"."""
        parts = map(self._foods.words.stems, _LINE_PARTS.split(line))
        naming = (part for part in parts if any(word in name for word in part) or self._foods.spans(part))
        words = (w for w in next(naming, ()) if w not in self._words.places and w not in self._words.measures)
        return tuple(word for word in words if word.isalpha() and len(word) > 2)


class IngredientIndex:
    """An index over the ingredients of one recipe."""

    def __init__(
        self, ingredients: Sequence[Ingredient], lines: Sequence[str], foods: Foods, vocabulary: StepWords
    ) -> None:
        self.ingredients, self.lines, self.foods, self.vocabulary = ingredients, lines, foods, vocabulary
        self.on_line: dict[int, list[int]] = defaultdict(list)
        for index, ingredient in enumerate(ingredients):
            self.on_line[ingredient.line].append(index)
        names_of = vocabulary.lexicon.view(LineNames).of
        texts = ((lines[i.line], (i.food, *i.alternatives), len(self.on_line[i.line]) == 1) for i in ingredients)
        self.listed = [names_of(line[:LONGEST_LINE], named, alone) for line, named, alone in texts]
        self._pairs = {pair for listed in self.listed for pair in listed.pairs}
        self.by_word = _index(listed.words for listed in self.listed)
        self._by_food = _index(listed.foods | listed.kinds for listed in self.listed)
        self.heads = frozenset(head for listed in self.listed for head in listed.heads)
        self._matches: dict[tuple[Words, Food | None, bool], tuple[LineMatch, ...]] = {}

    def is_in_name(self, stems: Sequence[str], index: int) -> bool:
        """Return True if the word is part of a listed name: "brown" in "brown sugar", "mix" in "cake mix"."""
        return not self._pairs.isdisjoint(pairwise(stems[max(index - 1, 0) : index + 2]))

    def of_kinds(self, kinds: frozenset[str]) -> tuple[LineMatch, ...]:
        """Return the ingredients of these kinds, each as named by its group."""
        found = {index for kind in kinds for index in self._by_food.get(kind, ())}
        return tuple(LineMatch(index, LineFit.GROUP) for index in sorted(found))

    def is_known(self, ingredient: int) -> bool:
        """Return True if the lexicon has the ingredient's food, or one that it is a kind of."""
        return self.foods.nearest(self.ingredients[ingredient].food) is not None

    def is_food(self, ingredient: int) -> bool:
        """Return False for an author's name or a tin among the lines."""
        is_measured = self.ingredients[ingredient].amount is not None
        return bool(self.listed[ingredient].words) and (is_measured or self.is_known(ingredient))

    def is_akin(self, ingredient: int, food: Food) -> bool:
        """Return True if the ingredient is a kind of the food, or of that food's parent: pecans for "walnuts"."""
        return any(kin.key in self.listed[ingredient].kinds for kin in (food, *self.foods.ancestors(food)[:1]))

    def sources_of(self, food: Food) -> set[int]:
        """Return the ingredients that a cook could make the food from: potatoes for gnocchi, bread for croutons."""
        lineage = (food, *self.foods.ancestors(food)[:2])
        entries = filter(None, map(self.foods.entry, lineage))
        keys = {kind.key for kind in lineage}.union(*(entry.keys(CG.madeFrom) for entry in entries))
        return {index for key in keys for index in self._by_food.get(key, ())}

    def run_length(self, words: Words, start: int) -> int:
        """Count the words from `start` on that all belong to one ingredient's name."""
        sharing, end = self.by_word.get(words[start], []), start
        while sharing:
            end += 1
            sharing = [index for index in sharing if end < len(words) and words[end] in self.listed[index].words]
        return end - start

    def match(self, words: Words, food: Food | None, plural: bool = False) -> tuple[LineMatch, ...]:
        """Return the ingredients that `words`, which name the lexicon's `food`, may mean: best first, then in order."""
        if (words, food, plural) not in self._matches:
            above = [kind.key for kind in self.foods.ancestors(food)[:2]] if food else []
            kin = (self._by_food.get(key, ()) for key in ([food.key, *above] if food else ()))
            rivals = sorted(set(self.by_word.get(words[-1], ())).union(*kin))
            found = (LineMatch(index, fit) for index in rivals if (fit := self._fit(index, words, food, above, plural)))
            self._matches[words, food, plural] = tuple(sorted(found, key=lambda match: -match.fit))
        return self._matches[words, food, plural]

    def _fit(self, index: int, words: Words, food: Food | None, above: list[str], plural: bool) -> LineFit | None:
        listed = self.listed[index]
        inside, ends = listed.words.issuperset(word for word in words if word != "of"), words[-1] in listed.heads
        same = food is not None and (food.key in listed.foods or self.foods.base(food).key in listed.foods)
        broader = food is not None and food.key in listed.kinds
        if plural and "black_pepper" in listed.kinds and words == ("pepper",):
            return LineFit.HEAD
        if same:
            return LineFit.FULL if len(words) > 1 and (inside or self.foods.exact(words)) else LineFit.FOOD
        if inside and (ends or broader or len(words) > 1):
            return LineFit.FOOD if len(words) > 1 and (ends or broader) else LineFit.SHORT
        if broader:
            return LineFit.GROUP
        if not listed.foods.isdisjoint(above):
            return LineFit.NARROWER
        if inside:
            return None if words[0] in self.vocabulary.plain_foods else LineFit.MODIFIER
        return LineFit.HEAD if ends else None


def _index(keys_by_ingredient: Iterable[frozenset[str]]) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for ingredient, keys in enumerate(keys_by_ingredient):
        for key in keys:
            if len(rivals := index.setdefault(key, [])) < _RIVALS:
                rivals.append(ingredient)
    return index
