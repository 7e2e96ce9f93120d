"""The kind of command that opens a store, and the options and arguments that several commands share."""

from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import click

from kg.api.base import Base
from kg.core.cache import cached

if TYPE_CHECKING:
    from kg.web.graph import CookGraph as CookGraph
else:
    CookGraph = object  # Commands need only the name. The class would import every part of the API.

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class OnDemand(Base):
    """Takes on each part of `CookGraph` as a further base class when one of its methods is first asked for."""

    def __getattr__(self, name: str) -> Any:
        if name not in (parts := cached("api", (), _parts)):
            raise AttributeError(f"'CookGraph' object has no attribute {name!r}")
        module, class_name = parts[name]
        if not isinstance(self, part := getattr(import_module(module), class_name)):
            others = (each for each in type(self).__bases__ if not issubclass(part, each) and each is not OnDemand)
            self.__class__ = type("CookGraph", (part, *others, OnDemand), {})
        return object.__getattribute__(self, name)


def _parts() -> dict[str, tuple[str, str]]:
    """Return the module and the class that define each member."""
    from kg.web.graph import CookGraph

    return {name: (part.__module__, part.__name__) for part in CookGraph.__mro__[-2::-1] for name in vars(part)}


def open_graph(store: str | None, base: str | None) -> CookGraph:
    """Open a store, with only those parts of the API that get called."""
    from kg.cli.options import OnDemand

    return cast(CookGraph, OnDemand(store, base=base))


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
        form = click.Option(["--format"], type=click.Choice(("text", "jsonl")), help=_FORMAT)
        super().__init__(params=[*params, form], **settings)

    def invoke(self, ctx: click.Context) -> None:
        ctx.meta["format"] = ctx.params.pop("format")
        super().invoke(ctx)


def together(*decorators: Decorator) -> Decorator:
    """Make one decorator of several arguments and options."""
    return lambda function: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def format_option(*formats: str) -> Decorator:
    """`--format`, passed as `form`. The first is the default."""
    return click.option("--format", "form", type=click.Choice(formats), default=formats[0], help=_FORMAT)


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


_FORMAT = "The first is the default."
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
