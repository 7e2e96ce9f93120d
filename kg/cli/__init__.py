"""The `cookgraph` command, a thin layer over `kg.CookGraph`, and the kinds of subcommand that open a store."""

import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import click

from kg.cli.output import show_warnings, visible
from kg.core import CookgraphError, NotFoundError
from kg.core.cache import cached
from kg.core.process import claim_process
from kg.core.version import __version__

if TYPE_CHECKING:
    from kg.web.graph import CookGraph as CookGraph
else:
    CookGraph = object  # Commands need only the name. The class would import every part of the API.

FORMAT_HELP = "The first is the default."
_MODULES = """
    demo recipes browsing pictures corrections substitution diets feedback foods models similarity linked_data
    serve upkeep prn
"""
"""The modules of `kg.cli` that hold commands, in the order of `--help`."""


class _OnDemand:
    """Takes on each part of `CookGraph` as a further base class when one of its methods is first asked for."""

    def __getattr__(self, name: str) -> Any:
        if name not in (parts := cached("api", (), _parts)):
            raise AttributeError(f"'CookGraph' object has no attribute {name!r}")
        module, class_name = parts[name]
        if not isinstance(self, part := getattr(import_module(module), class_name)):
            others = (each for each in type(self).__bases__ if not issubclass(part, each))
            self.__class__ = type("CookGraph", (part, *others), {})
        return object.__getattribute__(self, name)


def _parts() -> dict[str, tuple[str, str]]:
    """Return the module and the class that define each member."""
    from kg.web.graph import CookGraph

    return {name: (part.__module__, part.__name__) for part in CookGraph.__mro__[-2::-1] for name in vars(part)}


def open_graph(store: str | None, base: str | None) -> CookGraph:
    """Open a store, with only those parts of the API that get called."""
    from kg.api.base import Base  # `--help` does without it.

    return cast(CookGraph, type("CookGraph", (Base, _OnDemand), {})(store, base=base))


class GraphCommand(click.Command):
    """A command whose function gets the open `CookGraph` first, and may set the exit status as it goes."""

    def invoke(self, ctx: click.Context) -> None:
        given = ctx.find_root().params
        with open_graph(given["store"], given["base"]) as graph:
            ctx.invoke(cast(Callable[..., None], self.callback), graph, **ctx.params)
        if status := ctx.meta.get("status"):
            ctx.exit(status)


class ReportingCommand(GraphCommand):
    """One whose results also come as JSON Lines. It has `--format`, which `kg.cli.output` obeys."""

    def __init__(self, params: list[click.Parameter], **settings: Any) -> None:
        form = click.Option(["--format"], type=click.Choice(("text", "jsonl")), help=FORMAT_HELP)
        super().__init__(params=[*params, form], **settings)

    def invoke(self, ctx: click.Context) -> None:
        ctx.meta["format"] = ctx.params.pop("format")
        super().invoke(ctx)


def _commands_in(module: str) -> dict[str, click.Command]:
    """Return the commands that a module defines, without those of its groups."""
    members = (each for each in vars(import_module(f"kg.cli.{module}")).values() if isinstance(each, click.Command))
    own = [each for each in members if getattr(each.callback, "__module__", "") == f"kg.cli.{module}"]
    inner = [command for each in own if isinstance(each, click.Group) for command in each.commands.values()]
    return {str(each.name): each for each in own if each not in inner}


@cache
def _homes() -> dict[str, str]:
    """Return the module of each command."""
    return cached("commands", (), lambda: {name: each for each in _MODULES.split() for name in _commands_in(each)})


class _Commands(click.Group):
    """Imports a command when it is called, and turns errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_homes())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _commands_in(_homes()[cmd_name])[cmd_name] if cmd_name in _homes() else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _homes() and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(visible(str(NotFoundError.among("command", args[0], _homes()))))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Whole first sentences, where click would cut them short."""
        commands = filter(None, (self.get_command(ctx, name) for name in _homes()))
        with formatter.section("Commands"):
            formatter.write_dl([(command.name or "", command.get_short_help_str(200)) for command in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants. Python would complain once more when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except Exception as error:
            if ctx.params["debug"]:
                raise
            raise click.ClickException(visible(_explained(error), keep="\n")) from None


def _explained(error: Exception) -> str:
    if isinstance(error, CookgraphError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return f"{type(error).__name__}: {error}\nThis is a fault in cookgraph. `cookgraph --debug ...` shows where."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--store", metavar="DIR|URL", help="The store: a folder, or a SPARQL endpoint. [env: COOKGRAPH_STORE]")
@click.option("--base", metavar="IRI", help="The prefix of the IRIs in a store that this command makes.")
@click.option("--debug", is_flag=True, help="Show a traceback when something fails.")
@click.version_option(__version__, prog_name="cookgraph")
def main(store: str | None, base: str | None, debug: bool) -> None:
    """Turn recipes into a knowledge graph, and find what to use instead of an ingredient.

    A RECIPE is a stored recipe's id or title, or a file; where several can be given, also a folder.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some inputs were skipped.
    """
    claim_process()
    show_warnings()
