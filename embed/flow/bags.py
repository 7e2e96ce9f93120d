"""What the model reads off a food, a place in a flow, a whole flow and a title.

Each is a bag: a list of parts. Its vector is the sum, over the parts, of

    weight * exp(sum of the part's gates) * (sum of the vectors of the part's terms)

Terms and gates are coarse on purpose, so that a small change in how a step is parsed changes few of them.
"""

import math
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from embed.flow.corpus import FlowGraph, FoodFacts, FoodName

MOST_GATES = 4
_KINDS, _FIRST_ACTIONS, _LATER_ACTIONS = 4, 4, 8
_MOST_OTHERS = 40
"""A longer list is a menu or a mistake, and its places would grow with the square of its length."""
_SHARES = (0.003, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5)
_MINOR_AND_MAJOR = (0.03, 0.2)
_MINUTES = (4, 9, 16, 26, 44, 80, 170, 400)
_CELSIUS = (10, 100, 155, 170, 185, 200, 215)
_NO_FACTS = FoodFacts()


class BagPart(NamedTuple):
    """Terms whose vectors are summed, and what decides the weight of that sum."""

    terms: Sequence[str]
    gates: tuple[str, ...] = ()
    weight: float = 1.0


Bag: TypeAlias = list[BagPart]
Facts: TypeAlias = Mapping[str, FoodFacts]


def food_terms(key: str, facts: Facts) -> tuple[str, ...]:
    """Return a food's terms: itself, its nearest kinds and the words of its name. So an unseen food has a vector."""
    return _food_terms(key, facts.get(key, _NO_FACTS))


@lru_cache(1 << 15)
def _food_terms(key: str, facts: FoodFacts) -> tuple[str, ...]:
    kinds = (f"food {kind}" for kind in (key, *facts.kinds[:_KINDS]))
    return (*kinds, *(f"word {word}" for word in facts.words), *(f"head {word}" for word in facts.words[-1:]))


def food_bag(key: str, facts: Facts) -> Bag:
    return [BagPart(food_terms(key, facts))]


def name_bag(name: FoodName, facts: Facts) -> Bag:
    """Return the bag of a food under one of its names."""
    return [*food_bag(name.food, facts), BagPart([f"name {name.name}"], ("name",))]


def swap_bag(flow: FlowGraph, leaf: int, source: FoodName, facts: Facts) -> Bag:
    """Return the bag of a food that is to be replaced, among the other foods of its recipe."""
    others = [f"with {food}" for food in dict.fromkeys(flow.foods[:_MOST_OTHERS]) if food != flow.foods[leaf]]
    replaced = [f"replaces {source.family}", f"replaces name {source.name}", f"replaces kind {source.group}"]
    return [*food_bag(source.food, facts), BagPart(replaced, ("replaced",)), _spread(others, "beside a swap")]


def title_bag(words: Sequence[str]) -> Bag:
    """Return a part for each word of a title, and for each pair of adjacent words. The last ones name the dish."""
    groups = (("word", [f"title {word}" for word in words]), ("pair", [f"title {a} {b}" for a, b in pairwise(words)]))
    return [
        BagPart([term], (f"title {kind} {min(len(terms) - 1 - place, 3)} from the end",))
        for kind, terms in groups
        for place, term in enumerate(terms)
    ]


def paper_bag(flow: FlowGraph) -> Bag:
    """Return a part for each node, weighted as EaT-PIM's Algorithm 1 does."""
    nodes = zip(node_terms(flow), flow.node_weights(), strict=True)
    return [BagPart([term], (term,), weight) for term, weight in nodes]


def node_terms(flow: FlowGraph) -> list[str]:
    """Return the one term that stands for each node."""
    kinds = (("food", flow.foods), ("uses", flow.equipment), ("does", flow.actions))
    return [f"{kind} {key}" for kind, keys in kinds for key in keys]


def dish_bag(flow: FlowGraph, facts: Facts) -> Bag:
    """Return a part for each node, in the flow's order. Gates take the place of Algorithm 1's equal shares."""
    tools = (BagPart([f"uses {key}"], ("equipment",)) for key in flow.equipment)
    return [*_ingredients(flow, facts), *tools, *_actions(flow)]


def _ingredients(flow: FlowGraph, facts: Facts) -> Iterator[BagPart]:
    total = math.fsum(flow.grams)
    for place, (food, path) in enumerate(zip(flow.foods, flow.paths(), strict=True)):
        keys = [flow.actions[action] for action in path[:_FIRST_ACTIONS]]
        terms = [*food_terms(food, facts), f"has {food}", *(f"treated {food} {key}" for key in dict.fromkeys(keys))]
        if share := total and flow.grams[place] / total:
            terms.append(f"much {food} {bisect(_MINOR_AND_MAJOR, share)}")
        enters = 4 * path[0] // len(flow.actions) if path else None
        gates = (
            f"share {bisect(_SHARES, share) if share else 'unknown'}",
            f"listed {place if place < 2 else 2 + 3 * place // len(flow.foods)}",
            f"enters by {''.join(keys[:1])}",
            "repeated food" if flow.foods.index(food) < place else f"enters at {enters}",
        )
        yield BagPart(terms, gates)


