"""Who may use a server, what every request must pass, and the headers of every response."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg.core import InputError
from kg.readers.fields import without_loss

SECONDS = 30.0
MEGABYTES = 1024
WORKERS = 8
LONGEST_BODY = 1_000_000
ANY = "*"

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHORTEST_TOKEN = 16
_HOST = r"(?:([a-z0-9_.-]+)|\[([0-9a-f:.]+)\])(?::\d{1,5})?"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def host_name(header: str) -> str | None:
    """Return the name or address in a Host header, without its port; None if it is not well formed."""
    match = re.fullmatch(_HOST, header.lower())
    return (match[1] or match[2]).removesuffix(".") if match else None


class Access:
    """The hosts and origins that may use a server, and the token for writes. Without one, it is read-only."""

    def __init__(self, token: str | None, hosts: Iterable[str], origins: Iterable[str]) -> None:
        if token is not None and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
            raise InputError(f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no spaces.")
        self.token = token
        self.hosts = {*_LOOPBACK, *map(_checked_host, [hosts] if isinstance(hosts, str) else hosts)}
        self.origins = set(map(_checked_origin, [origins] if isinstance(origins, str) else origins))


@dataclass(frozen=True, slots=True)
class QueryLimits:
    """The limits of SPARQL queries. The megabytes are those of one worker process and its answer together."""

    seconds: float
    megabytes: int
    workers: int

    def __post_init__(self) -> None:
        if not (0 < self.seconds <= 86_400 and self.megabytes >= 1 and self.workers >= 1):
            raise InputError("A query needs a time limit of up to a day, some memory and at least one worker.")


def _checked_host(host: str) -> str:
    name = ANY if host == ANY else host_name(host) or host_name(f"[{host}]")
    if not name:
        raise InputError(f"{host!r} is not a host. Give a name or an address, as in `--allow-host kitchen.local`.")
    return name


def _checked_origin(origin: str) -> str:
    plain = origin.lower().removesuffix("/")
    if plain != ANY and not re.fullmatch(f"https?://{_HOST}", plain):
        raise InputError(f"{origin!r} is not an origin. Give a scheme and a host, as in https://app.example.org.")
    # Browsers leave out the scheme's own port.
    return plain.removesuffix(":443" if plain.startswith("https:") else ":80")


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
