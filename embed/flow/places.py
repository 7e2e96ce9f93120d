"""What the slot model is told about a place in a flow, and about a food. Nothing about a place names a food."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from embed.common.arrays import Ints
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.shape import consumers, paths

MIXINGS = 4
"""Counts of earlier mixings are told apart up to this many."""
RELATIONS = MIXINGS * MIXINGS
PATH_REACH = 12
"""How many of the actions on the way to the output describe a place."""
CLASS_REACH = 12
"""How many of a food's classes, nearest first, go into its vector."""


@dataclass(frozen=True)
class SlotPlaces:
    """The description of a flow's food slots."""

    slots: list[list[str]]
    """The features of each slot."""
    recipe: list[str]
    """The features that all of them share."""
    relations: Ints
    """(slots, slots): how often each of two foods was mixed with others before the two meet. Siblings have 0."""


def describe(flow: FlowGraph, flow_features: bool = True) -> SlotPlaces:
    """The features of the flow's slots. Without flow features there is only the number of foods."""
    count = len(flow.foods)
    size = f"foods {_bucket(count)}"
    if not flow_features:
        return SlotPlaces([[] for _ in flow.foods], [size], np.zeros((count, count), dtype=np.uint8))
    reader = _PlaceReader(flow)
    recipe = [size, *(f"does {key}" for key in flow.actions), *(f"uses {key}" for key in flow.equipment)]
    return SlotPlaces([reader.features(food) for food in range(count)], list(dict.fromkeys(recipe)), reader.relations())


def food_features(facts: FoodFacts) -> list[tuple[str, float]]:
    """The weighted features that a food shares with others: its words, its last word, and its nearest classes."""
    words = [(f"word {word}", 0.7 / len(facts.words) ** 0.5) for word in facts.words]
    heads = [(f"head {word}", 0.7) for word in facts.words[-1:]]
    classes = [(iri, 0.7 / (1 + depth) ** 0.75) for depth, iri in enumerate(facts.classes[:CLASS_REACH])]
    return words + heads + classes


def _bucket(count: int) -> int:
    """Small counts exactly, and larger ones ever more coarsely."""
    return count if count < 6 else 6 + bisect((8, 11, 15), count)


class _PlaceReader:
    """Reads the features of slots off one flow."""

    def __init__(self, flow: FlowGraph) -> None:
        self.flow = flow
        self.leaves = len(flow.foods) + len(flow.equipment)
        self.paths = paths(flow)
        self.consumers = consumers(flow)
        self.contents = [1 << food for food in range(len(flow.foods))] + [0] * len(flow.equipment)
        """For each node, a bit for each food in it."""
        self.mixes: list[bool] = []
        for inputs in flow.inputs:
            inside = 0
            for node in inputs:
                inside |= self.contents[node]
            self.mixes.append(all(self.contents[node] != inside for node in inputs))
            self.contents.append(inside)

    def features(self, food: int) -> list[str]:
        path = self.paths[food]
        keys = [self.flow.actions[action] for action in path]
        alone = next((steps for steps, action in enumerate(path) if self.mixes[action]), len(path))
        found = [f"step{steps} {key}" for steps, key in enumerate(keys[:2])]
        found += [f"opens {' '.join(keys[:2])}", f"depth {_bucket(len(path))}", f"alone {min(alone, 4)}"]
        found += [f"alone {key}" for key in keys[:alone][:PATH_REACH]]
        found += [f"later {key}" for key in keys[alone + 1 :][:PATH_REACH]]
        found += [f"again {self.flow.actions[action]}" for action in self.consumers[food][1:]]
        found.append(f"uses {min(len(self.consumers[food]), 3)} times")
        for steps, action in enumerate(path[:PATH_REACH]):
            found += [f"{'in' if steps <= alone else 'later in'} {key}" for key in self._equipment(action)]
        if alone < len(path):
            found += self._meeting(food, path[alone], keys[alone + 1 :])
        return list(dict.fromkeys(found))

    def _equipment(self, action: int) -> list[str]:
        foods = len(self.flow.foods)
        return [self.flow.equipment[node - foods] for node in self.flow.inputs[action] if foods <= node < self.leaves]

    def _meeting(self, food: int, action: int, later: list[str]) -> list[str]:
        """The features of the action at which the food first meets others."""
        key, inputs = self.flow.actions[action], self.flow.inputs[action]
        singles = sum(self.contents[node].bit_count() == 1 for node in inputs)
        share = self.contents[self.leaves + action].bit_count()
        found = [f"meets {key}", f"meets {key} {min(singles, 4)}", f"meets {key} then {' '.join(later[:1])}"]
        found += [f"singles {_bucket(singles)}", f"mixture {_bucket(share)}", f"next {' '.join(later[:1])}"]
        found += [f"share {4 * share // len(self.flow.foods)}", f"when {5 * action // len(self.flow.actions)}"]
        results = (node for node in inputs if node >= self.leaves and self.contents[node] != 1 << food)
        return found + [f"joins {self.flow.actions[node - self.leaves]}" for node in results]

    def relations(self) -> Ints:
        reached = [0] * len(self.consumers)
        for node in reversed(range(len(reached))):
            for action in self.consumers[node]:
                reached[node] |= 1 << action | reached[self.leaves + action]
        mixing = sum(1 << action for action, mixes in enumerate(self.mixes) if mixes)
        ways = [way & mixing for way in reached[: len(self.flow.foods)]]
        counts = [[(own & ((both := own & other) & -both) - 1).bit_count() for other in ways] for own in ways]
        before = np.minimum(np.array(counts, dtype=np.int64).reshape(len(ways), len(ways)), MIXINGS - 1)
        return np.asarray(before * MIXINGS + before.T, dtype=np.uint8)
