"""Rebuilds the starter model: `python -m kg.cli.starter --help`."""

import tempfile
from pathlib import Path

import click

from kg.api import CookGraph
from kg.cli.output import progress_bar, say, show_warnings
from kg.resources import bundled
from kg.training.starter import build_starter, parsed_files
from kg.workspace.workspace import Workspace


@click.command()
@click.argument("first", type=click.Path(exists=True, path_type=Path))
@click.argument("more", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--foodon", type=click.Path(exists=True), help="FoodOn's OWL file. [default: what the store has]")
@click.option("--store", type=click.Path(), help="Work here and keep it, so that a second run skips what is done.")
@click.option("--output", type=click.Path(path_type=Path), default=bundled("starter"), help="Where the model goes.")
def main(first: Path, more: tuple[Path, ...], foodon: str | None, store: str | None, output: Path) -> None:
    """Train EaT-PIM and the slot model on the recipes in FIRST, and the other parts on those in MORE too."""
    show_warnings()
    with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
        with CookGraph(store or scratch) as graph:
            if foodon:
                graph.load_foodon(foodon)
            graph.ingest(first, progress=progress)
        workspace = Workspace(store or scratch)
        model = build_starter(workspace, parsed_files(workspace, more), progress).save(output, "starter")
        workspace.store.close()
    say(f"Wrote {model.id} to {output}.")


if __name__ == "__main__":
    main()
