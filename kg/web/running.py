"""Running the app under uvicorn."""

import asyncio
import logging
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from kg.core.errors import InputError
from kg.web.options import LONGEST_BODY

_SECONDS_TO_FINISH = 5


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
