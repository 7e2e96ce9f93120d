"""One thread for one open store. pyoxigraph aborts the process when a result is touched on another thread."""

import asyncio
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, Protocol, TypeVar


class _Closing(Protocol):
    def close(self) -> None: ...


Held = TypeVar("Held", bound=_Closing)
Outcome = TypeVar("Outcome")


class Desk(Generic[Held]):
    """Holds an object that only its own thread uses. Calls take turns."""

    def __init__(self, held: Held) -> None:
        self._held = held
        self._thread = ThreadPoolExecutor(1, "desk")

    async def call(self, work: Callable[[Held], Outcome]) -> Outcome:
        """What `work` returns, which must be plain data."""
        return await asyncio.wrap_future(self._thread.submit(self._call, work))

    def close(self) -> None:
        """Finish the call under way, and close what is held."""
        self._thread.shutdown(cancel_futures=True)
        self._held.close()

    def _call(self, work: Callable[[Held], Outcome]) -> Outcome:
        try:
            return work(self._held)
        except Exception as error:
            # A traceback would carry the results in its frames over to the thread that handles the error.
            traceback.clear_frames(error.__traceback__)
            raise
