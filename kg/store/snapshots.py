"""Read-only copies of an Oxigraph store, which the writer publishes and readers open.

Oxigraph leaves reading beside a writer undefined. A snapshot is made of hard links, so it costs little.
"""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import pyoxigraph
from filelock import FileLock, Timeout

from kg.core.files import replace_text


class Snapshot:
    """One open snapshot. It is kept from deletion for as long as this object lives."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._pin = FileLock(folder / f"{name}.{uuid.uuid4().hex[:12]}.pin", thread_local=False)
        with suppress(OSError):  # Whoever may not write to the folder can still read it.
            self._pin.acquire()
        self.graph = pyoxigraph.Store.read_only(str(folder / name))

    def __del__(self) -> None:
        self._pin.release()
        with suppress(OSError):
            Path(self._pin.lock_file).unlink()


class Snapshots:
    """The snapshots in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def latest(self) -> str | None:
        """Return the name of the last one published."""
        try:
            return (self._folder / "latest").read_text(encoding="utf-8")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def open(self) -> Snapshot | None:
        """Open the last one published."""
        while name := self.latest():
            try:
                snapshot = Snapshot(self._folder, name)
            except (OSError, RuntimeError):
                if self.latest() == name:
                    raise
            else:
                # Only the latest is safe from a writer that looked for pins just before ours was set.
                if self.latest() == name:
                    return snapshot
        return None

    def publish(self, graph: pyoxigraph.Store) -> None:
        """Make the present state of `graph` the one that readers open, and delete those that nobody reads."""
        self._folder.mkdir(exist_ok=True)
        name = uuid.uuid4().hex[:12]
        graph.flush()
        graph.backup(str(self._folder / name))
        replace_text(self._folder / "latest", name)
        self._prune(name)

    def adopt(self, other: "Snapshots") -> None:
        """Publish the last snapshot of another folder on the same disk, by moving it here. It is safe to repeat."""
        if name := other.latest():
            self._folder.mkdir(exist_ok=True)
            if (other._folder / name).exists():
                (other._folder / name).rename(self._folder / name)
            (other._folder / "latest").replace(self._folder / "latest")
            self._prune(name)

    def _prune(self, name: str) -> None:
        in_use = {name, *(pin.name.partition(".")[0] for pin in self._folder.glob("*.pin") if _is_held(pin))}
        for path in self._folder.iterdir():
            if path.is_dir() and path.name not in in_use:
                shutil.rmtree(path, ignore_errors=True)


def _is_held(pin: Path) -> bool:
    try:
        with FileLock(pin, timeout=0):
            pass
    except (Timeout, PermissionError):
        return True
    pin.unlink(missing_ok=True)
    return False
