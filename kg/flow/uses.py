"""How a flow uses each ingredient: what is done to it, what it is mixed with, and in what kind of dish."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import groupby, islice, pairwise
from operator import or_
from typing import NamedTuple

from kg.core import Action, Flow, Food, Ingredient
from kg.flow.routes import content_bits, members
from kg.foods.names import Foods
from kg.foods.units import Facts, Units, Weights
from kg.lexicon.loading import Actions, Entry, Lexicon
from kg.vocabulary import CG

_MOST_PORTIONS = 8
_LONGEST_ROUTE = 24
"""An ingredient's job is settled long before this many actions, and the limit keeps long recipes linear."""
_BULK_SHARE = 0.2
_SWEET_DESPITE_SAVORY_FOODS, _SWEET_WITHOUT_THEM = 0.3, 0.04
"""The share of the weight that sweet foods need for a dish to be sweet."""
_SENTENCE_END = re.compile(r"[.!?]\)?\s+(?=[A-Z(])")
_STOP = re.compile(r"[.!?;]\)?\s+(?=[^\d\s(])")
_BEFORE_VERB = re.compile(r"(?:,|\band|\bthen) (?=(?:\w+ly|in an? \w+,?) $)")


class Portion(NamedTuple):
    """One part of an ingredient, followed until it has been cooked and other food joins it."""

    actions: tuple[Action, ...]
    """In order, without those that only put something on it."""
    own_actions: tuple[Action, ...]
    """Those that handle it alone or first join it to other food."""
    mixture: int
    """A bit for each other ingredient that it is mixed with by the time that it is first cooked."""


class ActionKind:
    """What `ontology/timing.ttl` says of a kind of action or its ancestors. An unknown one takes the cook a minute."""

    def __init__(self, kinds: tuple[str, ...], entries: Mapping[str, Entry]) -> None:
        facts, self.kinds = Facts([entries[kind] for kind in kinds if kind in entries]), frozenset(kinds)
        # Heating the pan, melting the butter or parboiling the potatoes only gets things ready.
        self.cooks = "heat" in kinds[1:] and {"melt", "warm", "parboil", "blanch"}.isdisjoint(kinds)
        self.heats, self.lasts = "heat" in kinds, not self.kinds.isdisjoint(("heat", "chill", "wait"))
        self.attended, self.slow = facts.value(CG.attended) in (None, "true"), facts.value(CG.slow) == "true"
        self.stays_in_place = facts.value(CG.staysInPlace) == "true"  # Food stays in its oven or oil.
        self.heated_in = next(iter(entries[kinds[0]].keys(CG.heatedIn)[-1:]), None) if kinds[0] in entries else None
        self.longest_minutes = facts.number(CG.longestMinutes) or 365 * 24 * 60
        attended = facts.number(CG.longestAttendedMinutes)  # Any longer, and the cook starts it and leaves.
        self.longest_attended_minutes = 30 if attended is None else attended
        timed = Facts([entry for entry in facts.entries if entry.values(CG.usualMinutes)][:1])
        self.usual_minutes = timed.number(CG.usualMinutes) if facts.entries else 1  # None if its length is learned.
        self._minutes_per_kilo = timed.number(CG.minutesPerKilo) or 0

    def minutes_for(self, grams: float) -> float:
        return (self.usual_minutes or 0) + self._minutes_per_kilo * grams / 1000


