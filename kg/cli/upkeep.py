"""`status`, `backup` and `restore`."""

from pathlib import Path
from typing import Any

import click

import kg
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import overwrite_option
from kg.cli.output import counted, say, say_records, set_status, tell, with_progress


@click.command(cls=ReportingCommand)
@click.option("--triples", is_flag=True, help="Also count the triples in each named graph.")
@click.option("--verify", is_flag=True, help="Check every flow against Definition 1, and the graph against the shapes.")
def status(graph: CookGraph, triples: bool, verify: bool) -> None:
    """Say what the store holds.

    Example: cookgraph status --verify
    """
    found = graph.status()
    more: dict[str, Any] = {"triples": graph.triple_counts()} if triples else {}
    if verify:
        more["problems"] = with_progress(graph.verify)
    say_records([found.to_json() | more])
    say(*(f"{name:13}{text}" for name, text in _lines(found, more).items()))
    if problems := more.get("problems"):
        tell(*problems)
        set_status(1)


def _lines(found: "kg.Status", more: dict[str, Any]) -> dict[str, str]:
    made = f"format {found.format}" if found.exists else "not made yet: `cookgraph ingest` makes it"
    lines = {
        "Store": f"{found.folder} ({made})",
        "Base IRI": found.base,
        "Recipes": f"{found.recipes:,}",
        "Foods": f"{found.foods:,}, of which {found.linked_foods:,} are linked to FoodOn",
        "FoodOn": found.foodon or "not loaded, so the bundled lexicon's links serve (`cookgraph ontology load`)",
        "Model": found.model or "the starter model (`cookgraph train` learns from this store)",
        "Substitutes": "some are saved" if found.annotated else "none are saved (`cookgraph annotate`)",
    }
    changed, gone = counted(found.changed, "recipe"), counted(found.gone, "recipe")
    if found.changed:
        lines["Changed"] = f"the files of {changed}, which are not clear until you `ingest` again"
    if found.gone:
        lines["Gone"] = f"the files of {gone}: `ingest` them where they are now, or `remove` them"
    if found.sources:
        listed = (f"{each.name} ({counted(each.statements, 'statement')})" for each in found.sources)
        lines["Sources"] = f"\n{'':13}".join(listed)
    if counts := more.get("triples"):
        lines["Triples"] = f"{sum(counts.values()):,} ({', '.join(f'{name} {n:,}' for name, n in counts.items())})"
    if "problems" in more:
        lines["Verified"] = counted(len(more["problems"]), "problem") if more["problems"] else "no problems"
    return lines


@click.command(cls=GraphCommand)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@overwrite_option
def backup(graph: CookGraph, file: Path, overwrite: bool) -> None:
    """Write the graph, the settings and the model to one portable file.

    Example: cookgraph backup kitchen.zip
    """
    with_progress(graph.backup, file, overwrite=overwrite)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).")


@click.command(cls=GraphCommand)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace all that the store holds now.")
def restore(graph: CookGraph, file: Path, overwrite: bool) -> None:
    """Make a store from a backup.

    It is done wholly or not at all. Files in the store's folder that are not cookgraph's are left alone.

    Example: cookgraph --store new-kitchen restore kitchen.zip
    """
    recipes = with_progress(graph.restore, file, overwrite=overwrite)
    say(f"Restored {counted(recipes, 'recipe')}.")
