"""What the flow models learn from: flows reduced to their shape and the keys of their leaves and actions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FlowGraph:
    """One flow. Nodes are numbered through `foods`, then `equipment`, then `actions`; the last is the output."""

    foods: tuple[str, ...]
    """The key of each ingredient's food. A food that is listed twice is two leaves."""
    equipment: tuple[str, ...]
    actions: tuple[str, ...]
    inputs: tuple[tuple[int, ...], ...]
    """For each action, the nodes that go into it. All come before it."""


@dataclass(frozen=True, slots=True)
class FoodFacts:
    """What is known of a food apart from the recipes that use it."""

    words: tuple[str, ...]
    """The words of its name."""
    classes: tuple[str, ...] = ()
    """The IRI of its FoodOn class, then those of that class's ancestors."""


@dataclass(frozen=True)
class Corpus:
    """A collection of flows, in a fixed order."""

    flows: Mapping[str, FlowGraph]
    """By the recipe's id."""
    foods: Mapping[str, FoodFacts]
    """By the food's key."""
    triples: Sequence[tuple[str, str, str]] = field(default_factory=tuple)
    """Background knowledge: (food key, "match", class IRI) and (class IRI, "subClassOf", class IRI)."""
