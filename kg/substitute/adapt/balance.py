"""Keeps acid, lift, fat and liquid in balance once all swaps are chosen, by `ontology/swaps/balance.ttl`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from kg.core.flow import Ingredient
from kg.flow.conditions import UseConditions
from kg.flow.uses import FlowUses
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.adapt.edits import applies, stand_in
from kg.substitute.adapt.swaps import NewFood, PlannedSwap
from kg.substitute.amounts import SwapAmount, SwapAmounts, scaled
from kg.substitute.free_from import FreeFrom
from kg.substitute.rules import SwapRules
from kg.vocabulary import CG

_LEAST_LEFT = 0.5
"""A liquid is never cut by more than this share."""


class Balancer:
    """Looks at each mixture as it is after all swaps. Get it with `lexicon.view(Balancer)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._entries = lexicon, lexicon.of_type(CG.Balance)
        self._amounts, self._conditions = lexicon.view(SwapAmounts), lru_cache(None)(UseConditions)

    def needs(self, uses: FlowUses, swaps: Mapping[str, PlannedSwap]) -> Iterator[tuple[PlannedSwap, Entry]]:
        """Yield each swap with a balance that it upsets. Each kind of addition is made once to a mixture."""
        after = uses.with_foods({key: self._foods_of(swap) for key, swap in swaps.items()})
        mended: dict[tuple[str, ...], int] = {}
        for swap in swaps.values():
            old, bit = swap.ingredient, uses.inside[swap.ingredient.id]
            for entry in self._entries:
                added = tuple(entry.keys(CG.swapIn))
                if mended.get(added, 0) & bit or not applies(entry, old.food, old.job, stand_in(swap), uses.kinds):
                    continue
                portions = (each._replace(mixture=each.mixture | bit) for each in uses.portions(old))
                if any(self._conditions(entry).hold(after, old, each) for each in portions):
                    mended[added] = mended.get(added, 0) | bit | uses.mixture(old)
                    yield swap, entry

    def addition(self, swap: PlannedSwap, entry: Entry, free_from: FreeFrom) -> NewFood | None:
        """Return the food that a balance adds, or None if that is not clear."""
        part = self._lexicon.view(SwapRules).part(entry.iri)
        labelled = free_from.cleared(part.food)
        amount = self._amounts.by_rule(entry, part.food, swap.ingredient, swap.context.line, alike=False)
        return NewFood(labelled, amount and amount._replace(estimated=True)) if labelled else None

    def reduction(self, swap: PlannedSwap, entry: Entry) -> tuple[Ingredient, float] | None:
        """Return the liquid that a balance takes from, and the share of it that is left."""
        uses = swap.context.uses
        liquids = uses.members(uses.mixture(swap.ingredient) & uses.of_kinds(frozenset(entry.keys(CG.takesFrom))))
        liquid = max(liquids, key=lambda each: each.grams or 0, default=None)
        amount = liquid and self._amounts.by_rule(entry, liquid.food, swap.ingredient, swap.context.line, alike=False)
        grams = liquid and amount and self._amounts.grams(liquid.food, amount)
        return (liquid, max(1 - grams / liquid.grams, _LEAST_LEFT)) if liquid and liquid.grams and grams else None

    def _foods_of(self, swap: PlannedSwap) -> frozenset[str]:
        kinds, main = swap.context.uses.kinds, stand_in(swap)
        foods = (*([main] if main else []), *(part.plain for part in swap.option.parts[1:]))
        return frozenset().union(*map(kinds.of_food, foods))


def with_less(swap: PlannedSwap, share: float) -> PlannedSwap:
    """Return a swap that brings in only a share of its amounts."""

    def measure(portion: Ingredient) -> tuple[SwapAmount | None, ...]:
        amounts = (each and scaled(each, share) for each in swap.measure(portion))
        return tuple(each and each._replace(estimated=not swap.is_less) for each in amounts)

    return replace(swap, measure=measure)
