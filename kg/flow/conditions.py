"""The conditions that a rule of the lexicon can put on the use of an ingredient."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pyoxigraph import NamedNode

from kg.core.errors import InputError
from kg.core.flow import Ingredient
from kg.flow.uses import FlowUses, Portion
from kg.foods.units import figure
from kg.lexicon.loading import Entry
from kg.vocabulary import CG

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
