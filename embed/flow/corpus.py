"""What the flow model learns from: flows reduced to their shape and the keys of their nodes, and swaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MATCH, SUBCLASS = "match", "subClassOf"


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
