"""The options for one ingredient, from the model, the rules, the labels, the recipe and the user, and their order."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal, NamedTuple, Self, cast

from embed.common.arrays import Floats, Ints
from kg.core import Food, Ingredient
from kg.flow.jobs import IngredientJob
from kg.flow.uses import FlowUses
from kg.foods.names import Foods
from kg.substitute.answers import Confidence, Source
from kg.substitute.candidates import Candidates
from kg.substitute.feedback import FeedbackVerdict
from kg.substitute.free_from import FreeFrom, LabelledFood
from kg.substitute.rules import Match, listed

LEAVE_OUT, USE_LESS = "leave it out", "use less"
FLESH = frozenset({"meat", "seafood", "animal_fat", "poultry_stock", "meat_stock", "seafood_stock"})
"""The kinds of food that a meatless dish lacks."""
_SURE_BONUS = 1.5
_BONUS = {"suits": 4.0, "general": 3.0, "unsure": 2.0}
"""What a rule adds to the model's score, by how well it fits."""
_PANTRY_BONUS = {"suits": 2.0, "general": 1.0, "unsure": 0.5, "unsuited": -4.0}
"""The same in a pantry, where a rule's veto only moves a name down."""
_BESIDE_FEEDBACK = 0.25
"""The weight of those, once the user's feedback has trained the network."""
_OTHER_NAME = 5.0
"""For a pantry that has the ingredient itself in other words. The model ranks it low, since no author offers that."""
_LABEL_PENALTY = 1.0
"""A real food goes before one that suits only if its label says so."""
_UNSCORED = -1.5
"""The merit of what is no candidate, and the least that a rule's food has: authors seldom offer vegan bacon."""
_OMISSION = 0.0
"""Leaving a minor food out goes after what is likely to work, and before the guesses."""
Scope = Literal["here", "general"]

_HABIT_COUNT, _HABIT_SHARE = 2, 0.2
"""A swap is the user's habit once it has this many acceptances in other recipes, and this share of them all."""
_UNLEARNED_WEIGHT = 15.0
"""About twice the highest chance that a candidate has without feedback, so that acceptances soon outweigh it."""


class SuggestionSource(IntEnum):
    """What speaks for an option, strongest first. Only the user's word and a free-from form go before the score."""

    ACCEPTED_HERE = 1
    ACCEPTED = 2
    HABIT = 3
    FREE_FROM = 4
    RULE = 5
    OMISSION = 6
    RECIPE = 7
    MODEL = 8
    REJECTED = 9

    @property
    def label(self) -> Source:
        """The name that a suggestion gives it."""
        is_users = self <= self.HABIT or self == self.REJECTED
        return cast(Source, "feedback" if is_users else self.name.lower().replace("_", "-"))


@dataclass(slots=True)
class Option:
    """One thing that might replace an ingredient."""

    name: str
    food: Food
    """What feedback on it names. For several parts, it is the food made from their joint name."""
    parts: tuple[LabelledFood, ...]
    score: float
    source: SuggestionSource = SuggestionSource.MODEL
    match: Match | None = None
    confidence: Confidence = "low"
    doubt: str = ""
    """Why the confidence is no higher."""

    @property
    def foods(self) -> tuple[Food, ...]:
        """All that the cook needs for it."""
        return tuple(part.food for part in self.parts)

    def order(self) -> tuple[bool, SuggestionSource, float]:
        """Return its sort key. What is only a guess comes last, whatever its source."""
        sureness = _SURE_BONUS * (self.confidence == "high")
        return self.confidence == "low", min(self.source, SuggestionSource.RULE), -self.score - sureness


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


class SwapContext(NamedTuple):
    """One ingredient that is to be replaced, with all that is known about its place."""

    uses: FlowUses
    ingredient: Ingredient
    job: IngredientJob | None
    matches: list[Match]
    feedback: IngredientFeedback
    metric: bool

    @property
    def line(self) -> str:
        """The ingredient's line, as written."""
        return self.uses.flow.recipe.ingredients[self.ingredient.line]


