"""`show` and `states`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli.options import format_option, pass_graph
from kg.cli.output import say, say_json
from kg.core.files import replace_text

if TYPE_CHECKING:
    from kg.api import CookGraph


@click.command()
@click.argument("recipe")
@format_option("text", "svg", "dot", "mermaid")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A file to write instead of printing."
)
@pass_graph
def show(graph: "CookGraph", recipe: str, form: str, output: Path | None) -> None:
    """Draw a recipe's flow: what goes in where, and what is done to it.

    RECIPE is a stored recipe's id or title, or a file.

    Example: cookgraph show "Pound Cake" --format svg --output cake.svg
    """
    picture = graph.draw(recipe, form, width=_width())
    if output:
        replace_text(output, picture)
    else:
        # The other formats are files that declare no encoding, so they are UTF-8 whatever the terminal uses.
        click.echo(picture if form == "text" else picture.encode(), nl=False)


@click.command()
@click.argument("recipe")
@format_option()
@pass_graph
def states(graph: "CookGraph", recipe: str, form: str) -> None:
    """Follow each ingredient through the steps: raw, chopped, mixed, baked.

    RECIPE is a stored recipe's id or title, or a file.

    Example: cookgraph states "Potato Leek Soup"
    """
    from kg.drawing.grid import draw_grid

    ingredients = graph.states(recipe)
    if form == "text":
        say(draw_grid(ingredients, _width()))
        return
    for ingredient in ingredients:
        say_json(ingredient.to_json())


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns
