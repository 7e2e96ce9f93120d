"""A trained model, and its folder: safetensors and JSON."""

import hashlib
import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from embed.common.arrays import Ints
from embed.flow.corpus import FoodFacts
from embed.flow.vectors import FlowVectors
from embed.rank.scorer import RankModel
from kg.core import ModelError
from kg.core.files import replace_bytes
from kg.resources import bundled
from kg.workspace import model_folders
from kg.workspace.model_folders import DEFAULT_NAME, FOLDER, STARTER, UNREADABLE, ModelIndex

_WEIGHTS, _KEYS = "weights.safetensors", "keys.json"


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """The flow model's vectors, and what ranking has learned beside them."""

    flow: FlowVectors
    rank: RankModel = field(default_factory=RankModel)
    seen: Ints = field(default_factory=lambda: np.zeros(0, np.uint32))
    """32 bits of the digest of each recipe that it was trained on."""
    materials: Mapping[str, FoodFacts] = field(default_factory=dict)
    """The leaves of procedures that are no recipes, which no lexicon lists."""
    id: str = ""
    """Given when it is saved. It follows from the weights, name and query, so equal training gives an equal id."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The settings, data size and scores of each part."""
    run: Mapping[str, Any] = field(default_factory=dict)
    """The training run's `name`, `query`, `recipes`, `feedback`, `started_from` and `created`."""
    feedback_until: str = ""
    """When the newest feedback that its ranker has learned was given."""

    def save(self, folder: Path, kind: str) -> "Model":
        """Write all of it into a folder, and return it with its id: `kind` and a digest."""
        flow, (rank, arrays) = self.flow, self.rank.parts()
        arrays = {**flow.arrays, **arrays, "seen": self.seen}
        keys = {"layout": flow.layout, "terms": flow.terms, "gates": flow.gates, "counts": flow.counts, "rank": rank}
        keys["materials"] = self.materials
        settings = {name: part.get("settings") for name, part in self.record.items()}
        digest = hashlib.sha256(json.dumps([self.run.get("name"), self.run.get("query"), settings]).encode())
        weights = save({name: np.ascontiguousarray(each) for name, each in arrays.items()})
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in ((_WEIGHTS, weights), (_KEYS, json.dumps(keys, separators=(",", ":")).encode())):
            replace_bytes(folder / name, content)
            digest.update(content)
        named = replace(self, id=f"{kind}-{digest.hexdigest()[:10]}")
        model_folders.write_manifest(folder, {key: getattr(named, key) for key in model_folders.DESCRIBED})
        return named


def short_digest(content: str) -> int:
    """Return 32 bits of an `Identity.content`. A clash only makes one recipe count as seen."""
    return int(content[:8], 16)


def starter() -> Model:
    """Return the model that ships with cookgraph."""
    return _load(bundled(STARTER))


def model_in_use(store_folder: Path, name: str | None = None) -> Model:
    """Return the model that answers in this store, or the one with that name.

    The starter stands in for a model of an earlier format until that has been trained again.
    """
    return _load(model_folders.model_folder(store_folder, name))


def publish(model: Model, store_folder: Path, name: str = DEFAULT_NAME, *, use: bool = True) -> Model:
    """Keep a model under a name, in the place of any that had it. A crash at any point leaves the store as it was."""
    models, before = store_folder / FOLDER, ModelIndex.read(store_folder)
    draft = models / f"draft-{uuid.uuid4().hex[:8]}"
    saved = model.save(draft, "model")
    final = draft.rename(models / draft.name.replace("draft", saved.id))
    ModelIndex({**before.folders, name: final.name}, name if use else before.in_use).write(store_folder)
    # The one that it replaces stays until the next time, for a process that is reading it just now.
    model_folders.remove_unlisted(store_folder, *before.folders.values())
    return saved


@lru_cache(maxsize=3)
def _load(folder: Path) -> Model:
    """A published folder never changes, so its path is a safe key."""
    manifest = model_folders.read_manifest(folder)
    if manifest["run"].get("outdated"):
        return starter()
    try:
        keys, arrays = json.loads((folder / _KEYS).read_bytes()), load_file(folder / _WEIGHTS)
        if len(keys["terms"]) != len(arrays["table"]):
            raise ValueError("its files do not belong together")
        table = {name: arrays[name] for name in ("table", "scales")}
        return Model(
            flow=FlowVectors(keys["layout"], keys["terms"], table, keys["gates"], keys["counts"]),
            rank=RankModel.from_parts(keys["rank"], arrays),
            seen=arrays["seen"],
            materials={key: FoodFacts(*map(tuple, facts)) for key, facts in keys["materials"].items()},
            **manifest,
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(UNREADABLE.format(folder, error)) from error
