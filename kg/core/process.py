"""Savings that are safe only where cookgraph has the process to itself. A program that imports it gets none."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_is_ours = False


def claim_process() -> None:
    """Say that no other program's code runs here."""
    global _is_ours
    _is_ours = True
    gc.set_threshold(100_000)  # The work makes few cycles, and a full collection walks the whole lexicon.
    atexit.register(gc.freeze)  # So would the last one, for nothing.


@contextmanager
def hidden(module: str) -> Iterator[None]:
    """Make a module seem not to be installed, to a library that would import it only in case it is needed."""
    hides = _is_ours and module not in sys.modules
    if hides:
        sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hides:
            del sys.modules[module]
