"""`serve` and `mcp`."""

import os
import secrets
from importlib.util import find_spec
from ipaddress import ip_address
from typing import Any

import click

from kg.cli import CookGraph, GraphCommand
from kg.cli.options import count_option, repeated, together
from kg.cli.output import say, tell
from kg.core import MissingExtraError
from kg.web.guards import MEGABYTES, SECONDS, WORKERS

_TOKEN = "COOKGRAPH_SERVE_TOKEN"
_SECONDS, _MEGABYTES = click.FloatRange(0, 86_400, min_open=True), click.IntRange(128)
_query_limits = together(
    click.option("--query-timeout", default=SECONDS, type=_SECONDS, metavar="SECONDS", help="A query's longest time."),
    click.option("--query-memory", default=MEGABYTES, type=_MEGABYTES, metavar="MB", help="The most that it may take."),
)


@click.command(context_settings={"show_default": True}, cls=GraphCommand)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), metavar="N", help="The port; 0 takes a free one.")
@click.option("--writable", is_flag=True, help=f"Let a token write: {_TOKEN}, or a new one.")
@repeated("--allow-host", "allow_hosts", help="Another name of this server.")
@repeated("--allow-origin", "allow_origins", metavar="URL", help="A site whose pages may call it.")
@_query_limits
@count_option("--workers", default=WORKERS, help="Queries that may run at once.")
def serve(graph: CookGraph, host: str, port: int, writable: bool, allow_hosts: tuple[str, ...], **rest: Any) -> None:
    """Serve the web page, a SPARQL endpoint at /sparql, and a JSON API.

    It is read-only, and for this machine alone, unless you say otherwise. It sees each finished ingest.

    Example: cookgraph serve --writable
    """
    from kg.web.app import listening, run

    given = os.environ.get(_TOKEN)
    token = (given or secrets.token_urlsafe(24)) if writable else None
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = "localhost" if ip_address(address).is_unspecified else host
        app = graph.web_app(token=token, allow_hosts=(name, *allow_hosts), **rest)
        url = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        # A token of the user's own lasts, so it stays out of logs.
        say(f"Page:     {url}{f'#token={token}' if token and not given else ''}")
        say(f"SPARQL:   {url}sparql\nOpenAPI:  {url}openapi.json")
        if not graph.status().recipes:
            tell("The store has no recipes yet. They appear as soon as `cookgraph ingest` has added some.")
        if not ip_address(address).is_loopback:
            tell("Whoever can reach this address can read the whole store: reading needs no token.")
        run(app, listener)


@click.command(context_settings={"show_default": True}, cls=GraphCommand)
@click.option("--writable", is_flag=True, help="Let the assistant correct flows, and store flows of its own.")
@_query_limits
def mcp(graph: CookGraph, **options: Any) -> None:
    """Let an assistant use the store, over the Model Context Protocol on standard input and output.

    It can search, check, substitute, adapt, plan and run SPARQL, within the limits of `serve`. It opens no file or URL.

    Example: cookgraph mcp --writable
    """
    if not find_spec("mcp"):
        raise MissingExtraError.needed("mcp", "`cookgraph mcp`")
    import asyncio

    from kg.mcp.server import serve

    asyncio.run(serve(graph, **options))
