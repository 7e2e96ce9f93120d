"""What overrules the networks: curated rules that fit the flow or do not, the recipe's own word, and the user's."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.substitute.feedback import Opinion
from kg.substitute.rules import Match

Scope = Literal["here", "general"]

FIT_BONUS = {"suits": 2.0, "general": 0.0, "unsure": 0.0, "unsuited": -4.0}
"""Authors offer margarine for butter whatever is done with it, so their lines teach too little about the flow."""
TRUST = {"suits": 3.5, "general": 3.0}
"""Without a pantry the question is what works, not what people tend to name, and there a rule knows best."""
RULE_FLOOR = -3.5
"""Few authors offer tofu for an egg, which is no reason to doubt the rule."""
OFFERED_BY_THE_RECIPE = 10.0
PINNED = {"general": 12.0, "here": 14.0}
VOUCHED = OFFERED_BY_THE_RECIPE - 1
"""Only the recipe's or the user's word lifts a score above this."""
REJECTED = -100.0
UNLISTED = -7.0
"""The score of something that no network scored, being on no shortlist."""


@dataclass(slots=True)
class Option:
    """A candidate on its way to being a suggestion."""

    name: str
    food: Food
    score: float
    match: Match | None = None

    @property
    def foods(self) -> tuple[Food, ...]:
        """All that the cook needs for it."""
        return self.match.rule.foods if self.match and len(self.match.rule.parts) > 1 else (self.food,)


@dataclass
class Views:
    """What the user has said about replacing one ingredient."""

    verdicts: dict[Food, tuple[Scope, bool]] = field(default_factory=dict)
    """The last word on a substitute. One about this recipe beats one in general."""
    names: dict[Food, str] = field(default_factory=dict)
    accepted_elsewhere: Counter[Food] = field(default_factory=Counter)
    unlearned: Counter[tuple[Food, bool]] = field(default_factory=Counter)
    """Verdicts from other recipes that the model has not been trained on."""


class Opinions:
    """The feedback on replacing one food, sorted out once for all recipes."""

    def __init__(self, opinions: Iterable[Opinion], learned_until: str, foods: Foods) -> None:
        self._anywhere = views = Views()
        self._by_recipe: dict[str, list[tuple[str, Food, bool]]] = {}
        for opinion in opinions:
            food = foods.food(opinion.name)
            if not opinion.context:
                views.verdicts[food] = "general", opinion.accepted
            for key in filter(None, (opinion.context, opinion.stored_id)):
                self._by_recipe.setdefault(key, []).append((opinion.given, food, opinion.accepted))
            if opinion.context and opinion.accepted:
                views.accepted_elsewhere[food] += 1
            if opinion.context and opinion.given > learned_until:
                views.unlearned[food, opinion.accepted] += 1
            if opinion.accepted:
                views.names[food] = opinion.name.casefold()

    def in_recipe(self, *keys: str | None) -> Views:
        """As it applies to the recipe with this context key and stored id."""
        here = sorted(said for key in keys if key for said in self._by_recipe.get(key, ()))
        if not here:
            return self._anywhere
        views = self._anywhere
        verdicts = dict(views.verdicts)
        for _, food, accepted in here:
            verdicts[food] = "here", accepted
        return Views(verdicts, views.names, views.accepted_elsewhere, views.unlearned)


class Overrides:
    """The changes to the scores of one ingredient's candidates."""

    def __init__(self, ingredient: Ingredient, matches: Sequence[Match], views: Views, foods: Foods) -> None:
        self.ingredient, self.matches, self.views, self._foods = ingredient, matches, views, foods
        self.rules: dict[str, Match] = {}
        """The best fitting rule of one part for each food's key."""
        for match in matches:
            if len(match.rule.parts) == 1:
                self.rules.setdefault(match.rule.food.key, match)
        self.unsuited = {key: match for key, match in self.rules.items() if match.fit == "unsuited"}
        """These also speak against the food's variants and kinds: what rules out vegetable oil rules out canola."""
        self._places = {match.rule.iri: place for place, match in enumerate(matches)}
        self._unlearned = sum(count for (_, accepted), count in views.unlearned.items() if accepted)
        self.vouched = dict.fromkeys(
            [
                *ingredient.alternatives,
                *(food for food, (_, accepted) in views.verdicts.items() if accepted),
                *(food for food, accepted in views.unlearned if accepted),
            ]
        )
        """Foods that the author or the user put forward. They are ranked even if no shortlist has them."""
        self._has_more = bool(self.vouched or views.verdicts or views.unlearned)

    def verdict(self, food: Food) -> tuple[Scope, bool] | None:
        """The user's last word on a food. Rejecting one rejects its mere variants too."""
        verdicts = self.views.verdicts
        if not verdicts or food in verdicts:
            return verdicts.get(food)
        plain = verdicts.get(self._foods.base(food))
        return plain if plain and not plain[1] else None

    def rescore(self, options: Iterable[Option], trusting: bool) -> None:
        """Turn the networks' scores into final ones. `trusting` puts rules before guesses."""
        for option in options:
            if option.match:
                option.score = self._by_rule(option.score, option.match, trusting)
            if self._has_more:
                option.score = self._by_people(option, trusting)

    def _by_people(self, option: Option, trusting: bool) -> float:
        food, score, views = option.food, option.score, self.views
        if views.unlearned:
            # The share of acceptances elsewhere joins the networks' chance, and soon outweighs it.
            chance = math.exp(min(score, 20)) + _most(trusting) * views.unlearned[food, True] / (self._unlearned + 2)
            score = math.log(chance + 1e-30) - 2 * math.log1p(views.unlearned[food, False])
        if food in self.ingredient.alternatives:
            score = OFFERED_BY_THE_RECIPE + score / 100
        if verdict := self.verdict(food):
            by_name = views.names.get(food) == option.name.casefold()
            score = PINNED[verdict[0]] + by_name / 2 + score / 100 if verdict[1] else REJECTED + score
        return score

    def _by_rule(self, score: float, match: Match, trusting: bool) -> float:
        if trusting and match.fit in TRUST:
            place = self._places[match.rule.iri]
            score = max(score, RULE_FLOOR + (score - RULE_FLOOR) / 10) + TRUST[match.fit] - 0.3 * place
        return score + FIT_BONUS[match.fit]


def _most(trusting: bool) -> float:
    """Twice the highest chance that a candidate can have without feedback."""
    return 2 * math.exp(FIT_BONUS["suits"] + TRUST["suits"] * trusting)
