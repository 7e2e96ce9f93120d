"""`demo`."""

import os
import shlex

import click

from kg.cli import open_graph
from kg.cli.linked_data import say_answer
from kg.cli.output import counted, say, with_progress
from kg.cli.substitution import say_substitutes
from kg.resources import bundled


@click.command()
@click.pass_context
def demo(ctx: click.Context) -> None:
    """Run the whole main job on the bundled cookbook: ingest, train, substitute, annotate and query.

    It uses the store that you name, or else ./demo-store.
    """
    given = ctx.find_root().params
    store = given["store"] or os.environ.get("COOKGRAPH_STORE") or "demo-store"
    with open_graph(store, given["base"]) as graph:
        _heading("1. Ingest the bundled cookbook")
        report = with_progress(graph.ingest, bundled("cookbook"), source="cookbook")
        say(f"{counted(report.added + report.replaced + report.unchanged, 'recipe')} are now flow graphs, like:\n")
        say(graph.draw(graph.find("Omelette")).rstrip())

        _heading("2. Train on them, starting from the starter model")
        say(f"The model in use is now {with_progress(graph.train).model}.")

        _heading("3. Substitute: the same food, in two different jobs")
        say_substitutes(graph.substitute(graph.find("Pound Cake"), "unsalted butter", top=3))
        say("")
        say_substitutes(graph.substitute(graph.find("Omelette"), "butter", top=3))

        _heading("4. Write the best substitutes back as RDF")
        annotated = with_progress(graph.annotate, top=3)
        say(f"{counted(annotated.annotations, 'annotation')} for {counted(annotated.ingredients, 'ingredient')}.")

        _heading("5. Ask in SPARQL: what is fried and then baked?")
        say_answer(graph.query("one-then-another"))

    _heading("Next")
    for words in ('substitute "Pound Cake" --avoid vegan', "query", "serve"):
        say(f"cookgraph --store {shlex.quote(store)} {words}")


def _heading(text: str) -> None:
    click.secho(f"\n{text}\n", bold=True)
