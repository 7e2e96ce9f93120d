"""A trained model, and its one file: safetensors, with a JSON description in the header."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from embed.prn.data import WordVectors
from embed.prn.networks import NETWORKS, ChoiceNetwork
from embed.prn.settings import NetworkSettings
from kg.core import ModelError
from kg.core.files import writing_output

FORMAT = 2
_HEADER = "cookgraph.prn"
_VECTORS = "word_vectors"
_UNREADABLE = (OSError, SafetensorError, KeyError, TypeError, ValueError)
_CAUSES = {KeyError: "`cookgraph prn train` did not write it", ValidationError: "its description is damaged"}


class PrnModel(BaseModel, frozen=True, arbitrary_types_allowed=True):
    """A network with its word vectors, so that using it needs neither spaCy's nor the GloVe file."""

    network: ChoiceNetwork = Field(exclude=True)
    items: str = Field(pattern="^(photos|titles|flows)$")
    features: str
    """Names what made the items' features. The network is of no use on others."""
    tasks: tuple[str, ...]
    trained_on: frozenset[str]
    """The fingerprints of recipes."""
    validated_on: frozenset[str]
    states: tuple[str, ...] = ()
    """The keys of the states that it was trained to tell apart, if it was."""
    state_accuracy: float | None = None
    """On the validation recipes."""

    def save(self, path: Path) -> None:
        """Replace the file, all at once."""
        network = self.network
        shape = {"kind": network.kind, "features": len(network.items.centre), "settings": asdict(network.settings)}
        description = {"format": FORMAT, "network": shape, **self.model_dump(), "words": network.vectors.rows}
        arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
        arrays[_VECTORS] = network.vectors.table.astype(np.float16)
        with writing_output(path) as draft:
            draft.write_bytes(save(arrays, {_HEADER: json.dumps(description, separators=(",", ":"), default=sorted)}))

    @classmethod
    def load(cls, path: Path) -> "PrnModel":
        """Read what `save` wrote."""
        if not path.is_file():
            raise ModelError(f"There is no PRN model at {path}. Make one with `cookgraph prn train`.")
        try:
            description = _description(path)
            if (found := description["format"]) not in range(1, FORMAT + 1):
                raise ValueError(f"it has format {found}, and this version reads formats up to {FORMAT}")
            return cls.model_validate(description | {"network": _network(description, load_file(path))})
        except _UNREADABLE as error:
            cause = _CAUSES.get(type(error), error)
            raise ModelError(f"The model {path} cannot be read: {cause}.") from error


def refuse_other_file(path: Path) -> None:
    """Stop before a new model replaces a file that is not a model, or one that a later cookgraph made."""
    if not path.exists() or not path.stat().st_size:
        return
    try:
        newer = _description(path)["format"] > FORMAT
    except _UNREADABLE as error:
        raise ModelError(f"{path} is not a PRN model, so it is not replaced. Delete it, or name another.") from error
    if newer:
        raise ModelError(f"{path} was made by a later cookgraph, so it is not replaced. Upgrade, or name another file.")


def _description(path: Path) -> Any:
    with safe_open(path, "numpy") as file:
        return json.loads((file.metadata() or {})[_HEADER])


def _network(description: dict[str, Any], weights: dict[str, Any]) -> ChoiceNetwork:
    shape, vectors = description["network"], WordVectors(description["words"], weights.pop(_VECTORS).astype(np.float32))
    if max(vectors.rows.values()) >= len(vectors.table):
        raise ValueError("it has more words than vectors")
    try:
        settings = NetworkSettings(**shape["settings"] | {"item_layers": tuple(shape["settings"]["item_layers"])})
        network = NETWORKS[shape["kind"]](settings, vectors, shape["features"])
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except (KeyError, IndexError, TypeError, RuntimeError) as error:
        raise ValueError("its weights do not fit its settings") from error
    return network.eval()
