"""`substitute` and `annotate`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from kg.cli.adaptations import say_adaptations
from kg.cli.options import CookGraph, avoid_option, bound_options, format_option, pass_graph
from kg.cli.output import counted, exit_if_skipped, progress_bar, say, say_json, tell
from kg.cli.suggestions import say_comparison, say_substitutes
from kg.core.decoding import decode
from kg.core.errors import ExistsError, InputError
from kg.substitute.answers import METHODS, Unanswered

_avoid_option = avoid_option("Suggest only what is clear of this allergen, diet or food.")
_method_option = click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="The flow model with the swap rules, or without (flow); the paper's ranking (eatpim); the place alone (slot).",
)


@click.command()
@click.argument("recipe", required=False)
@click.argument("ingredient", required=False)
@click.option("--top", type=click.IntRange(min=1), help="How many to show. [default: 5, or all given candidates]")
@_avoid_option
@click.option("--less", multiple=True, metavar="NUTRIENT", help="Have less of this, such as sodium or fat. May repeat.")
@click.option("--more", multiple=True, metavar="NUTRIENT", help="Have more of this, such as protein. May repeat.")
@bound_options
@click.option("--pantry", type=click.File("rb"), help="Rank just the names in this file, one a line.")
@click.option("--candidate", "candidates", multiple=True, metavar="NAME", help="Rank just this name. May repeat.")
@click.option("--compare", multiple=True, metavar="RECIPE", help="Show this recipe's ranking beside it. May repeat.")
@_method_option
@click.option("--save", is_flag=True, help="Store the suggestions as annotations, or the adapted recipe as a variant.")
@click.option("--overwrite", is_flag=True, help="Let --save replace a variant that was saved with other swaps.")
@click.option("--batch", metavar="FILE", help='Answer each {"recipe": {...}, "replace": NAME} line of a file, or of -.')
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each adapted recipe into this folder, as Markdown.",
)
@format_option()
@pass_graph
def substitute(
    graph: CookGraph,
    recipe: str | None,
    ingredient: str | None,
    top: int | None,
    pantry: BinaryIO | None,
    candidates: tuple[str, ...],
    compare: tuple[str, ...],
    save: bool,
    overwrite: bool,
    batch: str | None,
    output: Path | None,
    form: str,
    **options: Any,
) -> None:
    """Say what to use instead of INGREDIENT in RECIPE, or adapt the whole recipe to a diet or a nutrient.

    RECIPE is a stored recipe's id or title, or a file. INGREDIENT is a name, a line, or an id such as i2.
    Without an INGREDIENT, RECIPE may also be a folder or a file of many.

    \b
    Example: cookgraph substitute "pound cake" butter
    Example: cookgraph substitute "pound cake" --avoid vegan
    Example: cookgraph substitute "egg fried rice" --at-most sodium_mg=600
    Example: cookgraph substitute saved-pages/ --avoid dairy --output dairy-free/
    Example: cookgraph substitute "pound cake" butter --compare omelette --candidate "olive oil" --candidate margarine
    """
    _check_usage(recipe, ingredient, compare, save, batch, options["method"])
    bounds = {name: options.pop(name) for name in ("at_most", "at_least")}
    if (output or any(bounds.values())) and (batch is not None or ingredient is not None):
        raise click.UsageError("--output, --at-most and --at-least are for a whole recipe: no INGREDIENT or --batch.")
    options["pantry"] = [*_names_in(pantry), *candidates] if pantry or candidates else None
    options["top"] = top or max(5, len(candidates))
    if batch is not None:
        _answer_batch(graph, batch, form, options)
    elif recipe is not None and ingredient is None:
        del options["method"]
        try:
            say_adaptations(graph.adapt_all(recipe, save=save, overwrite=overwrite, **bounds, **options), form, output)
        except ExistsError as error:
            raise ExistsError(f"{error} Give --overwrite to replace it.") from None
    elif recipe is not None and ingredient is not None:
        answers = [graph.substitute(each, ingredient, save=save, **options) for each in (recipe, *compare)]
        if form == "jsonl":
            for answer in answers:
                say_json(answer.to_json())
        else:
            say_comparison(answers) if compare else say_substitutes(answers[0])
        if save:
            tell(f"Saved {counted(sum(len(answer.suggestions) for answer in answers), 'annotation')}.")


def _check_usage(
    recipe: str | None, ingredient: str | None, compare: tuple[str, ...], save: bool, batch: str | None, method: str
) -> None:
    if batch is not None and (recipe is not None or compare or save):
        raise click.UsageError("--batch reads its recipes from the file. It takes no RECIPE, --compare or --save.")
    if batch is None and recipe is None:
        raise click.UsageError("Name a RECIPE, or give --batch FILE.")
    if batch is None and ingredient is None and (compare or method != METHODS[0]):
        raise click.UsageError("--compare and --method need an INGREDIENT.")


def _names_in(pantry: BinaryIO | None) -> list[str]:
    text = decode(pantry.read()) if pantry else ""
    if pantry and "\0" in text:
        raise InputError(f"{pantry.name} is not a text file. A pantry has one name a line.")
    return text.splitlines()


def _answer_batch(graph: CookGraph, source: str, form: str, options: dict[str, Any]) -> None:
    from kg.readers import read_json_lines

    lines: list[int] = []

    def noting(line: int, question: Any) -> Any:
        lines.append(line)
        return question

    failed = 0
    for n, answer in enumerate(graph.substitute_batch((noting(*each) for each in read_json_lines(source)), **options)):
        if isinstance(answer, Unanswered):
            tell(f"Skipped {source}:{lines[n]}: {answer.error}")
            failed += 1
        if form == "jsonl":
            say_json(answer.to_json())
        elif not isinstance(answer, Unanswered):
            say_substitutes(answer)
            say()
    exit_if_skipped(failed, len(lines) - failed)


@click.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option("--top", type=click.IntRange(min=1), default=3, show_default=True, help="How many for each ingredient.")
@_avoid_option
@_method_option
@click.option("--workers", type=click.IntRange(min=1), help="How many processes rank. [default: one for each core]")
@format_option()
@pass_graph
def annotate(graph: CookGraph, recipes: tuple[str, ...], form: str, **options: Any) -> None:
    """Write the best substitutes for every ingredient into the store as RDF, for some recipes or for all.

    After an interruption, the same command goes on where it stopped. `cookgraph query substitutions` lists the result.

    Example: cookgraph annotate --top 3
    """
    with progress_bar() as progress:
        report = graph.annotate(*recipes, progress=progress, **options)
    if form == "jsonl":
        say_json(report.to_json())
        return
    done = f"{counted(report.annotations, 'annotation')} for {counted(report.ingredients, 'ingredient')}"
    passed = f"; {report.up_to_date:,} already up to date" if report.up_to_date else ""
    say(f"Wrote {done} of {counted(report.recipes, 'recipe')}{passed}.")
