"""The FastAPI app, with its routes, guards and error handlers."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kg.core.errors import CookgraphError, ExistsError, InputError, NotFoundError, StoreError
from kg.core.version import __version__
from kg.web import collection_routes, protocol, recipe_routes, resources, writing_routes
from kg.web.backend import Backend
from kg.web.guards import RequestGuard, failure
from kg.web.options import Access, QueryLimits
from kg.web.schemas import schema

_STATIC = Path(__file__).with_name("static")
_STATUSES = ((NotFoundError, 404), (ExistsError, 409), (InputError, 400), (StoreError, 503), (CookgraphError, 500))


def create_app(location: str, base: str | None, access: Access, limits: QueryLimits) -> FastAPI:
    """Make the app for the store at `location`."""
    app = FastAPI(
        title="cookgraph",
        version=__version__,
        description="Recipes as flow graphs: substitutes, diets and SPARQL.",
        # Both of FastAPI's documentation pages load from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
    )
    app.state.backend = Backend(location, base, access, limits)
    for kind in (CookgraphError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _failed)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=sorted(access.origins),
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization", "Content-Type"],
        )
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
