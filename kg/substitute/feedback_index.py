"""The user's feedback on one food, arranged for ranking."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from kg.core import Food
from kg.foods.names import Foods
from kg.substitute.feedback import FeedbackVerdict

Scope = Literal["here", "general"]

_HABIT_COUNT, _HABIT_SHARE = 2, 0.2
"""A swap is the user's habit once it has this many acceptances in other recipes, and this share of them all."""
_UNLEARNED_WEIGHT = 15.0
"""About twice the highest chance that a candidate has without feedback, so that acceptances soon outweigh it."""


@dataclass
class IngredientFeedback:
    """What the user has said about replacing one ingredient."""

    verdicts: dict[Food, tuple[Scope, bool]] = field(default_factory=dict)
    """The last word on a substitute. One about this recipe beats one in general."""
    names: dict[Food, str] = field(default_factory=dict)
    accepted_elsewhere: Counter[Food] = field(default_factory=Counter)
    unlearned: Counter[tuple[Food, bool]] = field(default_factory=Counter)
    """Verdicts from other recipes that the model has not been trained on. It is never trained on a rejection."""
    unlearned_acceptances: int = 0
    habits: frozenset[Food] = frozenset()
    """The substitutes that the user accepts again and again."""
    by_recipe: dict[str, list[tuple[str, Food, bool]]] = field(default_factory=dict)

    def verdict(self, food: Food, family: Food) -> tuple[Scope, bool] | None:
        """Return the user's last word on a food. Rejecting its family rejects it too."""
        if not self.verdicts or food in self.verdicts:
            return self.verdicts.get(food)
        plain = self.verdicts.get(family)
        return plain if plain and not plain[1] else None

    def put_forward(self) -> list[Food]:
        """Return the foods that are ranked even if no shortlist has them."""
        accepted = (food for food, (_, is_accepted) in self.verdicts.items() if is_accepted)
        return [*accepted, *sorted(self.habits), *(food for food, is_accepted in self.unlearned if is_accepted)]

    def rescored(self, food: Food, score: float) -> float:
        """Add to a candidate's log-chance the share of acceptances that the model has not learned yet."""
        if not self.unlearned:
            return score
        share = self.unlearned[food, True] / (self.unlearned_acceptances + 2)
        chance = math.exp(min(score, 20)) + _UNLEARNED_WEIGHT * share
        return math.log(chance + 1e-30) - 2 * math.log1p(self.unlearned[food, False])

    def in_recipe(self, *keys: str | None) -> Self:
        """Return it as it applies to the recipe with this context key and stored id."""
        here = sorted(said for key in keys if key for said in self.by_recipe.get(key, ()))
        verdicts: dict[Food, tuple[Scope, bool]] = {food: ("here", accepted) for _, food, accepted in here}
        return replace(self, verdicts=self.verdicts | verdicts) if here else self

    @classmethod
    def of(cls, opinions: Iterable[FeedbackVerdict], learned_until: str, foods: Foods) -> Self:
        """Sort out the feedback on replacing one food, once for all recipes."""
        said, rejected = cls(), Counter[Food]()
        for given, name, accepted, context, stored_id in opinions:
            food = foods.food(name)
            if not context:
                said.verdicts[food] = "general", accepted
            else:
                (said.accepted_elsewhere if accepted else rejected)[food] += 1
            for key in filter(None, (context, stored_id)):
                said.by_recipe.setdefault(key, []).append((given, food, accepted))
            if context and (given > learned_until or not accepted):
                said.unlearned[food, accepted] += 1
                said.unlearned_acceptances += accepted
            if accepted:
                said.names[food] = name.casefold()
        least = max(_HABIT_COUNT, _HABIT_SHARE * said.accepted_elsewhere.total())
        said.habits = frozenset(food for food, n in said.accepted_elsewhere.items() if n - rejected[food] >= least)
        return said
