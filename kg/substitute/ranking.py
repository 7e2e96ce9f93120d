"""From an ingredient to its substitutes: the options that are allowed, in order, without near-duplicates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from embed.common.arrays import Floats, Ints, best
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph
from kg.core import Flow, Food, Ingredient, InputError, NotFoundError
from kg.diets import Avoid, Diets
from kg.diets.verdicts import REMINDER
from kg.flow.jobs import Jobs
from kg.flow.uses import FlowUses
from kg.foods.knowledge import Knowledge
from kg.substitute.amounts import SwapAmounts
from kg.substitute.answers import METHODS, Substitutes
from kg.substitute.candidates import Candidates
from kg.substitute.confidence import ConfidenceJudge, kinship_of
from kg.substitute.feedback import FeedbackVerdict, context_key, opinions
from kg.substitute.free_from import FreeFrom
from kg.substitute.goals import NutrientGoal
from kg.substitute.model import Model
from kg.substitute.options import IngredientFeedback, Option, OptionGatherer, SuggestionSource, SwapContext
from kg.substitute.reasons import EvidenceFinder, Explainer
from kg.substitute.rules import SwapRules
from kg.vocabulary import CG
from kg.workspace.subgraphs import flow_facts, graph_of
from kg.workspace.workspace import Workspace

BLEND, FLOW = METHODS[:2]
_SHORTLISTED, _FOODS_KEPT = 200, 40
"""So many candidates are scored. Of foods, unlike a pantry's names, only the best go on to be judged."""
_PANTRY_STRICTNESS = 0.25
"""A cook who lists what there is will take a change of taste. Once feedback has trained the network, it decides."""
_VOUCHED = 3.0
"""What a rule or the user names need not be like the food, as oil is not like butter: this stands for its likeness."""
_FILLED = 3
"""Guesses fill a list up to this length."""


class _Place(NamedTuple):
    """Where an ingredient is, as the model reads it."""

    graph: FlowGraph
    facts: Facts
    leaf: int
    vector: Floats
    stored_id: str | None


class Ranker:
    """Ranks the lexicon's foods, or a pantry's names, for a cook who avoids some things. Keep it between questions."""

    def __init__(self, model: Model, knowledge: Knowledge, avoid: Avoid, pantry: Sequence[str] | None = None) -> None:
        self.model, self.knowledge, self.avoid, self.has_pantry = model, knowledge, avoid, pantry is not None
        self.diets = Diets(knowledge)
        self.free_from = FreeFrom(knowledge, self.diets, avoid)
        self.kinships = lru_cache(1 << 17)(partial(kinship_of, knowledge.foods, model.rank.offers))
        self.amounts = knowledge.lexicon.view(SwapAmounts)
        self.judge = ConfidenceJudge(self.kinships, self.amounts)
        self.explainer = Explainer(self.kinships, knowledge)
        self.candidates_in = lru_cache(None)(lambda domain: Candidates(model, knowledge, pantry, domain))
        self.allowed = lru_cache(None)(lambda among: np.flatnonzero([self.is_clear([food]) for food in among.foods]))
        """The rows of some candidates that may be suggested as they are."""

    @property
    def candidates(self) -> Candidates:
        """The candidates for a food. Those for a material of another kind of procedure are of its own domain."""
        return self.candidates_in(None)

    def is_clear(self, foods: Iterable[Food]) -> bool:
        """Return True if all the foods are known to be without what is avoided."""
        return not self.avoid or all(self.diets.food_verdict(food, self.avoid).verdict == "clear" for food in foods)


