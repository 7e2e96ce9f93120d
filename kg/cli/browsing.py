"""`list`."""

from typing import Any

import click

import kg
from kg.cli import CookGraph, ReportingCommand
from kg.cli.options import avoid_option, bound_options, count_option, repeated
from kg.cli.output import counted, is_jsonl, say_records, say_table, tell

_LEVELS = click.Choice(("clear", "unknown", "conflict"))


@click.command("list", cls=ReportingCommand)
@click.argument("words", nargs=-1)
@repeated("--food", "foods", help="An ingredient, or any kind of it.")
@repeated("--class", "classes", help="A FoodOn class, by label or id.")
@repeated("--technique", "techniques", help="An action, such as braise.")
@repeated("--have", metavar="FOOD", help="A food in the kitchen: list what lacks least.")
@avoid_option
@click.option("--worst", type=_LEVELS, help="The worst verdict to list. [default with --avoid: clear]")
@click.option("--max-minutes", type=click.FloatRange(0), metavar="N", help="The longest total time.")
@bound_options
@count_option("--top", "limit", help="List only the first N.")
def list_recipes(graph: CookGraph, words: tuple[str, ...], **filters: Any) -> None:
    """List the stored recipes, or search them.

    WORDS are found in titles, ingredients, FoodOn classes, techniques, tools and descriptions. Diets, times and
    nutrients may be among them: "eggless cake under 1 hour".

    Example: cookgraph list leeks --avoid gluten --max-minutes 60
    """
    found = graph.search(" ".join(words), **filters)
    if found.understood:
        tell(f"Read as: {'; '.join(found.understood)}.")
    tell(*found.notes)
    if is_jsonl():
        say_records(found.recipes)
    elif found.recipes:
        rows = [_row(hit, found, filters) for hit in found.recipes]
        columns = [name for name in rows[0] if name not in ("found by", "swaps") or any(row[name] for row in rows)]
        say_table(columns, ([row[name] for name in columns] for row in rows))
    elif not graph.search(limit=0).total:
        tell("The store holds no recipes. Add some with `cookgraph ingest`.")
    elif not found.notes:
        tell("No recipe fits.")
    if found.unsuitable:
        left_out = f"Left out {counted(found.unsuitable, 'recipe')} not known to suit: {', '.join(found.avoid)}."
        tell(f"{left_out if found.total else ''} `--worst conflict` lists all.".lstrip())


def _row(hit: "kg.SearchHit", found: "kg.SearchResults", filters: dict[str, Any]) -> dict[str, str]:
    """Return a recipe's cells by column, with one for each thing that the search was about."""
    row = {"id": hit.id, "title": hit.title}
    if found.avoid:
        row["verdict"] = hit.verdict or ""
    said = " ".join(found.understood)
    if filters["max_minutes"] is not None or " minutes" in said:
        row["minutes"] = f"{hit.minutes:.0f}" if hit.minutes is not None else ""
    for name, amount in hit.per_serving.items():
        if name != "kcal" or name in (*filters["at_most"], *filters["at_least"], *said.split()):
            row[name] = f"{'~' * hit.serves_estimated}{amount:.0f}"
    if hit.missing is not None:
        row["missing"] = ", ".join(hit.missing) or "nothing"
        row["swaps"] = ", ".join(f"{new} for {old}" for old, new in hit.swaps.items())
    return row | {"found by": ", ".join(hit.matched)}
