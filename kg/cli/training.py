"""`train`, and the options that it shares with `evaluate`."""

from functools import partial
from typing import Any

import click

from kg.cli.models import NAME_HELP, say_report, use_option
from kg.cli.options import Command, CookGraph, format_option, pairs, pass_graph
from kg.cli.output import progress_bar, say_json, say_table

_pairs = partial(click.option, multiple=True, callback=pairs)
_EXPERIMENT_OPTIONS = (
    click.option("--select", metavar="NAME|FILE|TEXT", help="A query for the recipes to use. [default: all recipes]"),
    _pairs("--param", "parameters", metavar="NAME=VALUE", help="The value of $NAME in that query. May repeat."),
    _pairs("--set", "settings", metavar="KEY=VALUE", help="A hyper-parameter, such as dimension=32. May repeat."),
    click.option("--config", metavar="FILE", help="A TOML file of hyper-parameters. --set goes before it."),
)


def experiment_options(command: Command) -> Command:
    """Add `--select`, `--param`, `--set` and `--config`."""
    for option in reversed(_EXPERIMENT_OPTIONS):
        command = option(command)
    return command


@click.command()
@experiment_options
@click.option("--name", default="default", show_default=True, help=NAME_HELP)
@use_option
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same model.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoints of a run that was interrupted.")
@click.option("--from-scratch", is_flag=True, help="Do not start from the starter model.")
@click.option("--list-settings", is_flag=True, help="Print every hyper-parameter with its default, and do not train.")
@format_option()
@pass_graph
def train(graph: CookGraph, form: str, list_settings: bool, **options: Any) -> None:
    """Learn from the store's recipes and feedback. Until it ends, the previous model stays in use.

    Example: cookgraph train --select no-oven --name stovetop --set dimension=32
    """
    if not list_settings:
        with progress_bar() as progress:
            report = graph.train(progress=progress, **options)
        say_report(report, form)
    elif form == "jsonl":
        say_json(graph.training_settings())
    else:
        say_table(("setting", "default"), graph.training_settings().items())
