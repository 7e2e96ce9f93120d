"""Counting the foods and names in ingredient lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from embed.rank.model import Usage
from kg.core.flow import Flow
from kg.core.food import Food
from kg.foods.names import Foods
from kg.substitute.spellings import spellings

NAMES_FOR_A_FOOD = 12


class ListedFoods(NamedTuple):
    """What one recipe lists."""

    digest: int
    ingredients: Sequence[tuple[str, Food]]
    """Each food with its line."""

    @classmethod
    def of(cls, flow: Flow, content: str) -> "ListedFoods":
        """From a flow, and the `Identity.content` of its recipe."""
        lines = flow.recipe.ingredients
        return cls(short_digest(content), [(lines[each.line], each.food) for each in flow.ingredients])


def short_digest(content: str) -> int:
    """32 bits of an `Identity.content`. A clash only leaves one recipe uncounted."""
    return int(content[:8], 16)


def count_names(recipes: Iterable[ListedFoods], foods: Foods) -> dict[str, Counter[str]]:
    """For each food's key, how often each spelling is written. "Fresh basil" counts as "basil" too."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for (line, food), count in Counter(pair for recipe in recipes for pair in recipe.ingredients).items():
        for name in spellings(line, food, foods):
            names[food.key][name] += count
    return names


def counted(usage: Usage, recipes: Sequence[ListedFoods], foods: Foods) -> Usage:
    """`usage` with those of the recipes that it has not counted yet."""
    seen = set(usage.recipes.tolist())
    new = {recipe.digest: recipe for recipe in recipes if recipe.digest not in seen}
    uses = Counter(food.key for recipe in new.values() for _, food in recipe.ingredients) + Counter(usage.foods)
    names, usual = Counter(usage.names), dict(usage.usual_names)
    for key, written in count_names(new.values(), foods).items():
        common = _commonest(written)
        if uses[key] > 1:
            names.update({name: written[name] for name in common if written[name] > 1})
            usual.setdefault(key, common[0])
    return Usage(
        foods={key: count for key, count in sorted(uses.items()) if count > 1},
        names=dict(sorted(names.items())),
        usual_names=dict(sorted(usual.items())),
        recipes=np.array(sorted(seen | set(new)), np.uint32),
    )


def _commonest(written: Mapping[str, int]) -> list[str]:
    return sorted(written, key=lambda name: (-written[name], len(name), name))[:NAMES_FOR_A_FOOD]
