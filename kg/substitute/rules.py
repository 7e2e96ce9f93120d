"""The curated swaps in `ontology/swaps/`, and how well each fits the way that a recipe uses an ingredient."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple, get_args

from pyoxigraph import NamedNode

from kg.core import Flow, Food, Ingredient, InputError
from kg.flow.jobs import UseConditions
from kg.flow.uses import FlowUses, KitchenKinds
from kg.foods.names import Foods
from kg.foods.units import figure
from kg.lexicon.loading import Actions, Entry, Lexicon
from kg.substitute.answers import CONFIDENCES, Confidence
from kg.vocabulary import CG, SKOS

Fit = Literal["suits", "general", "unsure", "unsuited"]
"""Best first: the rule names what happens here; is for any use; is for a use not seen here; rules this use out."""
_FITS = get_args(Fit)


class RulePart(NamedTuple):
    """One food of a replacement."""

    food: Food
    entry: Entry
    """Where the lexicon states its amount and its preparation."""


class SwapRule:
    """A replacement that goes one way. The sets of actions and foods cover narrower ones too."""

    def __init__(self, entry: Entry, parts: Iterable[RulePart]) -> None:
        confidence = entry.value(CG.swapConfidence)
        if confidence not in (None, *CONFIDENCES):
            advice = "it needs high, medium or low"
            raise InputError(f"The swap <{entry.iri}> has cg:swapConfidence {confidence!r}: {advice}.")
        self.confidence: Confidence | None = confidence
        """How close the result is, where the rule says so."""
        self.iri, self.note, self.conditions = entry.iri, entry.value(SKOS.note) or "", UseConditions(entry)
        self.parts = tuple(parts)
        self.foods = tuple(part.food for part in self.parts)
        self.food = self.foods[0]
        """The main part."""
        self.name = listed([food.name for food in self.foods])
        self.jobs, self.not_for_jobs = frozenset(entry.keys(CG.whereJob)), frozenset(entry.keys(CG.notWhereJob))
        self.suits, self.does_not_suit = frozenset(entry.keys(CG.suits)), frozenset(entry.keys(CG.doesNotSuit))
        self.not_for = frozenset(entry.keys(CG.notFor))
        self.best_count, self.most_count = figure(entry, CG.bestCount), figure(entry, CG.mostCount)
        """How many of the food it replaces well in one mixture, and how many at all."""
        self.first_step, self.called = entry.value(CG.firstStep), entry.value(CG.calledInSteps)
        """A step that prepares it, with `{0}` and `{1}` for its parts, and what the steps call it."""


class Match(NamedTuple):
    """A rule, held against one use of an ingredient."""

    rule: SwapRule
    fit: Fit
    action: str | None = None
    """The key of the action in the flow that decided it, if one did."""


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence does: "a, b and c"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


class SwapRules:
    """All rules of a lexicon: `lexicon.view(SwapRules)`. A rule is read when it is first needed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._kinds = lexicon, lexicon.view(KitchenKinds)
        self._foods, self._actions = lexicon.view(Foods), lexicon.view(Actions)
        self._entries: dict[tuple[NamedNode, str], list[Entry]] = {}
        self.for_food = cache(self._for_food)
        self.rule = cache(lambda entry: SwapRule(entry, map(self.part, (entry.iri, *entry.values(CG.plus)))))
        for entry, predicate in product(lexicon.of_type(CG.SwapRule), (CG.swapFor, CG.swapForAny)):
            for key in entry.keys(predicate):
                self._entries.setdefault((predicate, key), []).append(entry)

    def _for_food(self, food: Food) -> tuple[SwapRule, ...]:
        """Return the rules for `food` itself, then for the food that it is a variant of, then for its groups.

        A food that the lexicon lacks has those of the food that it is a kind of.
        """
        known = self._foods.nearest(food) or food
        keys = [(CG.swapFor, each.key) for each in (food, known, self._foods.base(known))]
        keys += [(CG.swapForAny, kind.key) for kind in (food, *self._foods.ancestors(food))]
        entries = dict.fromkeys(entry for key in keys for entry in self._entries.get(key, ()))
        return tuple(rule for rule in map(self.rule, entries) if self._replaces(rule, food))

    def all_matches(self, flow: Flow, ingredients: Sequence[Ingredient]) -> list[list[Match]]:
        """Return the rules for each ingredient, best first. Of several with the same foods, only the best is kept."""
        uses = FlowUses(flow, self._lexicon)
        has_steps = any(action.step is not None for action in flow.actions)
        return [self._best(uses, each, stated=has_steps and not each.inferred) for each in ingredients]

    def part(self, iri: str) -> RulePart:
        """Return the part that an entry of the lexicon states."""
        entry = self._lexicon.entries.get(iri)
        if entry is None or not (keys := entry.keys(CG.swapIn)):
            raise InputError(f"The swap <{iri}> in the lexicon has no cg:swapIn, to say which food to use.")
        return RulePart(self._foods.by_key(keys[-1]) or self._foods.food(keys[-1].replace("_", " ")), entry)

    def _best(self, uses: FlowUses, ingredient: Ingredient, *, stated: bool) -> list[Match]:
        judged = [self._judge(rule, uses, ingredient, stated=stated) for rule in self.for_food(ingredient.food)]
        best: dict[tuple[Food, ...], Match] = {}
        for match in sorted(judged, key=lambda match: _FITS.index(match.fit)):
            best.setdefault(match.rule.foods, match)
        return list(best.values())

    def _judge(self, rule: SwapRule, uses: FlowUses, ingredient: Ingredient, *, stated: bool) -> Match:
        """Decide by the job where the rule names one, and else by the actions, which every portion has to bear."""
        if ingredient.job in rule.not_for_jobs:
            return Match(rule, "unsuited")
        if rule.jobs and ingredient.job not in rule.jobs:
            return Match(rule, "unsuited" if stated and ingredient.job else "unsure")
        if rule.conditions and not any(rule.conditions.hold(uses, ingredient, p) for p in uses.portions(ingredient)):
            return Match(rule, "unsuited")
        if rule.jobs:
            return Match(rule, "suits" if stated else "unsure")
        portions = uses.portions(ingredient) if stated and (rule.suits or rule.does_not_suit) else ()
        routes = ([action.action for action in portion.actions] for portion in portions)
        if verdicts := [verdict for route in routes if (verdict := self._first_named(rule, route))]:
            return next((verdict for verdict in verdicts if verdict.fit == "unsuited"), verdicts[0])
        return Match(rule, "unsure" if rule.suits else "general")

    def _first_named(self, rule: SwapRule, route: Sequence[str]) -> Match | None:
        """Let the first action that the rule names decide: a boiled potato may well be mashed afterwards."""
        for action in route:
            for kind in (action, *self._actions.ancestors(action)):
                if kind in rule.does_not_suit or kind in rule.suits:
                    return Match(rule, "unsuited" if kind in rule.does_not_suit else "suits", action)
        return None

    def _replaces(self, rule: SwapRule, food: Food) -> bool:
        """Return False where a group's rule offers the very food that is to be replaced, or leaves it out."""
        same = len(rule.parts) == 1 and rule.food in (food, self._foods.nearest(food))
        return not same and rule.not_for.isdisjoint(self._kinds.of_food(food))
