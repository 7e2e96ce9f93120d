"""Chooses all the swaps of a recipe together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.flow.jobs import Jobs
from kg.flow.uses import FlowUses
from kg.substitute.adapt.balance import Balancer, reduced
from kg.substitute.adapt.mentions import MentionFinder
from kg.substitute.adapt.steps import StepRewriter
from kg.substitute.adapt.swaps import PlannedSwap
from kg.substitute.amounts import SwapAmount, is_metric
from kg.substitute.answers import CONFIDENCES
from kg.substitute.feedback_index import IngredientFeedback
from kg.substitute.free_from import LabelledFood
from kg.substitute.options import Option, Standing, SwapContext
from kg.substitute.ranking import Asking
from kg.vocabulary import CG

_MOST_OPTIONS = 12


class SwapPlan:
    """The swaps for one flow, by the id of what each replaces, and the reasons for those that cannot be made."""

    def __init__(self, asking: Asking, flow: Flow, stored_id: str | None) -> None:
        self._asking, self._ranker, self._lexicon = asking, asking.ranker, asking.ranker.knowledge.lexicon
        self.uses, self._whole = FlowUses(flow, self._lexicon), dict(flow.nutrition)
        self.swaps: dict[str, PlannedSwap] = {}
        self.refusals: dict[str, str] = {}
        self.notes: list[str] = []
        verdicts = {each.id: self._verdict(each) for each in flow.ingredients}
        wanted = [each for each in flow.ingredients if verdicts[each.id] != "clear" or (asking.goal and each.grams)]
        self.steps = self._rewriter(wanted)
        workable = {
            context.ingredient.id: found
            for context, options in asking.ranked(flow, wanted, stored_id)
            if (found := self._workable(context, list(islice(options, _MOST_OPTIONS)), verdicts[context.ingredient.id]))
        }
        self._choose(workable.values())
        self._balance()
        self.swaps = {each.id: self.swaps[each.id] for each in flow.ingredients if each.id in self.swaps}
        if self.swaps.keys() != {each.id for each in wanted}:
            self.steps = self._rewriter([swap.ingredient for swap in self.swaps.values()])

    def _verdict(self, ingredient: Ingredient) -> str:
        ranker = self._ranker
        return ranker.diets.ingredient_verdict(ingredient, ranker.avoid).verdict if ranker.avoid else "clear"

    def _rewriter(self, wanted: Sequence[Ingredient]) -> StepRewriter:
        finder = MentionFinder(self.uses, wanted, lambda food: self._ranker.is_clear([food]), self._lexicon)
        return StepRewriter(self.uses, list(finder.mentions()) if wanted else [], self._lexicon)

    def _workable(self, context: SwapContext, options: list[Option], verdict: str) -> list[PlannedSwap]:
        """Return the swaps that would do for one ingredient, best first, or note why there is none."""
        ingredient, ranker = context.ingredient, self._ranker
        if verdict != "clear" and ranker.is_clear([ingredient.food]):
            # In "oil or butter", only the choice has to go.
            foods = ranker.knowledge.foods
            is_choice = any(foods.nearest(each) and not ranker.is_clear([each]) for each in ingredient.alternatives)
            return [self._same_food(context)] if is_choice and ranker.is_clear(ingredient.also_names) else []
        must_go = ranker.is_conflict(ingredient.food)
        found, objection = [], None
        for option in sorted(
            options, key=lambda each: (each.standing > Standing.ACCEPTED, each.standing != Standing.RECIPE)
        ):
            swap = self._swap(context, option, options, must_go)
            if self._is_sound(swap, verdict):
                if why := self.steps.objection(swap):
                    objection = objection or f"{option.name.capitalize()} will not do: {why}."
                else:
                    found.append(swap)
        if not found and must_go:
            doubts = (
                f"{each.name.capitalize()}: {each.doubt}."
                for each in options
                if each.doubt and each.match and each.match.fit == "suits"
            )
            self.refusals[ingredient.id] = f"{self._asking.refusal(context)} {objection or next(doubts, '')}".strip()
        return found

    def _is_sound(self, swap: PlannedSwap, verdict: str) -> bool:
        """Return True if a swap may be made with nobody there to pick from a list."""
        option, context = swap.option, swap.context
        if option.confidence == "low":
            return False
        if verdict == "clear":
            is_curated = option.standing < Standing.MODEL and bool(option.parts)
            return is_curated and self._asking.serves_goal(option, context, self._whole)
        has_rules = any(match.rule.jobs or match.fit == "general" for match in context.matches)
        if option.standing == Standing.MODEL and not self._ranker.has_pantry and (has_rules or not swap.alike):
            return False
        # A food that may well be fine is changed only for a sure form of itself, or for the author's other choice.
        is_known = self._ranker.knowledge.foods.known(context.ingredient.food)
        is_sure = option.standing in (Standing.FREE_FROM, Standing.RECIPE) or option.standing <= Standing.ACCEPTED
        return swap.remakes or is_sure or (is_known and swap.alike and option.match is not None)

    def _swap(self, context: SwapContext, option: Option, others: list[Option], must_go: bool) -> PlannedSwap:
        explainer = self._ranker.explainer
        measure = partial(explainer.amounts, option, context)
        alike = option.standing == Standing.FREE_FROM or explainer.is_alike(option, context)
        return PlannedSwap(context, option, measure, alike, must_go, [each for each in others if each is not option])

    def _same_food(self, context: SwapContext) -> PlannedSwap:
        food, amounts = context.ingredient.food, self._ranker.amounts
        option = Option(food.name, food, (LabelledFood.bare(food),), 0.0, Standing.RECIPE, confidence="high")
        return PlannedSwap(context, option, lambda portion: (amounts.own(portion),), alike=True, remakes=False)

    def _choose(self, workable: Iterable[list[PlannedSwap]]) -> None:
        """Make one choice for all lines of a food if one serves them all as well, and else one for each of its jobs."""
        foods, families = self._ranker.knowledge.foods, defaultdict[Food, list[list[PlannedSwap]]](list)
        for swaps in workable:
            if swaps[0].option.standing <= Standing.ACCEPTED or swaps[0].keeps_food:
                self.swaps[swaps[0].ingredient.id] = swaps[0]
            else:
                families[foods.base(swaps[0].ingredient.food)].append(swaps)
        for family in families.values():
            jobs = defaultdict[str | None, list[list[PlannedSwap]]](list)
            for swaps in family:
                jobs[swaps[0].ingredient.job].append(swaps)
            chosen = _common(family, as_sure=True) or [
                swap for group in jobs.values() for swap in _common(group, as_sure=False) or (each[0] for each in group)
            ]
            self.swaps |= {swap.ingredient.id: swap for swap in chosen}

    def _balance(self) -> None:
        balancer = self._lexicon.view(Balancer)
        for swap, entry in list(balancer.needs(self.uses, self.swaps)):
            because = entry.value(CG.because) or "the balance of the mixture has changed"
            if not entry.values(CG.takesFrom):
                added = balancer.addition(swap, entry, self._ranker.free_from)
                swap.additions += [added] if added else []
                self.notes.append(f"Added {added.labelled.name}: {because}." if added else f"Mind that {because}.")
            elif found := balancer.reduction(swap, entry):
                self._reduce(*found)
                self.notes.append(f"Reduced the liquid: {because}.")

    def _reduce(self, liquid: Ingredient, share: float) -> None:
        job = self._lexicon.view(Jobs).get(liquid.job)
        context = SwapContext(self.uses, liquid, job, [], IngredientFeedback(), is_metric(self.uses.flow))
        swap = self.swaps.get(liquid.id) or self._same_food(context)

        def measure(portion: Ingredient) -> tuple[SwapAmount | None, ...]:
            amounts = swap.measure(reduced(portion, share))
            return tuple(each and each._replace(unchanged=False, estimated=True) for each in amounts)

        self.swaps[liquid.id] = replace(swap, measure=measure)


def _common(lines: Sequence[Sequence[PlannedSwap]], *, as_sure: bool) -> list[PlannedSwap]:
    """Return for each line the swap that all of them have and that they rank highest, or nothing if there is none."""
    places = [
        {swap.option.name: (place, swap) for place, swap in enumerate(_as_sure(swaps, as_sure))} for swaps in lines
    ]
    shared = [name for name in places[0] if all(name in each for each in places)]
    if not shared:
        return []
    name = min(shared, key=lambda name: sum(each[name][0] for each in places))
    return [each[name][1] for each in places]


def _as_sure(swaps: Sequence[PlannedSwap], only: bool) -> Iterator[PlannedSwap]:
    best = CONFIDENCES.index(swaps[0].option.confidence)
    return (swap for swap in swaps if not only or CONFIDENCES.index(swap.option.confidence) <= best)
