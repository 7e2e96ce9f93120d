"""A store's settings file, which also holds the version of its format."""

import json
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from kg.core import InputError, StoreError
from kg.core.files import replace_text

FORMAT = 3
FILE_NAME = "cookgraph.json"
MADE = "made"
"""Exists once the folder has held a graph, so that a store which has lost its files is not taken for a new one."""


class DamagedStoreError(StoreError):
    """A store has lost what cannot be made again from the rest of it."""

    @classmethod
    def at(cls, folder: Path, fault: str, cure: str = "") -> "DamagedStoreError":
        """The error that names the fault and the ways out."""
        restore = "`cookgraph restore --overwrite FILE` puts a backup in its place. Nothing was changed."
        return cls(" ".join(filter(None, (f"The store at {folder} is damaged: {fault}.", cure, restore))))


class Settings:
    """JSON values by name. Every read sees the file as it is now."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def get(self, name: str, default: Any = None) -> Any:
        return self._all().get(name, default)

    def set(self, **values: Any) -> None:
        """Change settings. Call it inside `Workspace.writing`."""
        replace_text(self.path, json.dumps({"format": FORMAT} | self._all() | values, indent=2) + "\n")

    def were_written(self) -> bool:
        """Tell whether the folder has been a store's, so that a missing file means lost settings."""
        return any((self.path.parent / name).is_file() for name in (MADE, "snapshots/latest"))

    def _all(self) -> dict[str, Any]:
        try:
            values = json.loads(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            if not self.were_written() or self.path.exists():  # Another process may just have made the store.
                return {}
            fault = "is missing"
        except ValueError as error:
            fault = f"is not valid JSON ({error})"
        else:
            if isinstance(values, dict) and isinstance(values.get("format"), int):
                return values
            fault = "does not state the format of the store"
        cure = f'To keep the recipes, write {{"format": {FORMAT}}} into that file, and set the avoid list again.'
        raise DamagedStoreError.at(self.path.parent, f"{FILE_NAME}, which holds the avoid list, {fault}", cure)


def refuse_newer(what: str, version: int) -> None:
    """Stop before touching anything that a later cookgraph wrote."""
    if version > FORMAT:
        advice = "Upgrade cookgraph to open it. Nothing was changed."
        raise StoreError(f"{what} has format {version}, and this cookgraph reads formats up to {FORMAT}. {advice}")


def checked_base(base: str) -> str:
    """Return `base` as a prefix for IRIs, with a final slash."""
    try:
        NamedNode(base)
    except ValueError as error:
        raise InputError(f"The base {base!r} is not an absolute IRI: {error}") from None
    if "#" in base or "?" in base:
        raise InputError(f"The base IRI {base!r} must not have a fragment or a query.")
    return base if base.endswith("/") else base + "/"
