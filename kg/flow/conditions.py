"""The conditions that a rule of the lexicon can put on the use of an ingredient."""

import math
import re
from collections.abc import Callable, Iterator

from pyoxigraph import NamedNode

from kg.core.errors import InputError
from kg.core.flow import Action, Ingredient
from kg.flow.uses import FlowUses, Portion
from kg.foods.units import figure
from kg.lexicon.loading import Entry
from kg.vocabulary import CG

Test = Callable[[FlowUses, Ingredient, Portion], object]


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
        self._tests = (*_on_foods(entry), *_on_actions(entry), *_on_weights(entry), *_on_words(entry))

    def __bool__(self) -> bool:
        return bool(self._tests)

    def hold(self, uses: FlowUses, ingredient: Ingredient, portion: Portion) -> bool:
        """Return True if they hold for one portion of an ingredient."""
        return all(test(uses, ingredient, portion) for test in self._tests)


def _on_foods(entry: Entry) -> Iterator[Test]:
    if only := frozenset(entry.keys(CG.onlyWith)):
        yield lambda uses, _, portion: portion.mixture & uses.of_kinds(only)
    if also := frozenset(entry.keys(CG.alsoWith)):
        yield lambda uses, _, portion: portion.mixture & uses.of_kinds(also)
    if without := frozenset(entry.keys(CG.notWith)):
        yield lambda uses, _, portion: not portion.mixture & uses.of_kinds(without)
    if has := frozenset(entry.keys(CG.recipeHas)):
        yield lambda uses, *_: uses.of_kinds(has)
    if lacks := frozenset(entry.keys(CG.recipeLacks)):
        yield lambda uses, *_: not uses.of_kinds(lacks)
    if tastes := entry.keys(CG.taste):
        yield lambda uses, *_: uses.taste in tastes
    if other_tastes := entry.keys(CG.notTaste):
        yield lambda uses, *_: uses.taste not in other_tastes


def _on_actions(entry: Entry) -> Iterator[Test]:
    def among(uses: FlowUses, keys: frozenset[str], actions: tuple[Action, ...]) -> bool:
        return any(not keys.isdisjoint(uses.facts.of(action.action).kinds) for action in actions)

    if first := frozenset(entry.keys(CG.firstAction)):
        yield lambda uses, _, portion: among(uses, first, portion.actions[: portion.own])
    if later := frozenset(entry.keys(CG.anyAction)):
        yield lambda uses, _, portion: among(uses, later, portion.actions)
    if never := frozenset(entry.keys(CG.noAction)):
        yield lambda uses, _, portion: not among(uses, never, portion.actions)


def _on_weights(entry: Entry) -> Iterator[Test]:
    """Yield the tests of weight. None of them holds for an ingredient whose weight is unknown."""
    least, most = figure(entry, CG.leastGrams), figure(entry, CG.mostGrams)
    if least or most:
        yield lambda _, each, __: each.grams and (least or 0) <= each.grams <= (most or math.inf)
    if share := figure(entry, CG.leastShare):
        yield lambda uses, each, _: each.grams and each.grams >= share * uses.grams(uses.everything)
    low, high = figure(entry, CG.leastRatio), figure(entry, CG.mostRatio)
    compared = frozenset(entry.keys(CG.ratioTo))

    def is_in_proportion(uses: FlowUses, ingredient: Ingredient, portion: Portion) -> bool:
        other = uses.grams(portion.mixture & uses.of_kinds(compared) if compared else portion.mixture)
        return bool(ingredient.grams and other and (low or 0) <= ingredient.grams / other <= (high or math.inf))

    if low or high:
        yield is_in_proportion


def _on_words(entry: Entry) -> Iterator[Test]:
    if entry.value(CG.inTitle) == "true":
        yield lambda uses, each, _: uses.is_in_title(each.food)
    if title := stated_pattern(entry, CG.titleSays):
        yield lambda uses, *_: title.search(uses.title)
    if other_title := stated_pattern(entry, CG.titleLacks):
        yield lambda uses, *_: not other_title.search(uses.title)
    if method := stated_pattern(entry, CG.methodSays):
        yield lambda uses, *_: uses.method_says(method)
    if line := stated_pattern(entry, CG.lineSays):
        yield lambda uses, each, _: line.search(uses.flow.recipe.ingredients[each.line])
    if other_line := stated_pattern(entry, CG.lineLacks):
        yield lambda uses, each, _: not other_line.search(uses.flow.recipe.ingredients[each.line])
    if step := stated_pattern(entry, CG.stepSays):
        yield lambda uses, _, portion: step.search(uses.sentences(portion.actions[: portion.own]))
    if later := stated_pattern(entry, CG.laterSays):
        yield lambda uses, _, portion: later.search(uses.sentences(portion.actions))
