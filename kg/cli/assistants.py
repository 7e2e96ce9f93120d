"""`mcp`."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import pass_graph
from kg.cli.serve import query_limit_options
from kg.core.errors import MissingExtraError

if TYPE_CHECKING:
    from kg.api import CookGraph


@click.command(context_settings={"show_default": True})
@click.option("--writable", is_flag=True, help="Let the assistant correct flows, and store flows of its own.")
@query_limit_options
@pass_graph
def mcp(graph: "CookGraph", **options: Any) -> None:
    """Let an assistant use the store, over the Model Context Protocol on standard input and output.

    It can search, check, substitute, adapt, plan and run SPARQL, within the limits of `serve`. It opens no file or URL.

    Example: cookgraph mcp --writable
    """
    if not find_spec("mcp"):
        raise MissingExtraError.needed("mcp", "`cookgraph mcp`")
    import asyncio

    from kg.mcp.server import serve

    asyncio.run(serve(graph, **options))
