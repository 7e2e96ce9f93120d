"""`show`, `states` and `plan`."""

import json
import shutil
from typing import Any

import click

from kg.cli.options import (
    CookGraph,
    GraphCommand,
    ReportingCommand,
    avoid_option,
    format_option,
    output_options,
    required_recipes,
)
from kg.cli.output import say, say_document, say_records

_units_option = click.option("--units", type=click.Choice(("metric", "us")), help="Convert amounts and temperatures.")


@click.command(cls=GraphCommand)
@click.argument("recipe")
@click.option("--timeline", is_flag=True, help="Draw what to do when, with one cook and one oven.")
@click.option("--servings", type=float, metavar="N", help="Scale the amounts to N servings.")
@click.option("--scale", "factor", type=float, metavar="FACTOR", help="Multiply the amounts by FACTOR.")
@_units_option
@click.option("--narrow", is_flag=True, help="Lay an SVG out for a phone.")
@format_option("text", "svg", "dot", "mermaid", "jsonl")
@output_options
def show(graph: CookGraph, recipe: str, form: str, output: str | None, overwrite: bool, **how: Any) -> None:
    """Draw a recipe's flow or timeline: what goes in where, and what is done to it.

    A scaled or converted recipe is followed by its steps. A timeline comes as text, svg or jsonl.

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
    say_document(picture, form, output, overwrite, [recipe])


@click.command(cls=ReportingCommand)
@click.argument("recipe")
def states(graph: CookGraph, recipe: str) -> None:
    """Follow each ingredient through the steps: raw, chopped, mixed, baked.

    Example: cookgraph states "Potato Leek Soup"
    """
    from kg.drawing.grid import draw_grid  # Drawing loads the lexicon's libraries, which `--help` does not need.

    say_records(found := graph.states(recipe))
    say(draw_grid(found, _width()))


@click.command(cls=GraphCommand)
@required_recipes
@click.option("--serve-at", metavar="TIME", help="When to eat, as in 19:00. Without it, times run from 0:00.")
@click.option("--servings", type=float, metavar="N", help="Scale each dish to N servings.")
@avoid_option
@click.option("--cooks", type=int, default=1, show_default=True, help="How many people cook.")
@click.option("--ovens", type=int, default=1, show_default=True, help="How many ovens there are.")
@_units_option
@format_option("text", "svg", "jsonl")
@output_options
def plan(graph: CookGraph, recipes: list[str], form: str, output: str | None, overwrite: bool, **options: Any) -> None:
    """Plan a meal: one timeline on which all dishes are ready together, and one shopping list.

    The dishes are adapted to what is avoided.

    Example: cookgraph plan "Roast Chicken" "Potato Gratin" "Apple Crumble" --serve-at 19:00 --servings 6
    """
    meal = graph.plan(*recipes, **options)
    text = json.dumps(meal.to_json()) + "\n" if form == "jsonl" else graph.draw_timeline(meal, form, width=_width())
    say_document(text, form, output, overwrite, recipes)


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns
