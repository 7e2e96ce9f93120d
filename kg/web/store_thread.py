"""One thread for one open store. pyoxigraph aborts the process when a result is touched on another thread."""

import asyncio
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kg.api import CookGraph

Returned = TypeVar("Returned")


class StoreThread:
    """Runs calls on a `CookGraph` one at a time, on a thread of its own."""

    def __init__(self, graph: CookGraph) -> None:
        self._graph = graph
        self._thread = ThreadPoolExecutor(1, "store")

    async def call(self, work: Callable[[CookGraph], Returned]) -> Returned:
        """Return what `work` returns, which must be plain data."""
        return await asyncio.wrap_future(self._thread.submit(self._call, work))

    def close(self) -> None:
        """Finish the call under way, and close the store."""
        self._thread.shutdown(cancel_futures=True)
        self._graph.close()

    def _call(self, work: Callable[[CookGraph], Returned]) -> Returned:
        try:
            return work(self._graph)
        except Exception as error:
            # A traceback would carry the results in its frames over to the thread that handles the error.
            traceback.clear_frames(error.__traceback__)
            raise
