"""`export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli.options import overwrite_option, pass_graph

if TYPE_CHECKING:
    from kg.api import CookGraph

FORMATS = (
    *("turtle", "trig", "ntriples", "nquads", "jsonld", "rdfxml"),
    *("void", "schema-org", "sssom", "pykeen", "word2vec", "graphml", "neo4j"),
    *("event-log", "xes", "web-annotation"),
)


@click.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    help="The format. [default: by the name of the output file, or else turtle]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="The file to write; for neo4j, a folder or a .zip file. [default: standard output]",
)
@overwrite_option
@pass_graph
def export(
    graph: "CookGraph", recipes: tuple[str, ...], form: str | None, output: Path | None, overwrite: bool
) -> None:
    """Write the whole store, or some recipes, for other tools. `vectors` writes a model's vectors.

    Example: cookgraph export --format nquads --output all.nq
    """
    if form == "neo4j" and output is None:
        raise click.UsageError("The Neo4j export is two files. Name a folder or a .zip file with --output.")
    target = sys.stdout.buffer if output is None or output == Path("-") else output
    graph.export(target, form, recipes=recipes, overwrite=overwrite)
