"""Turns options into suggestions: why each is offered, how much of it to use, and which stored recipes bear it out."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from embed.common.arrays import best
from kg.core import Flow, Food, Ingredient
from kg.foods.knowledge import Knowledge
from kg.foods.nutrients import FoodNutrients
from kg.lexicon.loading import Actions, States
from kg.quantities.writing import plural
from kg.substitute.amounts import SwapAmount, SwapAmounts, scaled
from kg.substitute.answers import CitedRecipe, SuggestedFood, Suggestion
from kg.substitute.confidence import Kinships
from kg.substitute.goals import NutrientGoal
from kg.substitute.model import Model
from kg.substitute.options import Option, SuggestionSource, SwapContext
from kg.substitute.rules import Match
from kg.workspace.recipe_vectors import IndexEntry, embedded_flow, recipe_index
from kg.workspace.workspace import Workspace

Nutrients = dict[str, float]

_MOSTLY_EDIBLE = 0.75
_BY_METHOD = {
    **dict.fromkeys(("eatpim", "eatpim-calculated"), "keeps the dish's vector close to the original's"),
    "slot": "is often found at such a place in a flow",
}
_NEAREST, _LEAST_COSINE = 60, 0.4
"""Which recipes count as like one."""
_MOST_CITED = 3
_SHARE_FACTOR = 3
"""Two shares of a dish's weight agree while neither is this many times the other."""


class Explainer:
    """Writes suggestions. Every reason is a fact of the lexicon, the corpus, the flow or the feedback."""

    def __init__(self, kinships: Kinships, knowledge: Knowledge) -> None:
        self._kinships, self._lexicon, self._foods = kinships, knowledge.lexicon, knowledge.foods
        self._amounts = knowledge.lexicon.view(SwapAmounts)

    def suggestion(
        self, context: SwapContext, method: str, goal: NutrientGoal | None, option: Option, cited: Sequence[CitedRecipe]
    ) -> Suggestion:
        """Return an option with its reasons, amounts and tip."""
        amounts = self.amounts(option, context, context.ingredient)
        words = [each and each.words(context.metric) for each in amounts]
        are_many = (each and not each.unit and each.ends[-1] > 1 for each in amounts)
        foods = (plural(part.name) if many else part.name for part, many in zip(option.parts, are_many, strict=True))
        names = (" ".join(filter(None, pair)) for pair in zip(words, foods, strict=True))
        change = self.nutrients(option, context) if goal else None
        why = (*self._reasons(option, context, method), goal.change(*change) if goal and change else "")
        check_label = any(part.claims for part in option.parts)
        note = option.match.rule.note if option.match and option.match.fit != "unsuited" else ""
        return Suggestion(
            name=option.name,
            foods=option.foods,
            score=round(option.score, 9 if method.startswith("eatpim") else 4),
            confidence=option.confidence,
            why=tuple(filter(None, why)) or ("recipes use the two alike",),
            amount=" + ".join(names) if any(words) else None,
            tip=f"{note} {'Check the label.' * check_label}".strip() or None,
            parts=tuple(map(SuggestedFood, option.foods, words)),
            source=option.source.label,
            check_label=check_label,
            evidence=tuple(cited),
        )

    def amounts(self, option: Option, context: SwapContext, portion: Ingredient) -> tuple[SwapAmount | None, ...]:
        """Return how much of each part of an option replaces the ingredient, or a `portion` of it."""
        if not option.parts:
            return ()
        own, match = self._amounts.own(portion), option.match
        if option.source == SuggestionSource.OMISSION:
            return (own and scaled(own, (context.job and context.job.least_part) or 1),)
        if option.source == SuggestionSource.FREE_FROM:
            return (own,)
        alike = self.is_alike(option, context)
        found: list[SwapAmount | None] = [None] * len(option.parts)
        if match and match.fit != "unsuited" and match.rule.foods == tuple(part.plain for part in option.parts):
            by_rule = self._amounts.by_rule
            found = [by_rule(entry, food, portion, context.line, alike=alike) for food, entry in match.rule.parts]
        if not found[0] and option.food in context.ingredient.alternatives:
            return (own,)
        if not found[0] and option.confidence != "low":
            found[0] = self._amounts.estimate(portion, option.parts[0].plain, alike=alike)
        is_meat = not context.uses.kinds.of_food(option.foods[0]).isdisjoint(("meat", "seafood"))
        if found[0] and not is_meat and (share := self._boneless_share(context)) < 1:
            found[0] = scaled(found[0], share)._replace(estimated=True)
        return tuple(found)

    def _boneless_share(self, context: SwapContext) -> float:
        """Return the part of a piece of meat or fish that is not bone or shell; 1 for any other food."""
        food, kinds = context.ingredient.food, context.uses.kinds.of_food(context.ingredient.food)
        if kinds.isdisjoint(("meat", "seafood")) or not kinds.isdisjoint(("ground_meat", "cured_meat", "sausage")):
            return 1
        share = self._lexicon.view(FoodNutrients).edible_share(food, context.line)
        return share if share < _MOSTLY_EDIBLE else 1

    def is_alike(self, option: Option, context: SwapContext) -> bool:
        """Return True if an option is one food that is bought and prepared as the ingredient is."""
        return len(option.parts) == 1 and self._kinships(context.ingredient.food, option.parts[0].plain).close

    def nutrients(self, option: Option, context: SwapContext) -> tuple[Nutrients, Nutrients] | None:
        """Return the nutrients of the ingredient and of what replaces it, or None if either is unknown."""
        table, ingredient = self._lexicon.view(FoodNutrients), context.ingredient
        before = table.of(ingredient.food, ingredient.grams, context.line) if ingredient.grams else None
        after: Nutrients = {}
        for food, amount in zip(option.foods, self.amounts(option, context, ingredient), strict=True):
            grams = amount and self._amounts.grams(food, amount)
            if amount and amount.unchanged and self.is_alike(option, context):
                grams = ingredient.grams
            if not grams or (found := table.of(food, grams)) is None:
                return None
            after = {key: after.get(key, 0) + value for key, value in found.items()}
        return (before, after) if before else None

    def _reasons(self, option: Option, context: SwapContext, method: str) -> Iterator[str]:
        ingredient, job = context.ingredient, context.job
        yield self._feedback(option.food, context)
        if option.source == SuggestionSource.OMISSION:
            yield "the recipe makes it optional" if ingredient.optional or not job else f"here it only {job.label}"
            return
        if option.source == SuggestionSource.FREE_FROM:
            yield f"the same product, labelled {' and '.join(option.parts[0].claims)}"
            yield option.doubt
            return
        yield "the recipe itself offers it" * (option.food in ingredient.alternatives)
        yield _BY_METHOD.get(method, "")
        yield self._rule(option.match, context) if option.match and option.confidence != "low" else ""
        if len(option.parts) == 1:
            kinship = self._kinships(ingredient.food, option.parts[0].plain)
            yield kinship.words
            yield f"offered by {kinship.offers:,} recipe{'s' * (kinship.offers > 1)}" if kinship.offers else ""
            yield "already in the recipe" * (option.food in context.uses.foods)
        yield option.doubt

    def _feedback(self, food: Food, context: SwapContext) -> str:
        if verdict := context.feedback.verdict(food, self._foods.base(food)):
            return f"you {'accepted' if verdict[1] else 'rejected'} it{' in this recipe' * (verdict[0] == 'here')}"
        count = context.feedback.accepted_elsewhere.get(food, 0)
        return f"you accepted it in {count:,} other recipe{'s' * (count > 1)}" if count else ""

    def _rule(self, match: Match, context: SwapContext) -> str:
        if context.job and context.job.key in match.rule.jobs:
            return f"a known swap where it {context.job.label}"
        if match.fit != "suits" or not match.action:
            return "a known swap" if match.fit == "general" else "a known swap for some uses"
        actions = self._lexicon.view(Actions)
        if state := actions.state(match.action):
            return f"a known swap where it is {self._lexicon.view(States).label(state)}"
        return f"a known swap for the step '{actions.label(match.action)}'"


