"""The network that blends a candidate's signals into one score, in NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from embed.common.arrays import Floats, Tensors, numbered, rows_of


@dataclass(frozen=True)
class BlendNetwork:
    """A perceptron with ReLU layers: signals (n, s) -> scores (n,).

    It is trained to normalise itself, so a score is about the logarithm of the chance that this is the substitute a
    person would name, whatever other candidates are ranked with it.
    """

    signals: tuple[str, ...]
    """The name of each input."""
    layers: tuple[tuple[Floats, Floats], ...]
    """Weights (inputs, outputs) and biases (outputs,)."""

    def score(self, signals: Floats) -> Floats:
        """The score of each row."""
        values = signals
        for weights, bias in self.layers[:-1]:
            values = np.maximum(values @ weights + bias, 0)
        weights, bias = self.layers[-1]
        scores: Floats = (values @ weights + bias)[..., 0]
        return scores

    def widened(self, signals: tuple[str, ...]) -> "BlendNetwork":
        """Return the same function of a longer list of signals: those that it never learned have no weight."""
        if signals == self.signals:
            return self
        (weights, bias), *rest = self.layers
        padded = np.vstack([weights, np.zeros_like(weights[:1])])
        return BlendNetwork(signals, ((padded[rows_of(signals, numbered(self.signals))], bias), *rest))

    def tensors(self) -> Tensors:
        """The layers by name, for saving."""
        return {
            f"{number}.{part}": values
            for number, layer in enumerate(self.layers)
            for part, values in zip(("weights", "bias"), layer, strict=True)
        }

    @classmethod
    def from_tensors(cls, signals: tuple[str, ...], tensors: Mapping[str, Floats]) -> "BlendNetwork":
        """The inverse of `tensors`."""
        return cls(signals, tuple((tensors[f"{n}.weights"], tensors[f"{n}.bias"]) for n in range(len(tensors) // 2)))
