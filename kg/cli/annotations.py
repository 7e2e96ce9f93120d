"""`saved`."""

from dataclasses import asdict
from operator import attrgetter
from typing import Any

import click

from kg.cli.options import CookGraph, format_option, pass_graph
from kg.cli.output import counted, say, say_json, say_table, tell


@click.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option("--computed", is_flag=True, help="Those that `annotate` wrote, in the place of your own.")
@click.option("--stale", is_flag=True, help="Only those that may no longer hold.")
@click.option("--model", metavar="ID", help="Only those of one model.")
@click.option("--remove", is_flag=True, help="Remove them.")
@format_option()
@pass_graph
def saved(graph: CookGraph, recipes: tuple[str, ...], remove: bool, form: str, **which: Any) -> None:
    """List or remove the substitutes that you saved, with a warning for each that may no longer suit.

    Example: cookgraph saved "Pound Cake"
    """
    if remove:
        if not recipes and not any(which.values()):
            raise click.UsageError("Say which to remove: name recipes, or give --stale, --computed or --model.")
        count = graph.remove_saved_substitutes(*recipes, **which)
        say(f"Removed {counted(count, 'saved substitute')}.")
        return
    found = graph.saved_substitutes(*recipes, **which)
    if form == "jsonl":
        for each in found:
            say_json(asdict(each))
    elif found:
        details = attrgetter("line", "rank", "substitute", "method", "stale", "avoid_warning")
        rows = ((each.title or each.recipe, *details(each)) for each in found)
        say_table(("recipe", "line", "rank", "substitute", "method", "stale", "avoid list"), rows)
    else:
        tell("None is saved. `cookgraph substitute RECIPE FOOD --save` saves some, and so does `cookgraph annotate`.")
