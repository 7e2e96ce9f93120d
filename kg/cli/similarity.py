"""`similar`, `nearest`, `map` and `vectors`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from kg.cli.options import CookGraph, avoid_option, format_option, overwrite_option, pass_graph
from kg.cli.output import counted, progress_bar, say, say_json, say_table, tell
from kg.core.outputs import write_output
from kg.similar.results import SimilarRecipes

_NAMED_KINDS = ("foods", "actions", "equipment")
_KINDS = click.Choice((*_NAMED_KINDS, "recipes", "classes"))
_FILE = click.Path(dir_okay=False, path_type=Path)
_top = click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="How many to list.")
_model = click.option("--model", metavar="NAME", help="One of the store's models. [default: the one in use]")
_part = click.option(
    "--part",
    type=click.Choice(("slot", "dish", "eatpim", "cooccurrence")),
    help="Which of its vectors. [default: the first that has this kind]",
)


@click.command()
@click.argument("recipe", required=False)
@click.option("--text", metavar="WORDS", help='Search by a description, such as "creamy mushroom pasta".')
@click.option("--all", "everything", is_flag=True, help="List the neighbours of every stored recipe.")
@click.option("--save", is_flag=True, help="With --all: write the neighbours into the graph.")
@avoid_option("List only recipes that are clear of this.")
@_top
@_model
@format_option()
@pass_graph
def similar(
    graph: CookGraph, recipe: str | None, text: str | None, everything: bool, save: bool, form: str, **options: Any
) -> None:
    """Find the stored recipes that are most like a recipe, or like a description.

    RECIPE is a stored recipe or a file. Recipes are compared by their flows; their titles play no part.

    Example: cookgraph similar "Pound Cake" --avoid egg
    """
    if [recipe is not None, text is not None, everything].count(True) != 1:
        raise click.UsageError("Give one of RECIPE, --text and --all.")
    if save and not everything:
        raise click.UsageError("--save goes with --all.")
    with progress_bar() as progress:
        if everything:
            results = graph.similar_all(save=save, progress=progress, **options)
        elif recipe is not None:
            results = iter([graph.similar(recipe, progress=progress, **options)])
        else:
            results = iter([graph.similar_to_text(str(text), progress=progress, **options)])
        if form == "jsonl":
            for result in results:
                say_json(result.to_json())
            return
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


@click.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(_NAMED_KINDS), default="foods", show_default=True, help="What NAME is.")
@_top
@_part
@_model
@format_option()
@pass_graph
def nearest(graph: CookGraph, name: str, form: str, **options: Any) -> None:
    """List the foods, actions or equipment whose vectors are nearest to one's.

    Near foods are used alike. For what to cook with instead, use `substitute`.

    Example: cookgraph nearest saute --kind actions
    """
    neighbours = graph.nearest(name, **options)
    if form == "jsonl":
        for each in neighbours:
            say_json(asdict(each))
    else:
        say_table(("score", "name"), ((f"{each.score:.2f}", each.name) for each in neighbours))


@click.command("map")
@click.argument("kind", type=_KINDS, default="recipes")
@click.option("--output", "-o", type=_FILE, help="The SVG file to write. [default: standard output]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Chooses the layout and the sample.")
@_part
@_model
@overwrite_option
@pass_graph
def draw_map(graph: CookGraph, output: Path | None, overwrite: bool, **options: Any) -> None:
    """Draw the store's recipes or foods as a map, with similar ones near each other.

    Example: cookgraph map recipes --output recipes.svg
    """
    if output and output.suffix.lower() not in ("", ".svg"):
        raise click.UsageError(f"A map is an SVG picture. Call the file {output.with_suffix('.svg')}.")
    with progress_bar() as progress:
        picture = graph.map(progress=progress, **options)
    if output in (None, Path("-")):
        click.echo(picture, nl=False)
    else:
        write_output(output or "", picture, overwrite=overwrite)


@click.command()
@click.argument("kind", type=_KINDS, default="foods")
@click.option("--output", "-o", type=_FILE, required=True, help="The file to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice(("word2vec", "npz", "projector")),
    help="The format. [default: npz for .npz, projector for .tsv, else word2vec]",
)
@_part
@_model
@overwrite_option
@pass_graph
def vectors(graph: CookGraph, output: Path, overwrite: bool, form: str | None, **options: Any) -> None:
    """Write a model's vectors, by full IRI, for other tools.

    Example: cookgraph vectors foods --part eatpim --output foods.npz
    """
    with progress_bar() as progress:
        table = graph.vectors(progress=progress, **options)
    files = " and ".join(map(str, table.write(output, form, overwrite=overwrite)))
    tell(f"Wrote {counted(len(table), 'vector')} of {table.array.shape[1]} dimensions to {files}.")
