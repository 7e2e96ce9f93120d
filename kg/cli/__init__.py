"""The `cookgraph` command: a thin layer over `kg.CookGraph`."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from kg.cli.options import Session
from kg.cli.output import show_warnings, visible
from kg.core.errors import CookgraphError, NotFoundError
from kg.core.process import claim_process
from kg.core.version import __version__

COMMANDS = {
    "demo": "demo",
    "ingest": "recipes",
    "parse": "recipes",
    "list": "browsing",
    "remove": "recipes",
    "show": "pictures",
    "correct": "corrections",
    "corrections": "corrections",
    "states": "pictures",
    "nutrition": "nutrition",
    "plan": "planning",
    "similar": "similarity",
    "substitute": "substitution",
    "check": "diets",
    "avoid": "diets",
    "annotate": "substitution",
    "saved": "annotations",
    "feedback": "feedback",
    "link": "foods",
    "ontology": "foods",
    "train": "training",
    "models": "models",
    "nearest": "similarity",
    "map": "similarity",
    "vectors": "similarity",
    "evaluate": "evaluation",
    "query": "linked_data",
    "join": "linked_data",
    "export": "export",
    "serve": "serve",
    "mcp": "assistants",
    "status": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
    "prn": "prn",
}
"""The module in `kg.cli` that holds each command, in the order of `--help`."""


class _Commands(click.Group):
    """Imports a command when it is called, and turns errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"kg.cli.{COMMANDS[cmd_name]}")).values()
        return next((each for each in members if isinstance(each, click.Command) and each.name == cmd_name), None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(visible(str(NotFoundError.among("command", args[0], COMMANDS))))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Whole first sentences, where click would cut them short."""
        commands = filter(None, (self.get_command(ctx, name) for name in COMMANDS))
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
@click.pass_context
def main(ctx: click.Context, store: str | None, base: str | None, debug: bool) -> None:
    """Turn recipes into a knowledge graph, and find what to use instead of an ingredient.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some inputs were skipped.
    """
    claim_process()
    show_warnings()
    ctx.obj = Session(store, base)
