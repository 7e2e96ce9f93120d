"""The errors that cookgraph raises on purpose. Each message names the cause and, where there is one, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class CookgraphError(Exception):
    """The base of every error below."""


class InputError(CookgraphError):
    """A file, recipe, query or argument cannot be used as it is."""


class NotFoundError(InputError):
    """A name matches nothing."""

    @classmethod
    def among(cls, kind: str, name: str, known: Iterable[str], advice: str = "") -> "NotFoundError":
        """The error for a name that is not among `known`, with the nearest ones."""
        spellings = {other.casefold(): other for other in known}
        close = get_close_matches(name.casefold(), spellings, cutoff=0.55)
        nearest = ", ".join(repr(spellings[each]) for each in close)
        return cls(" ".join(filter(None, (f"No {kind} {name!r}.", nearest and f"Nearest: {nearest}.", advice))))


class ExistsError(InputError):
    """Saving would replace something else, and `overwrite` was not given."""


class StoreError(CookgraphError):
    """The store cannot be opened, read or written."""


class ModelError(CookgraphError):
    """A model cannot be found, loaded or trained."""


class MissingExtraError(CookgraphError):
    """An optional dependency is not installed."""

    @classmethod
    def needed(cls, extra: str, purpose: str) -> "MissingExtraError":
        """The error that says how to install `extra`."""
        return cls(f"{purpose} needs the '{extra}' extra. In a clone of cookgraph, run: pip install '.[{extra}]'")
