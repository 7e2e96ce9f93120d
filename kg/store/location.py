"""From the string that names a store to its engine and its folder."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from kg.store.interface import Store

VARIABLE = "COOKGRAPH_STORE"


def chosen(location: str | os.PathLike[str] | None) -> str:
    """The store that was named, or else the one in the environment, or else the user's own."""
    return os.fspath(location or os.environ.get(VARIABLE) or user_data_path("cookgraph") / "store")


def locate(name: str) -> tuple[Store, Path]:
    """The store at a folder or a URL, and the local folder that holds its settings, FoodOn index and model."""
    if name.lower().startswith(("http://", "https://")):
        from kg.store.remote import RemoteStore

        folder = user_data_path("cookgraph") / "remote" / hashlib.sha256(name.encode()).hexdigest()[:16]
        return RemoteStore(name, folder), folder
    from kg.store.embedded import EmbeddedStore

    folder = Path(name).expanduser().absolute()
    return EmbeddedStore(folder), folder
