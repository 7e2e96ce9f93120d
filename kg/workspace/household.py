"""The avoid list that a household saves once."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kg.core.errors import StoreError
from kg.diets.avoid import Avoid, resolve

if TYPE_CHECKING:
    from kg.workspace.workspace import Workspace


def saved_names(workspace: "Workspace") -> list[str]:
    """The saved list."""
    names = workspace.settings.get("avoid", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise StoreError(f'"avoid" in {workspace.settings.path} must be a list of names.')
    return names


def asked_or_saved(workspace: "Workspace", names: str | Iterable[str] = ()) -> Avoid:
    """What `names` stand for or, if there are none, what the saved list does."""
    asked = [names] if isinstance(names, str) else list(names)
    return resolve(asked or saved_names(workspace), workspace.knowledge)
