"""How long jobs say how far they are, and how the library warns."""

import logging
from typing import Protocol

log = logging.getLogger("cookgraph")


class Progress(Protocol):
    """Called now and then with what is being done, how much of it is done, and how much there is, if known."""

    def __call__(self, task: str, done: int, total: int | None = None, note: str = "") -> None: ...


def silent(task: str, done: int, total: int | None = None, note: str = "") -> None:
    """The `Progress` that shows nothing."""
