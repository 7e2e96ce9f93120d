"""`ingest`, `parse` and `remove`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import Command, CookGraph, format_option, pairs, pass_graph
from kg.cli.output import counted, exit_if_skipped, progress_bar, say, say_json, tell
from kg.core.recipe import Skipped

if TYPE_CHECKING:
    from kg.ingest.pipeline import IngestReport

_MOST_NAMED = 20


def _input_options(command: Command) -> Command:
    """Add the paths, and the options for parsing many recipes into a graph."""
    source = "The collection of the recipes' ids, by default the file's name. RDF replaces all that has its NAME."
    workers = "How many processes parse. [default: one for each core]"
    form = "The format of the inputs, if not told from their content."
    column = "The column of a CSV file that holds a field (title, ingredients, steps, id, url). May repeat."
    for option in (  # The last comes first in the help.
        click.option("--dask", metavar="ADDRESS", help="Parse on the Dask cluster whose scheduler is here."),
        click.option("--workers", type=click.IntRange(1), help=workers),
        click.option("--column", "columns", multiple=True, metavar="FIELD=HEADER", callback=pairs, help=column),
        click.option("--input-format", metavar="NAME", help=form),
        click.option("--source", metavar="NAME", help=source),
        click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)),
    ):
        command = option(command)
    return command


@click.command()
@_input_options
@format_option()
@pass_graph
def ingest(graph: CookGraph, paths: tuple[str, ...], form: str, **options: Any) -> None:
    """Add recipes to the store, from files, folders, archives, URLs or standard input (-).

    A new version of a stored recipe replaces it. After an interruption, the same command goes on where it stopped.

    Example: cookgraph ingest ~/recipes export.paprikarecipes
    """
    with progress_bar() as progress:
        report = graph.ingest(*paths, progress=progress, **options)
    for message in report.unread:
        tell(message)
    if form == "jsonl":
        say_json(asdict(report))
    else:
        for each in report.replacements[:_MOST_NAMED]:
            now = "" if each.title == each.old_title else f", now {each.title!r}"
            say(f"Replaced {each.old_title!r} ({each.id}){now}{f', from {each.file}' if each.file else ''}.")
        if len(report.replacements) > _MOST_NAMED:
            say(f"Replaced {len(report.replacements) - _MOST_NAMED:,} more; --format jsonl names them all.")
        for left in report.left[:_MOST_NAMED]:
            say(f"{left.id} is no longer in {left.file}. It stays in the store until you `cookgraph remove` it.")
        if len(report.left) > _MOST_NAMED:
            say(f"So do {len(report.left) - _MOST_NAMED:,} more; --format jsonl names them all.")
        say(_summary(f"{counted(report.added, 'recipe')} added", report))
    done = report.added + report.replaced + report.unchanged + report.duplicates + report.statements
    exit_if_skipped(len(report.skipped), done)


def _summary(start: str, report: "IngestReport") -> str:
    others = {
        f"{report.replaced:,} replaced": report.replaced,
        f"{report.unchanged:,} unchanged": report.unchanged,
        counted(report.duplicates, "duplicate"): report.duplicates,
        f"{counted(report.statements, 'other statement')} loaded": report.statements,
        f"{report.withdrawn:,} earlier ones removed": report.withdrawn,
        f"{len(report.skipped):,} skipped": len(report.skipped),
    }
    return ", ".join([start, *(text for text, number in others.items() if number)]) + "."


@click.command()
@format_option("text", "jsonl", "nquads")
@click.option("--output", "-o", metavar="DIR", type=click.Path(file_okay=False), help="The folder for N-Quads shards.")
@click.option("--gzip", "compress", is_flag=True, help="Compress the shards.")
@_input_options
@pass_graph
def parse(graph: CookGraph, paths: tuple[str, ...], form: str, output: str | None, **options: Any) -> None:
    """Print the flow graphs of recipes without storing them, or write them as N-Quads shards.

    With --format nquads and --output, the workers write files that `ingest DIR`, or any server's bulk loader, can
    load. After an interruption, the same command goes on where it stopped. --source, --workers, --dask and --gzip
    are only for shards.

    Example: cookgraph parse pancakes.md --format jsonl
    """
    reading = {name: options.pop(name) for name in ("input_format", "columns")}
    if form != "nquads":
        if output or any(options.values()):
            raise click.UsageError("--output, --gzip, --source, --workers and --dask need --format nquads.")
        _print_flows(graph, paths, form, reading)
        return
    if output is None:
        raise click.UsageError("--format nquads writes several files. Name a folder for them with --output DIR.")
    with progress_bar() as progress:
        report = graph.write_shards(output, *paths, progress=progress, **reading, **options)
    for message in report.inputs.unread:
        tell(message)
    reused = f" ({report.reused:,} from an earlier run)" if report.reused else ""
    files = f"{counted(len(report.files), 'file')}{reused}"
    say(_summary(f"{counted(report.recipes, 'recipe')} written to {output} in {files}", report.inputs))
    exit_if_skipped(len(report.inputs.skipped), report.recipes)


def _print_flows(graph: CookGraph, paths: tuple[str, ...], form: str, options: dict[str, Any]) -> None:
    from kg.readers import describe_unread  # The readers would double the time of `--help`.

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
        if unread := describe_unread(item.recipe):
            tell(unread)
        done += 1
    exit_if_skipped(skipped, done)


@click.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option("--source", metavar="NAME", help="Remove the RDF or the table that has this name or file.")
@pass_graph
def remove(graph: CookGraph, recipes: tuple[str, ...], source: str | None) -> None:
    """Remove recipes and their annotations, or data that you loaded. Your feedback and corrections stay.

    Example: cookgraph remove "Pound cake"
    """
    if bool(recipes) == (source is not None):
        raise click.UsageError("Name either recipes or a --source.")
    if source is not None:
        say(f"Removed {counted(graph.remove_source(source), 'statement')} of {source}.")
    else:
        for recipe_id in graph.remove(*recipes):
            say(f"Removed {recipe_id}.")
