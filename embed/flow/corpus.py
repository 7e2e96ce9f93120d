"""What the flow model learns from: flows reduced to their shape and keys, swaps, and the parts that are held back."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import NamedTuple, Self

from embed.common.arrays import numbered

MATCH, SUBCLASS = "match", "subClassOf"
FEWEST_RECIPES = 10
VALIDATION_RECIPES = 500
"""Early stopping looks at no more than these, since it looks after every epoch."""


@dataclass(frozen=True, slots=True)
class FlowGraph:
    """One flow. Nodes are numbered through `foods`, then `equipment`, then `actions`; the last is the output."""

    foods: tuple[str, ...]
    """The key of each ingredient's food, or of any other material. One that is listed twice is two leaves."""
    equipment: tuple[str, ...]
    actions: tuple[str, ...]
    inputs: tuple[tuple[int, ...], ...]
    """For each action, the nodes that go into it. All come before it."""
    grams: tuple[float, ...] = ()
    """For each ingredient; 0 where it is not known. This field and those below are empty if nothing is known."""
    minutes: tuple[float, ...] = ()
    """For each action, its least length; 0 where none is stated."""
    celsius: tuple[float | None, ...] = ()
    until: tuple[str, ...] = ()
    """For each action, the words that say when it is done, with spaces between."""
    amounts: tuple[float, ...] = ()
    """For each ingredient, the number and the unit that its line states."""
    units: tuple[str, ...] = ()

    @property
    def leaves(self) -> int:
        """How many nodes come before the actions."""
        return len(self.foods) + len(self.equipment)

    def node_weights(self) -> list[float]:
        """Each node's share in the output under Algorithm 1.

        The paper's recursion (the mean of the inputs, plus the action's vector) is linear. So the output has weight 1,
        each node passes its weight to its inputs in equal shares, and the output is the weighted sum of all vectors.
        """
        weights = [0.0] * (self.leaves + len(self.actions) - 1) + [1.0]
        for action, inputs in reversed([*enumerate(self.inputs)]):
            for node in inputs:
                weights[node] += weights[self.leaves + action] / len(inputs)
        return weights

    def consumers(self) -> list[list[int]]:
        """For each node, the actions that take it, in order. Actions are counted from 0."""
        taken: list[list[int]] = [[] for _ in range(self.leaves + len(self.actions))]
        for action, inputs in enumerate(self.inputs):
            for node in inputs:
                taken[node].append(action)
        return taken

    def paths(self) -> list[list[int]]:
        """For each food, the actions on its way to the output. Where the way forks, it takes the earlier branch."""
        taken, found = self.consumers(), []
        for node in range(len(self.foods)):
            path = []
            while taken[node]:
                path.append(taken[node][0])
                node = self.leaves + path[-1]
            found.append(path)
        return found

    def contents(self) -> list[int]:
        """For each node, a bit for each food that is in it."""
        inside = [1 << food for food in range(len(self.foods))] + [0] * len(self.equipment)
        for inputs in self.inputs:
            inside.append(reduce(or_, (inside[node] for node in inputs), 0))
        return inside

    def meetings(self) -> list[int]:
        """For each food, how many actions of its path come before the one in which it meets another food."""
        inside, leaves = self.contents(), self.leaves
        return [
            next((steps for steps, action in enumerate(path) if inside[leaves + action] != 1 << food), len(path))
            for food, path in enumerate(self.paths())
        ]

    def with_distinct_foods(self) -> Self:
        """The flow in which a food that is listed twice is one leaf, used twice. Hiding that leaf hides the food."""
        numbers = numbered(self.foods)
        if not (fewer := len(self.foods) - len(numbers)):
            return self
        moved = [*(numbers[food] for food in self.foods), *range(len(numbers), self.leaves + len(self.actions) - fewer)]
        inputs = tuple(tuple(sorted({moved[node] for node in nodes})) for nodes in self.inputs)
        kept = [self.foods.index(food) for food in numbers]
        lines = {name: getattr(self, name) for name in ("grams", "amounts", "units")}
        lines = {name: tuple(values[leaf] for leaf in kept) for name, values in lines.items() if values}
        return replace(self, foods=tuple(numbers), inputs=inputs, **lines)

    def fingerprint(self) -> int:
        """A 32-bit number that changes when the flow does."""
        return zlib.crc32(repr((self.foods, self.equipment, self.actions, [*map(sorted, self.inputs)])).encode())


