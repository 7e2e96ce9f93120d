"""Bringing a store that an earlier cookgraph wrote up to the present format."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kg.core.errors import StoreError
from kg.store import backup, graphs
from kg.store import settings as formats
from kg.store.about import About
from kg.store.change import Change
from kg.store.interface import Store

STEPS: dict[int, Callable[[Store, Path], Change]] = {}
"""For each past format, what makes the next one of it. A step may change files, and must bear repeating."""

_log = logging.getLogger("cookgraph")


def migrate(store: Store, settings: formats.Settings, about: About) -> None:
    """Make a backup, then apply each step in one transaction with the format that it leads to."""
    folder = settings.path.parent
    for version in range(about.format, formats.FORMAT):
        if version not in STEPS:
            raise StoreError(f"The store has format {version}, which no cookgraph has written. Nothing was changed.")
        copy = folder / backup.BACKUPS / f"format-{version}.zip"
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            backup.write_backup(store, folder, copy)
        before, after = replace(about, format=version), replace(about, format=version + 1)
        change = STEPS[version](store, folder)
        settings.set(format=version + 1)
        store.apply(change.remove(graphs.ABOUT, before.triples()).add(graphs.ABOUT, after.triples()))
        _log.info("Moved the store to format %d. A backup of it as it was is at %s.", version + 1, copy)
