"""The models that a store keeps, one folder each, and which of them is in use."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kg.core import ModelError, NotFoundError
from kg.core.files import replace_text
from kg.resources import bundled

FORMAT = 3
FOLDER, INDEX, MANIFEST = "models", "in-use.json", "model.json"
STARTER, DEFAULT_NAME = "starter", "default"
DESCRIBED = ("id", "record", "run", "feedback_until")
UNREADABLE = "The model in {} cannot be read: {}. Run `cookgraph train` to make a new one."


class DamagedModelError(ModelError):
    """A model's files cannot be read."""


@dataclass(frozen=True)
class ModelIndex:
    """The folder of each model that a store keeps, by name, and the name of the one in use."""

    folders: Mapping[str, str] = field(default_factory=dict)
    in_use: str = STARTER

    @classmethod
    def read(cls, store_folder: Path) -> "ModelIndex":
        path = store_folder / FOLDER / INDEX
        if not path.is_file():
            return cls()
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
        replace_text(store_folder / FOLDER / INDEX, json.dumps(asdict(self), indent=2) + "\n")


def model_folder(store_folder: Path, name: str | None = None) -> Path:
    """Return where a store's model of that name is, or else the one in use."""
    return ModelIndex.read(store_folder).folder(store_folder, name)


def remove_unlisted(store_folder: Path, *also_kept: str) -> None:
    """Delete the folders of models that the index does not name, and drafts."""
    models, kept = store_folder / FOLDER, {*ModelIndex.read(store_folder).folders.values(), *also_kept}
    for folder in (*models.glob("model-*"), *models.glob("draft-*")):
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    replace_text(folder / MANIFEST, json.dumps({"format": FORMAT, **manifest}, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return what a model's folder says of it, without reading its weights."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"The model in {folder} has format {manifest['format']}, and this cookgraph reads formats up to "
                f"{FORMAT}. Upgrade cookgraph to use it. Nothing was changed."
            )
        return {key: manifest[key] for key in DESCRIBED}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedModelError(UNREADABLE.format(folder, error)) from error


def refuse_newer_model(store_folder: Path) -> None:
    """Stop before replacing a model that a later cookgraph made. A damaged one may be replaced."""
    for name in ModelIndex.read(store_folder).folders.values():
        with suppress(DamagedModelError):
            read_manifest(store_folder / FOLDER / name)