class SubstitutionSession:
    """One run of questions with the same settings. It asks `feedback` once about each food."""

    def __init__(
        self,
        ranker: Ranker,
        feedback: Callable[[Food], Iterable[FeedbackVerdict]],
        top: int,
        method: str,
        goal: NutrientGoal | None = None,
        evidence: EvidenceFinder | None = None,
    ) -> None:
        if method not in METHODS:
            raise NotFoundError.among("method", method, METHODS, f"The methods are {', '.join(METHODS)}.")
        if goal and method != BLEND:
            raise InputError(f"Less or more of a nutrient needs the method {BLEND}.")
        self.ranker, self.top, self.method, self.goal = ranker, top, method, goal
        self._foods, self._evidence = ranker.knowledge.foods, evidence
        learned_until = ranker.model.feedback_until
        self._feedback = cache(lambda food: IngredientFeedback.of(feedback(food), learned_until, self._foods))

    @classmethod
    def of(cls, workspace: Workspace, ranker: Ranker, top: int, method: str, goal: NutrientGoal | None = None) -> Self:
        """Ask with a store's feedback, and with its recipes as evidence."""
        return cls(ranker, partial(opinions, workspace), top, method, goal, EvidenceFinder(workspace, ranker.model))

    def answer(self, flow: Flow, ingredient: Ingredient, stored_id: str | None = None) -> Substitutes:
        """Return the substitutes for one ingredient, explained."""
        return next(self.answers(flow, [ingredient], stored_id))

    def answers(self, flow: Flow, asked: Sequence[Ingredient], stored_id: str | None = None) -> Iterator[Substitutes]:
        """Yield the substitutes for each of some ingredients of one recipe."""
        for context, options in self.ranked(flow, asked, stored_id):
            if self.goal:
                options = (option for option in options if self.serves_goal(option, context))
            shown = list(islice(options, self.top + 1))
            # The cook can read the line's own "or", and is asking for something else.
            if len(shown) > 1 and shown[0].source == SuggestionSource.RECIPE and shown[1].confidence != "low":
                shown[:2] = shown[1], shown[0]
            yield self.explained(context, shown[: self.top])

    def ranked(
        self, flow: Flow, ingredients: Sequence[Ingredient], stored_id: str | None = None
    ) -> Iterator[tuple[SwapContext, Iterator[Option]]]:
        """Yield each ingredient's context with all its options, best first."""
        ranker, lexicon, is_blend = self.ranker, self.ranker.knowledge.lexicon, self.method == BLEND
        key, uses = context_key(flow.recipe), FlowUses(flow, lexicon)
        metric = uses.units.usual_system(each.unit for each in flow.ingredients) == "metric"
        has_rules, graph, facts = is_blend and not flow.recipe.domain, graph_of(flow), flow_facts(flow, self._foods)
        rules = lexicon.view(SwapRules).all_matches(flow, ingredients) if has_rules else [[]] * len(ingredients)
        numbers = {each.id: leaf for leaf, each in enumerate(flow.ingredients)}
        leaves = [numbers[each.id] for each in ingredients]
        vectors = ranker.model.flow.places(graph, leaves, facts) if leaves else ()
        for ingredient, matches, leaf, vector in zip(ingredients, rules, leaves, vectors, strict=True):
            feedback = self._feedback(ingredient.food).in_recipe(key, stored_id) if is_blend else IngredientFeedback()
            context = SwapContext(uses, ingredient, lexicon.view(Jobs).get(ingredient.job), matches, feedback, metric)
            yield context, self._options(context, _Place(graph, facts, leaf, vector, stored_id))

    def _options(self, context: SwapContext, place: _Place) -> Iterator[Option]:
        ranker, food = self.ranker, context.ingredient.food
        candidates, assess = ranker.candidates_in(food.domain), partial(ranker.judge.assess, context=context)
        gatherer = OptionGatherer(context, candidates, ranker.free_from)
        if candidates.foods and self.method not in (BLEND, FLOW):
            return map(partial(assess, scored=False), gatherer.scored(*self._by_vectors(food, place, candidates)))
        rows, scores = self._by_model(context, place, candidates, gatherer.wanted_rows())
        if ranker.has_pantry:
            return map(partial(assess, scored=False), gatherer.from_pantry(rows, scores))
        if self.method == BLEND:
            options = gatherer.from_everywhere(rows, scores, may_reduce=bool(self.goal and self.goal.less))
            return self._worth_showing(sorted(map(assess, options), key=Option.order), context)
        # Vectors are also near for foods that only keep the same company, as lemon juice and vanilla do.
        options = sorted(gatherer.scored(rows, scores), key=lambda each: -each.score)
        options.sort(key=lambda each: not ranker.kinships(food, each.food).is_related)
        return self._worth_showing(map(assess, options), context)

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
        flow, ingredient, cite = context.uses.flow, context.ingredient, self._evidence
        explain = partial(ranker.explainer.suggestion, context, self.method, self.goal)
        suggestions = (explain(each, cite.cited(flow, ingredient, each.foods) if cite else ()) for each in options)
        return Substitutes(
            flow=flow,
            ingredient=ingredient,
            suggestions=tuple(suggestions),
            steps=context.uses.steps(ingredient),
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

    def _by_model(self, context: SwapContext, at: _Place, among: Candidates, wanted: list[int]) -> tuple[Ints, Floats]:
        """Return the rows of a shortlist and of some more candidates, with the model's score for each."""
        if not among.foods:
            return np.zeros(0, np.intp), np.zeros(0)
        ranker, scorer, source = self.ranker, among.scorer, among.source(context.uses.flow, context.ingredient)
        more = np.array([row for row in wanted if ranker.is_clear([among.foods[row]])], np.intp)
        size = max(_SHORTLISTED, 2 * self.top)
        rows = np.union1d(scorer.shortlist(source, at.facts[source.food], ranker.allowed(among), size), more)
        signals = scorer.signals(at.graph, at.leaf, at.vector, source, at.facts, rows)
        favour, named = scorer.favour(source, rows), rows.searchsorted(more)
        if ranker.has_pantry:
            return rows, scorer.merits(signals, 0 if among.is_taught else _PANTRY_STRICTNESS) + favour
        merits = scorer.merits(signals) + favour
        merits[named] = np.maximum(merits, scorer.merits(signals, 0) + favour + _VOUCHED)[named]
        kept = np.union1d(best(merits, _FOODS_KEPT + 2 * self.top), named)
        return rows[kept], merits[kept]

    def _by_vectors(self, replaced: Food, at: _Place, among: Candidates) -> tuple[Ints, Floats]:
        """Return all candidates in the order of one measure alone: the place, or the paper's change of the dish."""
        model, scorer, rows = self.ranker.model.flow, among.scorer, self.ranker.allowed(among)
        if not self.ranker.has_pantry:
            rows = rows[np.array([food.key in model.counts and food != replaced for food in among.foods], bool)[rows]]
        if self.method == "slot":
            order = scores = scorer.directions[rows] @ at.vector + scorer.priors[rows]
        else:
            recipe = at.stored_id if self.method == "eatpim" else None
            scores, order = model.swapped(at.graph, at.leaf, scorer.foods[rows], at.facts, recipe)
        ranks = best(order, len(rows))
        return rows[ranks], scores[ranks]

    def _worth_showing(self, options: Iterable[Option], context: SwapContext) -> Iterator[Option]:
        """Yield one of each near-duplicate. Guesses only fill up a list that is short."""
        foods, shown = self._foods, set[Food]()
        for option in options:
            if option.confidence == "low" and len(shown) >= _FILLED and self.method == BLEND:
                return
            family = option.food if option.source == SuggestionSource.OMISSION or not option.parts else option.foods[0]
            family = foods.base(family)
            if family not in shown and self._adds_something(option, context):
                shown.add(family)
                yield option

    def _adds_something(self, option: Option, context: SwapContext) -> bool:
        """Return False for what is ruled out, a mere variant of the ingredient, a vague group or a needless product."""
        if option.source not in (SuggestionSource.RULE, SuggestionSource.MODEL):
            return option.source != SuggestionSource.REJECTED
        ranker, foods, replaced = self.ranker, self._foods, context.ingredient.food
        food, match = option.food, option.match
        if replaced.domain:
            return food != replaced
        # Lactose-free milk is a mere variant, and vegan butter a needless product, only until something is avoided.
        available, family = not self.goal and ranker.is_clear([replaced]), foods.base(replaced)
        if available and ranker.free_from.has_claim(option.foods[0]) and not ranker.free_from.has_claim(replaced):
            return False
        same = food == replaced or (available and foods.base(food) == family)
        if match:
            # Fresh basil for dried is worth naming for its amount, and sea salt because only salt will do.
            entry = match.rule.parts[0].entry
            changes_amount = entry.value(CG.volumeRatio) not in (None, "1") or entry.value(CG.swapAmount)
            fitting = (each.rule.food for each in context.matches if each.fit in ("suits", "general"))
            is_news = not same or changes_amount or all(foods.base(each) == family for each in fitting)
            return match.fit != "unsuited" and bool(is_news)
        uses, is_vague = ranker.model.flow.counts, ranker.candidates.is_vague
        is_narrower = available and replaced in foods.ancestors(food) and not is_vague(replaced)
        if same or is_narrower or food in foods.ancestors(replaced) or is_vague(food):
            return False
        if food.key not in uses or not (foods.nearest(replaced) or replaced.key in uses):
            return False
        is_doubted = option.confidence == "low" and option.doubt and self.method == BLEND
        return not is_doubted or ranker.kinships(replaced, food).close
