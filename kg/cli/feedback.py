"""`feedback add`, `feedback list`, `feedback remove` and `feedback import`."""

from dataclasses import asdict

import click

from kg.cli.options import CookGraph, format_option, pass_graph
from kg.cli.output import counted, exit_if_skipped, progress_bar, say, say_json, say_table, tell


@click.group()
def feedback() -> None:
    """Say which swaps work and which do not. It counts at once, and `cookgraph train` learns from it."""


@feedback.command()
@click.argument("ingredient")
@click.argument("substitute")
@click.option("--recipe", metavar="RECIPE", help="The recipe that it holds for. [default: all recipes]")
@click.option("--rejected", is_flag=True, help="The swap does not work.")
@pass_graph
def add(graph: CookGraph, ingredient: str, substitute: str, recipe: str | None, rejected: bool) -> None:
    """Say that SUBSTITUTE works in the place of INGREDIENT, or that it does not.

    A later word on the same swap replaces the earlier one.

    Example: cookgraph feedback add butter "coconut oil" --recipe "pound cake"
    """
    graph.add_feedback(ingredient, substitute, recipe=recipe, accepted=not rejected)
    say(f"{'Rejected' if rejected else 'Accepted'} {substitute} for {ingredient} in {recipe or 'general'}.")


@feedback.command()
@click.argument("ingredient", metavar="INGREDIENT|ID")
@click.argument("substitute", required=False)
@click.option("--recipe", metavar="RECIPE", help="The recipe that it was given for. [default: all recipes]")
@pass_graph
def remove(graph: CookGraph, ingredient: str, substitute: str | None, recipe: str | None) -> None:
    """Take back what you said of a swap: by its two foods, or by the ID that `feedback list` shows.

    Example: cookgraph feedback remove butter lard
    """
    graph.remove_feedback(ingredient, substitute, recipe=recipe)
    which = f"on {substitute} for {ingredient} in {recipe or 'general'}" if substitute else ingredient
    say(f"Removed the feedback {which}.")


@feedback.command("list")
@click.argument("ingredient", required=False)
@click.option("--recipe", metavar="RECIPE", help="Only what applies to this recipe, with what holds in general.")
@click.option("--rejected", is_flag=True, help="Only the swaps that you rejected.")
@format_option()
@pass_graph
def list_all(graph: CookGraph, ingredient: str | None, recipe: str | None, rejected: bool, form: str) -> None:
    """List what you have said of swaps, newest first: all of it, or what applies to INGREDIENT.

    Example: cookgraph feedback list butter --rejected
    """
    entries = graph.feedback(ingredient, recipe=recipe, accepted=False if rejected else None)
    if form == "jsonl":
        for entry in entries:
            say_json(entry.to_json())
    elif entries:
        rows = (
            (each.id, each.ingredient, each.substitute, "accepted" if each.accepted else "rejected", each.title or "")
            for each in entries
        )
        say_table(("id", "replace", "with", "verdict", "recipe"), rows)
    else:
        say("There is no such feedback.")


@feedback.command("import")
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@format_option()
@pass_graph
def import_file(graph: CookGraph, file: str, form: str) -> None:
    """Store the swaps in a JSON Lines file: {"recipe": {...}, "replace": NAME, "with": NAME, "accepted": true}.

    Without "recipe" a swap holds in general. The recipes do not join the collection.

    Example: cookgraph feedback import swaps.jsonl.gz
    """
    with progress_bar() as progress:
        report = graph.import_feedback(file, progress=progress)
    for skipped in report.skipped:
        tell(f"Skipped {skipped}")
    if form == "jsonl":
        say_json(asdict(report))
    else:
        others = {"unchanged": report.unchanged, "skipped": len(report.skipped)}
        counts = [f"{counted(report.added, 'swap')} stored", *(f"{n:,} {how}" for how, n in others.items() if n)]
        say(f"{', '.join(counts)}.")
    exit_if_skipped(len(report.skipped), report.added + report.unchanged)