class _Leaf(NamedTuple):
    """One of an entry's `places`."""

    food: str
    first: str
    meeting: str
    share: str


class EvidenceFinder:
    """Finds the stored recipes that bear a swap out. The store is first read when a recipe is asked about."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self._workspace, self._model, self._foods = workspace, model.flow, workspace.knowledge.foods
        self._index = cache(lambda: recipe_index(workspace, model.flow) if workspace.exists else None)
        self._family = cache(lambda key: self._foods.base(self._foods.by_key(key) or Food(key, "")).key)
        self._flow: Flow | None = None
        self._places: list[_Leaf] = []
        self._having: dict[str, list[IndexEntry]] = {}
        """The recipes that are like the last flow, nearest first, under each of their foods' families."""

    def cited(self, flow: Flow, ingredient: Ingredient, foods: Sequence[Food]) -> tuple[CitedRecipe, ...]:
        """Return the nearest recipes that have all of some foods where this one has the ingredient, and not that."""
        if flow is not self._flow:
            self._find_neighbours(flow)
        if not foods or not (having := self._having.get(self._family(foods[0].key))):
            return ()
        place = self._places[flow.ingredients.index(ingredient)]
        found = (entry for entry in having if self._shows(entry, place, foods))
        return tuple(CitedRecipe(entry.id, entry.title) for entry in islice(found, _MOST_CITED))

    def _find_neighbours(self, flow: Flow) -> None:
        self._flow, self._having = flow, {}
        if (index := self._index()) and index.entries:
            vector, asked = embedded_flow(self._workspace, self._model, flow)
            self._places, scores = _leaves(asked), index.vectors @ vector
            for entry in (index.entries[row] for row in best(scores, _NEAREST) if scores[row] >= _LEAST_COSINE):
                for family in set(map(self._family, entry.foods.split())):
                    self._having.setdefault(family, []).append(entry)

    def _shows(self, entry: IndexEntry, place: _Leaf, foods: Sequence[Food]) -> bool:
        """A variant stands for its food, unless the swap is between two variants. Only the main food has the share."""
        same = str if self._family(main := foods[0].key) == self._family(place.food) else self._family
        there = [leaf for leaf in _leaves(entry) if leaf.first == place.first or leaf.meeting == place.meeting]
        keys = {same(leaf.food) for leaf in there}
        shares = (sorted(map(float, (leaf.share, place.share))) for leaf in there if same(leaf.food) == same(main))
        has_share = any(not low or high < _SHARE_FACTOR * low for low, high in shares)
        return has_share and same(place.food) not in keys and keys.issuperset(same(food.key) for food in foods)


def _leaves(entry: IndexEntry) -> list[_Leaf]:
    return [_Leaf(*place.split(":")) for place in entry.places.split()]
