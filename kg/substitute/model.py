"""A trained model as a folder, and which one is in use: the store's own, or the starter that ships with cookgraph."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from embed.flow.eatpim import EatPim
from embed.flow.errors import ModelFileError
from embed.flow.slot import SlotModel
from embed.rank.model import RankModel
from kg.core.errors import ModelError
from kg.core.files import replace_text
from kg.resources import bundled

FORMAT = 1
FOLDER = "models"
MANIFEST = "model.json"
_IN_USE = "in-use"
_ADVICE = "Run `cookgraph train` to make a new one."


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """The two flow models and the ranker that blends them with other signals."""

    eatpim: EatPim
    slot: SlotModel
    rank: RankModel
    id: str = ""
    """Given when it is saved. It follows from the weights, so equal training gives an equal id."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The ranker's settings, data size and scores."""
    feedback_until: str = ""
    """When the newest feedback that its network has learned was given."""

    def save(self, folder: Path, kind: str) -> "Model":
        """Write all of it into a folder, and return it with its id: `kind` and a digest."""
        folder.mkdir(parents=True, exist_ok=True)
        self.eatpim.save(folder)
        self.slot.save(folder)
        self.rank.save(folder)
        digest = hashlib.sha256()
        for path in (*sorted(folder.glob("*.safetensors")), folder / "rank.json"):
            digest.update(path.read_bytes())
        named = replace(self, id=f"{kind}-{digest.hexdigest()[:10]}")
        manifest = {"format": FORMAT, "id": named.id, "feedback_until": self.feedback_until, "record": self.record}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        return named


def starter() -> Model:
    """The model that ships with cookgraph."""
    return _load(bundled("starter"))


def model_in_use(store_folder: Path) -> Model:
    """The model that the store was last trained to, or else the starter."""
    folder = _folder_in_use(store_folder)
    return starter() if folder is None else _load(folder)


def refuse_newer_model(store_folder: Path) -> None:
    """Stop before replacing a model that a later cookgraph made. A damaged one may be replaced."""
    if folder := _folder_in_use(store_folder):
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except (OSError, ValueError):
            return
        _check_format(manifest, folder)


def publish(model: Model, store_folder: Path) -> Model:
    """Put a model into use. One rename makes the change, so a crash at any point leaves the previous one in use."""
    models = store_folder / FOLDER
    previous = _folder_in_use(store_folder)
    draft = models / f"draft-{uuid.uuid4().hex[:8]}"
    saved = model.save(draft, "model")
    for path in draft.iterdir():
        with path.open("r+b") as written:
            os.fsync(written.fileno())
    final = draft.rename(models / draft.name.replace("draft", saved.id))
    replace_text(models / _IN_USE, final.name + "\n")
    # The previous one stays, for a process that is reading it just now.
    for folder in {*models.glob("model-*"), *models.glob("draft-*")} - {final, previous}:
        shutil.rmtree(folder, ignore_errors=True)
    return saved


def _folder_in_use(store_folder: Path) -> Path | None:
    try:
        name = (store_folder / FOLDER / _IN_USE).read_text(encoding="utf-8", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return store_folder / FOLDER / Path(name).name


@lru_cache(maxsize=2)
def _load(folder: Path) -> Model:
    """A published folder never changes, so its path is a safe key."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        _check_format(manifest, folder)
        return Model(
            eatpim=EatPim.load(folder),
            slot=SlotModel.load(folder),
            rank=RankModel.load(folder),
            **{name: manifest[name] for name in ("id", "record", "feedback_until")},
        )
    except ModelFileError as error:
        raise ModelError(f"{error}. {_ADVICE}") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The model in {folder} cannot be read: {error}. {_ADVICE}") from error


def _check_format(manifest: Any, folder: Path) -> None:
    found = manifest.get("format") if isinstance(manifest, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise ModelError(
            f"The model in {folder} has format {found}, and this cookgraph reads formats up to {FORMAT}. "
            "Upgrade cookgraph to use it. Nothing was changed."
        )
