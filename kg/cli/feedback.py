"""`feedback`, with `add`, `remove`, `forget`, `list` and `import`."""

import click

from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.output import count_skipped, counted, say, say_records, say_table, tell, with_progress


@click.group()
def feedback() -> None:
    """Say which swaps work and which do not. It counts at once, and `cookgraph train` learns from it."""


@feedback.command(cls=GraphCommand)
@click.argument("ingredient")
@click.argument("substitute")
@click.option("--recipe", metavar="RECIPE", help="The recipe that it holds for. [default: all recipes]")
@click.option("--rejected", is_flag=True, help="The swap does not work.")
def add(graph: CookGraph, ingredient: str, substitute: str, recipe: str | None, rejected: bool) -> None:
    """Say that SUBSTITUTE works in the place of INGREDIENT, or that it does not.

    A later word on the same swap replaces the earlier one.

    Example: cookgraph feedback add butter "coconut oil" --recipe "pound cake"
    """
    graph.add_feedback(ingredient, substitute, recipe=recipe, accepted=not rejected)
    say(f"{'Rejected' if rejected else 'Accepted'} {substitute} for {ingredient} in {recipe or 'general'}.")


@feedback.command(cls=GraphCommand)
@click.argument("ingredient")
@click.argument("substitute")
@click.option("--recipe", metavar="RECIPE", help="The recipe that it was given for. [default: all recipes]")
def remove(graph: CookGraph, ingredient: str, substitute: str, recipe: str | None) -> None:
    """Take back what you said of a swap.

    Example: cookgraph feedback remove butter lard
    """
    graph.remove_feedback(ingredient, substitute, recipe=recipe)
    say(f"Removed the feedback on {substitute} for {ingredient} in {recipe or 'general'}.")


@feedback.command(cls=GraphCommand)
@click.argument("feedback_id", metavar="ID")
def forget(graph: CookGraph, feedback_id: str) -> None:
    """Take back the verdict that `feedback list` shows with this ID."""
    graph.forget_feedback(feedback_id)
    say(f"Removed the feedback {feedback_id}.")


@feedback.command("list", cls=ReportingCommand)
@click.argument("ingredient", required=False)
@click.option("--recipe", metavar="RECIPE", help="Only what applies to this recipe, with what holds in general.")
@click.option("--rejected", is_flag=True, help="Only the swaps that you rejected.")
def list_all(graph: CookGraph, ingredient: str | None, recipe: str | None, rejected: bool) -> None:
    """List what you have said of swaps, newest first: all of it, or what applies to INGREDIENT.

    Example: cookgraph feedback list butter --rejected
    """
    say_records(found := graph.feedback(ingredient, recipe=recipe, accepted=False if rejected else None))
    rows = ((f.id, f.ingredient, f.substitute, "accepted" if f.accepted else "rejected", f.title) for f in found)
    say_table(("id", "replace", "with", "verdict", "recipe"), rows, if_empty="There is no such feedback.")


@feedback.command("import", cls=ReportingCommand)
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
def import_file(graph: CookGraph, file: str) -> None:
    """Store the swaps in a JSON Lines file: {"recipe": {...}, "replace": NAME, "with": NAME, "accepted": true}.

    Without "recipe" a swap holds in general. The recipes do not join the collection.

    Example: cookgraph feedback import swaps.jsonl.gz
    """
    report = with_progress(graph.import_feedback, file)
    tell(*(f"Skipped {each}" for each in report.skipped))
    say_records([report])
    others = {"unchanged": report.unchanged, "skipped": len(report.skipped)}
    counts = [f"{counted(report.added, 'swap')} stored", *(f"{n:,} {how}" for how, n in others.items() if n)]
    say(f"{', '.join(counts)}.")
    count_skipped(len(report.skipped), report.added + report.unchanged)
