"""The avoid list that a household saves once."""

from collections.abc import Iterable

from kg.core.errors import StoreError
from kg.diets.avoid import Avoid, resolve
from kg.workspace.reader import WorkspaceReader


def saved_names(workspace: WorkspaceReader) -> list[str]:
    """Return the saved avoid list."""
    names = workspace.settings.get("avoid", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise StoreError(f'"avoid" in {workspace.settings.path} must be a list of names.')
    return names


def asked_or_saved(workspace: WorkspaceReader, names: str | Iterable[str] = ()) -> Avoid:
    """Resolve `names` or, if there are none, the saved list."""
    asked = [names] if isinstance(names, str) else list(names)
    return resolve(asked or saved_names(workspace), workspace.knowledge)
