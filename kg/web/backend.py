"""What the routes of one app share."""

import asyncio
import json
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar, cast

from fastapi import Depends, Request, Response

from kg.api.whole import ServedGraph
from kg.core.results import as_json
from kg.web.guards import Access, QueryLimits
from kg.web.pool import QueryPool

Returned = TypeVar("Returned")


class StoreThread:
    """Runs calls on a `CookGraph` one at a time. pyoxigraph aborts when a result is touched on another thread."""

    def __init__(self, location: str, base: str | None) -> None:
        self.graph = ServedGraph(location, base=base)
        self._thread = ThreadPoolExecutor(1, "store")

    async def call(self, work: Callable[[ServedGraph], Returned]) -> Returned:
        """Return what `work` returns, which must be plain data."""
        return await asyncio.wrap_future(self._thread.submit(self._call, work))

    async def json(self, work: Callable[[ServedGraph], object]) -> Response:
        """Respond with the JSON of what `work` returns. FastAPI would rebuild it from the route's schema."""
        body = await self.call(lambda graph: json.dumps(as_json(work(graph)), separators=(",", ":")))
        return Response(body, media_type="application/json")

    def close(self) -> None:
        """Finish the call under way, and close the store."""
        self._thread.shutdown(cancel_futures=True)
        self.graph.close()

    def _call(self, work: Callable[[ServedGraph], Returned]) -> Returned:
        try:
            return work(self.graph)
        except Exception as error:
            # A traceback would carry the results in its frames over to the thread that handles the error.
            traceback.clear_frames(error.__traceback__)
            raise


class Backend:
    """The store, opened once for each kind of work, so that no kind waits for another."""

    def __init__(self, location: str, base: str | None, access: Access, limits: QueryLimits) -> None:
        self.access, self.pool = access, QueryPool(location, limits)
        self.browser = StoreThread(location, base)  # Searches and IRIs.
        self.reader = StoreThread(location, base)  # Questions about one recipe.
        self.reporter = StoreThread(location, base)  # What reads the whole store, and can take many seconds.
        self.writer = StoreThread(location, base)  # Writes, which wait for as long as an ingest holds the lock.

    def close(self) -> None:
        """End the workers and the threads."""
        for part in (self.pool, self.browser, self.reader, self.reporter, self.writer):
            part.close()


async def _backend(request: Request) -> Backend:
    return cast(Backend, request.app.state.backend)


AppBackend = Annotated[Backend, Depends(_backend)]
