"""The store over HTTP."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kg.api.base import Base
from kg.vocabulary import DEFAULT_BASE
from kg.web.options import MEGABYTES, SECONDS, WORKERS, Access, Limits

if TYPE_CHECKING:
    from fastapi import FastAPI


class Serving(Base):
    """What `serve` runs."""

    def web_app(
        self,
        *,
        token: str | None = None,
        allow_hosts: Iterable[str] = (),
        allow_origins: Iterable[str] = (),
        query_timeout: float = SECONDS,
        query_memory: int = MEGABYTES,
        workers: int = WORKERS,
    ) -> "FastAPI":
        """The ASGI app: the web page, `/sparql`, the JSON API and the IRIs. It opens the store for itself.

        It is read-only unless there is a `token`, which writes must then present. It answers to loopback names and
        `allow_hosts`, and to its own page and those of `allow_origins`. At most `workers` SPARQL queries run at once,
        each for at most `query_timeout` seconds and in `query_memory` megabytes.
        """
        from kg.web.app import create_app

        access = Access.checked(token, allow_hosts, allow_origins)
        limits = Limits(query_timeout, query_memory, workers)
        workspace = self._workspace
        # A refresh after an upgrade can take long, so it happens now and not within some query's time limit.
        workspace.current()
        base = None if workspace.base == DEFAULT_BASE else workspace.base
        return create_app(workspace.location, base, access, limits)
