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
    grams: tuple[float, ...] = ()
    """For each ingredient; 0 where it is not known. This field and the next three are empty if nothing is known."""
    minutes: tuple[float, ...] = ()
    """For each action, its least length; 0 where none is stated."""
    celsius: tuple[float | None, ...] = ()
    until: tuple[str, ...] = ()
    """For each action, the words that say when it is done, with spaces between."""


@dataclass(frozen=True, slots=True)
class FoodFacts:
    """What is known of a food apart from the recipes that use it."""

    words: tuple[str, ...]
    """The words of its name."""
    classes: tuple[str, ...] = ()
    """The IRI of its FoodOn class, then those of that class's ancestors."""
    kinds: tuple[str, ...] = ()
    """The keys of the lexicon's foods that it is a kind of, nearest first."""


@dataclass(frozen=True)
class Corpus:
    """A collection of flows, in a fixed order."""

    flows: Mapping[str, FlowGraph]
    """By the recipe's id."""
    foods: Mapping[str, FoodFacts]
    """By the food's key."""
    triples: Sequence[tuple[str, str, str]] = field(default_factory=tuple)
    """Background knowledge: (food key, "match", class IRI) and (class IRI, "subClassOf", class IRI)."""
    titles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The words of each recipe's title, by the recipe's id."""
