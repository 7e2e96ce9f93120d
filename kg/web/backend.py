"""What the routes of one app share."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from kg.api import CookGraph
from kg.web.desk import Desk
from kg.web.options import Access, Limits
from kg.web.pool import Pool
from kg.web.shelf import Shelf

STATIC = Path(__file__).with_name("static")


class Backend:
    """The store, opened once for each kind of work, so that no kind waits for another."""

    def __init__(self, location: str, base: str | None, access: Access, limits: Limits) -> None:
        self.access = access
        self.pool = Pool(location, limits)
        self.shelf = Desk(Shelf(location))
        self.reader = Desk(CookGraph(location, base=base))
        self.writer = Desk(CookGraph(location, base=base))
        """Apart from the reader, because a write waits for as long as an ingest holds the lock."""

    def close(self) -> None:
        """End the workers and the threads."""
        for part in (self.pool, self.shelf, self.reader, self.writer):
            part.close()


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Uses = Annotated[Backend, Depends(_backend)]
