"""Options and arguments that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

if TYPE_CHECKING:
    from kg.web.graph import CookGraph as CookGraph
else:
    CookGraph = object  # Commands need only the name. The class would import every part of the API.

Command = TypeVar("Command", bound=Callable[..., Any])


def open_graph(store: str | None, base: str | None) -> CookGraph:
    """Open a store, with only those parts of the API that get called."""
    from kg.cli.on_demand import OnDemand

    return cast(CookGraph, OnDemand(store, base=base))


def pass_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the open `CookGraph` as its first argument."""

    @wraps(command)
    def with_graph(**arguments: Any) -> None:
        given = click.get_current_context().find_root().params
        with open_graph(given["store"], given["base"]) as graph:
            command(graph, **arguments)

    return with_graph


def format_option(*formats: str) -> Callable[[Command], Command]:
    """`--format`, passed as `form`. The first is the default; with none, the choice is text or jsonl."""
    choice, text = click.Choice(formats or ("text", "jsonl")), "The form of the output."
    return click.option("--format", "form", type=choice, default=choice.choices[0], show_default=True, help=text)


overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the file even if it is not an earlier output of the same kind."
)


def avoid_option(purpose: str) -> Callable[[Command], Command]:
    """`--avoid`, with the first sentence of its help."""
    text = f"{purpose} It adds to the household's list; `none` starts from nothing. May repeat."
    return click.option("--avoid", multiple=True, metavar="NAME", help=text)


def pairs(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """The callback for an option that repeats as NAME=VALUE."""
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"{value!r} is not of the form {parameter.metavar}.")
    return dict(value.split("=", 1) for value in values)


def bound_options(command: Command) -> Command:
    """`--at-most` and `--at-least`, each passed as a mapping from nutrients to numbers."""

    def bounds(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
        try:
            return {name: float(text) for name, text in pairs(ctx, parameter, values).items()}
        except ValueError:
            raise click.BadParameter("Give a nutrient and a number, as in kcal=500.") from None

    for name, example in (("--at-least", "protein_g=20"), ("--at-most", "sodium_mg=600")):
        text = f"For a serving: {example}. May repeat."
        command = click.option(name, multiple=True, metavar="NUTRIENT=N", callback=bounds, help=text)(command)
    return command
