"""The FastAPI app, with its routes, guards and error handlers, and running it under uvicorn."""

import asyncio
import logging
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kg.core import CookgraphError, ExistsError, InputError, NotFoundError, StoreError
from kg.core.version import __version__
from kg.web import collection_routes, protocol, recipe_routes, resources, writing_routes
from kg.web.backend import Backend
from kg.web.guards import LONGEST_BODY, Access, QueryLimits, RequestGuard, failure
from kg.web.requests import schema

_STATIC = Path(__file__).with_name("static")
_STATUSES = ((NotFoundError, 404), (ExistsError, 409), (InputError, 400), (StoreError, 503), (CookgraphError, 500))
_CORS: dict[str, Any] = {"allow_methods": ["GET", "POST", "DELETE"], "allow_headers": ["Authorization", "Content-Type"]}
_SECONDS_TO_FINISH = 5


def create_app(location: str, base: str | None, access: Access, limits: QueryLimits) -> FastAPI:
    """Make the app for the store at `location`."""
    app = FastAPI(
        title="cookgraph",
        version=__version__,
        description="Recipes as flow graphs: substitutes, diets and SPARQL.",
        docs_url=None,  # Both of FastAPI's documentation pages load from a CDN.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
    )
    app.state.backend = Backend(location, base, access, limits)
    for kind in (CookgraphError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _failed)
    if access.origins:
        app.add_middleware(CORSMiddleware, allow_origins=sorted(access.origins), **_CORS)
    app.add_middleware(RequestGuard, access=access)
    # Some Windows machines call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.include_router(protocol.router)
    failed = schema("Failure", error=str)
    for router in (collection_routes.router, recipe_routes.router, writing_routes.router):
        app.include_router(router, prefix="/api", tags=["JSON"], responses={"4XX": {"model": failed}})
    app.include_router(resources.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.backend):
        yield


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _failed(request: Request, error: Exception) -> Response:
    path, hidden = request.url.path, request.app.state.backend.browser.graph.without_location
    if isinstance(error, HTTPException):
        return failure(path, error.status_code, hidden(error.detail), error.headers)
    if isinstance(error, CookgraphError):
        return failure(path, next(status for kind, status in _STATUSES if isinstance(error, kind)), hidden(str(error)))
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        return failure(path, 422, "; ".join(faults))
    return failure(path, 500, "This is a fault in cookgraph. The server's standard error shows where.")


def listening(host: str, port: int) -> socket.socket:
    """Bind a socket ahead of uvicorn, so that the address can be printed and a port in use is a plain error."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host.") from None
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Otherwise uvicorn would wait for the queries under way.
            app.state.backend.pool.is_stopped = True
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        log_level="warning",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        h11_max_incomplete_event_size=LONGEST_BODY,  # A query sent by GET is in the request's head.
    )
    logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
    with suppress(KeyboardInterrupt):
        Server(config).run([listener])


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Filter out the traceback of a request that shutdown cut short."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
