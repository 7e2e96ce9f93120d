"""`train`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import format_option, pass_graph
from kg.cli.output import counted, progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from kg.api import CookGraph

_PARTS = {"eatpim": "EaT-PIM", "slot": "slot model", "offers": "ranker, on offers", "feedback": "ranker, on feedback"}


@click.command()
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same model.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoints of a run that was interrupted.")
@click.option("--from-scratch", is_flag=True, help="Do not start from the starter model.")
@format_option()
@pass_graph
def train(graph: "CookGraph", form: str, **options: Any) -> None:
    """Learn from the store's recipes and feedback. Until it ends, the previous model stays in use.

    Example: cookgraph train
    """
    with progress_bar() as progress:
        report = graph.train(progress=progress, **options)
    if form == "jsonl":
        say_json(asdict(report))
        return
    say(f"Trained {report.model} on {counted(report.recipes, 'recipe')} and {counted(report.feedback, 'judged swap')}.")
    rows = (
        (_PARTS[name], _figures(part["data"]), _figures(part["scores"]) or "too little new data: not trained")
        for name, part in report.parts.items()
    )
    say_table(("part", "data", "scores"), rows)


def _figures(figures: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{',' if isinstance(value, int) else '.3f'}}"
        for name, value in figures.items()
    )
