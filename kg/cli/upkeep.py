"""`status`, `backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import CookGraph, format_option, overwrite_option, pass_graph
from kg.cli.output import counted, progress_bar, say, say_json, tell

if TYPE_CHECKING:
    from kg.api.upkeep import Status


@click.command()
@click.option("--triples", is_flag=True, help="Also count the triples in each named graph.")
@click.option("--verify", is_flag=True, help="Check every flow against Definition 1, and the graph against the shapes.")
@format_option()
@pass_graph
def status(graph: CookGraph, triples: bool, verify: bool, form: str) -> None:
    """Say what the store holds.

    Example: cookgraph status --verify
    """
    found = graph.status()
    more: dict[str, Any] = {"triples": graph.triple_counts()} if triples else {}
    if verify:
        with progress_bar() as progress:
            more["problems"] = graph.verify(progress)
    if form == "jsonl":
        say_json(found.to_json() | more)
    else:
        for name, text in _lines(found, more).items():
            say(f"{name:12}{text}")
    for problem in more.get("problems", ()):
        tell(problem)
    if more.get("problems"):
        click.get_current_context().exit(1)


def _lines(found: "Status", more: dict[str, Any]) -> dict[str, str]:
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
        lines["Sources"] = f"\n{'':12}".join(listed)
    if counts := more.get("triples"):
        lines["Triples"] = f"{sum(counts.values()):,} ({', '.join(f'{name} {n:,}' for name, n in counts.items())})"
    if "problems" in more:
        lines["Verified"] = counted(len(more["problems"]), "problem") if more["problems"] else "no problems"
    return lines


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@overwrite_option
@pass_graph
def backup(graph: CookGraph, file: Path, overwrite: bool) -> None:
    """Write the graph, the settings and the model to one portable file.

    Example: cookgraph backup kitchen.zip
    """
    with progress_bar() as progress:
        graph.backup(file, progress, overwrite=overwrite)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace all that the store holds now.")
@pass_graph
def restore(graph: CookGraph, file: Path, overwrite: bool) -> None:
    """Make a store from a backup.

    It is done wholly or not at all. Files in the store's folder that are not cookgraph's are left alone.

    Example: cookgraph --store new-kitchen restore kitchen.zip
    """
    with progress_bar() as progress:
        recipes = graph.restore(file, overwrite=overwrite, progress=progress)
    say(f"Restored {counted(recipes, 'recipe')}.")
