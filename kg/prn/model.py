"""A trained model, and its one file: safetensors, with a JSON description in the header."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from embed.prn.files import describe, rebuild, weights_of
from embed.prn.networks import ChoiceNetwork
from kg.core.errors import ModelError
from kg.core.outputs import writing_output
from kg.prn.question_set import MEDIA, Medium
from kg.prn.words import WordVectors

FORMAT = 2
_HEADER = "cookgraph.prn"
_VECTORS = "word_vectors"


@dataclass(frozen=True, kw_only=True)
class PrnModel:
    """A network with its word vectors, so that using it needs neither spaCy's nor the GloVe file."""

    network: ChoiceNetwork
    vectors: WordVectors
    medium: Medium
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
        description = {
            "format": FORMAT,
            "network": describe(self.network),
            "items": self.medium,
            "features": self.features,
            "tasks": self.tasks,
            "trained_on": sorted(self.trained_on),
            "validated_on": sorted(self.validated_on),
            "states": self.states,
            "state_accuracy": self.state_accuracy,
            "words": self.vectors.rows,
        }
        arrays: dict[str, Any] = {**weights_of(self.network), _VECTORS: self.vectors.table.astype(np.float16)}
        with writing_output(path) as draft:
            draft.write_bytes(save(arrays, {_HEADER: json.dumps(description, separators=(",", ":"))}))

    @classmethod
    def load(cls, path: Path) -> "PrnModel":
        """Read what `save` wrote."""
        if not path.is_file():
            raise ModelError(f"There is no PRN model at {path}. Make one with `cookgraph prn train`.")
        try:
            with safe_open(path, "numpy") as file:
                description = json.loads((file.metadata() or {})[_HEADER])
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - it is not iterable
            if description["format"] not in range(1, FORMAT + 1):
                raise ValueError(
                    f"it has format {description['format']}, and this version reads formats up to {FORMAT}"
                )
            return cls._of(description, arrays)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            cause = "`cookgraph prn train` did not write it" if isinstance(error, KeyError) else error
            raise ModelError(f"The model {path} cannot be read: {cause}.") from error

    @classmethod
    def _of(cls, description: Mapping[str, Any], arrays: dict[str, Any]) -> "PrnModel":
        vectors = WordVectors(description["words"], arrays.pop(_VECTORS).astype(np.float32))
        if description["items"] not in MEDIA or max(vectors.rows.values()) >= len(vectors.table):
            raise ValueError("its description is damaged")
        return cls(
            network=rebuild(description["network"], arrays, vectors.table.shape[1]),
            vectors=vectors,
            medium=description["items"],
            features=description["features"],
            tasks=tuple(description["tasks"]),
            trained_on=frozenset(description["trained_on"]),
            validated_on=frozenset(description["validated_on"]),
            states=tuple(description.get("states", ())),
            state_accuracy=description.get("state_accuracy"),
        )


def refuse_other_file(path: Path) -> None:
    """Stop before a new model replaces a file that is not a model, or one that a later cookgraph made."""
    if not path.exists() or not path.stat().st_size:
        return
    try:
        with safe_open(path, "numpy") as file:
            newer = json.loads((file.metadata() or {})[_HEADER])["format"] > FORMAT
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is not a PRN model, so it is not replaced. Delete it, or name another.") from error
    if newer:
        raise ModelError(f"{path} was made by a later cookgraph, so it is not replaced. Upgrade, or name another file.")
