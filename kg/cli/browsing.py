"""`list`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import CookGraph, avoid_option, bound_options, format_option, pass_graph
from kg.cli.output import counted, say_json, say_table, tell

if TYPE_CHECKING:
    from kg.search.request import SearchHit, SearchResults


@click.command("list")
@click.argument("words", nargs=-1)
@click.option("--food", "foods", multiple=True, metavar="NAME", help="An ingredient, or any kind of it. May repeat.")
@click.option("--class", "classes", multiple=True, metavar="NAME", help="A FoodOn class, by label or id. May repeat.")
@click.option("--technique", "techniques", multiple=True, metavar="NAME", help="An action, such as braise. May repeat.")
@click.option("--have", multiple=True, metavar="FOOD", help="A food in the kitchen: list what lacks least. May repeat.")
@avoid_option("An allergen, diet or food to keep out.")
@click.option(
    "--worst",
    type=click.Choice(("clear", "unknown", "conflict")),
    help="The worst verdict to list. The household's list then applies. [default with --avoid: clear]",
)
@click.option("--max-minutes", type=click.FloatRange(0), metavar="N", help="The longest total time.")
@bound_options
@click.option("--top", "limit", type=click.IntRange(1), metavar="N", help="List only the first N.")
@format_option()
@pass_graph
def list_recipes(graph: CookGraph, words: tuple[str, ...], form: str, **filters: Any) -> None:
    """List the stored recipes, or search them.

    WORDS are found in titles, ingredients, FoodOn classes, techniques, tools and descriptions, whatever their accents
    and plurals. The closest matches come first. Diets, times and nutrients may be given in plain words: "eggless cake
    under 1 hour".

    Example: cookgraph list leeks --avoid gluten --max-minutes 60
    """
    found = graph.search(" ".join(words), **filters)
    if found.understood:
        tell(f"Read as: {'; '.join(found.understood)}.")
    for note in found.notes:
        tell(note)
    if form == "jsonl":
        for hit in found.recipes:
            say_json(asdict(hit))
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
        tell(f"{left_out} `--worst conflict` lists all.")


def _row(hit: "SearchHit", found: "SearchResults", filters: dict[str, Any]) -> dict[str, str]:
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