class FoodFacts(NamedTuple):
    """What is known of a food apart from the recipes that use it."""

    words: tuple[str, ...] = ()
    """The words of its name."""
    kinds: tuple[str, ...] = ()
    """The keys of the foods that it is a kind of, nearest first."""


class FoodName(NamedTuple):
    """A name as it is written, and ever wider things that it is. The wide ones speak for a name that is rare."""

    name: str
    food: str
    family: str
    """The food, or the one that it is a mere variant of."""
    group: str
    """The family's parent."""


class Swap(NamedTuple):
    """Somebody put `target` in the place of a leaf: an author who wrote "x or y", or the user."""

    recipe: int
    """A digest of the recipe."""
    flow: FlowGraph
    leaf: int
    source: FoodName
    target: FoodName


@dataclass(frozen=True)
class Corpus:
    """A collection of flows, in a fixed order."""

    flows: Mapping[str, FlowGraph]
    """By the recipe's id."""
    foods: Mapping[str, FoodFacts]
    """By the food's key."""
    triples: Sequence[tuple[str, str, str]] = ()
    """Background knowledge: (food key, MATCH, class IRI) and (class IRI, SUBCLASS, class IRI)."""
    titles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The words of each recipe's title, by the recipe's id."""
    swaps: Sequence[Swap] = ()
    members: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """More recipes, of which only some foods are known. The EaT-PIM paper's protocol has its test recipes here."""


def shuffled(flows: Mapping[str, FlowGraph], salt: str) -> list[str]:
    """The recipes that have foods, ordered by a hash of their ids: adding recipes never reorders the others."""
    usable = (recipe for recipe, flow in flows.items() if flow.foods)
    return sorted(usable, key=lambda recipe: hashlib.blake2b(f"{salt} {recipe}".encode(), digest_size=8).digest())


def hold_out(corpus: Corpus, unseen: Collection[str]) -> tuple[Corpus, dict[str, FlowGraph]]:
    """A training corpus, and for validation a tenth of the flows that no earlier model has seen, if there are ten."""
    usable = {recipe: flow for recipe, flow in corpus.flows.items() if flow.foods}
    order = shuffled({recipe: flow for recipe, flow in usable.items() if recipe in unseen}, "validation")
    size = min(max(len(order) // 10, 2), VALIDATION_RECIPES) if len(order) >= FEWEST_RECIPES else 0
    validation = {recipe: usable.pop(recipe) for recipe in order[:size]}
    return part(corpus, usable), validation


def part(corpus: Corpus, recipes: Iterable[str], more_foods: Iterable[str] = ()) -> Corpus:
    """The corpus of some recipes, with no trace of the others: not even the facts of foods that only they use."""
    flows = {recipe: corpus.flows[recipe] for recipe in recipes}
    foods = {*foods_of(flows), *more_foods}
    triples = defaultdict(list)
    for triple in corpus.triples:
        triples[triple[0]].append(triple)
    kept, waiting = [], list(foods)
    while waiting:
        found = triples.pop(waiting.pop(), [])
        kept += found
        waiting += [tail for _, _, tail in found]
    facts = {food: corpus.foods[food] for food in sorted(foods) if food in corpus.foods}
    titles = {recipe: corpus.titles[recipe] for recipe in flows if recipe in corpus.titles}
    return Corpus(flows, facts, sorted(kept), titles)


def foods_of(flows: Mapping[str, FlowGraph]) -> list[str]:
    """The keys of the foods in the flows, sorted."""
    return sorted({food for flow in flows.values() for food in flow.foods})
