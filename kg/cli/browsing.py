"""`list`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from kg.cli.options import format_option, pass_graph
from kg.cli.output import say_json, say_table, tell

if TYPE_CHECKING:
    from kg.api import CookGraph


@click.command("list")
@click.argument("words", nargs=-1)
@format_option()
@pass_graph
def list_recipes(graph: "CookGraph", words: tuple[str, ...], form: str) -> None:
    """List the stored recipes, or those whose title has all the WORDS.

    Example: cookgraph list potato soup
    """
    found = graph.recipes(" ".join(words))
    if form == "jsonl":
        for listing in found:
            say_json(asdict(listing))
    elif found:
        say_table(("id", "title"), ((listing.id, listing.title) for listing in found))
    else:
        tell("No title has those words." if words else "The store holds no recipes. Add some with `cookgraph ingest`.")
