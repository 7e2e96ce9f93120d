"""What the dish model reads off a flow and off a title.

A node has terms, whose vectors are summed, and gates, which decide the weight of that sum. Both are coarse on purpose,
so that a small change in how a step is parsed changes few of them.
"""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from embed.flow.corpus import FlowGraph, FoodFacts

GATES = 4
"""How many gates every node has."""
KIND_REACH = 3
_SHARES = (0.003, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5)
_MAJOR_SHARE, _MINOR_SHARE = 0.2, 0.03
_MINUTES = (4, 9, 16, 26, 44, 80, 170, 400)
_CELSIUS = (10, 100, 155, 170, 185, 200, 215)
_PATH_REACH = 4


class WeightedNode(NamedTuple):
    """The terms and gates of one node. An ingredient's terms leave out those of its food."""

    terms: list[str]
    gates: tuple[str, str, str, str]


@lru_cache(1 << 14)
def food_terms(key: str, facts: FoodFacts) -> tuple[str, ...]:
    """Return the terms of a food: itself, the words of its name, and its kinds."""
    kinds = (f"kind {kind}" for kind in (key, *facts.kinds[:KIND_REACH]))
    return (*kinds, *(f"word {word}" for word in facts.words), *(f"head {word}" for word in facts.words[-1:]))


def title_nodes(words: Sequence[str]) -> list[WeightedNode]:
    """Return a node for each word of a title, and for each pair of adjacent words. The last ones name the dish."""
    groups = (("word", [f"title {word}" for word in words]), ("pair", [f"title {a} {b}" for a, b in pairwise(words)]))
    return [
        WeightedNode([term], (f"title {kind} {min(len(terms) - 1 - place, 3)} from the end", "", "", ""))
        for kind, terms in groups
        for place, term in enumerate(terms)
    ]


def flow_nodes(flow: FlowGraph) -> list[WeightedNode]:
    """Return the nodes in the flow's order: ingredients, equipment, actions."""
    leaves = len(flow.foods) + len(flow.equipment)
    first_use = [-1] * (leaves + len(flow.actions))
    contents = [1 << food for food in range(len(flow.foods))] + [0] * len(flow.equipment)
    for action, inputs in enumerate(flow.inputs):
        inside = 0
        for node in inputs:
            inside |= contents[node]
            if first_use[node] < 0:
                first_use[node] = action
        contents.append(inside)
    tools = (WeightedNode([f"uses {key}"], ("equipment", "", "", "")) for key in flow.equipment)
    return [*_ingredients(flow, first_use), *tools, *_actions(flow, contents[leaves:])]


def _ingredients(flow: FlowGraph, first_use: Sequence[int]) -> Iterator[WeightedNode]:
    leaves, total = len(flow.foods) + len(flow.equipment), math.fsum(flow.grams)
    for place, food in enumerate(flow.foods):
        path: list[str] = []
        action = first_use[place]
        while action >= 0 and len(path) < _PATH_REACH:
            path.append(flow.actions[action])
            action = first_use[leaves + action]
        terms = [f"treated {food} {key}" for key in dict.fromkeys(path)]
        share = flow.grams[place] / total if total else 0
        if share:
            terms.append(f"much {food} {bisect((_MINOR_SHARE, _MAJOR_SHARE), share)}")
        gates = (
            f"share {bisect(_SHARES, share) if share else 'unknown'}",
            f"listed {place if place < 2 else 2 + 3 * place // len(flow.foods)}",
            f"enters by {path[0] if path else ''}",
            "repeated food" if food in flow.foods[:place] else f"enters at {4 * first_use[place] // len(flow.actions)}",
        )
        yield WeightedNode(terms, gates)


def _actions(flow: FlowGraph, contents: Sequence[int]) -> Iterator[WeightedNode]:
    for place, key in enumerate(flow.actions):
        terms = [f"does {key}"]
        if flow.minutes and flow.minutes[place]:
            terms.append(f"lasts {key} {bisect(_MINUTES, flow.minutes[place])}")
        if flow.celsius and (celsius := flow.celsius[place]) is not None:
            terms.append(f"heat {bisect(_CELSIUS, celsius)}")
        if flow.until:
            terms += [f"until {word}" for word in flow.until[place].split()]
        gates = (
            f"holds {4 * contents[place].bit_count() // max(len(flow.foods), 1)}",
            f"action {min(len(flow.actions) - 1 - place, 4)} from the end",
            f"actions {bisect((4, 8, 13, 20, 30), len(flow.actions))}",
            "repeated action" if key in flow.actions[:place] else "",
        )
        yield WeightedNode(terms, gates)
