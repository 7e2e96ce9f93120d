"""Decides which of a recipe's nodes account for a name. Only such a node keeps a food out of a verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property

from kg.core.food import Food
from kg.foods.contents import TRACES, Contents
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import Words
from kg.parse.spans.implications import Implications
from kg.parse.spans.passage import Lead
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.step_words import StepWords


class Cover(IntEnum):
    """How far an ingredient accounts for a name."""

    NONE = 0
    SHORT = 1
    """The name may be short for it, but alone it means another food: "flour" for almond flour."""
    WIDER = 2
    """The name adds no allergen that is sure: "oil" for olive oil."""
    SAME = 3


class Accounts:
    """What the ingredients of one recipe account for."""

    def __init__(self, listing: IngredientIndex, lexicon: Lexicon) -> None:
        self.listing = listing
        self._foods, self._contents = lexicon.view(Foods), lexicon.view(Contents)
        self._implications = lexicon.view(Implications)
        self._steps = lexicon.view(StepWords)
        self._by_food: dict[str, list[int]] = {}
        for index, listed in enumerate(listing.listed):
            for key in listed.foods:
                self._by_food.setdefault(key, []).append(index)
        self.named_in_full: set[int] = set()
        self.introductions = Counter[int]()
        """How often the steps bring in each ingredient by a short name."""
        self.has_group = False
        """Whether a step says "everything" or "the ingredients", and so may have used any of them."""

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The keys of all the recipe's foods and of their ancestors."""
        return self.kinds_of(range(len(self.listing.ingredients)))

    def kinds_of(self, ingredients: Iterable[int]) -> frozenset[str]:
        """The same for some ingredients."""
        return frozenset(kind.key for food in self.foods_of(ingredients) for kind in self._lineage(food))

    def foods_of(self, ingredients: Iterable[int]) -> list[Food]:
        """All foods that some ingredients name."""
        named = (self.listing.ingredients[index] for index in ingredients)
        return [food for each in named for food in (each.food, *each.alternatives, *each.also_names)]

    def has(self, food: Food) -> bool:
        """Whether some line names just this food."""
        return food.key in self._by_food

    def covers(self, words: Words, food: Food, more: Sequence[LineMatch] = ()) -> tuple[Cover, list[int]]:
        """The ingredients that account best for a name. `more` are those that the parser found in a longer one."""
        if same := self._by_food.get(food.key) or self._by_food.get(self._foods.base(food).key):
            return Cover.SAME, same
        found = {match.ingredient: self._cover(match, words, food) for match in self.listing.match(words, food, False)}
        for match in (match for match in more if match.fit >= LineFit.NARROWER and not found.get(match.ingredient)):
            is_part = self._contents.of(food).simple and self._shares_source(food, match.ingredient)
            found[match.ingredient] = Cover.WIDER if is_part and not self._more(food, match.ingredient) else Cover.NONE
        found |= {index: found.get(index) or Cover.SHORT for index in self._wholes(words)}
        best = max(found.values(), default=Cover.NONE)
        if best < Cover.WIDER and (also := [n for n, each in self._also_named if food in self._lineage(each)]):
            return Cover.WIDER, also
        return best, [index for index, cover in found.items() if cover == best and best]

    def is_short_for(self, index: int, words: Words, food: Food, lead: Lead) -> bool:
        """Whether "the milk" means the coconut milk. It does not if that comes in elsewhere."""
        is_head = words[-1] in self.listing.listed[index].heads and words[-1] not in self._steps.plain_foods
        is_head = is_head or index in self._wholes(words)
        is_harmless = lead.use != "served" and not any(self._more(food, index).values())
        if lead.article == "remaining" or (is_head and (is_harmless or not lead.is_new)):
            return True
        is_only_one = self.introductions[index] <= 1 and not (self.has_group and lead.is_put_in)
        return index not in self.named_in_full and (lead.is_definite or is_only_one)

    def other_kind(self, index: int, offer: Words) -> Food | None:
        """The food that some words make of an ingredient's last noun, if it has other allergens: "or whole"."""
        lists, own = self._foods.words, self.listing.ingredients[index].food
        name = lists.stems(own.name)
        heads = [name[at:] for at in range(1, len(name))]
        is_plain = all(word in lists["usual"] or word in lists["usual_in_line"] or not word.isalpha() for word in offer)
        forms = [*(offer + head for head in heads), *(heads if is_plain else ())]
        food = next(filter(None, map(self._foods.exact, forms)), None)
        return food if food and any(self._more(food, index).values()) else None

    def can_make(self, dish: Words, food: Food | None) -> bool:
        """Whether the ingredients include what such a dish is made with."""
        if needs := self._implications.made_with(dish) or self._implications.made_with(dish[-1:]):
            return any(not needs.isdisjoint(listed.kinds) for listed in self.listing.listed)
        parts = self._foods.parts(food) if food else ()
        listed = map(self._sources, range(len(self.listing.ingredients)))
        return not parts or any(not sources.isdisjoint(parts) for sources in listed)

    @cached_property
    def _also_named(self) -> list[tuple[int, Food]]:
        return [(index, food) for index, each in enumerate(self.listing.ingredients) for food in each.also_names]

    def _wholes(self, words: Words) -> list[int]:
        """The listed fish for "the steaks", and the macaroni for "the noodles". Tofu accounts for no steak."""
        matches = self.listing.of_kinds(self._steps.wholes.get(" ".join(words), frozenset()))
        groups = self._foods.words["named_by_piece"].single
        return [index for index, _ in matches if not groups.isdisjoint(self.listing.listed[index].kinds)]

    def _cover(self, match: LineMatch, words: Words, food: Food) -> Cover:
        index, listed = match.ingredient, self.listing.listed[match.ingredient]
        if match.fit in (LineFit.NARROWER, LineFit.HEAD) and not listed.words.issuperset(words):
            return Cover.NONE
        if not self._foods.known(food):
            return Cover.WIDER  # It has a claim, and so has the line.
        more, sources = self._more(food, index), self._sources(index)
        is_kind, is_head = food.key in listed.kinds and food in sources, words[-1] in listed.heads
        if not any(more.values()):
            is_sibling = is_head and not sources.isdisjoint(self._foods.ancestors(food)[:1])
            return Cover.WIDER if food in sources or (is_sibling and not more) else Cover.SHORT
        return Cover.SHORT if is_kind or is_head or TRACES.issuperset(filter(more.get, more)) else Cover.NONE

    def _more(self, food: Food, index: int) -> dict[str, bool]:
        """The allergens of a food that an ingredient lacks, and whether the food is sure to have each."""
        own = self.listing.ingredients[index].food
        nearest = None if self._foods.is_imitation(own) else self._foods.nearest(own)
        has = self._contents.of(nearest or own).allergens
        return {key: sure for key, sure in self._contents.of(food).allergens.items() if key not in has}

    def _shares_source(self, food: Food, index: int) -> bool:
        """Whether a food is a part of an ingredient, as the juice or the yolk is."""
        own = self._foods.nearest(self.listing.ingredients[index].food)
        return own is not None and self._foods.base(own) in self._contents.of(food).sources

    def _sources(self, index: int) -> frozenset[Food]:
        own = self.listing.ingredients[index].food
        return self._contents.of(self._foods.nearest(own) or own).sources

    def _lineage(self, food: Food) -> tuple[Food, ...]:
        return food, *self._foods.ancestors(food)
