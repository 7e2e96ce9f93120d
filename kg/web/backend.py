"""What the routes of one app share."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from kg.api import CookGraph
from kg.web.options import Access, QueryLimits
from kg.web.pool import QueryPool
from kg.web.store_thread import StoreThread

STATIC = Path(__file__).with_name("static")


class Backend:
    """The store, opened once for each kind of work, so that no kind waits for another."""

    def __init__(self, location: str, base: str | None, access: Access, limits: QueryLimits) -> None:
        self.access = access
        self.pool = QueryPool(location, limits)
        self.browser = StoreThread(CookGraph(location, base=base))
        """For searches and IRIs, which need no parser and no model."""
        self.reader = StoreThread(CookGraph(location, base=base))
        """For questions about one recipe."""
        self.reporter = StoreThread(CookGraph(location, base=base))
        """For what reads the whole store, and can take many seconds."""
        self.writer = StoreThread(CookGraph(location, base=base))
        """For writes, which wait for as long as an ingest holds the lock."""

    def close(self) -> None:
        """End the workers and the threads."""
        for part in (self.pool, self.browser, self.reader, self.reporter, self.writer):
            part.close()


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


AppBackend = Annotated[Backend, Depends(_backend)]
