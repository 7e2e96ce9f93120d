"""Restores a backup, wholly or not at all.

The backup first becomes a complete, up-to-date store in a hidden folder. Renaming that folder commits the restore.
For an embedded store, only renames and deletions follow, and they need no room on the disk.
"""

import json
import shutil
from contextlib import closing, suppress
from pathlib import Path

from pyoxigraph import RdfFormat, parse

from kg.core import CookgraphError, InputError, Progress, StoreError, log, silent
from kg.core.files import replace_text
from kg.store.backup import unpack_backup
from kg.store.embedded import EmbeddedStore
from kg.store.folder import RESTORING, is_pending, own_files, writer_lock
from kg.store.interface import RolledBackError, nquads_of
from kg.workspace.migrations import migrate
from kg.workspace.reader import WorkspaceReader
from kg.workspace.refresh import refresh
from kg.workspace.writer import Writer

_DRAFT = f"{RESTORING}.draft"
_NEW_STORE, _PLAN = "store", "plan.json"


def restore(workspace: WorkspaceReader, backup: Path, overwrite: bool, progress: Progress) -> int:
    """Put a backup in the place of the store's graph and own files, and return the number of its recipes."""
    folder = workspace.folder
    if not overwrite and not is_pending(folder):
        workspace.store.catch_up()  # It may mend the store, which takes the lock.
    with writer_lock(folder, progress):
        # A store that a restore has half replaced is no longer the user's.
        if not overwrite and not is_pending(folder):
            workspace.store.catch_up()
            if workspace.exists:
                raise StoreError("The store is not empty. Restore into a new one with --store, or add --overwrite.")
        shutil.rmtree(folder / _DRAFT, ignore_errors=True)
        try:
            recipes = _prepare(backup, folder / _DRAFT, progress)
            if is_pending(folder):
                _switch(workspace, progress)
                (folder / RESTORING).rename(folder / _DRAFT / "earlier")
        except SyntaxError as error:
            shutil.rmtree(folder / _DRAFT, ignore_errors=True)
            raise InputError(f"{backup} is not a whole cookgraph backup ({error}). Nothing was changed.") from None
        except (KeyboardInterrupt, CookgraphError, OSError) as error:
            shutil.rmtree(folder / _DRAFT, ignore_errors=True)
            raise _nothing_changed(error) from None
        (folder / _DRAFT).rename(folder / RESTORING)
        _commit(workspace, progress)
        return recipes


def finish_pending(workspace: WorkspaceReader, progress: Progress) -> None:
    """Finish a pending restore, and say so."""
    with writer_lock(workspace.folder, progress):
        if is_pending(workspace.folder):
            log.warning("Finishing a restore that was cut short: the store will hold what the backup does.")
            _commit(workspace, progress)


def _prepare(backup: Path, draft: Path, progress: Progress) -> int:
    """Build the restored store in `draft`, with the list of the files to move."""
    progress("Checking the backup", 0)
    folder = draft / _NEW_STORE
    nquads = unpack_backup(backup, folder)
    others = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}.difference(own_files(folder))
    staged = WorkspaceReader(folder)
    with closing(staged.store), staged.store.writing(silent):
        progress("Loading the backup", 0)
        staged.store.load(nquads_of(parse(path=nquads, format=RdfFormat.N_QUADS)))
        nquads.unlink()
        if not staged.exists:
            raise StoreError(f"{backup} holds no store.")
        writer = Writer(staged, progress)
        migrate(writer, back_up=False)
        # A backup from a machine without the FoodOn index is restored as it is.
        refresh(writer, loading_foodon=True)
        writer.finish()
        plan = {"own": own_files(folder), "others": sorted(others)}  # The migration has made new files of its own.
        replace_text(draft / _PLAN, json.dumps(plan, default=str))
        return len(staged.recipe_ids())


def _commit(workspace: WorkspaceReader, progress: Progress) -> None:
    """Move the staged store into place. Ctrl-C comes too late for an embedded store; a server's graph is put back."""
    folder = workspace.folder
    while is_pending(folder):
        try:
            _switch(workspace, progress)
            _discard_stage(folder)
        except RolledBackError as error:
            _discard_stage(folder)
            raise _nothing_changed(error.__cause__ or error) from None
        except (KeyboardInterrupt, StoreError, OSError) as error:
            if isinstance(error, KeyboardInterrupt) and isinstance(workspace.store, EmbeddedStore):
                continue
            advice = "The restore is incomplete. The next command on this store will finish it."
            raise StoreError(f"{error or 'Interrupted.'} {advice}") from None


def _switch(workspace: WorkspaceReader, progress: Progress) -> None:
    """Replace the graph, and then the files. It is safe to repeat."""
    folder, staged = workspace.folder, workspace.folder / RESTORING / _NEW_STORE
    progress("Replacing the store", 0)
    workspace.store.replace_with(staged)
    plan = json.loads((folder / RESTORING / _PLAN).read_bytes())
    own = set(map(Path, plan["own"]))
    # A model's record goes last, since it marks its folder as ours.
    for name in sorted(set(own_files(folder)) - own, key=lambda name: name.name == "model.json"):
        (folder / name).unlink()
        with suppress(OSError):
            (folder / name).parent.rmdir()
    # A format-1 backup holds every file that was in the folder. Those that are not ours never replace one.
    for name in (*sorted(own), *(name for name in map(Path, plan["others"]) if not (folder / name).exists())):
        if (staged / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(folder / name)


def _discard_stage(folder: Path) -> None:
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    shutil.rmtree((folder / RESTORING).rename(folder / _DRAFT), ignore_errors=True)


def _nothing_changed(error: BaseException) -> BaseException:
    """Return the error to raise for a restore that has left the store as it was."""
    if isinstance(error, KeyboardInterrupt):
        log.warning("The restore was interrupted. Nothing was changed.")
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return StoreError(f"Cannot restore the backup ({place}{error.strerror or error}). Nothing was changed.")
    cause = str(error).removesuffix("Nothing was changed.").rstrip(". ")
    kind = type(error) if isinstance(error, CookgraphError) else StoreError
    return kind(f"{cause}. Nothing was changed.")
