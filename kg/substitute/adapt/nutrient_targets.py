"""Chooses the fewest swaps that bring a serving within bounds on its nutrients."""

from collections.abc import Iterator, Mapping, Sequence

from kg.flow.nutrition import Nutrition
from kg.substitute.adapt.swaps import PlannedSwap
from kg.substitute.goals import NutrientGoal
from kg.substitute.reasons import Explainer

_MARGIN = 0.03
"""New amounts are rounded to what a cook can measure, so the plan aims a little past each bound."""
_FURTHER_CUTS = (0.5, 0.25)
"""Shares of what "use less" leaves of a seasoning. With a figure to reach, taste gives way."""

Change = Mapping[str, float]
Swaps = Sequence[PlannedSwap]


def swaps_to_reach(goal: NutrientGoal, figures: Nutrition, made: Swaps, possible: Swaps, explainer: Explainer) -> Swaps:
    """Add to the swaps that are `made` the one that helps most, until the bounds hold or none helps."""
    if not figures.servings or not figures.per_serving:
        return []
    eaten = {each.id: (each.eaten_grams or 0) / each.grams for each in figures.ingredients if each.grams}

    def change(swap: PlannedSwap, share: float = 1) -> Change:
        before, after = explainer.nutrients(swap.option, swap.context) or ({}, {})
        part = eaten.get(swap.ingredient.id, 0) / (figures.servings or 1)
        return {key: ((after.get(key) or 0) * share - (before.get(key) or 0)) * part for key in goal.keys}

    def candidates() -> Iterator[tuple[PlannedSwap, Change]]:
        for swap in sorted(possible, key=lambda swap: not swap.keeps_food):
            yield swap, change(swap)
            if swap.is_less and swap.ingredient.job == "seasons":
                yield from ((swap.with_less(share), change(swap, share)) for share in _FURTHER_CUTS)

    def after(*changes: Change) -> Change:
        return {key: serving[key] + sum(each[key] for each in changes) for key in serving}

    serving: Change = {key: figures.per_serving.get(key) or 0 for key in goal.keys}
    if not made and not goal.gap(serving):
        return []
    serving, chosen, left = after(*map(change, made)), list[PlannedSwap](), list(candidates())
    while left and (now := goal.gap(serving, _MARGIN)):
        swap, best = min(left, key=lambda pair: goal.gap(after(pair[1]), _MARGIN))
        if goal.gap(serving := after(best), _MARGIN) >= now:
            break
        chosen.append(swap)
        left = [pair for pair in left if pair[0].ingredient is not swap.ingredient]
    return chosen
