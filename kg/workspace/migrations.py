"""Brings a store that an earlier cookgraph wrote up to the present format."""

import logging
from collections.abc import Callable
from dataclasses import replace

from kg.core.errors import StoreError
from kg.store import graphs, settings
from kg.store.backup import write_backup
from kg.store.change import Change
from kg.store.interface import Store
from kg.workspace.saved_substitutes import upgrade_from_format_1
from kg.workspace.writer import Writer

STEPS: dict[int, Callable[[Store], Change]] = {1: upgrade_from_format_1}
"""For each past format, the change that leads to the next. What is derived is renewed by the refresh that follows."""

_BACKUPS = "backups"

_log = logging.getLogger("cookgraph")


def migrate(writer: Writer, *, back_up: bool = True) -> None:
    """Make a backup, then apply each step in one transaction with the format that it leads to."""
    workspace = writer.workspace
    recorded = workspace.metadata()
    if recorded is None:
        return
    for version in range(recorded.format, settings.FORMAT):
        if version not in STEPS:
            raise StoreError(f"The store has format {version}, which no cookgraph has written. Nothing was changed.")
        if back_up:
            copy = workspace.folder / _BACKUPS / f"format-{version}.zip"
            _log.info("Moving the store to format %d. A backup of it as it was is kept at %s.", version + 1, copy)
            copy.parent.mkdir(exist_ok=True)
            write_backup(workspace.store, workspace.folder, copy)
        before, after = replace(recorded, format=version), replace(recorded, format=version + 1)
        change = STEPS[version](workspace.store)
        workspace.settings.set(format=version + 1)
        workspace.store.apply(change.remove(graphs.ABOUT, before.triples()).add(graphs.ABOUT, after.triples()))
