"""All that the default ranker has learned, and its two files: safetensors and JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from embed.common.arrays import Ints, Tensors
from embed.common.files import write_atomically
from embed.flow.errors import ModelFileError
from embed.rank.cooccurrence import DIMENSION, CooccurrenceVectors
from embed.rank.network import BlendNetwork
from embed.rank.swaps import Swaps, SwapTerm


@dataclass(frozen=True)
class Usage:
    """How often recipes list each food, and by which names."""

    foods: Mapping[str, int] = field(default_factory=dict)
    names: Mapping[str, int] = field(default_factory=dict)
    usual_names: Mapping[str, str] = field(default_factory=dict)
    """The name that is written most for a food."""
    recipes: Ints = field(default_factory=lambda: np.zeros(0, np.uint32))
    """A digest of each recipe that was counted, so that none is counted twice."""


@dataclass(frozen=True)
class SwapTrainingData:
    """Swaps of one origin, and the network that was trained on them, if there were enough."""

    swaps: Swaps = field(default_factory=lambda: Swaps.of([]))
    recipes: Ints = field(default_factory=lambda: np.zeros(0, np.uint32))
    """A digest of the recipe of each swap."""
    names: Mapping[str, int] = field(default_factory=dict)
    """How often those recipes list each name, where `Usage` does not count them."""
    network: BlendNetwork | None = None


@dataclass(frozen=True)
class RankModel:
    """The network of `offers` scores every candidate. That of `feedback`, if there is one, then has the last word."""

    usage: Usage = field(default_factory=Usage)
    company: CooccurrenceVectors = field(
        default_factory=lambda: CooccurrenceVectors((), np.zeros((0, DIMENSION), np.float16))
    )
    offers: SwapTrainingData = field(default_factory=SwapTrainingData)
    """From the lines in which authors write "x or y"."""
    feedback: SwapTrainingData = field(default_factory=SwapTrainingData)

    def save(self, folder: Path) -> None:
        """Write `rank.safetensors` and `rank.json`."""
        tensors: Tensors = {"recipes": self.usage.recipes, "company": self.company.vectors}
        described: dict[str, Any] = {
            "usage": [self.usage.foods, self.usage.names, self.usage.usual_names],
            "company": self.company.foods,
        }
        for origin, data in (("offers", self.offers), ("feedback", self.feedback)):
            swaps, network = data.swaps, data.network
            own = {name: getattr(swaps, name) for name in _COLUMNS} | {"recipes": data.recipes}
            own |= {f"network.{name}": values for name, values in (network.tensors() if network else {}).items()}
            tensors |= {f"{origin}.{name}": values for name, values in own.items()}
            described[origin] = {"terms": swaps.terms, "names": data.names, "signals": network and network.signals}
        contiguous = {name: np.ascontiguousarray(values) for name, values in tensors.items()}
        write_atomically(folder / "rank.safetensors", save(contiguous))
        write_atomically(folder / "rank.json", json.dumps(described, separators=(",", ":")).encode())

    @classmethod
    def load(cls, folder: Path) -> "RankModel":
        """Read what `save` wrote."""
        try:
            described = json.loads((folder / "rank.json").read_bytes())
            tensors = load_file(folder / "rank.safetensors")
            foods, names, usual_names = described["usage"]
            return cls(
                Usage(foods, names, usual_names, tensors["recipes"]),
                CooccurrenceVectors(tuple(described["company"]), tensors["company"]),
                *(_training_data(described[origin], _under(origin, tensors)) for origin in ("offers", "feedback")),
            )
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelFileError(f"The ranking model in {folder} cannot be read: {error}") from error


_COLUMNS = ("source", "target", "dishes", "accepted")


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {
        name.removeprefix(f"{prefix}."): values for name, values in tensors.items() if name.startswith(f"{prefix}.")
    }


def _training_data(described: Mapping[str, Any], tensors: Tensors) -> SwapTrainingData:
    swaps = Swaps(tuple(map(SwapTerm._make, described["terms"])), *(tensors[name] for name in _COLUMNS))
    signals = described["signals"]
    network = BlendNetwork.from_tensors(tuple(signals), _under("network", tensors)) if signals else None
    return SwapTrainingData(swaps, tensors["recipes"], described["names"], network)
