"""The `cookgraph` command: a thin layer over `kg.CookGraph`."""

import os
import sys
from functools import cache
from importlib import import_module
from typing import Any

import click

from kg.cli.output import show_warnings, visible
from kg.core import CookgraphError, NotFoundError
from kg.core.cache import cached
from kg.core.process import claim_process
from kg.core.version import __version__

_MODULES = """
    demo recipes browsing pictures corrections substitution diets feedback foods models similarity linked_data
    serve upkeep prn
"""
"""The modules of `kg.cli` that hold commands, in the order of `--help`."""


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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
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
