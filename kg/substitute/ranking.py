"""From an ingredient to its substitutes: the candidates that are allowed, in order, without near-duplicates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from operator import attrgetter

import numpy as np

from embed.rank.arrays import Floats, Mask, Rows
from kg.core.errors import NotFoundError
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.diets import Avoid, Diets
from kg.diets.verdicts import REMINDER
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.substitute.answers import METHODS, Substitutes
from kg.substitute.candidates import Candidates, Facts
from kg.substitute.examples import SHORTLIST
from kg.substitute.feedback import Opinion, context_key
from kg.substitute.model import Model
from kg.substitute.options import REJECTED, TRUST, UNLISTED, Opinions, Option, Overrides
from kg.substitute.reasons import Explainer, steps_touched
from kg.substitute.rules import Match
from kg.substitute.scoring import Question, Scorer
from kg.substitute.signals import Likeness
from kg.vocabulary import CG
from kg.workspace.subgraphs import graph_of

FOODS_SHORTLISTED = 48
"""Enough for a few suggestions when each food has one name. A pantry has many for some, and gets `SHORTLIST`."""
STRANGENESS = 0.6


class Ranker:
    """Ranks the lexicon's foods, or a pantry's names, for a cook who avoids some things. It is costly to make."""

    def __init__(self, model: Model, knowledge: Knowledge, avoid: Avoid, pantry: Sequence[str] | None = None) -> None:
        self.model, self.knowledge, self.avoid, self.has_pantry = model, knowledge, avoid, pantry is not None
        self.candidates = Candidates(pantry, model, knowledge)
        self.diets = Diets(knowledge)
        self._likeness = Likeness(self.candidates)
        self.scorer = lru_cache(2)(lambda size: Scorer(self._likeness, size, self.allowed))

    def is_clear(self, foods: Iterable[Food]) -> bool:
        """Whether all the foods are known to be without what is avoided."""
        return not self.avoid or all(self.diets.food_verdict(food, self.avoid).verdict == "clear" for food in foods)

    @cached_property
    def allowed(self) -> Mask:
        """Which candidates may be suggested at all."""
        return np.array([self.is_clear([food]) for food in self.candidates.foods], bool)

    @cached_property
    def explainer(self) -> Explainer:
        """What puts the reasons into words."""
        return Explainer(self.model, self.knowledge)


class Asking:
    """One run of questions with the same settings. It asks `feedback` once about each food."""

    def __init__(self, ranker: Ranker, feedback: Callable[[Food], Iterable[Opinion]], top: int, method: str) -> None:
        if method not in METHODS:
            raise NotFoundError.among("method", method, METHODS, f"The methods are {', '.join(METHODS)}.")
        self.ranker, self.top, self.method = ranker, top, method
        self._foods, self._candidates = ranker.knowledge.foods, ranker.candidates
        self._opinions = cache(lambda food: Opinions(feedback(food), ranker.model.feedback_until, self._foods))

    def answer(self, flow: Flow, ingredient: Ingredient, stored_id: str | None = None) -> Substitutes:
        """The substitutes for one ingredient, explained."""
        return next(self.answers(flow, [ingredient], stored_id))

    def answers(
        self, flow: Flow, ingredients: Sequence[Ingredient], stored_id: str | None = None
    ) -> Iterator[Substitutes]:
        """The substitutes for each of some ingredients of one recipe."""
        return (self._answer(flow, *found) for found in self.options(flow, ingredients, stored_id))

    def _answer(self, flow: Flow, options: list[Option], overrides: Overrides) -> Substitutes:
        ingredient = overrides.ingredient
        suggestions = tuple(self.ranker.explainer.explained(options, overrides, flow, self.method))
        notes = []
        if not suggestions:
            notes.append(f"Nothing{' in the pantry' * self.ranker.has_pantry} can replace {ingredient.food.name} here.")
        elif all(suggestion.confidence == "low" for suggestion in suggestions):
            notes.append(f"Nothing is known to replace {ingredient.food.name} well here. These are only guesses.")
        if self.ranker.avoid:
            notes.append(f"Avoiding: {', '.join(self.ranker.avoid.names)}. {REMINDER}")
        return Substitutes(
            flow=flow,
            ingredient=ingredient,
            suggestions=suggestions,
            steps=steps_touched(flow, ingredient, self._foods),
            method=self.method,
            model=self.ranker.model.id,
            notes=tuple(notes),
        )

    def options(
        self, flow: Flow, ingredients: Sequence[Ingredient], stored_id: str | None = None
    ) -> Iterator[tuple[list[Option], Overrides]]:
        """For each of some ingredients, the best options and what overruled the networks."""
        if not ingredients:
            return
        least = SHORTLIST if self.ranker.has_pantry else FOODS_SHORTLISTED
        scorer = self.ranker.scorer(least if self.top <= least // 2 else 2 * self.top)
        context = context_key(flow.recipe)
        for ingredient, question in zip(ingredients, scorer.questions(flow, ingredients), strict=True):
            views = self._opinions(ingredient.food).in_recipe(context, stored_id)
            overrides = Overrides(ingredient, question.matches, views, self._foods)
            if self.method == "blend":
                options = self._blended(question, self._scores(scorer, question), overrides)
            else:
                options = self._by_flow_model(flow, overrides, stored_id)
            yield list(islice(options, self.top)), overrides

    def _scores(self, scorer: Scorer, question: Question) -> Floats:
        """Authors never offer what would be odd in their dish, so the network has not seen enough of it to object."""
        scores = scorer.scores(question)
        return scores if self.ranker.has_pantry else scores - STRANGENESS * scorer.strangeness(question)

    def _blended(self, question: Question, scores: Floats, overrides: Overrides) -> Iterator[Option]:
        options = list(self._as_options(question.shortlist.rows, scores, overrides))
        options += self._off_the_shortlist(options, overrides)
        overrides.rescore(options, trusting=not self.ranker.has_pantry)
        options.sort(key=attrgetter("score"), reverse=True)
        return iter(options) if self.ranker.has_pantry else self._distinct(options, overrides)

    def _as_options(self, rows: Rows, scores: Floats, overrides: Overrides) -> Iterator[Option]:
        names, foods, terms = self._candidates.names, self._candidates.foods, self._candidates.terms
        rules, unsuited = overrides.rules, overrides.unsuited
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            term = terms[row]
            match = rules.get(term.food) or unsuited.get(term.family) or unsuited.get(term.group)
            yield Option(names[row], foods[row], score, match)

    def _off_the_shortlist(self, listed: Sequence[Option], overrides: Overrides) -> Iterator[Option]:
        """What rules, the recipe and the user put forward, where the shortlist lacks it."""
        scores = {option.food.key: option.score for option in reversed(listed)}
        for food in overrides.vouched:
            if food.key in scores or not self.ranker.is_clear([food]):
                continue
            if self.ranker.has_pantry:
                rows = self._candidates.keys.rows(food.key)
                yield from self._as_options(rows, np.full(len(rows), UNLISTED), overrides)
            else:
                name = food.name if self._foods.known(food) else overrides.views.names.get(food, food.name)
                yield Option(name, food, UNLISTED, overrides.rules.get(food.key))
        for match in overrides.matches if not self.ranker.has_pantry else ():
            rule = match.rule
            if (len(rule.parts) > 1 or rule.food.key not in scores) and self.ranker.is_clear(rule.foods):
                food = self._foods.food(rule.name) if len(rule.parts) > 1 else rule.food
                yield Option(rule.name, food, max(scores.get(rule.food.key, UNLISTED), UNLISTED), match)

    def _distinct(self, options: Iterable[Option], overrides: Overrides) -> Iterator[Option]:
        """For people: no mere variant of the ingredient, no vague group, and one of each near-duplicate."""
        foods, shown = self._foods, set[str]()
        for option in options:
            family = foods.base(option.foods[0])
            near = {family.key, *(parent.key for parent in foods.ancestors(family)[:1])}
            if option.score < REJECTED / 2 or family.key in shown:
                continue
            if option.food in overrides.vouched or self._is_worth_showing(option, overrides, near & shown):
                shown.add(family.key)
                yield option

    def _is_worth_showing(self, option: Option, overrides: Overrides, parent_shown: set[str]) -> bool:
        foods, food, match, replaced = self._foods, option.food, option.match, overrides.ingredient.food
        if match and match.fit == "unsuited":
            return False
        # Lactose-free milk is a mere variant only until lactose is avoided.
        available, family = self.ranker.is_clear([replaced]), foods.base(replaced)
        same = available and foods.base(food) == family
        if match:
            # Fresh basil for dried is worth naming for its amount, and sea salt because only salt will do.
            return not same or self._changes_the_amount(match) or _is_the_only_way(family, overrides, foods)
        if same or (available and replaced in foods.ancestors(food) and not self._candidates.is_vague(replaced)):
            return False
        return not parent_shown and not self._candidates.is_vague(food)

    def _changes_the_amount(self, match: Match) -> bool:
        rule = self.ranker.knowledge.lexicon.entries[match.rule.iri]
        return rule.value(CG.volumeRatio) not in (None, "1") or rule.value(CG.swapAmount) is not None

    def _by_flow_model(self, flow: Flow, overrides: Overrides, stored_id: str | None) -> Iterator[Option]:
        """One flow model's own ranking, with nothing blended in."""
        model, candidates, ingredient = self.ranker.model, self._candidates, overrides.ingredient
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
        return self._as_options(rows, scores[rows], overrides)


def _is_the_only_way(family: Food, overrides: Overrides, foods: Foods) -> bool:
    """Whether every rule that fits stays within the ingredient's own family."""
    return all(foods.base(match.rule.food) == family for match in overrides.matches if match.fit in TRUST)
