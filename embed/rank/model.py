"""What ranking has learned beside the vectors: counts of names and swaps, and the weights that join the signals."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from embed.common.arrays import Floats, Ints, Tensors
from embed.flow.corpus import FoodName, Swap

Layers: TypeAlias = tuple[tuple[Floats, Floats], ...]
"""The weights (inputs, outputs) and biases of a perceptron with ReLU between its layers."""
_PLAIN, _TABLES = ("names", "usual_names", "favoured"), ("offers", "feedback")


@dataclass(frozen=True)
class SwapTable:
    """How often one name was replaced by another."""

    names: tuple[FoodName, ...] = ()
    pairs: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    """A row for each pair: the two places in `names`, and the count."""

    def adding(self, swaps: Iterable[Swap]) -> "SwapTable":
        """Return the table with more swaps."""
        counts = Counter({(self.names[one], self.names[other]): n for one, other, n in self.pairs.tolist()})
        counts.update((swap.source, swap.target) for swap in swaps)
        places = {name: place for place, name in enumerate(sorted({name for pair in counts for name in pair}))}
        pairs = sorted((places[one], places[other], count) for (one, other), count in counts.items())
        return SwapTable(tuple(places), np.array(pairs, np.int32).reshape(-1, 3))

    def __len__(self) -> int:
        return int(self.pairs[:, 2].sum())

    @cached_property
    def between_families(self) -> Counter[tuple[str, str]]:
        """How often one family replaces another."""
        counts, families = Counter[tuple[str, str]](), [name.family for name in self.names]
        for one, other, count in self.pairs.tolist():
            counts[families[one], families[other]] += count
        return counts


@dataclass(frozen=True)
class RankModel:
    """Without `layers`, the signals are joined by fixed weights."""

    names: Mapping[str, int] = field(default_factory=dict)
    """How often recipes write each name."""
    usual_names: Mapping[str, str] = field(default_factory=dict)
    """The name that is written most for each food."""
    offers: SwapTable = field(default_factory=SwapTable)
    """From the lines in which authors write "x or y"."""
    feedback: SwapTable = field(default_factory=SwapTable)
    """The user's accepted swaps. It is empty unless they were enough to train `layers` on."""
    layers: Layers = ()
    favoured: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The share of a family's lines in the user's collection that offer another. The starter's counts drown theirs."""

    def parts(self) -> tuple[dict[str, Any], Tensors]:
        """Return it as JSON and arrays."""
        tables = {key: getattr(self, key) for key in _TABLES}
        described = {key: getattr(self, key) for key in _PLAIN} | {key: table.names for key, table in tables.items()}
        arrays = {f"layer.{n}.{m}": values for n, layer in enumerate(self.layers) for m, values in enumerate(layer)}
        return described, {**arrays, **{key: table.pairs for key, table in tables.items()}}

    @classmethod
    def from_parts(cls, described: Mapping[str, Any], arrays: Tensors) -> "RankModel":
        """The inverse of `parts`."""
        tables = {key: SwapTable(tuple(map(FoodName._make, described[key])), arrays[key]) for key in _TABLES}
        depth = sum(name.startswith("layer.") for name in arrays) // 2
        layers = tuple((arrays[f"layer.{n}.0"], arrays[f"layer.{n}.1"]) for n in range(depth))
        return cls(layers=layers, **tables, **{key: described[key] for key in _PLAIN})


def forward(layers: Any, signals: Any) -> Any:
    """Return the perceptron's score for each row of signals, in NumPy or in torch."""
    for weights, bias in layers[:-1]:
        signals = (signals @ weights + bias).clip(min=0)
    return (signals @ layers[-1][0] + layers[-1][1])[..., 0]
