"""How near a substitute is to the ingredient, and how sure the suggestion is.

High: it does the job, and the dish stays much the same. Medium: it works, with a difference that a cook will notice
or a doubt that can be named. Low: a guess, or known not to work here.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from embed.rank.scorer import SwapTable
from kg.core import Food
from kg.foods.names import Foods
from kg.substitute.amounts import SwapAmounts
from kg.substitute.answers import CONFIDENCES, Confidence
from kg.substitute.options import FLESH, Option, SuggestionSource, SwapContext
from kg.substitute.rules import Match

_LIKELY = 0.0
"""The merit from which most of the model's substitutes work."""
_OFTEN = 20
"""A food that so many recipes offer needs no kinship."""

Limit = tuple[Confidence, str]
"""The most that the confidence may be, and why."""


class Kinship(NamedTuple):
    """What one food has to do with another."""

    close: bool = False
    """They are forms of one food, or have the same parent."""
    words: str = ""
    """The relation for a cook, such as "also a kind of nut"; empty if there is none."""
    offers: int = 0
    """How many recipes offer a choice between their families."""

    @property
    def is_related(self) -> bool:
        """Whether the lexicon, or many authors, connect the two."""
        return bool(self.words) or self.offers >= _OFTEN


Kinships = Callable[[Food, Food], Kinship]


def kinship_of(foods: Foods, offered: SwapTable, food: Food, other: Food) -> Kinship:
    if food.domain:
        return Kinship()
    ours, theirs = foods.base(foods.nearest(food) or food), foods.base(foods.nearest(other) or other)
    above, their_above = foods.ancestors(ours), foods.ancestors(theirs)
    counts = offered.between_families
    offers = counts[ours.key, theirs.key] + counts[theirs.key, ours.key] if ours != theirs else 0
    if ours == theirs:
        return Kinship(True, f"another form of {ours.name}", offers)
    if ours in their_above:
        return Kinship(True, f"a kind of {ours.name}", offers)
    if theirs in above:
        return Kinship(True, f"{food.name} is a kind of it", offers)
    # Vegan cheese is no cheese in the lexicon, but its name says what it stands for.
    imitates = any(other.name.endswith(f" {kind.name}") for kind in (ours, *above))
    if group := next((group for group in above[:2] if group in their_above[:3]), None):
        return Kinship(imitates or above[0] in their_above[:2], f"also a kind of {group.name}", offers)
    roles = sorted(foods.roles(food) & foods.roles(other))
    return Kinship(imitates, f"has the same role ({', '.join(roles)})" if roles else "", offers)


