"""The conditions that a rule of the lexicon can put on an ingredient's use, and the jobs that they decide."""

import math
import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import TypeVar

from pyoxigraph import NamedNode

from kg.core import Food, Ingredient, InputError
from kg.flow.uses import FlowUses, KitchenKinds, Portion
from kg.foods.units import figure
from kg.lexicon.loading import Entry, Lexicon
from kg.vocabulary import CG, SKOS

_Stated = TypeVar("_Stated")
_Tests = dict[NamedNode, Callable[[_Stated, FlowUses, Ingredient, Portion], object]]

_ON_KEYS: _Tests[list[str]] = {
    CG.onlyWith: lambda foods, uses, _, portion: portion.mixture & uses.of_kinds(foods),
    CG.alsoWith: lambda foods, uses, _, portion: portion.mixture & uses.of_kinds(foods),
    CG.notWith: lambda foods, uses, _, portion: not portion.mixture & uses.of_kinds(foods),
    CG.recipeHas: lambda foods, uses, *_: uses.of_kinds(foods),
    CG.recipeLacks: lambda foods, uses, *_: not uses.of_kinds(foods),
    CG.taste: lambda tastes, uses, *_: uses.taste in tastes,
    CG.notTaste: lambda tastes, uses, *_: uses.taste not in tastes,
    CG.firstAction: lambda kinds, uses, _, portion: uses.any_does(portion.own_actions, *kinds),
    CG.anyAction: lambda kinds, uses, _, portion: uses.any_does(portion.actions, *kinds),
    CG.noAction: lambda kinds, uses, _, portion: not uses.any_does(portion.actions, *kinds),
}
_ON_WORDS: _Tests[re.Pattern[str]] = {
    CG.titleSays: lambda words, uses, *_: words.search(uses.title),
    CG.titleLacks: lambda words, uses, *_: not words.search(uses.title),
    CG.methodSays: lambda words, uses, *_: uses.method_says(words),
    CG.lineSays: lambda words, uses, each, _: words.search(uses.line(each)),
    CG.lineLacks: lambda words, uses, each, _: not words.search(uses.line(each)),
    CG.stepSays: lambda words, uses, _, portion: words.search(uses.sentences(portion.own_actions)),
    CG.laterSays: lambda words, uses, _, portion: words.search(uses.sentences(portion.actions)),
}


def stated_pattern(entry: Entry, predicate: NamedNode, food: str = "") -> re.Pattern[str] | None:
    """Return an entry's regular expressions as one that starts at a word. `food` takes the place of `{food}`."""
    if not (patterns := entry.values(predicate)):
        return None
    try:
        return re.compile(rf"(?:(?<!\w)|(?!\w))(?:{'|'.join(patterns).replace('{food}', food)})", re.IGNORECASE)
    except re.error as error:
        raise InputError(f"<{entry.iri}> in the lexicon has a bad cg:{CG(predicate.value)}: {error.msg}.") from None


class UseConditions:
    """All conditions of one entry. Each must hold, and of a condition's several values any one will do."""

    def __init__(self, entry: Entry) -> None:
        self._tests: list[Callable[[FlowUses, Ingredient, Portion], object]] = []  # The quickest come first.
        self._tests += (partial(test, keys) for name, test in _ON_KEYS.items() if (keys := entry.keys(name)))
        if entry.value(CG.inTitle) == "true":
            self._tests.append(lambda uses, each, _: uses.is_in_title(each.food))
        # No test of weight holds for an ingredient whose weight is unknown.
        least, most = figure(entry, CG.leastGrams), figure(entry, CG.mostGrams)
        if least or most:
            self._tests.append(lambda _, each, __: each.grams and (least or 0) <= each.grams <= (most or math.inf))
        if share := figure(entry, CG.leastShare):
            self._tests.append(lambda uses, each, _: each.grams and each.grams >= share * uses.grams(uses.everything))
        low, high = figure(entry, CG.leastRatio), figure(entry, CG.mostRatio)
        if low or high:
            self._tests.append(partial(_is_in_ratio, low or 0, high or math.inf, entry.keys(CG.ratioTo)))
        self._tests += (partial(test, said) for key, test in _ON_WORDS.items() if (said := stated_pattern(entry, key)))

    def __bool__(self) -> bool:
        return bool(self._tests)

    def hold(self, uses: FlowUses, ingredient: Ingredient, portion: Portion) -> bool:
        """Return True if they hold for one portion of an ingredient."""
        for test in self._tests:  # noqa: SIM110 - `all` takes twice as long, for fifty rules a recipe
            if not test(uses, ingredient, portion):
                return False
        return True


def _is_in_ratio(low: float, high: float, to: list[str], uses: FlowUses, each: Ingredient, part: Portion) -> bool:
    other = uses.grams(part.mixture & uses.of_kinds(to) if to else part.mixture)
    return bool(each.grams and (other or not to) and low * other <= each.grams and each.grams / high <= other)


class IngredientJob:
    """Something that an ingredient does in a dish. Its `label` reads after "it": "is creamed", "binds"."""

    def __init__(self, entry: Entry) -> None:
        self.key, self.label = entry.key, entry.value(SKOS.prefLabel) or entry.key.replace("_", " ")
        self.needs = entry.value(CG.needs)
        """What a substitute must do. Only a rule that names such a job is trusted with it."""
        self.dispensable = entry.value(CG.dispensable) == "true"
        """The dish is still itself without it."""
        self.least_part = figure(entry, CG.mayReduceTo)
        """The share of its amount that still does the job, where less will do."""


class Jobs:
    """The jobs of a lexicon, and the rules that find them. Get it with `lexicon.view(Jobs)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._jobs = {entry.key: IngredientJob(entry) for entry in lexicon.of_type(CG.Job)}
        self._rules = [
            (job, entry, entry.keys(CG.forFood), entry.keys(CG.forRole), entry.keys(CG.exceptFood))
            for entry in lexicon.of_type(CG.JobRule)
            if (job := next((key for key in entry.keys(CG.givesJob) if key in self._jobs), None))
        ]
        self._kinds, self._conditions = lexicon.view(KitchenKinds), cache(UseConditions)
        self._rules_for = lru_cache(1 << 13)(self._find_rules)

    def get(self, key: str | None) -> IngredientJob | None:
        return self._jobs.get(key or "")

    def read(self, uses: FlowUses, ingredient: Ingredient) -> str | None:
        """Return the key of an ingredient's job. Of a divided one's jobs, it is the first in the lexicon."""
        rules = self._rules_for(ingredient.food)
        if not rules or not rules[0][1]:
            return rules[0][0] if rules else None
        portions = uses.portions(ingredient)
        found = {next((job for job, when in rules if when.hold(uses, ingredient, each)), None) for each in portions}
        return next(filter(found.__contains__, self._jobs), None)

    def _find_rules(self, food: Food) -> list[tuple[str, UseConditions]]:
        kinds, roles = self._kinds.of_food(food), self._kinds.foods.roles(food)
        return [
            (job, self._conditions(entry))
            for job, entry, foods, their_roles, exceptions in self._rules
            if not (kinds.isdisjoint(foods) and roles.isdisjoint(their_roles)) and kinds.isdisjoint(exceptions)
        ]
