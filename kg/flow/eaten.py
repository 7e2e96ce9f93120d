"""What the flow says is not eaten: whatever is thrown away, cooking water, frying oil and rendered fat."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kg.core.flow import Action, Flow, Ingredient
from kg.flow.action_facts import ActionFacts
from kg.flow.routes import contents
from kg.foods.names import Foods
from kg.foods.nutrients import FoodNutrients
from kg.lexicon.loading import Lexicon

_ABSORBED = 0.1
"""The oil that fried food takes up, as a part of its own weight."""
_BATH_GRAMS = 200
"""With this much oil or more, frying leaves most of it in the pan."""
_FRYING_FATS = frozenset({"oil", "shortening", "animal_fat", "ghee", "coconut_oil"})
_RENDERED = "rendered"


class EatenPart(NamedTuple):
    """The share of an ingredient that reaches the table, why it is not all, and the key of the form it is in then."""

    share: float = 1.0
    reason: str | None = None
    form: str | None = None


def eaten_parts(flow: Flow, lexicon: Lexicon) -> dict[str, EatenPart]:
    """Return the part that is eaten of each ingredient that is not eaten whole, by id."""
    return dict(_LeftoverFinder(flow, lexicon).parts())


class _LeftoverFinder:
    def __init__(self, flow: Flow, lexicon: Lexicon) -> None:
        self._flow, self._inside = flow, contents(flow)
        self._foods, self._facts = lexicon.view(Foods), lexicon.view(ActionFacts)
        self._nutrients = lexicon.view(FoodNutrients)
        self._next: dict[str, list[Action]] = defaultdict(list)
        for action in flow.actions:
            for node in action.inputs:
                self._next[node].append(action)

    def parts(self) -> Iterator[tuple[str, EatenPart]]:
        """Yield the ingredients that a rule applies to."""
        discarded = {node for action in self._flow.actions for node in action.discards}
        for each in self._flow.ingredients:
            kinds = {food.key for food in (each.food, *self._foods.ancestors(each.food))}
            part = self._frying_oil(each) if kinds & _FRYING_FATS else None
            if part is None and (each.id in discarded or (kinds & {"water", "salt"} and self._is_drained_off(each))):
                uses = max(len(self._next[each.id]), 1)
                part = EatenPart(1 - 1 / uses, "thrown away" if uses == 1 else "partly thrown away")
            if part is None and "meat" in kinds:
                part = self._rendered(each)
            if part:
                yield each.id, part

    def _frying_oil(self, oil: Ingredient) -> EatenPart | None:
        """Count only what the fried food takes up of a bath of oil."""
        if not oil.grams:
            return None
        words = self._foods.words
        is_named = words["for_frying"].within(words.stems(self._flow.recipe.ingredients[oil.line]))
        if oil.grams < (_BATH_GRAMS / 2 if is_named else _BATH_GRAMS):
            return None
        route = self._route(oil.id)
        is_heated_alone = any(self._is(each, "heat", "preheat") and len(self._inside[each.id]) == 1 for each in route)
        frying = next(
            (each for each in route if self._is(each, "fry", "cook") and len(self._inside[each.id]) > 1), None
        )
        is_lifted_out = any(self._is(each, "drain") or each.action == "fry" for each in route)
        if not (is_named or (frying and frying.action == "deep_fry") or (is_heated_alone and frying and is_lifted_out)):
            return None
        fried = self._inside[(frying or self._flow.actions[-1]).id] - {oil.id}
        grams = sum(each.grams or 0 for each in self._flow.ingredients if each.id in fried)
        return EatenPart(min(_ABSORBED * (grams or oil.grams) / oil.grams, 1.0), "only the oil that the food takes up")

    def _is_drained_off(self, ingredient: Ingredient) -> bool:
        """Tell whether water, or the salt in it, is what something is boiled or soaked in and then drained of."""
        is_wet = False
        for action in self._route(ingredient.id):
            if self._is(action, "drain") and not self._is(action, "strain"):
                return is_wet
            if self._is(action, "fry", "bake", "knead", "grill", "shape"):
                return False
            is_wet = is_wet or self._is(action, "boil", "soak")
        return False

    def _rendered(self, meat: Ingredient) -> EatenPart | None:
        """Use the cooked record for bacon or mince that is cooked and then drained."""
        text = self._flow.recipe.ingredients[meat.line]
        if self._nutrients.record(meat.food, text, _RENDERED) == self._nutrients.record(meat.food, text):
            return None
        is_cooked = False
        for action in self._route(meat.id):
            if is_cooked and self._is(action, "drain", "discard", "crumble"):
                return EatenPart(1.0, "without the fat that is drained off", _RENDERED)
            is_cooked = is_cooked or self._is(action, "heat")
        return None

    def _route(self, node: str) -> list[Action]:
        """The actions that a node passes through, by the first use of each result."""
        route = []
        while self._next[node]:
            route.append(action := self._next[node][0])
            node = action.id
        return route

    def _is(self, action: Action, *kinds: str) -> bool:
        return self._facts.is_any(action.action, *kinds)
