"""How a flow uses each ingredient: what is done to it, what it is mixed with, and in what kind of dish."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from kg.core.flow import Action, Flow, Ingredient
from kg.core.food import Food
from kg.flow.routes import content_bits
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG

_MOST_PORTIONS = 8
_LONGEST_ROUTE = 24
"""An ingredient's job is settled long before this many actions, and the limit keeps long recipes linear."""
_GENTLE = ("melt", "warm", "parboil", "blanch")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z(])")
_BULK_SHARE = 0.2
_SWEET_DESPITE_SAVORY_FOODS, _SWEET_WITHOUT_THEM = 0.3, 0.04
"""The share of the weight that sweet foods need for a dish to be sweet."""


def sentence_starts(text: str) -> list[int]:
    """Return the offset of each sentence of a step."""
    return [0, *(found.end() for found in _SENTENCE_END.finditer(text))]


class Portion(NamedTuple):
    """One part of an ingredient, followed until it has been cooked and other food joins it."""

    actions: tuple[Action, ...]
    """In order, without those that only put something on it."""
    own: int
    """How many of them handle it alone or first join it to other food."""
    mixture: int
    """A bit for each other ingredient that it is mixed with by the time that it is first cooked."""


class KitchenKinds:
    """The cached ancestry of foods and actions. Get it with `lexicon.view(KitchenKinds)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.foods, self._actions = lexicon.view(Foods), lexicon.view(Actions)
        self.of_food = lru_cache(1 << 16)(self._of_food)
        self.of_action = lru_cache(1 << 12)(self._of_action)
        # Heating the pan, melting the butter or parboiling the potatoes only gets things ready.
        self.cooking = frozenset(
            key
            for key in self._actions.all()
            if "heat" in self.of_action(key) and key != "heat" and self.of_action(key).isdisjoint(_GENTLE)
        )
        tastes = lexicon.of_type(CG.Taste)
        self.shown_by = {taste.key: frozenset(taste.keys(CG.shownBy)) for taste in tastes}

    def _of_food(self, food: Food) -> frozenset[str]:
        return frozenset(kind.key for kind in (food, *self.foods.ancestors(food)))

    def _of_action(self, key: str) -> frozenset[str]:
        return frozenset((key, *self._actions.ancestors(key)))


class FlowUses:
    """Answers questions about the uses of one flow's ingredients. A set of ingredients is an integer of bits."""

    def __init__(self, flow: Flow, lexicon: Lexicon) -> None:
        self.flow, self.kinds = flow, lexicon.view(KitchenKinds)
        self.inside = content_bits(flow)
        """By node id, the ingredients in it."""
        self.everything = (1 << len(flow.ingredients)) - 1
        self._takers = defaultdict[str, list[Action]](list)
        for action in flow.actions:
            for node in action.inputs:
                self._takers[node].append(action)
        self._portions: dict[str, tuple[Portion, ...]] = {}
        self._of_kinds: dict[frozenset[str], int] = {}
        self._grams: dict[int, float] = {}
        self._said: dict[re.Pattern[str], bool] = {}
        self._starts: dict[int, list[int]] = {}

    def portions(self, ingredient: Ingredient) -> tuple[Portion, ...]:
        """Return an ingredient's portions: one, unless the ingredient itself is divided."""
        if ingredient.id not in self._portions:
            bit, routes = self.inside[ingredient.id], islice(self._routes(ingredient.id), _MOST_PORTIONS)
            self._portions[ingredient.id] = tuple(self._portion(route, bit) for route in routes)
        return self._portions[ingredient.id]

    def mixture(self, ingredient: Ingredient) -> int:
        """Return the other ingredients that any of its portions is mixed with."""
        mixed = 0
        for portion in self.portions(ingredient):
            mixed |= portion.mixture
        return mixed

    def of_kinds(self, keys: frozenset[str]) -> int:
        """Return the ingredients that are one of some foods, or a kind of one."""
        if keys not in self._of_kinds:
            self._of_kinds[keys] = sum(1 << n for n, kinds in enumerate(self._lineages) if not keys.isdisjoint(kinds))
        return self._of_kinds[keys]

    def with_foods(self, kinds: Mapping[str, frozenset[str]]) -> "FlowUses":
        """Return the same uses, in which some ingredients, by id, are of other kinds."""
        other = copy(self)
        other._of_kinds = {}
        other._lineages = [
            kinds.get(each.id, own) for each, own in zip(self.flow.ingredients, self._lineages, strict=True)
        ]
        return other

    def members(self, ingredients: int) -> Iterator[Ingredient]:
        """Yield the ingredients of a set, in order."""
        while ingredients:
            lowest = ingredients & -ingredients
            yield self.flow.ingredients[lowest.bit_length() - 1]
            ingredients ^= lowest

    def grams(self, ingredients: int) -> float:
        """Return the weight of those of some ingredients that have one."""
        if ingredients not in self._grams:
            self._grams[ingredients] = sum(each.grams or 0 for each in self.members(ingredients))
        return self._grams[ingredients]

    def sentences(self, actions: Iterable[Action]) -> str:
        """Return the sentences that state some actions, in lower case."""
        return "\n".join(dict.fromkeys(self._sentence(each, each.step) for each in actions if each.step is not None))

    def method_says(self, pattern: re.Pattern[str]) -> bool:
        """Return True if a pattern is found in any step."""
        if pattern not in self._said:
            self._said[pattern] = any(map(pattern.search, self.flow.recipe.steps))
        return self._said[pattern]

    def is_in_title(self, food: Food) -> bool:
        """Return True if the title names the food or what it is a kind of, as "Roast Chicken" does chicken legs."""
        family = self.kinds.foods.base(food)
        return any(named.key in self.kinds.of_food(food) or named == family for named in self._title_foods)

    def is_bulk(self, ingredient: Ingredient) -> bool:
        """Return True if an ingredient is a good part of the dish's weight."""
        return (ingredient.grams or 0) > _BULK_SHARE * self.grams(self.everything)

    def steps(self, ingredient: Ingredient) -> tuple[int, ...]:
        """Return the steps that act on an ingredient until it is part of a mixture, and those that name it later."""
        own = (action.step for portion in self.portions(ingredient) for action in portion.actions[: portion.own])
        return tuple(sorted({step for step in own if step is not None} | self._named_in[ingredient.id]))

    @cached_property
    def foods(self) -> frozenset[Food]:
        """The foods of all ingredients."""
        return frozenset(each.food for each in self.flow.ingredients)

    @cached_property
    def title(self) -> str:
        """The title in lower case."""
        return self.flow.recipe.title.casefold()

    @cached_property
    def taste(self) -> str | None:
        """`sweet`, `savory`, or None for a dish that is neither, such as plain bread."""
        sweet, savory = (self.of_kinds(self.kinds.shown_by.get(key, frozenset())) for key in ("sweet", "savory"))
        weight, total = self.grams(sweet), self.grams(self.everything)
        if savory:
            is_dessert = savory.bit_count() == 1 and total and weight > _SWEET_DESPITE_SAVORY_FOODS * total
            return "sweet" if is_dessert else "savory"
        return "sweet" if sweet and (not weight or weight > _SWEET_WITHOUT_THEM * total) else None

    @cached_property
    def _named_in(self) -> defaultdict[str, set[int]]:
        steps = defaultdict[str, set[int]](set)
        for mention in self.flow.mentions:
            for node in mention.nodes:
                steps[node].add(mention.index)
        return steps

    @cached_property
    def _lineages(self) -> list[frozenset[str]]:
        return [self.kinds.of_food(each.food) for each in self.flow.ingredients]

    @cached_property
    def _title_foods(self) -> list[Food]:
        foods = self.kinds.foods
        return [foods.base(span.food) for span in foods.spans(foods.words.stems(self.flow.recipe.title))]

    def _sentence(self, action: Action, step: int) -> str:
        text = self.flow.recipe.steps[step]
        if action.span is None:
            return text.casefold()
        if step not in self._starts:
            self._starts[step] = [*sentence_starts(text), len(text)]
        starts = self._starts[step]
        after = min(bisect_right(starts, action.span[0]), len(starts) - 1)
        return text[starts[after - 1] : starts[after]].casefold()

    def _routes(self, ingredient: str) -> Iterator[list[Action]]:
        """Yield its ways towards the dish. They fork where the ingredient is divided, not where a mixture is."""
        bit, unfinished = self.inside[ingredient], [list[Action]()]
        while unfinished:
            route = unfinished.pop()
            node = route[-1].id if route else ingredient
            while len(route) < _LONGEST_ROUTE and (
                takers := [action for action in self._takers.get(node, ()) if self.inside[action.id] & bit]
            ):
                if self.inside[node] == bit:
                    unfinished += ([*route, other] for other in reversed(takers[1:]))
                route.append(takers[0])
                node = takers[0].id
            yield route

    def _portion(self, route: list[Action], bit: int) -> Portion:
        """Cut a route where the cooked ingredient joins other food: boil, drain, and mash with butter."""
        actions: list[Action] = []
        own, mixture, before, cooked, settled = 0, bit, bit, False, False
        for action in route:
            kinds, held = self.kinds.of_action(action.action), self.inside[action.id]
            cooks, joined = action.action in self.kinds.cooking, cooked and held != before
            if joined and cooks and mixture != bit:
                break
            # Filling a crust mixes nothing, so only these actions widen a mixture.
            if not settled and (mixture == bit or cooks or action.action == "add" or "mix" in kinds):
                mixture = held if mixture == bit or not cooks else mixture | self._added_raw(action)
            settled = settled or (cooks and mixture != bit)
            is_coated = "coat" in kinds and self._is_coated(action, before)
            if not is_coated:
                actions.append(action)
                own += before == bit
            if joined or ("grease" in kinds and not is_coated):
                break
            before, cooked = held, cooked or cooks
        return Portion(tuple(actions), own, mixture & ~bit)

    def _added_raw(self, action: Action) -> int:
        """Return the ingredients that come to an action by themselves, as the onions in "fry the onions"."""
        brought = (self.inside[node] & self.inside[action.id] for node in action.inputs)
        return sum({held for held in brought if held.bit_count() == 1})

    def _is_coated(self, action: Action, ours: int) -> bool:
        """Return True if the action puts something on our input: the egg in a dough is not the egg brushed on top."""
        return any(0 < self.inside.get(node, 0).bit_count() < ours.bit_count() for node in action.inputs)
