"""What every request must pass, and the headers of every response."""

import json
from collections.abc import Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg.readers.fields import without_loss
from kg.web.options import ANY, LONGEST_BODY, Access, host_name

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def failure(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return `{"error": ...}` in the JSON API; elsewhere plain text, which is what SPARQL clients show."""
    if path.startswith("/api/"):
        return Response(json.dumps({"error": message}), status, headers, "application/json")
    return Response(f"{message}\n".encode(errors="replace"), status, headers, "text/plain")


class RequestGuard:
    """Keeps other sites' pages from using the visitor's browser to reach the store, and caps request bodies."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_host(request.headers)
            self._check_origin(request.headers)
            body = await _capped_body(request)
        except HTTPException as refusal:
            await failure(scope["path"], refusal.status_code, refusal.detail)(scope, receive, send_guarded)
        except ClientDisconnect:
            return
        else:
            body = _with_repeated_keys_kept(body) if scope["path"].startswith("/api/") else body
            unread: list[Message] = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send_guarded)

    def _check_host(self, headers: Headers) -> None:
        """Refuse unknown names: a site can point its own at this machine, and would then be the same origin."""
        name = host_name(headers.get("host", ""))
        if name is None:
            raise HTTPException(400, "The request has no valid Host header.")
        if not self._access.hosts & {name, ANY}:
            raise HTTPException(403, f"This server does not answer to {name}. Start it with `--allow-host {name}`.")

    def _check_origin(self, headers: Headers) -> None:
        host, origin = headers["host"].lower(), headers.get("origin", "").lower()
        if ANY in self._access.origins or origin in (f"http://{host}", f"https://{host}", *self._access.origins):
            return
        # An image or a frame on another site sends no Origin, and could still start queries. A link may lead here.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin or (foreign and headers.get("sec-fetch-dest") != "document"):
            raise HTTPException(403, "Pages of other sites may not use this server. `--allow-origin` lets one in.")


async def _capped_body(request: Request) -> bytes:
    too_long = HTTPException(413, f"The request is over the limit of {LONGEST_BODY:,} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > LONGEST_BODY:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LONGEST_BODY:
            raise too_long
    return bytes(body)


def _with_repeated_keys_kept(body: bytes) -> bytes:
    """FastAPI would keep only the last of two "ingredients", and the first may hold an allergen."""
    try:
        return json.dumps(json.loads(body, object_pairs_hook=without_loss)).encode()
    except (ValueError, RecursionError):
        return body  # FastAPI names the fault.
