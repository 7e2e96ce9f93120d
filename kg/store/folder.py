"""A store's folder: which files in it are cookgraph's, and the lock that lets one process at a time write to it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kg.core import Progress, StoreError
from kg.core.files import replace_text
from kg.store.settings import FILE_NAME, DamagedStoreError, Settings

FOODON_FILE = "foodon.index"
FOLDER_NAMES = "folder-names.json"
LEXICON_FOLDER = "lexicon"
MODEL_INDEX = "models/in-use.json"
UNFINISHED = "unfinished"
"""Exists from a writer's first change to recipes until it has renewed what depends on them."""
UNPUBLISHED = "unpublished"
"""Exists while the embedded database is ahead of the snapshot that readers open."""
UNSENT = "unsent.json"
"""Holds the updates of one change while they are being sent to a server."""
RESTORING = ".restoring"
"""Holds a restored store from the moment that it is committed until all of it is in place."""

_LOCK = "writer.lock"
_PATIENCE = "COOKGRAPH_LOCK_TIMEOUT"
_OWN_FILES = (FILE_NAME, FOLDER_NAMES, FOODON_FILE, f"{LEXICON_FOLDER}/*.ttl", "prn.safetensors", "models/in-use*")


def own_files(folder: Path) -> list[Path]:
    """List the settings, knowledge and model files, relative to `folder`. A backup holds these beside the graph."""
    models = (path for record in folder.glob("models/[!.]*/model.json") for path in record.parent.rglob("*"))
    found = [*(path for pattern in _OWN_FILES for path in folder.glob(pattern)), *models]
    return sorted(path.relative_to(folder) for path in found if path.is_file() and path.suffix != ".zip")


def lexicon_sources(folder: Path) -> dict[str, str]:
    """Return the file that each of the user's lexicon files was copied from, by its name, where that is known."""
    return dict(Settings(folder).get("lexicon", {}))


def refuse_lost_lexicon(folder: Path) -> None:
    """Stop if a lexicon file that the user added is gone or empty: without its allergens, a dish may pass as clear."""
    for name, source in lexicon_sources(folder).items():
        path = folder / LEXICON_FOLDER / f"{name}.ttl"
        if not path.is_file() or not path.stat().st_size:
            cure = f"Add {source} again with `cookgraph ontology extend`, or run `cookgraph ontology remove {name}`."
            raise DamagedStoreError.at(folder, f"{LEXICON_FOLDER}/{path.name} is missing or empty", cure)


def is_unfinished(folder: Path) -> bool:
    """Tell whether a writer has left work to be finished, or is still at it."""
    return any((folder / marker).exists() for marker in (UNFINISHED, UNPUBLISHED, UNSENT))


def is_pending(folder: Path) -> bool:
    """Tell whether a restore was committed, but killed before it had moved everything into place."""
    return (folder / RESTORING).exists()


def claim_folder(folder: Path) -> None:
    """Make a folder a store's, unless it holds something else."""
    settings = Settings(folder)
    if settings.path.exists() or settings.were_written():
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        foreign = [path for path in folder.iterdir() if not path.name.startswith((".", "lost+found"))]
        if foreign and not settings.path.exists():
            raise StoreError(f"{folder} holds other files and is not a cookgraph store. Name a new or empty folder.")
        settings.set()
    except OSError as error:
        raise StoreError(f"Cannot make a store at {folder}: {error.strerror}.") from None


@contextmanager
def writer_lock(folder: Path, progress: Progress) -> Iterator[None]:
    """Hold the folder's lock, waiting a while for another writer. The system frees it if the process dies."""
    from filelock import FileLock, Timeout  # It loads asyncio, which a command that only reads can do without.

    lock, holder = FileLock(folder / _LOCK), folder / "writer.txt"
    patience, started = _patience(), time.monotonic()
    while not lock.is_locked:
        try:
            lock.acquire(timeout=min(1.0, patience))
        except Timeout:
            who = _holder(holder)
            if time.monotonic() - started >= patience:
                advice = f"Try again when it has ended, or set {_PATIENCE} to wait longer than {patience:g} seconds."
                raise StoreError(f"{who} is writing to {folder}. {advice}") from None
            progress("Waiting for another writer", 0, None, who)
    try:
        command = " ".join([Path(sys.argv[0]).name, *(word for word in sys.argv[1:] if "://" not in word)])
        with suppress(OSError):  # On a full disk, the lock itself is enough.
            replace_text(holder, f"Process {os.getpid()} ({command[:120]!r})")
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    """Tell whether another writer is at work just now. A lock that may not be taken counts as held."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except (Timeout, PermissionError):
        return True


def _patience() -> float:
    try:
        return float(os.environ.get(_PATIENCE, "30"))
    except ValueError:
        raise StoreError(f"{_PATIENCE} must be a number of seconds, not {os.environ[_PATIENCE]!r}.") from None


def _holder(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8")
    return "Another process"
