"""From an ingredient to its substitutes: the options that are allowed, in order, without near-duplicates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice

import numpy as np

from embed.common.arrays import Flags
from kg.core.errors import InputError, NotFoundError
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.diets import Avoid, Diets
from kg.diets.verdicts import REMINDER
from kg.flow.jobs import Jobs
from kg.flow.uses import FlowUses
from kg.foods.knowledge import Knowledge
from kg.substitute.amounts import SwapAmounts, is_metric
from kg.substitute.answers import METHODS, Substitutes
from kg.substitute.candidates import Candidates, Facts
from kg.substitute.confidence import ConfidenceJudge
from kg.substitute.examples import SHORTLIST
from kg.substitute.feedback import Opinion, context_key
from kg.substitute.feedback_index import FeedbackIndex
from kg.substitute.free_from import FreeFrom
from kg.substitute.gathering import OptionGatherer
from kg.substitute.goals import NutrientGoal
from kg.substitute.kinship import Kinships
from kg.substitute.model import Model
from kg.substitute.options import Option, Standing, SwapContext
from kg.substitute.reasons import Explainer
from kg.substitute.scoring import Scorer
from kg.substitute.signals import Likeness
from kg.vocabulary import CG
from kg.workspace.subgraphs import graph_of

FOODS_SHORTLISTED = 48
"""Enough for a few suggestions when each food has one name. A pantry has many for some, and gets `SHORTLIST`."""
_CONTEXT_PENALTY = 0.6
"""Authors never offer what would be odd in their dish, so the network has not seen enough of it to object."""
_MOST_GUESSES = 3


class Ranker:
    """Ranks the lexicon's foods, or a pantry's names, for a cook who avoids some things. It is costly to make."""

    def __init__(self, model: Model, knowledge: Knowledge, avoid: Avoid, pantry: Sequence[str] | None = None) -> None:
        self.model, self.knowledge, self.avoid, self.has_pantry = model, knowledge, avoid, pantry is not None
        self.candidates = Candidates(pantry, model, knowledge)
        self.diets = Diets(knowledge)
        self.free_from = FreeFrom(knowledge, self.diets, avoid)
        self.kinships = Kinships(model, knowledge.foods)
        self.amounts = knowledge.lexicon.view(SwapAmounts)
        self.judge = ConfidenceJudge(self.kinships, self.amounts)
        self.explainer = Explainer(self.kinships, knowledge)
        self._likeness = Likeness(self.candidates)
        self.scorer = lru_cache(2)(lambda size: Scorer(self._likeness, size, self.allowed))

    def is_clear(self, foods: Iterable[Food]) -> bool:
        """Return True if all the foods are known to be without what is avoided."""
        return not self.avoid or all(self.diets.food_verdict(food, self.avoid).verdict == "clear" for food in foods)

    def is_conflict(self, food: Food) -> bool:
        """Return True if a food surely has something that is avoided."""
        return bool(self.avoid) and self.diets.food_verdict(food, self.avoid).verdict == "conflict"

    @cached_property
    def allowed(self) -> Flags:
        """Which candidates may be suggested as they are."""
        return np.array([self.is_clear([food]) for food in self.candidates.foods], bool)


class Asking:
    """One run of questions with the same settings. It asks `feedback` once about each food."""

    def __init__(
        self,
        ranker: Ranker,
        feedback: Callable[[Food], Iterable[Opinion]],
        top: int,
        method: str,
        goal: NutrientGoal | None = None,
    ) -> None:
        if method not in METHODS:
            raise NotFoundError.among("method", method, METHODS, f"The methods are {', '.join(METHODS)}.")
        if goal and method != METHODS[0]:
            raise InputError(f"Less or more of a nutrient needs the method {METHODS[0]}.")
        self.ranker, self.top, self.method, self.goal = ranker, top, method, goal
        self._foods, self._candidates = ranker.knowledge.foods, ranker.candidates
        self._feedback = cache(lambda food: FeedbackIndex(feedback(food), ranker.model.feedback_until, self._foods))

    def answer(self, flow: Flow, ingredient: Ingredient, stored_id: str | None = None) -> Substitutes:
        """Return the substitutes for one ingredient, explained."""
        return next(self.answers(flow, [ingredient], stored_id))

    def answers(
        self, flow: Flow, ingredients: Sequence[Ingredient], stored_id: str | None = None
    ) -> Iterator[Substitutes]:
        """Yield the substitutes for each of some ingredients of one recipe."""
        for context, options in self.ranked(flow, ingredients, stored_id):
            if self.goal:
                options = (option for option in options if self.serves_goal(option, context))
            shown = list(islice(options, self.top + 1))
            # The cook can read the line's own "or", and is asking for something else.
            if len(shown) > 1 and shown[0].standing == Standing.RECIPE and shown[1].confidence != "low":
                shown[:2] = shown[1], shown[0]
            yield self.explained(context, shown[: self.top])

    def ranked(
        self, flow: Flow, ingredients: Sequence[Ingredient], stored_id: str | None = None
    ) -> Iterator[tuple[SwapContext, Iterator[Option]]]:
        """Yield each ingredient's context with all its options, best first."""
        if not ingredients:
            return
        ranker, lexicon = self.ranker, self.ranker.knowledge.lexicon
        least = SHORTLIST if ranker.has_pantry else FOODS_SHORTLISTED
        scorer = ranker.scorer(least if self.top <= least // 2 else 2 * self.top)
        key, uses, metric = context_key(flow.recipe), FlowUses(flow, lexicon), is_metric(flow)
        for ingredient, question in zip(ingredients, scorer.questions(flow, ingredients), strict=True):
            feedback = self._feedback(ingredient.food).in_recipe(key, stored_id)
            job = lexicon.view(Jobs).get(ingredient.job)
            context = SwapContext(uses, ingredient, job, question.matches, feedback, metric)
            gatherer, rows = OptionGatherer(context, self._candidates, ranker.free_from), question.shortlist.rows
            if self.method != METHODS[0]:
                yield context, self._assessed(self._by_flow_model(gatherer, context, stored_id), context)
            elif ranker.has_pantry:
                yield context, self._assessed(gatherer.from_pantry(rows, scorer.scores(question)), context)
            else:
                scores = scorer.scores(question) - _CONTEXT_PENALTY * scorer.context_penalty(question)
                options = gatherer.from_everywhere(rows, scores, may_reduce=bool(self.goal and self.goal.less))
                yield context, self._worth_showing(sorted(self._assessed(options, context), key=Option.order), context)

    def serves_goal(self, option: Option, context: SwapContext, whole: dict[str, float] | None = None) -> bool:
        """Return True if an option moves the nutrients as asked, by a tenth of `whole` or of the ingredient's own."""
        change = self.goal and self.ranker.explainer.nutrients(option, context)
        return bool(self.goal and change and self.goal.is_met(*change, whole or change[0]))

    def explained(self, context: SwapContext, options: Sequence[Option]) -> Substitutes:
        """Return some options for an ingredient as an answer."""
        ranker = self.ranker
        notes = [] if any(option.confidence != "low" for option in options) else [self.refusal(context, bool(options))]
        if ranker.avoid:
            notes.append(f"Avoiding: {', '.join(ranker.avoid.names)}. {REMINDER}")
        return Substitutes(
            flow=context.uses.flow,
            ingredient=context.ingredient,
            suggestions=tuple(ranker.explainer.suggestion(each, context, self.method, self.goal) for each in options),
            steps=context.uses.steps(context.ingredient),
            method=self.method,
            model=ranker.model.id,
            notes=tuple(notes),
            job_label=context.job.label if context.job else None,
        )

    def refusal(self, context: SwapContext, has_guesses: bool = False) -> str:
        """Say that nothing is known to work, and why."""
        job, name = context.job, context.ingredient.food.name
        if self.goal and not self.ranker.avoid:
            unweighed = "" if context.ingredient.grams else " The line gives no amount to compare."
            return f"Nothing with {self.goal} is known to replace {name} well here.{unweighed}"
        why = f" It {job.label}: {job.needs}." if job and job.needs else ""
        where = " in the pantry" * self.ranker.has_pantry
        return f"Nothing{where} is known to replace {name} well here.{why}{' These are only guesses.' * has_guesses}"

    def _assessed(self, options: Iterable[Option], context: SwapContext) -> Iterator[Option]:
        return (self.ranker.judge.assess(option, context, scored=self.method == METHODS[0]) for option in options)

    def _worth_showing(self, options: Iterable[Option], context: SwapContext) -> Iterator[Option]:
        """Yield one of each near-duplicate, and guesses only where there is nothing better."""
        foods, shown, backed, guesses = self._foods, set[Food](), False, 0
        for option in options:
            if option.confidence == "low" and (backed or guesses == _MOST_GUESSES):
                return
            family = option.food if option.standing == Standing.OMISSION or not option.parts else option.foods[0]
            family = foods.base(family)
            is_near = option.standing == Standing.MODEL and not shown.isdisjoint(foods.ancestors(family)[:1])
            if family not in shown and not is_near and self._adds_something(option, context):
                shown.add(family)
                backed, guesses = backed or option.confidence != "low", guesses + (option.confidence == "low")
                yield option

    def _adds_something(self, option: Option, context: SwapContext) -> bool:
        """Return False for what is ruled out, a mere variant of the ingredient, a vague group or a wild guess."""
        if option.standing not in (Standing.RULE, Standing.MODEL):
            return option.standing != Standing.REJECTED
        foods, food, match, replaced = self._foods, option.food, option.match, context.ingredient.food
        # Lactose-free milk is a mere variant only until lactose is avoided.
        available, family = not self.goal and self.ranker.is_clear([replaced]), foods.base(replaced)
        same = food == replaced or (available and foods.base(food) == family)
        if match:
            # Fresh basil for dried is worth naming for its amount, and sea salt because only salt will do.
            entry = match.rule.parts[0].entry
            changes_amount = entry.value(CG.volumeRatio) not in (None, "1") or entry.value(CG.swapAmount)
            fitting = (each.rule.food for each in context.matches if each.fit in ("suits", "general"))
            is_news = not same or changes_amount or all(foods.base(each) == family for each in fitting)
            return match.fit != "unsuited" and bool(is_news)
        if same or (available and replaced in foods.ancestors(food) and not self._candidates.is_vague(replaced)):
            return False
        if option.confidence == "low" and (option.doubt or not self.ranker.kinships.between(replaced, food).close):
            return False
        return not self._candidates.is_vague(food)

    def _by_flow_model(self, gatherer: OptionGatherer, context: SwapContext, stored_id: str | None) -> Iterator[Option]:
        """Return one flow model's own ranking, with nothing blended in."""
        model, candidates, flow, ingredient = self.ranker.model, self._candidates, context.uses.flow, context.ingredient
        facts = Facts((each.food for each in flow.ingredients), self.ranker.knowledge)
        graph, slots = graph_of(flow), [flow.ingredients.index(ingredient)]
        if self.method == "slot":
            order = scores = model.slot.score(graph, candidates.slot, facts, slots)[0]
        else:
            recipe = stored_id if self.method == "eatpim" else None
            order = model.eatpim.gain(graph, candidates.eatpim, facts, slots, recipe)[0]
            scores = model.eatpim.score(graph, candidates.eatpim, facts, slots, recipe)[0]
        eligible = self.ranker.allowed
        if not self.ranker.has_pantry:
            eligible = (
                eligible & candidates.learned & (candidates.food_numbers != candidates.number_of(ingredient.food))
            )
        rows = np.flatnonzero(eligible)
        rows = rows[np.argsort(-order[rows], kind="stable")]
        return gatherer.scored(rows, scores[rows])
