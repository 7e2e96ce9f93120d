"""`ingest`, `parse` and `remove`."""

import json
from typing import Any

import click

import kg
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import format_option, pairs_option, recipes_argument, together, workers_option
from kg.cli.output import count_skipped, counted, say, say_records, tell, with_progress, without_skipped

_MOST_NAMED = 20
_input_options = together(
    click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)),
    click.option("--source", metavar="NAME", help="The collection of the ids, or RDF's name. [default: the file's]"),
    click.option("--input-format", metavar="NAME", help="The format of the inputs, if not told from their content."),
    pairs_option("--column", "columns", metavar="FIELD=HEADER", help="CSV's title, ingredients, steps, id or url."),
    workers_option,
    click.option("--dask", metavar="ADDRESS", help="Parse on the Dask cluster whose scheduler is here."),
)


@click.command(cls=ReportingCommand)
@_input_options
def ingest(graph: CookGraph, paths: tuple[str, ...], **options: Any) -> None:
    """Add recipes to the store, from files, folders, archives, URLs or standard input (-).

    A new version of a recipe replaces it, and RDF all that has its name. An interrupted run goes on where it stopped.

    Example: cookgraph ingest ~/recipes export.paprikarecipes
    """
    report = with_progress(graph.ingest, *paths, **options)
    tell(*report.unread)
    say_records([report])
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
    count_skipped(len(report.skipped), done)


def _summary(start: str, report: "kg.IngestReport") -> str:
    others = {
        f"{report.replaced:,} replaced": report.replaced,
        f"{report.unchanged:,} unchanged": report.unchanged,
        counted(report.duplicates, "duplicate"): report.duplicates,
        f"{counted(report.statements, 'other statement')} loaded": report.statements,
        f"{report.withdrawn:,} earlier ones removed": report.withdrawn,
        f"{len(report.skipped):,} skipped": len(report.skipped),
    }
    return ", ".join([start, *(text for text, number in others.items() if number)]) + "."


@click.command(cls=GraphCommand)
@format_option("text", "jsonl", "nquads")
@click.option("--output", "-o", metavar="DIR", type=click.Path(file_okay=False), help="The folder for N-Quads shards.")
@click.option("--gzip", "compress", is_flag=True, help="Compress the shards.")
@_input_options
def parse(graph: CookGraph, paths: tuple[str, ...], form: str, output: str | None, **options: Any) -> None:
    """Print the flow graphs of recipes without storing them, or write them as N-Quads shards.

    `ingest DIR`, or any server's bulk loader, loads the shards. An interrupted run goes on where it stopped.
    --source, --workers, --dask and --gzip are only for shards.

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
    report = with_progress(graph.write_shards, output, *paths, **reading, **options)
    tell(*report.inputs.unread)
    reused = f" ({report.reused:,} from an earlier run)" if report.reused else ""
    files = f"{counted(len(report.files), 'file')}{reused}"
    say(_summary(f"{counted(report.recipes, 'recipe')} written to {output} in {files}", report.inputs))
    count_skipped(len(report.inputs.skipped), report.recipes)


def _print_flows(graph: CookGraph, paths: tuple[str, ...], form: str, options: dict[str, Any]) -> None:
    from kg.readers import describe_unread  # The readers would double the time of `--help`.

    for number, flow in enumerate(without_skipped(graph.parse(*paths, **options))):
        say(json.dumps(graph.flow_json(flow)) if form == "jsonl" else "\n" * bool(number) + graph.draw(flow).rstrip())
        if unread := describe_unread(flow.recipe):
            tell(unread)


@click.command(cls=GraphCommand)
@recipes_argument
@click.option("--source", metavar="NAME", help="Remove the RDF or the table that has this name or file.")
def remove(graph: CookGraph, recipes: tuple[str, ...], source: str | None) -> None:
    """Remove recipes and their annotations, or data that you loaded. Your feedback and corrections stay.

    Example: cookgraph remove "Pound cake"
    """
    if bool(recipes) == (source is not None):
        raise click.UsageError("Name either recipes or a --source.")
    if source is not None:
        say(f"Removed {counted(graph.remove_source(source), 'statement')} of {source}.")
    else:
        say(*(f"Removed {recipe_id}." for recipe_id in graph.remove(*recipes)))