class ConfidenceJudge:
    """Sets the confidence of options: it is the lowest of the limits that apply."""

    def __init__(self, kinships: Kinships, amounts: SwapAmounts) -> None:
        self._kinships, self._amounts = kinships, amounts

    def assess(self, option: Option, context: SwapContext, *, scored: bool = True) -> Option:
        """Fill in an option's confidence and doubt. `scored` says that its score is a merit."""
        limits = self._limits(option, context, scored)
        option.confidence, option.doubt = max(limits, key=lambda each: CONFIDENCES.index(each[0]), default=("high", ""))
        return option

    def _limits(self, option: Option, context: SwapContext, scored: bool) -> Iterator[Limit]:
        ingredient = context.ingredient
        if option.source == SuggestionSource.REJECTED:
            yield "low", ""
        if option.source <= SuggestionSource.ACCEPTED or option.food in ingredient.alternatives:
            return
        if option.source == SuggestionSource.OMISSION:
            yield "high" if ingredient.optional else "medium", ""
            return
        if option.source == SuggestionSource.FREE_FROM:
            yield from self._of_product(option, context)
            return
        kinship = self._kinships(ingredient.food, option.parts[0].plain) if option.parts else Kinship()
        if option.match:
            yield from self._of_rule(option.match, kinship, context)
            yield from self._of_count(option.match, context)
        elif option.source == SuggestionSource.HABIT:
            yield "medium", ""
        else:
            yield self._of_guess(option, kinship, context, scored)
        yield from self._of_dish(option, kinship, context)

    def _of_product(self, option: Option, context: SwapContext) -> Iterator[Limit]:
        job = context.job
        if job and (job.needs or "protein" in context.uses.kinds.foods.roles(context.ingredient.food)):
            yield "medium", "brands differ in how well they do this"
        elif "dairy_product" in context.uses.kinds.of_food(option.parts[0].plain):
            yield "medium", "brands differ in taste and texture"

    def _of_rule(self, match: Match, kinship: Kinship, context: SwapContext) -> Iterator[Limit]:
        rule, job = match.rule, context.job
        names_the_job = context.ingredient.job in rule.jobs
        if match.fit == "unsuited":
            yield "low", f"does not work where it {job.label}" if job else "known to work only in other kinds of dish"
        elif job and job.needs and not names_the_job and (rule.jobs or not kinship.close):
            yield "low", f"not known to work here, where {job.needs}"
        elif match.fit == "unsure":
            is_for_another_job = rule.jobs and not names_the_job
            yield "low" if is_for_another_job else "medium", "the steps do not show whether it suits this use"
        if rule.confidence:
            yield rule.confidence, ""
        elif not names_the_job and ((job and job.needs) or not kinship.close):
            yield "medium", ""
        if not context.uses.kinds.foods.known(context.ingredient.food):
            yield "medium", f"the rule is not for {context.ingredient.food.name} itself"

    def _of_count(self, match: Match, context: SwapContext) -> Iterator[Limit]:
        """Hold the rule's limits against all of the food in one mixture, whichever lines it comes from."""
        rule, uses, ingredient = match.rule, context.uses, context.ingredient
        if not (rule.most_count or rule.best_count):
            return
        same = uses.members(uses.mixture(ingredient) & uses.of_kinds(frozenset([ingredient.food.key])))
        alike = (each for each in (ingredient, *same) if (each.food, each.job) == (ingredient.food, ingredient.job))
        count = sum(self._amounts.count(each, uses.flow.recipe.ingredients[each.line]) for each in alike)
        if rule.most_count and count > rule.most_count:
            yield "low", f"it replaces {rule.most_count:g} at most, and there are {count:g}"
        elif rule.best_count and count > rule.best_count:
            yield "medium", f"it is best for up to {rule.best_count:g}, and there are {count:g}"

    def _of_guess(self, option: Option, kinship: Kinship, context: SwapContext, scored: bool) -> Limit:
        """Trust the model only as far as authors and the lexicon bear it out, and never with a demanding job."""
        job = context.job
        if job and job.needs and (not kinship.close or any(match.rule.jobs for match in context.matches)):
            return "low", f"not known to work here, where {job.needs}"
        if any(match.rule.food == option.food and match.rule.jobs for match in context.matches):
            return "low", "known to work only with something else, or in another job"
        is_likely = kinship.is_related and (option.score > _LIKELY if scored else kinship.offers > 1)
        return "medium" if is_likely or context.feedback.accepted_elsewhere[option.food] else "low", ""

    def _of_dish(self, option: Option, kinship: Kinship, context: SwapContext) -> Iterator[Limit]:
        uses, food = context.uses, context.ingredient.food
        savory = uses.kinds.shown_by.get("savory", frozenset())
        kinds = uses.kinds.of_food(option.parts[0].plain) if option.parts else frozenset()
        if savory & kinds and savory.isdisjoint(uses.kinds.of_food(food)) and uses.taste == "sweet":
            yield "low", "it is savory, and the dish is sweet"
        if FLESH & kinds and not uses.of_kinds(FLESH):
            yield "medium", "it brings meat or fish into a dish that has none"
        if uses.is_in_title(food) and not kinship.words.startswith(("another form", "a kind of")):
            yield "medium", f"the dish is named for its {uses.kinds.foods.base(food).name}"
