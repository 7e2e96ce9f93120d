"""`demo`."""

import os
import shlex

import click

from kg.cli.linked_data import say_answer
from kg.cli.options import open_graph
from kg.cli.output import counted, progress_bar, say
from kg.resources import bundled


@click.command()
@click.pass_context
def demo(ctx: click.Context) -> None:
    """Run the whole main job on the bundled cookbook: ingest, train, substitute, annotate and query.

    It uses the store that you name, or else ./demo-store.

    Example: cookgraph demo
    """
    from kg.cli.suggestions import say_substitutes

    given = ctx.find_root().params
    store = given["store"] or os.environ.get("COOKGRAPH_STORE") or "demo-store"
    with open_graph(store, given["base"]) as graph:
        _heading("1. Ingest the bundled cookbook")
        with progress_bar() as progress:
            report = graph.ingest(bundled("cookbook"), source="cookbook", progress=progress)
        say(f"{counted(report.added + report.replaced + report.unchanged, 'recipe')} are now flow graphs, like:\n")
        say(graph.draw(graph.find("Omelette")).rstrip())

        _heading("2. Train on them, starting from the starter model")
        with progress_bar() as progress:
            say(f"The model in use is now {graph.train(progress=progress).model}.")

        _heading("3. Substitute: the same food, in two different jobs")
        say_substitutes(graph.substitute(graph.find("Pound Cake"), "unsalted butter", top=3))
        say()
        say_substitutes(graph.substitute(graph.find("Omelette"), "butter", top=3))

        _heading("4. Write the best substitutes back as RDF")
        with progress_bar() as progress:
            annotated = graph.annotate(top=3, progress=progress)
        say(f"{counted(annotated.annotations, 'annotation')} for {counted(annotated.ingredients, 'ingredient')}.")

        _heading("5. Ask in SPARQL: what is fried and then baked?")
        say_answer(graph.query("one-then-another"))

    _heading("Next")
    for words in ('substitute "Pound Cake" --avoid vegan', "query", "serve"):
        say(f"cookgraph --store {shlex.quote(store)} {words}")


def _heading(text: str) -> None:
    click.secho(f"\n{text}\n", bold=True)
