"""Chooses all the swaps of a recipe together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product

from kg.core import Flow, Food, Ingredient
from kg.diets import Avoid
from kg.flow.editing import FlowText
from kg.flow.jobs import Jobs, UseConditions
from kg.flow.nutrition import Nutrition
from kg.lexicon.loading import Entry
from kg.substitute.adapt.steps import StepRewriter
from kg.substitute.adapt.swaps import NewFood, PlannedSwap, applies
from kg.substitute.adapt.targets import with_unlisted
from kg.substitute.amounts import SwapAmount
from kg.substitute.answers import CONFIDENCES
from kg.substitute.free_from import LabelledFood
from kg.substitute.goals import NutrientGoal
from kg.substitute.options import IngredientFeedback, Option, SuggestionSource, SwapContext
from kg.substitute.ranking import SubstitutionSession
from kg.substitute.rules import SwapRules
from kg.vocabulary import CG

_MOST_OPTIONS = 24
_LEAST_LIQUID_LEFT = 0.5
_WORTH_IT_FOR_A_BOUND = 0.2
"""To reach a stated figure, a swap is worth making at this share of the change that "less" or "more" asks for."""
_MARGIN = 0.03
"""New amounts are rounded to what a cook can measure, so the plan aims a little past each bound."""
_FURTHER_CUTS = (0.5, 0.25)
"""Shares of what "use less" leaves of a seasoning. With a figure to reach, taste gives way."""


class SwapPlan:
    """The swaps for one flow, by the id of what each replaces, and the reasons for those that cannot be made.

    `avoid` is what has to go. What comes in is clear of all that `session` avoids, which may be more.
    """

    def __init__(
        self, session: SubstitutionSession, avoid: Avoid, flow: Flow, stored_id: str | None, figures: Nutrition
    ) -> None:
        self._session, self._ranker, self._lexicon = session, session.ranker, session.ranker.knowledge.lexicon
        self._avoid, goal = avoid, session.goal
        scale = _WORTH_IT_FOR_A_BOUND if goal and goal.bounds else 1
        self._whole = {key: (amount or 0) * scale for key, amount in figures.total.items()}
        choices = (span for span in flow.spans if span.part == "line" and span.sense == "choice")
        self._offering = {span.index for span in choices if span.food and not self.is_clear(span.food)}
        self.swaps, self.refusals, self.notes = dict[str, PlannedSwap](), dict[str, str](), list[str]()
        flow = with_unlisted(flow, self._wanted(flow), self._is_left_alone, self._lexicon)
        self.uses, wanted = FlowText(flow, self._lexicon), self._wanted(flow)
        self.steps = StepRewriter(self.uses, {each.id for each in wanted})
        ranked = session.ranked(flow, wanted, stored_id)
        workable = list(filter(None, (self._workable(context, options) for context, options in ranked)))
        self._choose(each for each in workable if not (goal and goal.bounds) or self._must_change(each[0].ingredient))
        if goal and goal.bounds:
            self._reach(goal, figures, chain.from_iterable(workable))
        for swap, entry in list(self._upset_balances()):
            self._balance(swap, entry)
        self.swaps = {each.id: self.swaps[each.id] for each in flow.ingredients if each.id in self.swaps}
        if self.swaps.keys() != {each.id for each in wanted}:
            self.steps = StepRewriter(self.uses, self.swaps.keys())

    def verdict(self, food: Food) -> str:
        """Return the verdict on a food for what has to go."""
        return self._ranker.diets.food_verdict(food, self._avoid).verdict if self._avoid else "clear"

    def is_clear(self, food: Food) -> bool:
        return self.verdict(food) == "clear"

    def _must_change(self, ingredient: Ingredient) -> bool:
        foods = (ingredient.food, *ingredient.alternatives, *ingredient.also_names)
        return ingredient.line in self._offering or not all(map(self.is_clear, foods))

    def _wanted(self, flow: Flow) -> list[Ingredient]:
        """Return what may be swapped. A line that leads to another recipe is judged by that, and keeps its link."""
        linked, goal = {link.line for link in flow.recipe.sub_recipes}, self._session.goal
        unlinked = (each for each in flow.ingredients if each.line not in linked)
        return [each for each in unlinked if (goal and each.grams) or self._must_change(each)]

    def _is_left_alone(self, food: Food) -> bool:
        """Return True for a food of the steps that is clear, or is too vague a word to ask for a product."""
        verdict = self.verdict(food)
        return verdict == "clear" or (verdict == "unknown" and not self._ranker.free_from.cleared(food))

    def _workable(self, context: SwapContext, ranked: Iterable[Option]) -> list[PlannedSwap]:
        """Return the swaps that would do for one ingredient, best first, or note why there is none."""
        ingredient = context.ingredient
        verdict = self.verdict(ingredient.food)
        if verdict == "clear" and self._must_change(ingredient):
            # In "oil or butter", only the choice has to go.
            return [self._same_food(context)] if all(map(self.is_clear, ingredient.also_names)) else []
        options = sorted(islice(ranked, _MOST_OPTIONS), key=partial(self._preference, context))
        found, objection, must_go = [], None, verdict == "conflict"
        for option in options:
            alike = option.source == SuggestionSource.FREE_FROM or self._ranker.explainer.is_alike(option, context)
            swap = PlannedSwap(context, option, partial(self._amounts, context, option), alike=alike, remakes=must_go)
            swap.others = [each for each in options if each is not option]
            if self._is_sound(swap, verdict):
                if why := self.steps.objection(swap):
                    name = option.name.capitalize() if swap.main else "Leaving it out"
                    objection = objection or f"{name} will not do: {why}."
                else:
                    found.append(swap)
        if not found and must_go:
            suiting = (each for each in options if each.match and each.match.fit == "suits")
            doubts = (f"{each.name.capitalize()}: {each.doubt}." for each in suiting if each.doubt)
            self.refusals[ingredient.id] = f"{self._session.refusal(context)} {objection or next(doubts, '')}".strip()
        return found

    def _preference(self, context: SwapContext, option: Option) -> tuple[int, ...]:
        """Put first the user's word, the line's own "or", a real food of the kind, then the rules in their order."""
        if self._ranker.has_pantry:
            return (option.source > SuggestionSource.ACCEPTED,)
        rules = self._lexicon.view(SwapRules).for_food(context.ingredient.food)
        return (
            option.source > SuggestionSource.ACCEPTED,
            option.source != SuggestionSource.RECIPE,
            not self._is_plain_kind(option, context),
            option.source,
            CONFIDENCES.index(option.confidence),
            sum(len(part.claims) for part in option.parts),
            not self._is_closest(option, context),
            rules.index(option.match.rule) if option.match and option.match.rule in rules else len(rules),
        )

    def _is_closest(self, option: Option, context: SwapContext) -> bool:
        """Return True for what is made to stand in for the food, or is an oil that can be measured."""
        is_oil = "oil" in context.uses.kinds.of_food(option.food) and option.food.key != "cooking_spray"
        return is_oil or self._ranker.knowledge.foods.is_imitation(option.food)

    def _is_plain_kind(self, option: Option, context: SwapContext) -> bool:
        """Return True for sunflower oil in the place of "oil", which no shop sells as "soy-free nut-free oil"."""
        kinds, old = context.uses.kinds, context.ingredient.food
        if option.source != SuggestionSource.RULE or len(option.parts) != 1 or option.parts[0].claims:
            return False
        new = kinds.of_food(option.food)
        is_narrower = old.key in new and self._ranker.candidates.is_vague(old)
        return self.verdict(old) == "unknown" and (is_narrower or "oil" in new & kinds.of_food(old))

    def _is_sound(self, swap: PlannedSwap, verdict: str) -> bool:
        """Return True if a swap may be made with nobody there to pick from a list."""
        option, context = swap.option, swap.context
        if option.confidence == "low":
            return False
        if verdict == "clear":
            is_curated = option.source < SuggestionSource.MODEL and bool(option.parts or context.ingredient.optional)
            return is_curated and self._session.serves_goal(option, context, self._whole)
        has_rules = any(match.rule.jobs or match.fit == "general" for match in context.matches)
        if option.source == SuggestionSource.MODEL and not self._ranker.has_pantry and (has_rules or not swap.alike):
            return False
        # A food that may well be fine is changed only for a sure form of itself, or for the author's other choice.
        is_known = self._ranker.knowledge.foods.known(context.ingredient.food)
        is_sure = option.source in (SuggestionSource.FREE_FROM, SuggestionSource.RECIPE)
        is_sure |= option.source <= SuggestionSource.ACCEPTED
        return swap.remakes or is_sure or (is_known and swap.alike and option.match is not None)

    def _amounts(self, context: SwapContext, option: Option, portion: Ingredient) -> list[SwapAmount | None]:
        amounts = zip(option.foods, self._ranker.explainer.amounts(option, context, portion), strict=True)
        return [amount and self._poured(food, amount) for food, amount in amounts]

    def _poured(self, food: Food, amount: SwapAmount) -> SwapAmount:
        """Give oil in spoons, where the line weighs butter."""
        if amount.unchanged or not (amount.unit and amount.unit.grams) or "oil" not in self.uses.kinds.of_food(food):
            return amount
        weights, spoon = self.uses.weights, self.uses.units.get("teaspoon")
        ends = tuple(weights.convert(food, end, amount.unit.key, "teaspoon") or 0 for end in amount.ends)
        return SwapAmount(ends, spoon, estimated=True) if all(ends) else amount

    def _same_food(self, context: SwapContext) -> PlannedSwap:
        food, amounts = context.ingredient.food, self._ranker.amounts
        option = Option(food.name, food, (LabelledFood.bare(food),), 0.0, SuggestionSource.RECIPE, confidence="high")
        return PlannedSwap(context, option, lambda portion: [amounts.own(portion)], alike=True, remakes=False)

    def _choose(self, workable: Iterable[list[PlannedSwap]]) -> None:
        """Make one choice for all lines of a food if one serves them all as well, and else one for each of its jobs."""
        foods, families = self._ranker.knowledge.foods, defaultdict[Food, list[list[PlannedSwap]]](list)
        for swaps in workable:
            if swaps[0].option.source <= SuggestionSource.ACCEPTED or swaps[0].keeps_food:
                self.swaps[swaps[0].ingredient.id] = swaps[0]
            else:
                families[foods.base(swaps[0].ingredient.food)].append(swaps)
        for family in families.values():
            jobs = defaultdict[str | None, list[list[PlannedSwap]]](list)
            for swaps in family:
                jobs[swaps[0].ingredient.job].append(swaps)
            by_job = (swap for job in jobs.values() for swap in _common(job, as_sure=False) or (s[0] for s in job))
            self.swaps |= {swap.ingredient.id: swap for swap in _common(family, as_sure=True) or by_job}

    def _reach(self, goal: NutrientGoal, figures: Nutrition, possible: Iterable[PlannedSwap]) -> None:
        """Add the swap that helps most, until a serving is within the bounds or none helps."""
        eaten = {each.id: (each.eaten_grams or 0) / each.grams for each in figures.ingredients if each.grams}

        def change(swap: PlannedSwap, share: float = 1) -> dict[str, float]:
            before, after = self._ranker.explainer.nutrients(swap.option, swap.context) or ({}, {})
            part = eaten.get(swap.ingredient.id, 0) / (figures.servings or 1)
            return {key: ((after.get(key) or 0) * share - (before.get(key) or 0)) * part for key in goal.keys}

        def plus(*changes: dict[str, float]) -> dict[str, float]:
            return {key: serving[key] + sum(each[key] for each in changes) for key in serving}

        serving: dict[str, float] = {key: (figures.per_serving or {}).get(key) or 0 for key in goal.keys}
        if not figures.per_serving or not (self.swaps or goal.gap(serving)):
            return
        serving, left = plus(*map(change, self.swaps.values())), []
        for swap in sorted(possible, key=lambda swap: not swap.keeps_food):
            shares = (1, *_FURTHER_CUTS) if swap.is_less and swap.ingredient.job == "seasons" else (1,)
            left += [(swap.with_less(share), change(swap, share)) for share in shares]
        while left := [pair for pair in left if pair[0].ingredient.id not in self.swaps]:
            swap, best = min(left, key=lambda pair: goal.gap(plus(pair[1]), _MARGIN))
            if goal.gap(plus(best), _MARGIN) >= goal.gap(serving, _MARGIN):
                return
            self.swaps[swap.ingredient.id], serving = swap, plus(best)

    def _upset_balances(self) -> Iterator[tuple[PlannedSwap, Entry]]:
        """Yield each swap with a balance that it upsets, judged after all swaps. A mixture gets each addition once."""
        uses, kinds = self.uses, dict[str, frozenset[str]]()
        for node, swap in self.swaps.items():
            foods = filter(None, (swap.stand_in, *(part.plain for part in swap.option.parts[1:])))
            kinds[node] = frozenset[str]().union(*map(uses.kinds.of_food, foods))
        after, mended = uses.with_foods(kinds), defaultdict[tuple[str, ...], int](int)
        for swap, entry in product(self.swaps.values(), self._lexicon.of_type(CG.Balance)):
            old, bit, added = swap.ingredient, uses.inside[swap.ingredient.id], tuple(entry.keys(CG.swapIn))
            if not mended[added] & bit and applies(entry, old.food, old.job, swap.stand_in, uses.kinds):
                portions = (each._replace(mixture=each.mixture | bit) for each in uses.portions(old))
                if any(map(partial(UseConditions(entry).hold, after, old), portions)):
                    mended[added] |= bit | uses.mixture(old)
                    yield swap, entry

    def _balance(self, swap: PlannedSwap, entry: Entry) -> None:
        """Keep acid, lift, fat and liquid in balance, as an entry of `ontology/swaps/balance.ttl` says."""
        uses, amounts, old = self.uses, self._ranker.amounts, swap.ingredient
        because = entry.value(CG.because) or "the balance of the mixture has changed"
        if not (liquids := frozenset(entry.keys(CG.takesFrom))):
            food = self._lexicon.view(SwapRules).part(entry.iri).food
            amount = amounts.by_rule(entry, food, old, swap.context.line, alike=False)
            if added := self._ranker.free_from.cleared(food):
                swap.additions.append(NewFood(added, amount and amount._replace(estimated=True), swap.context, None))
            self.notes.append(f"Added {added.name}: {because}." if added else f"Mind that {because}.")
            return
        mixed_with = uses.members(uses.mixture(old) & uses.of_kinds(liquids))
        liquid = max(mixed_with, key=lambda each: each.grams or 0, default=None)
        amount = amounts.by_rule(entry, liquid.food, old, swap.context.line, alike=False) if liquid else None
        if liquid and liquid.grams and amount and (grams := amounts.grams(liquid.food, amount)):
            job = self._lexicon.view(Jobs).get(liquid.job)
            context = SwapContext(uses, liquid, job, [], IngredientFeedback(), swap.context.metric)
            whole = self.swaps.get(liquid.id) or self._same_food(context)
            self.swaps[liquid.id] = whole.with_less(max(1 - grams / liquid.grams, _LEAST_LIQUID_LEFT))
            self.notes.append(f"Reduced the liquid: {because}.")


def _common(lines: Sequence[Sequence[PlannedSwap]], *, as_sure: bool) -> list[PlannedSwap]:
    """Return for each line the swap that all of them have and that they rank highest, or nothing if there is none."""
    places = []
    for swaps in lines:
        sure = CONFIDENCES[: CONFIDENCES.index(swaps[0].option.confidence) + 1] if as_sure else CONFIDENCES
        places.append({s.option.name: (n, s) for n, s in enumerate(s for s in swaps if s.option.confidence in sure)})
    shared = [name for name in places[0] if all(name in each for each in places)]
    name = min(shared, key=lambda name: sum(each[name][0] for each in places), default=None)
    return [each[name][1] for each in places] if name else []
