"""A trained model as a folder, the models that a store keeps, and which one is in use."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from embed.flow.dish import DishModel
from embed.flow.eatpim import EatPim
from embed.flow.errors import ModelFileError
from embed.flow.slot import SlotModel
from embed.rank.model import RankModel
from kg.core.errors import ModelError, NotFoundError
from kg.core.files import replace_text
from kg.resources import bundled

FORMAT = 2
FOLDER = "models"
MANIFEST = "model.json"
STARTER, DEFAULT_NAME = "starter", "default"
_INDEX, _FORMAT_1_INDEX = "in-use.json", "in-use"
_ADVICE = "Run `cookgraph train` to make a new one."


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """The three flow models and the ranker that blends them with other signals."""

    eatpim: EatPim
    slot: SlotModel
    dish: DishModel
    rank: RankModel
    id: str = ""
    """Given when it is saved. It follows from the weights, name and query, so equal training gives an equal id."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The settings, data size and scores of each part."""
    run: Mapping[str, Any] = field(default_factory=dict)
    """The training run's `name`, `query`, `recipes`, `feedback`, `started_from` and `created`. Format 1 has none."""
    feedback_until: str = ""
    """When the newest feedback that its network has learned was given."""

    def save(self, folder: Path, kind: str) -> "Model":
        """Write all of it into a folder, and return it with its id: `kind` and a digest."""
        for part in (self.eatpim, self.slot, self.dish, self.rank):
            part.save(folder)
        settings = {name: part.get("settings") for name, part in self.record.items()}
        digest = hashlib.sha256(json.dumps([self.run.get("name"), self.run.get("query"), settings]).encode())
        for path in (*sorted(folder.glob("*.safetensors")), folder / "rank.json"):
            digest.update(path.read_bytes())
        named = replace(self, id=f"{kind}-{digest.hexdigest()[:10]}")
        manifest = {"format": FORMAT} | {key: getattr(named, key) for key in ("id", "feedback_until", "run", "record")}
        replace_text(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
        return named


@dataclass(frozen=True)
class ModelIndex:
    """The folder of each model that a store keeps, by name, and the name of the one in use."""

    folders: Mapping[str, str] = field(default_factory=dict)
    in_use: str = STARTER

    @classmethod
    def read(cls, store_folder: Path) -> "ModelIndex":
        """Read a store's index. The one model of a format-1 store is called `default`."""
        path, earlier = store_folder / FOLDER / _INDEX, store_folder / FOLDER / _FORMAT_1_INDEX
        if not path.is_file():
            folder = earlier.read_text(encoding="utf-8", errors="replace").strip() if earlier.is_file() else None
            return cls() if folder is None else cls({DEFAULT_NAME: Path(folder).name}, DEFAULT_NAME)
        try:
            found = json.loads(path.read_bytes())
            return cls({name: Path(folder).name for name, folder in found["folders"].items()}, str(found["in_use"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is damaged ({error}). Restore a backup, or delete it and train again.") from error

    def folder(self, store_folder: Path, name: str | None = None) -> Path:
        """Return where the model of that name is, or else the one in use."""
        name = self.in_use if name is None else name
        if name == STARTER:
            return bundled(STARTER)
        if name not in self.folders:
            raise NotFoundError.among("model", name, [*self.folders, STARTER], "`cookgraph models list` names them.")
        return store_folder / FOLDER / self.folders[name]

    def write(self, store_folder: Path) -> None:
        """Make this the store's index, by one rename. The caller is the store's writer."""
        (store_folder / FOLDER).mkdir(exist_ok=True)
        replace_text(store_folder / FOLDER / _INDEX, json.dumps(asdict(self), indent=2) + "\n")
        (store_folder / FOLDER / _FORMAT_1_INDEX).unlink(missing_ok=True)


def starter() -> Model:
    """Return the model that ships with cookgraph."""
    return _load(bundled(STARTER))


def model_in_use(store_folder: Path, name: str | None = None) -> Model:
    """Return the model that answers in this store, or the one with that name."""
    return _load(ModelIndex.read(store_folder).folder(store_folder, name))


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return what a model's folder says of it, without reading its weights."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        _check_format(manifest, folder)
        return {"run": manifest.get("run", {})} | {key: manifest[key] for key in ("id", "record", "feedback_until")}
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise ModelError(f"The model in {folder} cannot be read: {error}. {_ADVICE}") from error


def refuse_newer_model(store_folder: Path) -> None:
    """Stop before replacing a model that a later cookgraph made. A damaged one may be replaced."""
    for name in ModelIndex.read(store_folder).folders.values():
        folder = store_folder / FOLDER / name
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except (OSError, ValueError):
            continue
        _check_format(manifest, folder)


def publish(model: Model, store_folder: Path, name: str = DEFAULT_NAME, *, use: bool = True) -> Model:
    """Keep a model under a name, in the place of any that had it. A crash at any point leaves the store as it was."""
    models, before = store_folder / FOLDER, ModelIndex.read(store_folder)
    draft = models / f"draft-{uuid.uuid4().hex[:8]}"
    saved = model.save(draft, "model")
    final = draft.rename(models / draft.name.replace("draft", saved.id))
    ModelIndex({**before.folders, name: final.name}, name if use else before.in_use).write(store_folder)
    # The one that it replaces stays until the next time, for a process that is reading it just now.
    for folder in (*models.glob("model-*"), *models.glob("draft-*")):
        if folder != final and folder.name not in before.folders.values():
            shutil.rmtree(folder, ignore_errors=True)
    return saved


@lru_cache(maxsize=3)
def _load(folder: Path) -> Model:
    """A published folder never changes, so its path is a safe key. Format 1 gets the starter's dish model."""
    manifest = read_manifest(folder)
    try:
        dish = DishModel.load(folder if "dish" in manifest["record"] else bundled(STARTER))
        return Model(
            eatpim=EatPim.load(folder), slot=SlotModel.load(folder), dish=dish, rank=RankModel.load(folder), **manifest
        )
    except ModelFileError as error:
        raise ModelError(f"{error}. {_ADVICE}") from error


def _check_format(manifest: Any, folder: Path) -> None:
    found = manifest.get("format") if isinstance(manifest, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise ModelError(
            f"The model in {folder} has format {found}, and this cookgraph reads formats up to {FORMAT}. "
            "Upgrade cookgraph to use it. Nothing was changed."
        )
