"""Errors as HTTP responses."""

import json
from collections.abc import Mapping

from fastapi import Response

from kg.core.errors import CookgraphError, InputError, NotFoundError, StoreError

_STATUSES = ((NotFoundError, 404), (InputError, 400), (StoreError, 503))


def status_of(error: CookgraphError) -> int:
    """The HTTP status for one of our errors."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def failure(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """`{"error": ...}` in the JSON API; elsewhere plain text, which is what SPARQL clients show."""
    if path.startswith("/api/"):
        return Response(json.dumps({"error": message}), status, headers, "application/json")
    return Response(f"{message}\n".encode(errors="replace"), status, headers, "text/plain")
