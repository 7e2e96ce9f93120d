"""`similar`, `nearest`, `map` and `vectors`."""

from pathlib import Path
from typing import Any

import click

from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import avoid_option, count_option, output_options, overwrite_option, seed_option, together
from kg.cli.output import counted, progress_bar, say, say_document, say_records, say_table, tell, with_progress
from kg.similar.results import SimilarRecipes

_NAMED_KINDS = ("foods", "actions", "equipment")
_KINDS = click.Choice((*_NAMED_KINDS, "recipes", "classes"))
_VECTOR_FORMATS = click.Choice(("word2vec", "npz", "projector"))
_top = count_option("--top", default=10, show_default=True, help="How many to list.")
_model = click.option("--model", metavar="NAME", help="One of the store's models. [default: the one in use]")
_PARTS = click.Choice(("slot", "dish", "eatpim", "cooccurrence"))
_part = click.option("--part", type=_PARTS, help="Which of its vectors. [default: the first that has this kind]")
_which_vectors = together(_part, _model)


@click.command(cls=ReportingCommand)
@click.argument("recipe", required=False)
@click.option("--text", metavar="WORDS", help='Search by a description, such as "creamy mushroom pasta".')
@click.option("--all", "everything", is_flag=True, help="List the neighbours of every stored recipe.")
@click.option("--save", is_flag=True, help="With --all: write the neighbours into the graph.")
@avoid_option
@_top
@_model
def similar(graph: CookGraph, recipe: str | None, text: str | None, everything: bool, save: bool, **how: Any) -> None:
    """Find the stored recipes that are most like a recipe, or like a description.

    Recipes are compared by their flows; their titles play no part. With --avoid, only clear ones are listed.

    Example: cookgraph similar "Pound Cake" --avoid egg
    """
    if [recipe is not None, text is not None, everything].count(True) != 1:
        raise click.UsageError("Give one of RECIPE, --text and --all.")
    if save and not everything:
        raise click.UsageError("--save goes with --all.")
    with progress_bar() as progress:
        if everything:
            results = graph.similar_all(save=save, progress=progress, **how)
        else:
            find = graph.similar if text is None else graph.similar_to_text
            results = iter([find(recipe or text or "", progress=progress, **how)])
        say_records(results)
        found = list(results)
    if save:
        neighbours = sum(len(each.similar) for each in found)
        say(f"Saved {counted(neighbours, 'neighbour')} of {counted(len(found), 'recipe')}.")
        return
    for number, result in enumerate(found):
        _say_similar(result, first=not number)
    if found and found[0].avoiding:
        say(f"\nOnly recipes that are clear of {', '.join(found[0].avoiding)} are listed. Check the products' labels.")


def _say_similar(result: SimilarRecipes, first: bool) -> None:
    say(("" if first else "\n") + f"Like {result.title or result.id or 'this recipe'}:")
    if result.unknown_words:
        tell(f"The model does not know these words, and left them out: {', '.join(result.unknown_words)}.")
    if not result.similar:
        say("No other stored recipe" + (" is clear of what you avoid." if result.avoiding else "."))
        return
    pairs = ((each.shared_foods, each.shared_actions) for each in result.similar)
    shared = ["; ".join(", ".join(names) for names in pair if names) for pair in pairs]
    rows = [(f"{each.score:.2f}", each.title, each.id, both) for each, both in zip(result.similar, shared, strict=True)]
    width = 4 if any(shared) else 3
    say_table(("score", "recipe", "id", "both have")[:width], (row[:width] for row in rows))


@click.command(cls=ReportingCommand)
@click.argument("name")
@click.option("--kind", type=click.Choice(_NAMED_KINDS), default="foods", show_default=True, help="What NAME is.")
@_top
@_which_vectors
def nearest(graph: CookGraph, name: str, **options: Any) -> None:
    """List the foods, actions or equipment whose vectors are nearest to one's.

    Near foods are used alike. For what to cook with instead, use `substitute`.

    Example: cookgraph nearest saute --kind actions
    """
    say_records(found := graph.nearest(name, **options))
    say_table(("score", "name"), ((f"{each.score:.2f}", each.name) for each in found))


@click.command("map", cls=GraphCommand)
@click.argument("kind", type=_KINDS, default="recipes")
@output_options
@seed_option
@_which_vectors
def draw_map(graph: CookGraph, output: str | None, overwrite: bool, **options: Any) -> None:
    """Draw the store's recipes or foods as a map, with similar ones near each other.

    Example: cookgraph map recipes --output recipes.svg
    """
    if output and Path(output).suffix.lower() not in ("", ".svg"):
        raise click.UsageError(f"A map is an SVG picture. Call the file {Path(output).with_suffix('.svg')}.")
    say_document(with_progress(graph.map, **options), "svg", output, overwrite)


@click.command(cls=GraphCommand)
@click.argument("kind", type=_KINDS, default="foods")
@click.option("--output", "-o", type=click.Path(dir_okay=False), required=True, help="The file to write.")
@click.option("--format", "form", type=_VECTOR_FORMATS, help="[default: npz for .npz, projector for .tsv, or word2vec]")
@_which_vectors
@overwrite_option
def vectors(graph: CookGraph, output: str, overwrite: bool, form: str | None, **options: Any) -> None:
    """Write a model's vectors, by full IRI, for other tools.

    Example: cookgraph vectors foods --part eatpim --output foods.npz
    """
    table = with_progress(graph.vectors, **options)
    files = " and ".join(map(str, table.write(Path(output), form, overwrite=overwrite)))
    tell(f"Wrote {counted(len(table), 'vector')} of {table.array.shape[1]} dimensions to {files}.")
