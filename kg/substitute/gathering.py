"""Gathers the options for one ingredient from the model, the rules, the labels, the recipe and the user."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from embed.common.arrays import Floats, Ints
from kg.core.food import Food
from kg.substitute.candidates import Candidates
from kg.substitute.free_from import FreeFrom, LabelledFood
from kg.substitute.options import FLESH, LEAVE_OUT, USE_LESS, Option, Standing, SwapContext
from kg.substitute.rules import Match, SwapRules, listed

_FIT_BONUS = {"suits": 2.0, "general": 0.0, "unsure": 0.0, "unsuited": -4.0}
"""Added to a log-chance. Authors offer margarine for butter whatever is done with it, so their lines teach the model
too little about the flow."""
_UNSCORED = -7.0
"""The log-chance of something that no network scored, being on no shortlist."""
_MODEL_SHARE, _PER_PLACE = 0.15, 0.5
"""Few authors offer tofu for an egg, which is no reason to doubt the rule: among rules, their own order counts most."""
_MEATLESS_PENALTY = 3.0


class OptionGatherer:
    """Lists what might replace one ingredient, each with its standing and score."""

    def __init__(self, context: SwapContext, candidates: Candidates, free_from: FreeFrom) -> None:
        self._context, self._candidates, self._free_from = context, candidates, free_from
        self._foods = candidates.knowledge.foods
        self._nothing = self._foods.food(LEAVE_OUT)
        self._rules: dict[str, Match] = {}
        for match in context.matches:
            if len(match.rule.parts) == 1:
                self._rules.setdefault(match.rule.food.key, match)
        # What rules out vegetable oil also rules out its variants, and canola oil.
        self._unsuited = {key: match for key, match in self._rules.items() if match.fit == "unsuited"}

    def scored(self, rows: Ints, scores: Floats) -> Iterator[Option]:
        """Yield some candidates under the scores that a model gave them."""
        names, foods, terms = self._candidates.names, self._candidates.foods, self._candidates.terms
        rules, unsuited = self._rules, self._unsuited
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            term, food = terms[row], foods[row]
            match = rules.get(term.food) or unsuited.get(term.family) or unsuited.get(term.group)
            yield self._judged(Option(names[row], food, (LabelledFood(food, (), food),), score, match=match))

    def from_pantry(self, rows: Ints, scores: Floats) -> list[Option]:
        """Return a pantry's names by score, but for those that the user has judged, which go first or last."""
        options = list(self.scored(rows, scores))
        for food in self._missing(options):
            more = self._candidates.keys.rows(food.key)
            options += self.scored(more, np.full(len(more), _UNSCORED))
        feedback = self._context.feedback
        for option in options:
            option.score += _FIT_BONUS[option.match.fit] if option.match else 0
            option.score = feedback.rescored(option.food, option.score)

        def order(option: Option) -> tuple[Standing, bool, float]:
            if option.standing <= Standing.ACCEPTED:
                return option.standing, feedback.names.get(option.food) != option.name.casefold(), -option.score
            return max(option.standing, Standing.MODEL), False, -option.score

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
        fitting = {match.rule.iri for match in self._context.matches if match.fit != "unsuited"}
        rules = self._candidates.knowledge.lexicon.view(SwapRules).for_food(self._context.ingredient.food)
        kinds = self._context.uses.kinds.of_food
        is_flesh = not FLESH.isdisjoint(kinds(self._context.ingredient.food))
        places = {iri: place for place, iri in enumerate(rule.iri for rule in rules if rule.iri in fitting)}
        for option in options:
            if option.match and option.standing == Standing.RULE:
                option.score = _MODEL_SHARE * max(option.score, _UNSCORED) - _PER_PLACE * places[option.match.rule.iri]
                # Who does not avoid meat, and asks about a meat, is most often after another meat.
                option.score -= _MEATLESS_PENALTY * (is_flesh and FLESH.isdisjoint(kinds(option.parts[0].plain)))
            option.score = self._context.feedback.rescored(option.food, option.score)
        return options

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
                score = max(scores.get(rule.food, _UNSCORED), _UNSCORED)
                yield self._judged(Option(name, food, parts, score, match=match))

    def _without_another_food(self, may_reduce: bool) -> Iterable[Option]:
        """Yield the same product with a free-from label, a smaller amount, and nothing at all, where each will do."""
        ingredient, job, uses = self._context.ingredient, self._context.job, self._context.uses
        if product := self._free_from.product(ingredient):
            yield Option(product.name, product.food, (product,), 0.0, Standing.FREE_FROM)
        same = self._free_from.cleared(ingredient.food)
        if may_reduce and job and job.least_part and ingredient.amount and same:
            yield Option(USE_LESS, self._foods.food(USE_LESS), (same,), 0.0, Standing.OMISSION)
        is_minor = job and job.dispensable and not uses.is_in_title(ingredient.food) and not uses.is_bulk(ingredient)
        is_wanted = self._nothing in self._context.feedback.put_forward()
        if (ingredient.optional or is_minor or is_wanted) and len(uses.flow.ingredients) > 1:
            yield Option(LEAVE_OUT, self._nothing, (), _UNSCORED, Standing.OMISSION)

    def _judged(self, option: Option) -> Option:
        """Give an option the best standing that it has, or mark it as rejected."""
        feedback, match = self._context.feedback, option.match
        plain = option.parts[0].plain if len(option.parts) == 1 and option.standing == Standing.MODEL else option.food
        if feedback.verdicts and (verdict := feedback.verdict(option.food, self._foods.base(plain))):
            accepted = Standing.ACCEPTED_HERE if verdict[0] == "here" else Standing.ACCEPTED
            if not verdict[1] or option.standing == Standing.MODEL or not option.parts:
                option.standing = accepted if verdict[1] else Standing.REJECTED
        elif option.standing != Standing.MODEL:
            pass
        elif option.food in self._context.ingredient.alternatives:
            option.standing = Standing.RECIPE
        elif option.food in feedback.habits:
            option.standing = Standing.HABIT
        elif match and match.fit != "unsuited":
            option.standing = Standing.RULE
        return option
