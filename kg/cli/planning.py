"""The `plan` command."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import avoid_option, format_option, overwrite_option, pass_graph
from kg.core.outputs import write_output

if TYPE_CHECKING:
    from kg.web.graph import CookGraph


@click.command()
@click.argument("recipes", nargs=-1, required=True, metavar="RECIPE...")
@click.option("--serve-at", metavar="TIME", help="When to eat, as in 19:00. Without it, times run from 0:00.")
@click.option("--servings", type=float, metavar="N", help="Scale each dish to N servings.")
@avoid_option("Adapt the dishes to an allergen, a diet or a food.")
@click.option("--cooks", type=int, default=1, show_default=True, help="How many people cook.")
@click.option("--ovens", type=int, default=1, show_default=True, help="How many ovens there are.")
@click.option("--units", type=click.Choice(("metric", "us")), help="Convert amounts and temperatures.")
@format_option("text", "svg", "jsonl")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A file to write instead of printing."
)
@overwrite_option
@pass_graph
def plan(
    graph: "CookGraph", recipes: tuple[str, ...], form: str, output: Path | None, overwrite: bool, **options: Any
) -> None:
    """Plan a meal: one timeline on which all dishes are ready together, and one shopping list.

    RECIPE is a stored recipe's id or title, a file or a folder. The dishes are adapted to the household's list.

    Example: cookgraph plan "Roast Chicken" "Potato Gratin" "Apple Crumble" --serve-at 19:00 --servings 6
    """
    meal = graph.plan(*recipes, **options)
    width = shutil.get_terminal_size((100, 24)).columns
    text = json.dumps(meal.to_json()) + "\n" if form == "jsonl" else graph.draw_timeline(meal, form, width=width)
    if output and output != Path("-"):
        write_output(output, text, overwrite=overwrite, inputs=recipes)
    else:
        click.echo(text if form == "text" else text.encode(), nl=False)
