"""`train` and `evaluate`."""

from collections.abc import Sequence
from typing import Any

import click

from embed.flow.rows import CPU_SECONDS, HITS, KEPT_PROTOCOLS, PROTOCOLS, QUICK_ROWS, ROWS, EvaluationResult
from kg.cli.models import NAME_HELP, say_report, use_option
from kg.cli.options import CookGraph, ReportingCommand, pairs_option, parameters_option, repeated, seed_option, together
from kg.cli.output import counted, progress_bar, say, say_records, say_table, with_progress

_experiment_options = together(
    click.option("--select", metavar="NAME|FILE|TEXT", help="A query for the recipes to use. [default: all]"),
    parameters_option,
    pairs_option("--set", "settings", metavar="KEY=VALUE", help="A hyper-parameter, such as dimension=32."),
    click.option("--config", metavar="FILE", help="A TOML file of them. --set goes before it."),
    seed_option,
)
_ROWS = f"A ranker: {', '.join(ROWS)}, or all. By default {', '.join(QUICK_ROWS)}; with --model, the first two."
_PROTOCOLS, _SECONDS = click.Choice(list(PROTOCOLS)), click.FloatRange(0, min_open=True)


@click.command(cls=ReportingCommand)
@_experiment_options
@click.option("--name", default="default", show_default=True, help=NAME_HELP)
@use_option
@click.option("--resume", is_flag=True, help="Go on from the checkpoints of a run that was interrupted.")
@click.option("--from-scratch", is_flag=True, help="Do not start from the starter model.")
@click.option("--list-settings", is_flag=True, help="Print every hyper-parameter with its default, and do not train.")
def train(graph: CookGraph, list_settings: bool, **options: Any) -> None:
    """Learn from the store's recipes and feedback. Until it ends, the previous model stays in use.

    Example: cookgraph train --select no-oven --name stovetop --set dimension=32
    """
    if list_settings:
        say_records([settings := graph.training_settings()])
        say_table(("setting", "default"), settings.items())
    else:
        say_report(with_progress(graph.train, **options))


@click.command(cls=ReportingCommand)
@repeated("--row", "rows", type=click.Choice([*ROWS, "all"]), help=_ROWS)
@click.option("--protocol", "protocols", type=_PROTOCOLS, multiple=True, default=list(PROTOCOLS), help="Only this one.")
@click.option("--model", metavar="NAME", help="Measure this kept model too, on recipes that it has not seen.")
@_experiment_options
@click.option("--name", help="A label for this run, which each line of --format jsonl carries.")
@click.option("--cpu-seconds", type=_SECONDS, metavar="N", default=CPU_SECONDS, show_default=True, help="For each row.")
@click.option("--device", default="auto", metavar="NAME", help="cpu or cuda. By default CUDA, where there is one.")
def evaluate(graph: CookGraph, **options: Any) -> None:
    """Measure how well each model finds a hidden ingredient.

    Every model is trained from nothing on 70% of the store's recipes, stopped early on 15%, and tested on the rest.
    The store and its model are not changed.

    Example: cookgraph evaluate --protocol inductive --row cooccurrence --row slot
    """
    results = []
    try:
        with progress_bar() as progress:
            for result in graph.evaluate(progress=progress, **options):
                say_records([result])
                results.append(result)
    finally:
        # A run can take an hour, so an interrupted one still shows the rows that it has.
        if results:
            _say_tables(results)


def _say_tables(results: Sequence[EvaluationResult]) -> None:
    first = results[0]
    split = ", ".join(f"{count:,} {name}" for name, count in first.recipes.items())
    say(f"Recipes: {split} (seed {first.seed}).")
    say(f"{counted(first.overall.questions, 'hidden ingredient')}, among {counted(first.candidates, 'food')}.")
    for protocol in dict.fromkeys(result.protocol for result in results):
        say(f"\nProtocol '{protocol}': {(PROTOCOLS | KEPT_PROTOCOLS)[protocol]}.")
        apart = ("MRR seen", "MRR unseen") if protocol == "paper" else ()
        header = ("row", "MRR", "95% interval", *(f"Hits@{top}" for top in HITS), *apart, "parameters", "CPU s")
        say_table(header, (_cells(result) for result in results if result.protocol == protocol))


def _cells(result: EvaluationResult) -> list[str]:
    estimates = result.overall.estimates
    mrr, hits = estimates["mrr"], (estimates[f"hits@{top}"] for top in HITS)
    cells = [result.row, f"{mrr.value:.3f}", f"{mrr.low:.3f}-{mrr.high:.3f}"]
    cells += [f"{hit.value:.3f} ±{(hit.high - hit.low) / 2:.3f}" for hit in hits]
    if result.protocol == "paper":
        cells += [f"{part.estimates['mrr'].value:.3f}" if part else "-" for part in (result.seen, result.unseen)]
    return [*cells, f"{result.parameters:,}" if result.parameters else "-", f"{result.cpu_seconds:.0f}"]
