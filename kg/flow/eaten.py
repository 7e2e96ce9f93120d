"""What the flow says is not eaten: what is thrown away or left behind, such as a brine or a stock's meat."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from kg.core.flow import Action, Flow, Ingredient
from kg.flow.action_facts import ActionFacts
from kg.flow.passages import passages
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
_MUCH_SALT = 15
"""So many grams may be for more than seasoning."""
_MOST_SALTINGS = 8
_BRINED, _CURED = 0.006, 0.02
"""The salt that food takes up from a brine or a crust, and in hours under dry salt, as a part of its own weight."""
_SODIUM_IN_SALT = 388
"""Milligrams in a gram."""
_EXTRACTED = 0.05
"""The part of its meat and vegetables that goes into a stock."""
_FLESH = frozenset({"meat", "seafood", "meat_substitute"})
_PLANTS = frozenset({"vegetable", "fruit", "legume"})
_SOLIDS = _FLESH | _PLANTS | {"herb", "spice"}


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
        self._kinds = {
            each.id: {food.key for food in (each.food, *self._foods.ancestors(each.food))} for each in flow.ingredients
        }
        self._next: dict[str, list[Action]] = defaultdict(list)
        for action in flow.actions:
            for node in action.inputs:
                self._next[node].append(action)

    def parts(self) -> Iterator[tuple[str, EatenPart]]:
        """Yield the ingredients that a rule applies to. Of two parts for one ingredient, the later holds."""
        discarded = {node for action in self._flow.actions for node in action.discards}
        for each in self._flow.ingredients:
            kinds = self._kinds[each.id]
            part = self._frying_oil(each) if kinds & _FRYING_FATS else None
            if part is None and (each.id in discarded or (kinds & {"water", "salt"} and self._is_drained_off(each))):
                part = self._soaked_in(each) if each.id in discarded else None
                part = part or self._one_use_less(each, "thrown away")
            if part is None and "meat" in kinds:
                part = self._rendered(each)
            if part is None and "bean" in kinds and self._needs_soaking(each):
                part = EatenPart(form="dried")
            if part:
                yield each.id, part
        yield from self._left_from_stock()
        salts = (each for each in self._flow.ingredients if "salt" in self._kinds[each.id])
        for each in islice((each for each in salts if (each.grams or 0) >= _MUCH_SALT), _MOST_SALTINGS):
            yield from self._salting(each)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return passages(self._flow)

    def _one_use_less(self, ingredient: Ingredient, reason: str) -> EatenPart:
        uses = max(len(self._next[ingredient.id]), 1)
        share = 1 - 1 / uses
        if "salt" in self._kinds[ingredient.id] and (ingredient.grams or 0) >= _MUCH_SALT:
            share = min(share, _MUCH_SALT / 3 / (ingredient.grams or 1))  # What is not for the pot only seasons.
        return EatenPart(share, f"partly {reason}" if share else reason)

    def _soaked_in(self, seasoning: Ingredient) -> EatenPart | None:
        """Of a marinade that is thrown away, the salt has soaked in: as much as from a brine, and at most half."""
        is_salty = self._kinds[seasoning.id] & {"salt", "flavored_salt", "sauce"} and len(self._next[seasoning.id]) == 1
        route = self._route(seasoning.id) if is_salty else []
        foods = next(filter(None, (self._held(each, _FLESH) for each in route)), [])
        nutrients = self._nutrients.of(seasoning.food, seasoning.grams or 0) if foods else None
        if not nutrients or not nutrients["sodium_mg"]:
            return None
        taken_up = _BRINED * sum(each.grams or 0 for each in foods) * _SODIUM_IN_SALT
        return EatenPart(min(taken_up / nutrients["sodium_mg"], 0.5), "only what soaks in from the marinade")

    def _salting(self, salt: Ingredient) -> Iterator[tuple[str, EatenPart]]:
        """Of a brine, a cure, or a crust or bed of salt, count only the salt that the food takes up."""
        route = [action for action in self._flow.actions if salt.id in self._inside[action.id]]
        for sort in (_FLESH, _PLANTS):
            if (at := next((n for n, action in enumerate(route) if self._held(action, sort)), None)) is not None:
                break
        else:
            return
        meeting, foods, grams = route[at], self._held(route[at], sort), salt.grams or 0
        weight = sum(each.grams or 0 for each in foods) or 500
        liquid = sum(each.grams or 500 for each in self._held(meeting, frozenset({"water", "fruit_juice", "alcohol"})))
        cold = list(takewhile(lambda action: not self._is_cooking(action), route[at:]))
        waits = [n for n, each in enumerate(cold) if each.minutes or self._is(each, "wait", "chill")]
        is_wet, is_buried = liquid > 4 * grams, grams >= max(0.1 * weight, 4 * _MUCH_SALT)
        # "Remove from the fridge" leaves a rub on, but nothing is cooked in a brine or under a heavy cure.
        taking_off = ("drain", "wash", "wipe", "scrape", "discard", "squeeze", "brine")
        taking_off += ("remove", "dry", "pat", "brush") * (is_wet or grams > 0.04 * weight)
        is_taken_off = waits and any(self._is(each, *taking_off) for each in cold[waits[0] :])
        is_cooked_in = any(self._is(each, "bake", "grill", "drain") for each in route[at:])
        if not (is_taken_off or (is_buried and (sort is _FLESH or is_cooked_in))):
            return
        is_cure = not is_wet and any(each.minutes and each.minutes[0] >= 240 for each in cold)
        what = "brine" if is_wet else "cure" if waits else "crust or bed"
        with_salt = [self._inside[node] for node in meeting.inputs if salt.id in self._inside[node]]
        medium = self._inside[meeting.id] if is_wet and waits else frozenset[str]().union(*with_salt)
        medium -= {each.id for each in foods}
        for each in self._flow.ingredients:
            if each.id in medium:
                yield each.id, self._one_use_less(each, f"left in the {what}")
        taken_up = weight * (_CURED if is_cure else _BRINED)
        yield salt.id, EatenPart(min(taken_up / grams, 1.0), f"only the salt that the food takes up from the {what}")

    def _left_from_stock(self) -> Iterator[tuple[str, EatenPart]]:
        """Find what is simmered, and then strained from a stock or kept for another use."""
        words, simmered = self._foods.words, frozenset[str]()
        title = words.stems(re.split(r" with | for |\(", self._flow.recipe.title.lower())[0])
        is_stock = words["stock_name"].within(title[-1:]) and not {"in", "and"}.intersection(title)
        if not (is_stock or any(kinds & _FLESH for kinds in self._kinds.values())):
            return
        for action in self._flow.actions:
            if self._is(action, "boil", "cook") and self._held(action, frozenset({"water", "stock"})):
                simmered |= self._inside[action.id]
            is_parting = simmered and self._is(action, "wait", "remove", "drain", "chill", "transfer")
            said = words.stems(self._texts.get(action.id, "")) if is_parting else ()
            is_kept = words["other_use"].within(said) and not words["part_only"].within(said)
            is_strained = is_stock and self._is(action, "strain")
            for each in self._held(action, _SOLIDS) if is_kept or is_strained else ():
                names = {*words.stems(each.food.name), *self._kinds[each.id]} if self._kinds[each.id] & _FLESH else ()
                if each.id in simmered and (is_strained or any(word in names for word in said)):
                    yield each.id, EatenPart(_EXTRACTED, "only what goes into the stock")

    def _needs_soaking(self, beans: Ingredient) -> bool:
        """Tell whether beans are dried ones although their line does not say: they are soaked, or boiled for long."""
        first = next((each for each in self._route(beans.id) if self._is(each, "soak") or each.minutes), None)
        said = self._foods.words.stems(self._flow.recipe.ingredients[beans.line])
        if first is None or not {"can", "canned", "tin", "tinned", "jar", "frozen", "fresh", "cooked"}.isdisjoint(said):
            return False
        is_boiled_alone = len(self._inside[first.id]) <= 3 and self._is(first, "boil") and first.minutes
        return first.action == "soak" or bool(is_boiled_alone and first.minutes and first.minutes[0] >= 45)

    def _held(self, action: Action, kinds: frozenset[str]) -> list[Ingredient]:
        inside = self._inside[action.id]
        return [each for each in self._flow.ingredients if each.id in inside and self._kinds[each.id] & kinds]

    def _is_cooking(self, action: Action) -> bool:
        return action.heats or self._is(action, "heat")

    def _frying_oil(self, oil: Ingredient) -> EatenPart | None:
        """Count only what the fried food takes up of a bath of oil."""
        if not oil.grams:
            return None
        words = self._foods.words
        recipe = self._flow.recipe
        is_named = words["for_frying"].within(words.stems(recipe.ingredients[oil.line])) or (
            oil.grams >= _BATH_GRAMS and "confit" in recipe.title.lower()
        )
        if oil.grams < (_BATH_GRAMS / 2 if is_named else _BATH_GRAMS):
            return None
        route = self._route(oil.id)
        is_heated_alone = any(self._is(each, "heat", "preheat") and len(self._inside[each.id]) == 1 for each in route)
        frying = next(
            (each for each in route if self._is(each, "fry", "cook") and len(self._inside[each.id]) > 1), None
        )
        is_lifted_out = any(self._is(each, "drain") or each.action == "fry" for each in route)
        is_lifted_out = is_lifted_out or oil.grams >= 2 * _BATH_GRAMS
        if not (is_named or (frying and frying.action == "deep_fry") or (is_heated_alone and frying and is_lifted_out)):
            return None
        fried = self._inside[(frying or self._flow.actions[-1]).id] - {oil.id}
        grams = sum(each.grams or 0 for each in self._flow.ingredients if each.id in fried)
        return EatenPart(min(_ABSORBED * (grams or oil.grams) / oil.grams, 1.0), "only the oil that the food takes up")

    def _is_drained_off(self, ingredient: Ingredient) -> bool:
        """Tell whether water, or the salt in it, is what something is boiled or soaked in and then drained of."""
        is_wet, route = False, self._route(ingredient.id)
        for action in route if any(each.action == "drain" for each in route) else ():
            if self._is(action, "drain") and not self._is(action, "strain"):
                return is_wet
            if self._is(action, "fry", "bake", "knead", "grill", "shape"):
                return False
            is_wet = is_wet or self._is(action, "boil", "soak") or "boiling" in self._texts.get(action.id, "")
        return False

    def _rendered(self, meat: Ingredient) -> EatenPart | None:
        """Use the cooked record for bacon or mince that is cooked and then drained."""
        text = self._flow.recipe.ingredients[meat.line]
        if self._nutrients.record(meat.food, text, _RENDERED) == self._nutrients.record(meat.food, text):
            return None
        is_cooked = False
        for action in self._route(meat.id):
            if (is_cooked and self._is(action, "drain", "discard", "crumble")) or (
                action.step is None and self._is(action, "heat")
            ):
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