def _actions(flow: FlowGraph) -> Iterator[BagPart]:
    results = flow.contents()[flow.leaves :]
    for place, key in enumerate(flow.actions):
        terms = [f"does {key}"]
        if flow.minutes and flow.minutes[place]:
            terms.append(f"lasts {key} {bisect(_MINUTES, flow.minutes[place])}")
        if flow.celsius and (celsius := flow.celsius[place]) is not None:
            terms.append(f"heat {bisect(_CELSIUS, celsius)}")
        if flow.until:
            terms += [f"until {word}" for word in flow.until[place].split()]
        gates = (
            f"holds {4 * results[place].bit_count() // max(len(flow.foods), 1)}",
            f"action {min(len(flow.actions) - 1 - place, 4)} from the end",
            f"actions {bisect((4, 8, 13, 20, 30), len(flow.actions))}",
            "repeated action" if flow.actions.index(key) < place else "new action",
        )
        yield BagPart(terms, gates)


class FlowPlaces:
    """Describes the places of one flow. A place never names its own food, nor its grams, which depend on the food."""

    def __init__(self, flow: FlowGraph) -> None:
        self._flow, self._paths, self._alone = flow, flow.paths(), flow.meetings()
        self._consumers, self._contents = flow.consumers(), flow.contents()
        self._company = {food: f"with {food}" for food in flow.foods[:_MOST_OTHERS]}
        self._recipe = _spread([f"amid {key}" for key in dict.fromkeys(flow.actions + flow.equipment)], "recipe")

    def company(self, leaf: int) -> Bag:
        """Return the bag of the recipe's other foods alone."""
        return [_spread([term for food, term in self._company.items() if food != self._flow.foods[leaf]], "others")]

    def bag(self, leaf: int) -> Bag:
        """Return the other foods, the line, the way through the flow, the foods met there, and the whole recipe."""
        path, alone = self._paths[leaf], self._alone[leaf]
        way, met = _spread(self._way(leaf, alone), "way"), self._met(leaf, path[alone]) if path[alone:] else []
        return [*self.company(leaf), _spread(self._line(leaf), "line"), way, _spread(met, "met"), self._recipe]

    def _line(self, leaf: int) -> list[str]:
        flow = self._flow
        unit, amount = flow.units[leaf] if flow.units else "", flow.amounts[leaf] if flow.amounts else 0
        size = round(2 * math.log2(amount)) if amount > 0 else ""
        first = "".join(flow.actions[action] for action in self._paths[leaf][:1])
        terms = [f"unit {unit}", f"measure {unit} {size}", f"measured {unit} {first}"]
        terms.append(f"line {min(leaf, 3)} {min(len(flow.foods) - 1 - leaf, 3)}")
        beside = (("after", flow.foods[max(leaf - 1, 0) : leaf]), ("before", flow.foods[leaf + 1 : leaf + 2]))
        return terms + [f"{side} {food}" for side, foods in beside for food in foods if food != flow.foods[leaf]]

    def _way(self, leaf: int, alone: int) -> list[str]:
        flow, path = self._flow, self._paths[leaf]
        keys = [flow.actions[action] for action in path[: alone + 1 + _LATER_ACTIONS]]
        terms = [f"step{steps} {key}" for steps, key in enumerate(keys[:2])]
        terms += [f"opens {' '.join(keys[:2])}", f"depth {min(len(path), 8)}", f"alone {min(alone, 4)}"]
        terms += [f"alone {key}" for key in keys[:alone]] + [f"later {key}" for key in keys[alone + 1 :]]
        terms += [f"again {flow.actions[action]}" for action in self._consumers[leaf][1:]]
        inputs = (node - len(flow.foods) for action in path[: alone + 1] for node in flow.inputs[action])
        terms += [f"in {flow.equipment[tool]}" for tool in inputs if 0 <= tool < len(flow.equipment)]
        if path[alone:]:
            action, key = path[alone], keys[alone]
            singles = min(sum(self._contents[node].bit_count() == 1 for node in flow.inputs[action]), 6)
            share = 4 * self._contents[flow.leaves + action].bit_count() // len(flow.foods)
            terms += [f"meets {key}", f"meets {key} {singles}", f"meets {' then '.join(keys[alone : alone + 2])}"]
            terms += [f"mixture {share}", f"when {5 * action // len(flow.actions)}"]
        return list(dict.fromkeys(terms))

    def _met(self, leaf: int, action: int) -> list[str]:
        """Return the foods that go into an action singly beside a leaf, and the results that it joins there."""
        flow, terms = self._flow, []
        for node in flow.inputs[action][:_MOST_OTHERS]:
            inside = self._contents[node]
            if inside.bit_count() > 1:
                terms.append(f"joins {flow.actions[node - flow.leaves]}")
            elif inside and (food := flow.foods[inside.bit_length() - 1]) != flow.foods[leaf]:
                terms.append(f"beside {food}")
        return terms


def _spread(terms: Sequence[str], gate: str) -> BagPart:
    """Divide by the root of the number of terms, so that many do not drown few."""
    return BagPart(terms, (gate,), max(len(terms), 1) ** -0.5)


def output_term(recipe: str, flow: FlowGraph | None) -> str:
    """Return the term of a recipe's learned output, which no longer counts once the flow has changed."""
    return f"output {recipe} {flow.fingerprint() if flow else ''}"
