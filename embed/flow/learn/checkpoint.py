"""The state of a training run between two epochs, in one safetensors file. PyKEEN's own checkpoints are pickles."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from embed.common.files import write_atomically
from embed.flow.corpus import Corpus
from embed.flow.errors import CheckpointError
from embed.flow.saved import SavedModel
from embed.flow.settings import TrainingSettings
from embed.flow.shape import fingerprint

MAY_CHANGE = ("epochs", "patience", "cpu_seconds", "device")
"""A run may be resumed with more time, or on another machine."""


@dataclass(frozen=True)
class Checkpoint:
    """Where a run keeps its state, and what identifies the run."""

    path: Path
    run: str
    resume: bool

    @classmethod
    def of(
        cls, folder: Path, name: str, corpus: Corpus, settings: TrainingSettings, start: SavedModel | None, resume: bool
    ) -> "Checkpoint":
        """The checkpoint for training on this corpus, with these settings, from this model."""
        fixed = {key: value for key, value in asdict(settings).items() if key not in MAY_CHANGE}
        flows = sorted((recipe, fingerprint(flow)) for recipe, flow in corpus.flows.items())
        digest = hashlib.sha256(repr((fixed, flows, sorted(corpus.foods.items()), sorted(corpus.triples))).encode())
        digest.update(repr(sorted(corpus.titles.items())).encode())
        if start is not None:
            digest.update(start.arrays[start.tables[0]].tobytes())
        return cls(folder / f"{name}.checkpoint.safetensors", digest.hexdigest(), resume)

    def write(self, tensors: Mapping[str, Tensor], run_state: Mapping[str, Any]) -> None:
        """Replace the file, in one step."""
        notes = {"run": self.run, "standing": json.dumps(run_state)}
        write_atomically(self.path, save({name: tensor.detach().cpu() for name, tensor in tensors.items()}, notes))

    def read(self) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        """What was last written, if the run is to be resumed and has got that far."""
        if not self.resume or not self.path.exists():
            return None
        try:
            with safe_open(self.path, framework="pt") as file:
                notes = file.metadata()
                if notes["run"] != self.run:
                    raise CheckpointError("The recipes or the settings have changed since the checkpoint was written.")
                names = file.keys()
                return {name: file.get_tensor(name) for name in names}, json.loads(notes["standing"])
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise CheckpointError(f"The checkpoint {self.path} cannot be read: {error}") from error
