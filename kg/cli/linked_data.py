"""`query`, `join` and `export`."""

import os
import signal
import sys
import time
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import format_option, overwrite_option, parameters_option, recipes_argument
from kg.cli.output import count_skipped, counted, say, say_records, say_table, tell
from kg.core import InputError
from kg.core.decoding import decode
from kg.vocabulary import prefixed

if TYPE_CHECKING:
    from kg.linked.answer import Answer

_RECOUNT_SECONDS = 1
_RDF = ("turtle", "trig", "ntriples", "nquads", "jsonld", "rdfxml")
_FOR_TOOLS = ("void", "schema-org", "sssom", "pykeen", "word2vec", "graphml", "neo4j", "event-log", "xes")
FORMATS = (*_RDF, *_FOR_TOOLS, "web-annotation")


@click.command(cls=GraphCommand)
@click.argument("query", required=False, metavar="[NAME|FILE|TEXT]")
@parameters_option
@click.option("--show", is_flag=True, help="Print the query as plain SPARQL, and do not run it.")
@format_option("table", "csv", "tsv", "json", "jsonl", "xml", *_RDF)
def query(graph: CookGraph, query: str | None, parameters: dict[str, str], show: bool, form: str) -> None:
    """Run a query of the library, or your own SPARQL. With no argument, list the library.

    cookgraph's prefixes are known, and the default graph is the whole store. - reads standard input.

    Example: cookgraph query recipes-with --param food=cheese
    """
    from kg.linked.library import SLOW_NEGATION

    if query is None:
        listed = ((each.name, " ".join(p.name for p in each.parameters), each.summary) for each in graph.queries())
        say_table(("name", "parameters", "what it answers"), listed)
        return
    if query == "-" or os.path.isfile(query):  # noqa: PTH113 - Path raises on a query that is too long for a file name
        with click.open_file(query, "rb") as file:
            query = decode(file.read())
    if show:
        say(graph.sparql(query, parameters).rstrip())
        return
    # Oxigraph does not return to Python while it works, so only the system's own handler lets Ctrl-C stop it.
    started = time.monotonic()
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        answer = graph.query(query, parameters)
        if form == "table" and not answer.is_graph:
            say_answer(answer)
        else:
            answer.write(sys.stdout.buffer, "turtle" if form == "table" else form)
    except InputError as error:
        # The store has seen the text with prefixes and parameters put in, so its positions are not the user's.
        raise ("valid SPARQL" in str(error) and graph.query_fault(query)) or error from None
    finally:
        signal.signal(signal.SIGINT, handler)
    hints = graph.query_hints(query, parameters, rows=1 if answer.rows is None else answer.rows)
    if answer.rows is None and SLOW_NEGATION not in hints and time.monotonic() - started < _RECOUNT_SECONDS:
        # Oxigraph has written the rows itself, uncounted. A small answer may be empty or cut short, so count again.
        hints = graph.query_hints(query, parameters, rows=sum(1 for _ in graph.query(query, parameters)))
    tell(*(hint for hint in hints if hint != SLOW_NEGATION))  # That was said before the query ran.


@click.command(cls=ReportingCommand)
@click.argument("table", type=click.Path(readable=False))
@click.option("--source", metavar="NAME", help="A name for it. All that was loaded under that name is replaced.")
@click.option("--food-column", metavar="HEADER", help="The column of foods. [default: the one that names the most]")
def join(graph: CookGraph, table: str, source: str | None, food_column: str | None) -> None:
    """Give foods the values in a table by food name, such as prices or footprints.

    TABLE is a CSV, TSV, .xlsx or .ods file with a header row. Joining it again replaces its values, and `remove
    --source` takes them out. Doubtful and unmatched rows are listed.

    Example: cookgraph join prices.csv --source prices
    """
    say_records([joined := graph.join(table, source=source, food_column=food_column)])
    say(f"Joined {counted(joined.foods, 'food')} as the source {joined.source}.\n")
    kinds = (f"numbers {each.unit and f'({each.unit})'}" if each.is_numeric else "text" for each in joined.columns)
    rows = ((each.header, each.term, kind) for each, kind in zip(joined.columns, kinds, strict=True))
    say_table(("column", "property", "holds"), rows)
    if joined.remarks:
        say("")
        say_table(("place", "name", "status", "why"), map(astuple, joined.remarks))
    count_skipped(sum(each.status == "unmatched" for each in joined.remarks), joined.foods)


@click.command(cls=GraphCommand)
@recipes_argument
@click.option("--format", "form", type=click.Choice(FORMATS), help="[default: by the file's name, or else turtle]")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A file; for neo4j, a folder or a .zip file.")
@overwrite_option
def export(graph: CookGraph, recipes: tuple[str, ...], form: str | None, output: Path | None, overwrite: bool) -> None:
    """Write the whole store, or some recipes, for other tools. `vectors` writes a model's vectors.

    Example: cookgraph export --format nquads --output all.nq
    """
    if form == "neo4j" and output is None:
        raise click.UsageError("The Neo4j export is two files. Name a folder or a .zip file with --output.")
    target = sys.stdout.buffer if output is None or output == Path("-") else output
    graph.export(target, form, recipes=recipes, overwrite=overwrite)


def say_answer(answer: "Answer") -> None:
    """Print a table, with IRIs shortened: by a prefix, or to the id that commands take for a recipe."""

    def short(cell: object) -> object:
        if isinstance(cell, str) and cell.startswith("http"):
            return cell.removeprefix(f"{base}recipe/") if cell.startswith(f"{base}recipe/") else prefixed(cell)
        return str(cell).lower() if isinstance(cell, bool) else cell

    base = answer.base
    rows = [[short(cell) for cell in row.values()] for row in answer]
    say_table(answer.variables, rows)
    if not rows:
        tell("No rows.")
