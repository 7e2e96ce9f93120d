"""The `show` and `states` commands."""

import json
import shutil
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import format_option, overwrite_option, pass_graph
from kg.cli.output import say, say_json
from kg.core.outputs import write_output

if TYPE_CHECKING:
    from kg.web.graph import CookGraph


@click.command()
@click.argument("recipe")
@click.option("--timeline", is_flag=True, help="Draw what to do when, with one cook and one oven.")
@click.option("--servings", type=float, metavar="N", help="Scale the amounts to N servings.")
@click.option("--scale", "factor", type=float, metavar="FACTOR", help="Multiply the amounts by FACTOR.")
@click.option("--units", type=click.Choice(("metric", "us")), help="Convert amounts, temperatures and lengths.")
@click.option("--narrow", is_flag=True, help="Lay an SVG out for a phone.")
@format_option("text", "svg", "dot", "mermaid", "jsonl")
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="A file to write instead of printing.")
@overwrite_option
@pass_graph
def show(graph: "CookGraph", recipe: str, form: str, output: str | None, overwrite: bool, **how: Any) -> None:
    """Draw a recipe's flow or timeline: what goes in where, and what is done to it.

    RECIPE is a stored recipe's id or title, or a file. A scaled or converted recipe is followed by its steps, with
    their amounts changed too. A timeline comes as text, svg or jsonl.

    Example: cookgraph show "Pound Cake" --servings 6 --units metric
    """
    from kg.drawing.terminal import draw_steps  # Drawing loads the lexicon's libraries, which `--help` does not need.

    timeline, narrow = how.pop("timeline"), how.pop("narrow")
    if form == "jsonl" and not timeline:
        raise click.UsageError("--format jsonl is for --timeline. `cookgraph parse` gives the flow as JSON.")
    flow = graph.scale(recipe, **how)
    if form == "jsonl":
        picture = json.dumps(graph.timeline(flow).to_json()) + "\n"
    else:
        picture = (graph.draw_timeline if timeline else graph.draw)(flow, form, width=_width(), narrow=narrow)
    if form == "text" and any(how.values()):
        picture += "\n" + draw_steps(flow, _width(), is_scaled=bool(how["servings"] or how["factor"]))
    if output and output != "-":
        write_output(output, picture, overwrite=overwrite, inputs=[recipe])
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
    from kg.drawing.grid import draw_grid  # Drawing loads the lexicon's libraries, which `--help` does not need.

    if form == "text":
        say(draw_grid(graph.states(recipe), _width()))
    else:
        for ingredient in graph.states(recipe):
            say_json(ingredient.to_json())


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns
