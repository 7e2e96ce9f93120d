"""`CookGraph`, the public class: the API, and the web app that is built on it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kg.api.whole import Api
from kg.vocabulary import DEFAULT_BASE
from kg.web.guards import MEGABYTES, SECONDS, WORKERS, Access, QueryLimits

if TYPE_CHECKING:
    from fastapi import FastAPI


class CookGraph(Api):
    """A store of recipes, and all that the commands can do with it."""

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
        """Make the ASGI app: the web page, `/sparql`, the JSON API and the IRIs. It opens the store for itself.

        Args:
            token: what writes must present. Without one, the app is read-only.
            allow_hosts: the names that it answers to, besides those of loopback.
            allow_origins: the other sites whose pages may call it.
            query_timeout: the seconds after which a SPARQL query is killed.
            query_memory: the megabytes at which it is killed.
            workers: how many SPARQL queries may run at once.

        Raises:
            InputError: the token is too short, a host or origin is malformed, or a limit is out of range.

        Example:
            >>> graph.web_app().title
            'cookgraph'
        """
        from kg.web.app import create_app

        access = Access(token, allow_hosts, allow_origins)
        limits = QueryLimits(query_timeout, query_memory, workers)
        # A refresh after an upgrade can take long, so it happens now and not within some request.
        workspace = self._workspace
        base = None if workspace.base == DEFAULT_BASE else workspace.base
        return create_app(workspace.location, base, access, limits)
