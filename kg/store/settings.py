"""A store's settings file, which also holds the version of its format."""

import json
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from kg.core.errors import InputError, StoreError
from kg.core.files import replace_text

FORMAT = 3
FILE_NAME = "cookgraph.json"


class Settings:
    """JSON values by name. Every read sees the file as it is now."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def get(self, name: str, default: Any = None) -> Any:
        """Return one setting."""
        return self._all().get(name, default)

    def set(self, **values: Any) -> None:
        """Change settings. Call it inside `Workspace.writing`."""
        replace_text(self.path, json.dumps({"format": FORMAT} | self._all() | values, indent=2) + "\n")

    def _all(self) -> dict[str, Any]:
        try:
            values = json.loads(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except ValueError as error:
            raise StoreError(f"{self.path} is not valid JSON: {error}") from None
        if not isinstance(values, dict) or not isinstance(values.get("format"), int):
            raise StoreError(f"{self.path} does not state the format of the store.")
        return values


def refuse_newer(what: str, version: int) -> None:
    """Stop before touching anything that a later cookgraph wrote."""
    if version > FORMAT:
        raise StoreError(
            f"{what} has format {version}, and this cookgraph reads formats up to {FORMAT}. "
            "Upgrade cookgraph to open it. Nothing was changed."
        )


def checked_base(base: str) -> str:
    """Return `base` as a prefix for IRIs, with a final slash."""
    try:
        NamedNode(base)
    except ValueError as error:
        raise InputError(f"The base {base!r} is not an absolute IRI: {error}") from None
    if "#" in base or "?" in base:
        raise InputError(f"The base IRI {base!r} must not have a fragment or a query.")
    return base if base.endswith("/") else base + "/"
