"""Run a document's library in another process, since a small file can ask for any time and memory."""

import logging
import resource
import signal
import threading
import warnings
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from kg.core import InputError
from kg.readers import limits

Opened = TypeVar("Opened")

_XML_OUT_OF_MEMORY = 2
"""The code by which lxml says so."""
_ONE_AT_A_TIME = threading.Lock()
"""A document that ends the process must not take another with it."""


def confined(kind: str, open_: Callable[[bytes], Opened], content: bytes) -> Opened:
    """Return `open_(content)`. Any failure is an `InputError` that names the limit or the damage."""
    earned = limits.SECONDS_A_MEGABYTE * len(content) / limits.MEGABYTE
    seconds = min(limits.OPENING_SECONDS + earned, limits.LONGEST_OPENING)
    with _ONE_AT_A_TIME:
        try:
            opened: Opened = _worker().submit(_run, kind, open_, content, seconds, limits.OPENING_MEMORY).result()
        except (BrokenProcessPool, MemoryError) as error:
            _worker().shutdown(kill_workers=True)
            _worker.cache_clear()
            if "SIGPROF" in str(error):
                raise InputError(f"opening the {kind} takes more than the limit of {seconds:.0f} seconds") from None
            raise limits.too_large(f"the memory that opening the {kind} takes", limits.OPENING_MEMORY) from None
    return opened


@cache
def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, env={"OPENBLAS_NUM_THREADS": "1", "PYTHONFAULTHANDLER": ""})


def _run(kind: str, open_: Callable[[bytes], Opened], content: bytes, seconds: float, memory: int) -> Opened:
    """The timer counts processor time, so a busy machine refuses nothing more, and its signal stops native code too."""
    logging.disable()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    cap = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (memory if cap == resource.RLIM_INFINITY else min(memory, cap), cap))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return open_(content)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, SyntaxError) and getattr(error, "code", None) == _XML_OUT_OF_MEMORY:
            raise MemoryError from None
        raise InputError(f"the {kind} is damaged or cut short: {str(error)[:200] or type(error).__name__}") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
