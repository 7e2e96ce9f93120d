"""`correct`, `corrections list`, `corrections undo` and `corrections labels`."""

import json
import re

import click

import kg
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import count_option, repeated
from kg.cli.output import say, say_records, say_table


@click.command(cls=ReportingCommand)
@click.argument("recipe")
@count_option("--step", required=True, help="The step, counted from 1.")
@repeated("--holds", metavar="NAME|N", help="An ingredient that it acts on; or lines from 1, as in 1,3-5; or `none`.")
@click.option("--verb", metavar="WORDS", help="Words of the step that stand for --action.")
@click.option("--action", metavar="NAME", help="The kind of action that --verb means.")
@click.option("--by", metavar="NAME", help="Who says so.")
def correct(graph: CookGraph, recipe: str, step: int, holds: tuple[str, ...], **rest: str | None) -> None:
    """Say what a step of a stored recipe acts on, or what one of its verbs means.

    The flow is read again to fit, so what followed from the mistake is mended too.

    Example: cookgraph correct Fajitas --step 2 --holds onion --holds peppers
    """
    lines = [line for each in holds if each != "none" for line in _lines(each)]
    say_records([saved := graph.correct(recipe, step - 1, lines if holds else None, **rest)])
    say(graph.draw(saved.recipe).rstrip("\n"))
    say(f"\nStep {step} {_statement(saved)}. `cookgraph corrections undo {saved.id}` takes that back.")


@click.group()
def corrections() -> None:
    """List, undo and export your corrections of flows."""


@corrections.command("list", cls=ReportingCommand)
@click.argument("recipe", required=False)
def list_all(graph: CookGraph, recipe: str | None) -> None:
    """List the corrections of RECIPE or of all recipes, and flag those that no longer apply."""
    say_records(found := graph.corrections(recipe))
    rows = ((c.id or "(source)", c.title or c.recipe, c.step + 1, _statement(c), c.flag) for c in found)
    say_table(("id", "recipe", "step", "says", "flag"), rows, if_empty="There are no corrections.")


@corrections.command(cls=GraphCommand)
@click.argument("correction_id", metavar="ID")
def undo(graph: CookGraph, correction_id: str) -> None:
    """Take back the correction that `corrections list` shows with this ID."""
    graph.undo_correction(correction_id)
    say(f"Took back the correction {correction_id}.")


@corrections.command(cls=GraphCommand)
def labels(graph: CookGraph) -> None:
    """Print the corrected recipes as JSON Lines, to train or test an extractor on, or to ingest elsewhere."""
    for each in graph.correction_labels():
        click.echo(json.dumps(each))


def _lines(text: str) -> list[int] | list[str]:
    """Read "1,3-5" as lines counted from 0. Anything else is one name."""
    ranges = [re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part.strip()) for part in text.split(",")]
    ends = [sorted((int(each[1]), int(each[2] or each[1]))) for each in ranges if each]
    return [line for first, last in ends for line in range(first - 1, last)] if all(ranges) else [text]


def _statement(correction: "kg.SavedCorrection") -> str:
    if correction.holds_text is None:
        return f"means {correction.action} by {correction.verb!r}"
    return f"acts on {'; '.join(correction.holds_text) or 'no ingredient'}"
