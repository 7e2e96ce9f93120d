"""`correct`, `corrections list`, `corrections undo` and `corrections labels`."""

import re
from typing import TYPE_CHECKING

import click

from kg.cli.options import CookGraph, format_option, pass_graph
from kg.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from kg.api.corrections import SavedCorrection


@click.command()
@click.argument("recipe")
@click.option("--step", required=True, type=click.IntRange(1), metavar="N", help="The step, counted from 1.")
@click.option(
    "--holds",
    multiple=True,
    metavar="NAME|N",
    help="An ingredient that the step acts on, by name; or lines from 1, as in 1,3-5; or `none`. It may repeat.",
)
@click.option("--verb", metavar="WORDS", help="Words of the step that stand for --action.")
@click.option("--action", metavar="NAME", help="The kind of action that --verb means.")
@click.option("--by", metavar="NAME", help="Who says so.")
@format_option()
@pass_graph
def correct(graph: CookGraph, recipe: str, step: int, holds: tuple[str, ...], form: str, **rest: str | None) -> None:
    """Say what a step of a stored recipe acts on, or what one of its verbs means.

    The flow is read again to fit, so what followed from the mistake is mended too.

    Example: cookgraph correct Fajitas --step 2 --holds onion --holds peppers
    """
    lines = [line for each in holds if each != "none" for line in _lines(each)]
    saved = graph.correct(recipe, step - 1, lines if holds else None, **rest)
    if form == "jsonl":
        say_json(saved.to_json())
    else:
        say(graph.draw(saved.recipe).rstrip("\n"))
        say(f"\nStep {step} {_statement(saved)}. `cookgraph corrections undo {saved.id}` takes that back.")


@click.group()
def corrections() -> None:
    """List, undo and export your corrections of flows."""


@corrections.command("list")
@click.argument("recipe", required=False)
@format_option()
@pass_graph
def list_all(graph: CookGraph, recipe: str | None, form: str) -> None:
    """List the corrections of RECIPE or of all recipes, and flag those that no longer apply."""
    found = graph.corrections(recipe)
    if form == "jsonl":
        for each in found:
            say_json(each.to_json())
    elif found:
        rows = (
            (each.id or "(source)", each.title or each.recipe, each.step + 1, _statement(each), each.flag)
            for each in found
        )
        say_table(("id", "recipe", "step", "says", "flag"), rows)
    else:
        say("There are no corrections.")


@corrections.command()
@click.argument("correction_id", metavar="ID")
@pass_graph
def undo(graph: CookGraph, correction_id: str) -> None:
    """Take back the correction that `corrections list` shows with this ID."""
    graph.undo_correction(correction_id)
    say(f"Took back the correction {correction_id}.")


@corrections.command()
@pass_graph
def labels(graph: CookGraph) -> None:
    """Print the corrected recipes as JSON Lines, to train or test an extractor on, or to ingest elsewhere."""
    for each in graph.correction_labels():
        say_json(each)


def _lines(text: str) -> list[int] | list[str]:
    """Read "1,3-5" as lines counted from 0. Anything else is one name."""
    ranges = [re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part.strip()) for part in text.split(",")]
    ends = [sorted((int(each[1]), int(each[2] or each[1]))) for each in ranges if each]
    return [line for first, last in ends for line in range(first - 1, last)] if all(ranges) else [text]


def _statement(correction: "SavedCorrection") -> str:
    if correction.holds_text is None:
        return f"means {correction.action} by {correction.verb!r}"
    return f"acts on {'; '.join(correction.holds_text) or 'no ingredient'}"
