"""A network as plain data: settings for JSON, and arrays for safetensors."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from embed.prn.networks import NETWORKS, ChoiceNetwork
from embed.prn.settings import NetworkSettings


def describe(network: ChoiceNetwork) -> dict[str, Any]:
    """What `rebuild` needs beside the weights."""
    return {"kind": network.kind, "features": len(network.items.centre), "settings": asdict(network.settings)}


def weights_of(network: ChoiceNetwork) -> dict[str, NDArray[np.float32]]:
    """The parameters and buffers, by name."""
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def rebuild(
    description: Mapping[str, Any], weights: Mapping[str, NDArray[np.float32]], vector_width: int
) -> ChoiceNetwork:
    """The network on the CPU, ready to score. Raises ValueError if the parts do not fit together."""
    try:
        given = description["settings"]
        settings = NetworkSettings(**{**given, "item_layers": tuple(given["item_layers"])})
        network = NETWORKS[description["kind"]](settings, vector_width, description["features"])
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except (KeyError, IndexError, TypeError, RuntimeError) as error:
        raise ValueError("its weights do not fit its settings") from error
    return network.eval()
