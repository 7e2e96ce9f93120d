"""Read-only copies of an Oxigraph store, which the writer publishes and readers open.

Oxigraph leaves reading beside a writer undefined. A snapshot is made of hard links, so it costs little.
"""

import fcntl
import json
import os
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

import pyoxigraph

from kg.core.files import replace_text

_SIZES = "sizes.json"
"""The size of each of a snapshot's files. A database with a file cut short may open as an older or an empty one."""


class Snapshot:
    """One open snapshot. It is kept from deletion for as long as this object lives."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        pin = os.open(folder / name, os.O_RDONLY)
        weakref.finalize(self, os.close, pin)
        fcntl.flock(pin, fcntl.LOCK_SH)
        self.is_checked = _check_sizes(folder / name)
        """Whether it is known to be whole. Before format 3, a snapshot had no record to check it against."""
        self.graph = pyoxigraph.Store.read_only(str(folder / name))


class Snapshots:
    """The snapshots in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def latest(self) -> str | None:
        """Return the name of the last one published."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return (self._folder / "latest").read_text(encoding="ascii", errors="ignore")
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
                # Any other may have been deleted while we waited for its lock.
                if self.latest() == name:
                    return snapshot
        return None

    def publish(self, graph: pyoxigraph.Store) -> None:
        """Make the present state of `graph` the one that readers open, and delete those that nobody reads."""
        self._folder.mkdir(exist_ok=True)
        name = os.urandom(6).hex()
        graph.flush()
        graph.backup(str(self._folder / name))
        drop_logs(self._folder / name)
        sizes = {path.name: path.stat().st_size for path in (self._folder / name).iterdir()}
        replace_text(self._folder / name / _SIZES, json.dumps(sizes))
        replace_text(self._folder / "latest", name)
        self._prune(name)

    def outlasts(self, database: Path) -> bool:
        """Tell whether the last snapshot has tables that the database has since merged into others."""
        return not all((database / path.name).exists() for path in self._folder.glob(f"{self.latest()}/*.sst"))

    def adopt(self, other: "Snapshots") -> None:
        """Publish the last snapshot of another folder on the same disk, by moving it here. It is safe to repeat."""
        if name := other.latest():
            self._folder.mkdir(exist_ok=True)
            if (other._folder / name).exists():
                (other._folder / name).rename(self._folder / name)
            (other._folder / "latest").replace(self._folder / "latest")
            self._prune(name)

    def _prune(self, name: str) -> None:
        for path in self._folder.iterdir():
            if path.is_dir() and path.name != name:
                pin = os.open(path, os.O_RDONLY)
                with suppress(OSError):  # A reader holds it.
                    fcntl.flock(pin, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path)
                os.close(pin)


def drop_logs(database: Path) -> None:
    """Delete the write-ahead logs of a database that was flushed. Each stays as large as it has ever been."""
    for log in database.glob("*.log"):
        log.unlink()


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