class OptionGatherer:
    """Lists what might replace one ingredient, each with its source and score."""

    def __init__(self, context: SwapContext, candidates: Candidates, free_from: FreeFrom) -> None:
        self._context, self._candidates, self._free_from = context, candidates, free_from
        self._foods = context.uses.kinds.foods
        self._nothing = self._foods.food(LEAVE_OUT)
        self._rules = {each.rule.food.key: each for each in reversed(context.matches) if len(each.rule.parts) == 1}
        # What rules out vegetable oil also rules out its variants, and canola oil.
        self._unsuited = {key: match for key, match in self._rules.items() if match.fit == "unsuited"}

    def wanted_rows(self) -> list[int]:
        """Return the candidates that a rule, the recipe or the user names. They are scored whatever the shortlist."""
        context = self._context
        ruled = (match.rule.food for match in context.matches if match.fit != "unsuited")
        wanted = {*ruled, *context.ingredient.alternatives, *context.feedback.put_forward()}
        return [row for food in wanted for row in self._candidates.rows.get(food, ())]

    def scored(self, rows: Ints, scores: Floats) -> Iterator[Option]:
        """Yield some candidates under the scores that a model gave them."""
        candidates, rules, unsuited = self._candidates, self._rules, self._unsuited
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            name, food, term = candidates.names[row], candidates.foods[row], candidates.scorer.names[row]
            match = rules.get(term.food) or unsuited.get(term.family) or unsuited.get(term.group)
            yield self._judged(Option(name, food, (LabelledFood(food, (), food),), score, match=match))

    def from_pantry(self, rows: Ints, scores: Floats) -> list[Option]:
        """Return a pantry's names by score, but for those that the user has judged, which go first or last."""
        options, feedback = list(self.scored(rows, scores)), self._context.feedback
        weight, stems = _BESIDE_FEEDBACK if self._candidates.is_taught else 1, self._foods.words.stems
        written = set(stems(self._context.line))
        for option in options:
            if option.food == self._context.ingredient.food and written.isdisjoint(stems(option.name)):
                option.score += weight * _OTHER_NAME
            option.score += weight * _PANTRY_BONUS[option.match.fit] if option.match else 0
            option.score = feedback.rescored(option.food, option.score)

        def order(option: Option) -> tuple[SuggestionSource, bool, float]:
            if option.source <= SuggestionSource.ACCEPTED:
                return option.source, feedback.names.get(option.food) != option.name.casefold(), -option.score
            return max(option.source, SuggestionSource.MODEL), False, -option.score

        return sorted(options, key=order)

    def from_everywhere(self, rows: Ints, scores: Floats, *, may_reduce: bool) -> list[Option]:
        """Return the shortlist, with all that rules, labels, the recipe and the user add to it."""
        options = list(self.scored(rows, scores))
        for food in self._missing(options):
            name = food.name if self._foods.known(food) else self._context.feedback.names.get(food, food.name)
            match = self._rules.get(food.key)
            options.append(self._judged(Option(name, food, (LabelledFood.bare(food),), _UNSCORED, match=match)))
        options += self._from_rules({option.food: option.score for option in options})
        options += map(self._judged, self._without_another_food(may_reduce))
        for option in options:
            if option.match and option.match.fit != "unsuited":
                option.score = max(option.score, _UNSCORED) + _BONUS[option.match.fit]
            option.score -= _LABEL_PENALTY * any(part.claims for part in option.parts)
            option.score = self._context.feedback.rescored(option.food, option.score)
        # Where the model has nothing to say for several rules' foods, they tie, and stay in the rules' order.
        places = {id(match): place for place, match in enumerate(self._context.matches)}
        return sorted(options, key=lambda option: places.get(id(option.match), len(places)))

    def _missing(self, options: Sequence[Option]) -> list[Food]:
        """Return the clear foods that the recipe or the user puts forward, and that the shortlist lacks."""
        context, there = self._context, {option.food for option in options}
        wanted = dict.fromkeys((*context.ingredient.alternatives, *context.feedback.put_forward()))
        cleared = (self._free_from.cleared(food) for food in wanted if food not in there and food != self._nothing)
        mixtures = {self._foods.food(m.rule.name) for m in context.matches if len(m.rule.parts) > 1} if wanted else ()
        return [each.food for each in cleared if each and not each.claims and each.food not in mixtures]

    def _from_rules(self, scores: dict[Food, float]) -> Iterator[Option]:
        for match in self._context.matches:
            rule = match.rule
            if match.fit == "unsuited" or (len(rule.parts) == 1 and rule.food in scores):
                continue
            parts = tuple(filter(None, map(self._free_from.cleared, rule.foods)))
            if len(parts) == len(rule.parts):
                name = listed([part.name for part in parts])
                food = self._foods.food(name) if len(parts) > 1 else parts[0].food
                yield self._judged(Option(name, food, parts, scores.get(rule.food, _UNSCORED), match=match))

    def _without_another_food(self, may_reduce: bool) -> Iterator[Option]:
        """Yield the same product with a free-from label, a smaller amount, and nothing at all, where each will do."""
        ingredient, job, uses = self._context.ingredient, self._context.job, self._context.uses
        if product := self._free_from.product(ingredient):
            yield Option(product.name, product.food, (product,), 0.0, SuggestionSource.FREE_FROM)
        same = self._free_from.cleared(ingredient.food)
        if may_reduce and job and job.least_part and ingredient.amount and same:
            yield Option(USE_LESS, self._foods.food(USE_LESS), (same,), 0.0, SuggestionSource.OMISSION)
        is_minor = job and job.dispensable and not uses.is_in_title(ingredient.food) and not uses.is_bulk(ingredient)
        is_wanted = self._nothing in self._context.feedback.put_forward()
        if (ingredient.optional or is_minor or is_wanted) and len(uses.flow.ingredients) > 1:
            yield Option(LEAVE_OUT, self._nothing, (), _OMISSION, SuggestionSource.OMISSION)

    def _judged(self, option: Option) -> Option:
        """Give an option the best source that it has, or mark it as rejected."""
        feedback, match, is_models = self._context.feedback, option.match, option.source == SuggestionSource.MODEL
        plain = option.parts[0].plain if len(option.parts) == 1 and is_models else option.food
        if feedback.verdicts and (verdict := feedback.verdict(option.food, self._foods.base(plain))):
            accepted = SuggestionSource.ACCEPTED_HERE if verdict[0] == "here" else SuggestionSource.ACCEPTED
            if not verdict[1] or is_models or not option.parts:
                option.source = accepted if verdict[1] else SuggestionSource.REJECTED
        elif is_models:
            if option.food in self._context.ingredient.alternatives:
                option.source = SuggestionSource.RECIPE
            elif option.food in feedback.habits:
                option.source = SuggestionSource.HABIT
            elif match and match.fit != "unsuited":
                option.source = SuggestionSource.RULE
        return option
