"""The options and arguments that several commands share."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

from kg.cli import FORMAT_HELP

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*decorators: Decorator) -> Decorator:
    """Make one decorator of several arguments and options."""
    return lambda function: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def format_option(*formats: str) -> Decorator:
    """`--format`, passed as `form`. The first is the default."""
    return click.option("--format", "form", type=click.Choice(formats), default=formats[0], help=FORMAT_HELP)


def repeated(*names: str, help: str, metavar: str = "NAME", **settings: Any) -> Decorator:
    """An option that may be given several times."""
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} May repeat.", **settings)


def _pairs(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"{value!r} is not of the form {parameter.metavar}.")
    return dict(value.split("=", 1) for value in values)


def _bounds(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(text) for name, text in _pairs(ctx, parameter, values).items()}
    except ValueError:
        raise click.BadParameter("Give a nutrient and a number, as in kcal=500.") from None


pairs_option = partial(repeated, callback=_pairs)
count_option = partial(click.option, type=click.IntRange(1), metavar="N")
recipes_argument = click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
required_recipes = click.argument("recipes", nargs=-1, required=True, metavar="RECIPE...")
avoid_option = repeated("--avoid", help="An allergen, diet, food or class, added to the saved list; or `none`.")
bound_options = together(
    repeated("--at-most", metavar="NUTRIENT=N", callback=_bounds, help="For a serving: sodium_mg=600."),
    repeated("--at-least", metavar="NUTRIENT=N", callback=_bounds, help="For a serving: protein_g=20."),
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace a file that is no earlier such output.")
output_options = together(
    click.option("--output", "-o", type=click.Path(dir_okay=False), help="A file to write instead of printing."),
    overwrite_option,
)
parameters_option = pairs_option("--param", "parameters", metavar="NAME=VALUE", help="The value of the query's $NAME.")
seed_option = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="The random seed.")
workers_option = count_option("--workers", help="How many processes work. [default: one for each core]")
