"""`evaluate`."""

from collections.abc import Sequence
from typing import Any

import click

from embed.flow.rows import CPU_SECONDS, HITS, KEPT_PROTOCOLS, PROTOCOLS, QUICK_ROWS, ROWS, EvaluationResult
from kg.cli.options import CookGraph, format_option, pass_graph
from kg.cli.output import counted, progress_bar, say, say_json, say_table
from kg.cli.training import experiment_options


@click.command()
@click.option(
    "--row",
    "rows",
    type=click.Choice([*ROWS, "all"]),
    metavar="NAME",
    multiple=True,
    help=f"A ranker to train and measure: {', '.join(ROWS)}, or all. May repeat. "
    f"[default: {', '.join(QUICK_ROWS)}; with --model, the first two]",
)
@click.option(
    "--protocol",
    "protocols",
    type=click.Choice(list(PROTOCOLS)),
    multiple=True,
    default=list(PROTOCOLS),
    help="Only this protocol. By default both are run.",
)
@click.option("--model", metavar="NAME", help="Measure this kept model too, on recipes that it has not seen.")
@experiment_options
@click.option("--name", help="A label for this run, which each line of --format jsonl carries.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Chooses the split, and seeds training.")
@click.option(
    "--cpu-seconds",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    default=CPU_SECONDS,
    show_default=True,
    help="The most CPU time that each row may train for.",
)
@click.option("--device", default="auto", metavar="NAME", help="cpu or cuda. By default CUDA, where there is one.")
@format_option()
@pass_graph
def evaluate(graph: CookGraph, form: str, **options: Any) -> None:
    """Measure how well each model finds a hidden ingredient.

    Every model is trained from nothing on 70% of the store's recipes, stopped early on 15%, and tested on the rest.
    The store and its model are not changed.

    Example: cookgraph evaluate --protocol inductive --row cooccurrence --row slot
    """
    results = []
    try:
        with progress_bar() as progress:
            for result in graph.evaluate(progress=progress, **options):
                if form == "jsonl":
                    say_json(result.to_json())
                else:
                    results.append(result)
    finally:
        # A run can take an hour, so an interrupted one still shows the rows that it has.
        _say_tables(results)


def _say_tables(results: Sequence[EvaluationResult]) -> None:
    if not results:
        return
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
