"""`query` and `export`."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli.options import format_option, pairs, pass_graph
from kg.cli.output import say, say_table, tell

if TYPE_CHECKING:
    from kg.api import CookGraph
    from kg.linked.answer import Answer

_RDF = ("turtle", "trig", "ntriples", "nquads", "jsonld", "rdfxml")
_BY_SUFFIX = {
    ".ttl": "turtle",
    ".trig": "trig",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".jsonld": "jsonld",
    ".rdf": "rdfxml",
}


@click.command()
@click.argument("query", required=False, metavar="[NAME|FILE|TEXT]")
@click.option(
    "--param", "parameters", multiple=True, metavar="NAME=VALUE", callback=pairs, help="The value of $NAME. May repeat."
)
@click.option("--show", is_flag=True, help="Print the query as plain SPARQL, and do not run it.")
@format_option("table", "csv", "tsv", "json", "jsonl", "xml", *_RDF)
@pass_graph
def query(graph: "CookGraph", query: str | None, parameters: dict[str, str], show: bool, form: str) -> None:
    """Run a query of the library, or your own SPARQL. With no argument, list the library.

    cookgraph's prefixes are known, and the default graph is the whole store. - reads standard input.

    Example: cookgraph query recipes-with --param food=cheese
    """
    if query is None:
        rows = ((each.name, " ".join(p.name for p in each.parameters), each.summary) for each in graph.queries())
        say_table(("name", "parameters", "what it answers"), rows)
        return
    if query == "-" or os.path.isfile(query):  # noqa: PTH113 - Path raises on a query that is too long for a file name
        with click.open_file(query, encoding="utf-8-sig", errors="replace") as file:
            query = str(file.read())
    if show:
        say(graph.sparql(query, parameters).rstrip())
        return
    # Oxigraph does not return to Python while it works, so only the system's own handler lets Ctrl-C stop it.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        answer = graph.query(query, parameters)
        if form == "table" and not answer.is_graph:
            say_answer(answer)
        else:
            answer.write(sys.stdout.buffer, "turtle" if form == "table" else form)
    finally:
        signal.signal(signal.SIGINT, handler)


def say_answer(answer: "Answer") -> None:
    """Print a table, with IRIs shortened: by a prefix, or to the id that commands take for a recipe."""
    from kg.vocabulary import PREFIXES

    def short(cell: object) -> object:
        if isinstance(cell, str) and cell.startswith("http"):
            if "/recipe/" in cell and cell.startswith(base):
                return cell.removeprefix(f"{base}recipe/")
            return next((f"{name}:{cell[len(iri) :]}" for name, iri in PREFIXES.items() if cell.startswith(iri)), cell)
        return str(cell).lower() if isinstance(cell, bool) else cell

    base = answer.base
    rows = [[short(cell) for cell in row.values()] for row in answer]
    say_table(answer.variables, rows)
    if not rows:
        tell("No rows.")


@click.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option(
    "--format",
    "form",
    type=click.Choice((*_RDF, "void", "schema-org", "sssom", "pykeen", "word2vec")),
    help="The format. [default: by the name of the output file, or else turtle]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. [default: standard output]",
)
@pass_graph
def export(graph: "CookGraph", recipes: tuple[str, ...], form: str | None, output: Path | None) -> None:
    """Write the whole store, or some recipes, for other tools.

    Example: cookgraph export --format nquads --output all.nq
    """
    form = form or _BY_SUFFIX.get(output.suffix if output else "", "turtle")
    graph.export(sys.stdout.buffer if output in (None, Path("-")) else Path(output or ""), form, recipes=recipes)
