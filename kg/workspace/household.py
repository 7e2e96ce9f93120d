"""The avoid list that a household saves once."""

from collections.abc import Iterable

from kg.core import StoreError, log
from kg.diets.avoid import NOTHING, Avoid, resolve
from kg.workspace.reader import WorkspaceReader


def saved_names(workspace: WorkspaceReader) -> list[str]:
    """Return the saved avoid list."""
    names = workspace.settings.get("avoid", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise StoreError(f'"avoid" in {workspace.settings.path} must be a list of names.')
    return names


def asked_or_saved(workspace: WorkspaceReader, names: str | Iterable[str] = ()) -> Avoid:
    """Return what a request avoids: the saved list and `names`. Only the name `none` leaves the list out, aloud."""
    asked, saved = [names] if isinstance(names, str) else list(names), saved_names(workspace)
    if not any(part.strip().casefold() == NOTHING for name in asked for part in name.split(",")):
        return resolve([*saved, *asked], workspace.knowledge)
    avoid = resolve(asked, workspace.knowledge)
    if left_out := [name for name in saved if name not in avoid.names]:
        log.warning("Starting from nothing, so the household's list is off: not avoiding %s.", ", ".join(left_out))
    return avoid