class KitchenKinds:
    """The cached ancestry of foods and actions. Get it with `lexicon.view(KitchenKinds)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        foods = self.foods = lexicon.view(Foods)
        self.actions, entries = lexicon.view(Actions), {entry.key: entry for entry in lexicon.of_type(CG.ActionKind)}
        self.of_food = lru_cache(1 << 13)(lambda food: frozenset(kind.key for kind in self.foods.lineage(food)))
        self.of_action = lru_cache(1 << 12)(lambda key: ActionKind((key, *self.actions.ancestors(key)), entries))
        self.named_in = lru_cache(8)(lambda text: [foods.base(at.food) for at in foods.spans(foods.words.stems(text))])
        self.shown_by = {taste.key: frozenset(taste.keys(CG.shownBy)) for taste in lexicon.of_type(CG.Taste)}


class FlowUses:
    """Answers questions about the uses of one flow's ingredients. A set of ingredients is an integer of bits."""

    def __init__(self, flow: Flow, lexicon: Lexicon) -> None:
        self.flow, self.lexicon, self.kinds = flow, lexicon, lexicon.view(KitchenKinds)
        self.units, self.weights, self.words = lexicon.view(Units), lexicon.view(Weights), self.kinds.foods.words
        self.title, self.foods = flow.recipe.title.casefold(), frozenset([each.food for each in flow.ingredients])
        self.kind = {action.id: self.kinds.of_action(action.action) for action in flow.actions}
        self.inside = content_bits(flow)
        """By node id, the ingredients in it."""
        self.everything, self.members = (1 << len(flow.ingredients)) - 1, partial(members, flow)
        self._of_kind, self._portions = self._by_kind({}), dict[str, list[Portion]]()
        self.grams = cache(lambda bits: sum([each.grams or 0 for each in members(flow, bits)]))
        """The weight of those of some ingredients that have one."""
        self.method_says = cache(lambda pattern: any(map(pattern.search, flow.recipe.steps)))

    def with_times(self, flow: Flow) -> "FlowUses":
        """Return the uses of a flow that differs only in its numbers, with what has been worked out for this one."""
        other = copy(self)
        other.flow, other._portions = flow, {}
        vars(other).pop("takers", None)
        return other

    def with_foods(self, kinds: Mapping[str, frozenset[str]]) -> "FlowUses":
        """Return the same uses, in which some ingredients, by id, are of other kinds."""
        other = copy(self)
        other._of_kind = self._by_kind(kinds)
        return other

    def does(self, action: Action, *kinds: str) -> bool:
        """Return whether an action is one of `kinds`, or a kind of one."""
        return not self.kind[action.id].kinds.isdisjoint(kinds)

    def any_does(self, actions: Iterable[Action], *kinds: str) -> bool:
        return any(not self.kind[action.id].kinds.isdisjoint(kinds) for action in actions)

    def portions(self, ingredient: Ingredient) -> list[Portion]:
        """Return an ingredient's portions: one, unless the ingredient itself is divided."""
        if ingredient.id not in self._portions:
            bit, starts = self.inside[ingredient.id], islice(self._forks(ingredient.id), _MOST_PORTIONS)
            self._portions[ingredient.id] = [self._portion(self._onwards(start, bit), bit) for start in starts]
        return self._portions[ingredient.id]

    def route(self, ingredient: Ingredient) -> list[Action]:
        """Return the actions that an ingredient passes through, by its first use."""
        return list(self._onwards(next(self._forks(ingredient.id)), self.inside[ingredient.id]))

    def line(self, ingredient: Ingredient) -> str:
        return self.flow.recipe.ingredients[ingredient.line]

    def held(self, action: Action) -> list[Ingredient]:
        """Return the ingredients that an action acts on."""
        return list(self.members(self.inside[action.id]))

    def mixture(self, ingredient: Ingredient) -> int:
        """Return the other ingredients that any of its portions is mixed with."""
        return reduce(or_, (portion.mixture for portion in self.portions(ingredient)), 0)

    def of_kinds(self, keys: Iterable[str]) -> int:
        """Return the ingredients that are one of some foods, or a kind of one."""
        return reduce(or_, filter(None, map(self._of_kind.get, keys)), 0)

    def sentence(self, action: Action) -> slice:
        """Return where an action's sentence is in its step."""
        if action.step is None or not action.span:
            return slice(0, None)
        starts = sentence_starts(self.flow.recipe.steps[action.step])
        at = bisect_right(starts, action.span[0])
        return slice(starts[at - 1], starts[at] if at < len(starts) else None)

    def opening(self, action: Action) -> str:
        """Return the last words of an action's sentence that stand before its verb."""
        if action.step is None or not action.span:
            return ""
        start = max(self.sentence(action).start, action.span[0] - 200)
        return self.flow.recipe.steps[action.step][start : action.span[0]]

    def sentences(self, actions: Iterable[Action]) -> str:
        """Return the sentences that state some actions, in lower case."""
        said = (self.flow.recipe.steps[each.step][self.sentence(each)] for each in actions if each.step is not None)
        return "\n".join(dict.fromkeys(map(str.casefold, said)))

    def is_in_title(self, food: Food) -> bool:
        """Return True if the title names the food or what it is a kind of, as "Roast Chicken" does chicken legs."""
        family, kinds = self.kinds.foods.base(food), self.kinds.of_food(food)
        return any(each.key in kinds or each == family for each in self.kinds.named_in(self.flow.recipe.title))

    def is_bulk(self, ingredient: Ingredient) -> bool:
        """Return True if an ingredient is a good part of the dish's weight."""
        return (ingredient.grams or 0) > _BULK_SHARE * self.grams(self.everything)

    def steps(self, ingredient: Ingredient) -> tuple[int, ...]:
        """Return the steps that act on an ingredient until it is part of a mixture, and those that name it later."""
        own = (action.step for portion in self.portions(ingredient) for action in portion.own_actions)
        return tuple(sorted({step for step in own if step is not None} | self._named_in[ingredient.id]))

    @cached_property
    def takers(self) -> defaultdict[str, list[Action]]:
        """By node id, the actions that it is an input of."""
        takers = defaultdict[str, list[Action]](list)
        for action in self.flow.actions:
            for node in action.inputs:
                takers[node].append(action)
        return takers

    @cached_property
    def passages(self) -> defaultdict[str, str]:
        """By id, the text of each stated action: from its verb or sentence up to the next action's.

        A side action, as in "cook, stirring often, until soft", has none and ends none.
        """
        texts, verbs = defaultdict[str, str](str), []
        for action in self.flow.actions:
            if action.step is not None and action.span:
                verbs.append((action.step, action.span[0], action))
            elif action.verb:
                texts[action.id] = f"{action.verb} at {action.temperature}" if action.temperature else action.verb
        for step, (first, *others) in groupby(sorted(verbs, key=lambda verb: verb[:2]), key=lambda verb: verb[0]):
            text, main = self.flow.recipe.steps[step], [first, *(verb for verb in others if not _is_aside(verb[2]))]
            starts = [0, *(_clause_start(text, earlier[1], later[1]) for earlier, later in pairwise(main)), len(text)]
            texts |= {verb[2].id: text[start:end] for verb, (start, end) in zip(main, pairwise(starts), strict=True)}
        return texts

    @cached_property
    def by_weight(self) -> list[Ingredient]:
        """The ingredients, the heaviest first, but water last."""
        return sorted(self.flow.ingredients, key=lambda each: (each.food.key == "water", -(each.grams or 0)))

    @cached_property
    def taste(self) -> str | None:
        """`sweet`, `savory`, or None for a dish that is neither, such as plain bread."""
        sweet, savory = (self.of_kinds(self.kinds.shown_by.get(key, ())) for key in ("sweet", "savory"))
        weight, total = self.grams(sweet), self.grams(self.everything)
        if savory:
            is_dessert = savory.bit_count() == 1 and total and weight > _SWEET_DESPITE_SAVORY_FOODS * total
            return "sweet" if is_dessert else "savory"
        return "sweet" if sweet and (not weight or weight > _SWEET_WITHOUT_THEM * total) else None

    @cached_property
    def _named_in(self) -> defaultdict[str, set[int]]:
        steps = defaultdict[str, set[int]](set)
        for mention in self.flow.mentions:
            for node in mention.nodes:
                steps[node].add(mention.index)
        return steps

    def _by_kind(self, kinds: Mapping[str, frozenset[str]]) -> dict[str, int]:
        bits: dict[str, int] = {}
        for each in self.flow.ingredients:
            for key in kinds[each.id] if each.id in kinds else self.kinds.of_food(each.food):
                bits[key] = bits.get(key, 0) | self.inside[each.id]
        return bits

    def _forks(self, node: str, route: tuple[Action, ...] = ()) -> Iterator[tuple[Action, ...]]:
        """Yield each way of an ingredient for as long as it is by itself. A mixture that is divided does not fork."""
        bit = self.inside[node]
        takers = [each for each in self.takers[node] if self.inside[each.id] & bit]
        for each in takers:
            is_alone = self.inside[each.id] == bit and len(route) + 1 < _LONGEST_ROUTE
            yield from self._forks(each.id, (*route, each)) if is_alone else [(*route, each)]
        yield from () if takers else [route]

    def _onwards(self, start: tuple[Action, ...], bit: int) -> Iterator[Action]:
        """Yield the actions of a way, and then those that take the ingredient on towards the dish."""
        yield from start
        takers = self.takers[start[-1].id] if start else []
        for _ in range(_LONGEST_ROUTE - len(start)):
            if not (takers := [each for each in takers if self.inside[each.id] & bit]):
                return
            yield takers[0]
            takers = self.takers[takers[0].id]

    def _portion(self, route: Iterable[Action], bit: int) -> Portion:
        """Cut a route where the cooked ingredient joins other food: boil, drain, and mash with butter."""
        actions: list[Action] = []
        own, mixture, before, cooked, settled = 0, bit, bit, False, False
        for action in route:
            kind, held = self.kind[action.id], self.inside[action.id]
            kinds, cooks, joined = kind.kinds, kind.cooks, cooked and held != before
            if joined and cooks and mixture != bit:
                break
            # Filling a crust mixes nothing, so only these actions widen a mixture.
            if not settled and (mixture == bit or cooks or action.action == "add" or "mix" in kinds):
                mixture = held if mixture == bit or not cooks else mixture | self._added_raw(action)
            settled = settled or (cooks and mixture != bit)
            is_coated = "coat" in kinds and self._is_coated(action, before)
            if not is_coated:
                actions.append(action)
                own += before == bit
            if joined or ("grease" in kinds and not is_coated):
                break
            before, cooked = held, cooked or cooks
        return Portion(tuple(actions), tuple(actions[:own]), mixture & ~bit)

    def _added_raw(self, action: Action) -> int:
        """Return the ingredients that come to an action by themselves, as the onions in "fry the onions"."""
        brought = (self.inside[node] & self.inside[action.id] for node in action.inputs)
        return sum({held for held in brought if held.bit_count() == 1})

    def _is_coated(self, action: Action, ours: int) -> bool:
        """Return True if the action puts something on our input: the egg in a dough is not the egg brushed on top."""
        return any(0 < self.inside.get(node, 0).bit_count() < ours.bit_count() for node in action.inputs)


@lru_cache(1 << 12)
def sentence_starts(text: str) -> tuple[int, ...]:
    """Return the offset of each sentence of a step."""
    return (0, *(found.end() for found in _SENTENCE_END.finditer(text)))


def _is_aside(action: Action) -> bool:
    word = (action.verb or "").lower().partition(" ")[0]
    return word.endswith("ing") and word != "bring" and not (action.duration or action.temperature)


def _clause_start(text: str, earlier_verb: int, verb: int) -> int:
    """A clause starts at the words that lead up to its verb, or else after the last stop, or else at the verb."""
    near = max(earlier_verb, verb - 40)
    lead = (text.endswith("ly ", 0, verb) or "in a" in text[near:verb]) and _BEFORE_VERB.search(text, near, verb)
    return lead.end() if lead else [verb, *map(re.Match.end, _STOP.finditer(text, earlier_verb, verb + 1))][-1]
