"""From the string that names a store to its engine and its folder."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from kg.store.embedded import EmbeddedStore
from kg.store.interface import Store

VARIABLE = "COOKGRAPH_STORE"
_SCHEMES = ("http://", "https://")


def chosen(location: str | os.PathLike[str] | None) -> str:
    """Return the store that was named, or else the one in the environment, or else the user's own.

    A folder is made absolute, so that it means the same to workers that start after a change of directory.
    """
    name = os.fspath(location or os.environ.get(VARIABLE) or user_data_path("cookgraph") / "store")
    return name if name.lower().startswith(_SCHEMES) else str(Path(name).expanduser().absolute())


def locate(name: str) -> tuple[Store, Path]:
    """Open the store at a `chosen` folder or URL, and return it with the local folder that holds its files."""
    if name.lower().startswith(_SCHEMES):
        from kg.store.remote import RemoteStore  # It loads Python's HTTP and TLS modules.

        folder = user_data_path("cookgraph") / "remote" / hashlib.sha256(name.encode()).hexdigest()[:16]
        return RemoteStore(name, folder), folder
    return EmbeddedStore(Path(name)), Path(name)
