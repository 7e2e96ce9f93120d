"""Read-only copies of an Oxigraph store, which the writer publishes and readers open.

Oxigraph leaves reading beside a writer undefined. A snapshot is made of hard links, so it costs little.
"""

import json
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import pyoxigraph
from filelock import FileLock, Timeout

from kg.core.files import replace_text

_SIZES = "sizes.json"
"""The size of each of a snapshot's files. A database with a file cut short may open as an older or an empty one."""


class Snapshot:
    """One open snapshot. It is kept from deletion for as long as this object lives."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._pin = FileLock(folder / f"{name}.{uuid.uuid4().hex[:12]}.pin", thread_local=False)
        with suppress(OSError):  # Whoever may not write to the folder can still read it.
            self._pin.acquire()
        self.is_checked = _check_sizes(folder / name)
        """Whether it is known to be whole. Before format 3, a snapshot had no record to check it against."""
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
            return (self._folder / "latest").read_text(encoding="ascii", errors="ignore")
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
        sizes = {path.name: path.stat().st_size for path in (self._folder / name).iterdir()}
        replace_text(self._folder / name / _SIZES, json.dumps(sizes))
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


def _check_sizes(snapshot: Path) -> bool:
    """Raise `OSError` if a file is not as it was published. Return whether there is a record of that."""
    try:
        sizes = json.loads((snapshot / _SIZES).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    for name, size in sizes.items():
        if (snapshot / name).stat().st_size != size:
            raise OSError(f"{snapshot / name} has changed")
    return True


def _is_held(pin: Path) -> bool:
    try:
        with FileLock(pin, timeout=0):
            pass
    except (Timeout, PermissionError):
        return True
    pin.unlink(missing_ok=True)
    return False
