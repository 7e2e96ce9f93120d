"""The lock that lets one process at a time write to a store."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kg.core.errors import StoreError
from kg.core.files import replace_text
from kg.core.progress import Progress

_LOCK = "writer.lock"
_PATIENCE = "COOKGRAPH_LOCK_TIMEOUT"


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
                raise StoreError(
                    f"{who} is writing to {folder}. Try again when it has ended, or set {_PATIENCE} to wait longer "
                    f"than {patience:g} seconds."
                ) from None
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
