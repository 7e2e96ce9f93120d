"""`ingest`, `parse` and `remove`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import format_option, input_options, pass_graph
from kg.cli.output import counted, exit_if_skipped, progress_bar, say, say_json, tell
from kg.core.recipe import Skipped

if TYPE_CHECKING:
    from kg.api import CookGraph


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False))
@click.option(
    "--source", metavar="NAME", help="The collection that the recipes' ids belong to. [default: the file's name]"
)
@input_options
@click.option("--workers", type=click.IntRange(min=1), help="How many processes parse. [default: one for each core]")
@click.option("--dask", metavar="ADDRESS", help="Parse on the Dask cluster whose scheduler is here.")
@format_option()
@pass_graph
def ingest(graph: "CookGraph", paths: tuple[str, ...], form: str, **options: Any) -> None:
    """Add recipes to the store, from files, folders, archives, URLs or standard input (-).

    A recipe that is already stored is replaced if it has changed. After an interruption, the same command goes on
    where it stopped.

    Example: cookgraph ingest ~/recipes export.paprikarecipes
    """
    with progress_bar() as progress:
        report = graph.ingest(*paths, progress=progress, **options)
    if form == "jsonl":
        say_json(asdict(report))
    else:
        others = {
            f"{report.replaced:,} replaced": report.replaced,
            f"{report.unchanged:,} unchanged": report.unchanged,
            counted(report.duplicates, "duplicate"): report.duplicates,
            f"{counted(report.statements, 'other statement')} loaded": report.statements,
            f"{len(report.skipped):,} skipped": len(report.skipped),
        }
        say(", ".join([f"{counted(report.added, 'recipe')} added", *(text for text, n in others.items() if n)]) + ".")
    done = report.added + report.replaced + report.unchanged + report.duplicates + report.statements
    exit_if_skipped(len(report.skipped), done)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False))
@input_options
@format_option()
@pass_graph
def parse(graph: "CookGraph", paths: tuple[str, ...], form: str, **options: Any) -> None:
    """Print the flow graphs of recipes without storing them.

    Example: cookgraph parse pancakes.md --format jsonl
    """
    done = skipped = 0
    for item in graph.parse(*paths, **options):
        if isinstance(item, Skipped):
            tell(f"Skipped {item}")
            skipped += 1
            continue
        if form == "jsonl":
            say_json(graph.flow_json(item))
        else:
            say("\n" * bool(done) + graph.draw(item).rstrip("\n"))
        done += 1
    exit_if_skipped(skipped, done)


@click.command()
@click.argument("recipes", nargs=-1, required=True, metavar="RECIPE...")
@pass_graph
def remove(graph: "CookGraph", recipes: tuple[str, ...]) -> None:
    """Remove recipes and their annotations. Your feedback and link corrections stay.

    Example: cookgraph remove "Pound cake"
    """
    for recipe_id in graph.remove(*recipes):
        say(f"Removed {recipe_id}.")
