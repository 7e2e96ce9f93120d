"""From a model that PyKEEN trained to the vectors that cookgraph answers with."""

import csv
import gzip
import json
import pickle
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from embed.common.arrays import Floats, Ints
from embed.flow.settings import LearningError
from embed.flow.vectors import FlowVectors

_FOR_TENSORS = ("torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter", "collections.OrderedDict")
_DAMAGE = (EOFError, ValueError, KeyError, TypeError, RuntimeError, pickle.UnpicklingError, zipfile.BadZipFile)


def vectors_of(model: Any) -> FlowVectors:
    """Return the table and gates of a model of `embed.pykeen`. It only reads attributes, so an inert copy will do."""
    entities = model.entity_representations._modules["0"]
    gates = {name: round(gate, 4) for name, gate in zip(entities.gate_names, entities.gates.tolist(), strict=True)}
    table = entities.table.detach().cpu().numpy()
    return FlowVectors.of(model.layout, entities.terms, table, {k: v for k, v in gates.items() if v}, model.food_counts)


def entity_table(model: Any) -> Floats | None:
    """Return the vectors of a stock model by entity id, complex ones as real pairs. None if it has no plain table."""
    try:
        return np.asarray(model.entity_representations._modules["0"]._embeddings.weight.detach().cpu())
    except (AttributeError, KeyError):
        return None


@dataclass(frozen=True)
class PykeenResult:
    """What `pipeline` returned, or what its `save_to_directory` wrote."""

    model: Any
    labels: Mapping[int, str]
    """By entity id."""
    triples: Ints
    """Those that it was trained on."""
    metadata: Mapping[str, Any]
    """Of the triples factory."""
    outcome: Mapping[str, Any]
    """`losses`, `metrics` and, unless it was read from a folder, `configuration`."""

    @classmethod
    def of(cls, result: Any) -> "PykeenResult":
        """Take a `PipelineResult`."""
        training = result.training
        outcome = {"losses": result.losses, "metrics": result.metric_results.to_dict()}
        labels, triples = training.entity_id_to_label, training.mapped_triples.numpy()
        return cls(result.model, labels, triples, training.metadata, outcome | {"configuration": result.configuration})

    @classmethod
    def read(cls, folder: Path) -> "PykeenResult":
        """Read a saved result. PyKEEN pickles the model, but none of the code that the pickle names is run."""
        factory = folder / "training_triples"
        try:
            with gzip.open(factory / "entity_to_id.tsv.gz", "rt", encoding="utf-8", newline="") as lines:
                labels = {int(row["id"]): row["label"] for row in csv.DictReader(lines, delimiter="\t")}
            triples = np.loadtxt(factory / "numeric_triples.tsv.gz", np.int64, skiprows=1, ndmin=2)
            outcome, metadata = json.loads((folder / "results.json").read_bytes()), _inert(factory / "base.pth")
            return cls(_inert(folder / "trained_model.pkl"), labels, triples, dict(metadata["metadata"]), outcome)
        except (OSError, *_DAMAGE) as error:
            why = error if isinstance(error, OSError) else "a file is damaged"
            raise LearningError(f"{folder} is not what a PyKEEN result's `save_to_directory` writes: {why}.") from error


class _Inert:
    """Stands in for every class and function that a pickle names. It keeps attributes, and does nothing."""

    def __init__(self, *_: object) -> None: ...

    def __setitem__(self, *_: object) -> None: ...

    def __setstate__(self, state: object) -> None:
        if isinstance(state, dict):
            vars(self).update({**state, **state.get("_modules", {}), **state.get("_parameters", {})})


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module, name) if f"{module}.{name}" in _FOR_TENSORS else type(name, (_Inert,), {})


def _inert(path: Path) -> Any:
    """torch's own `weights_only` cannot read the protocol that PyKEEN writes."""
    with zipfile.ZipFile(path) as archive:
        if any(name.endswith("constants.pkl") for name in archive.namelist()):
            raise ValueError("torch would load TorchScript, with its code")
    reader = SimpleNamespace(__name__="inert", Unpickler=_InertUnpickler)
    return torch.load(path, map_location="cpu", pickle_module=reader, weights_only=False)
