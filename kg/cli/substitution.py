"""`substitute`, `annotate` and `saved`."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import click

from kg.cli.adaptations import say_adaptations
from kg.cli.options import (
    CookGraph,
    ReportingCommand,
    avoid_option,
    bound_options,
    count_option,
    recipes_argument,
    repeated,
    workers_option,
)
from kg.cli.output import count_skipped, counted, say, say_records, say_table, tell, with_progress
from kg.core.decoding import decode
from kg.core.errors import ExistsError, InputError
from kg.substitute.answers import METHODS, Substitutes, Unanswered

_METHOD = "The flow model with swap rules (the default) or without; the paper's ranking; the place alone."
_method_option = click.option("--method", type=click.Choice(METHODS), default=METHODS[0], help=_METHOD)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(cls=ReportingCommand)
@click.argument("recipe", required=False)
@click.argument("ingredient", required=False)
@count_option("--top", help="How many to show. [default: 5, or all given candidates]")
@avoid_option
@repeated("--less", metavar="NUTRIENT", help="Have less of this, such as sodium or fat.")
@repeated("--more", metavar="NUTRIENT", help="Have more of this, such as protein.")
@bound_options
@click.option("--pantry", type=click.File("rb"), help="Rank just the names in this file, one a line.")
@repeated("--candidate", "candidates", help="Rank just this name.")
@repeated("--compare", metavar="RECIPE", help="Show this recipe's ranking beside it.")
@_method_option
@click.option("--save", is_flag=True, help="Store the suggestions as annotations, or the adapted recipe as a variant.")
@click.option("--overwrite", is_flag=True, help="Let --save replace a variant that was saved with other swaps.")
@click.option("--batch", metavar="FILE", help='Answer each {"recipe": {...}, "replace": NAME} line of a file, or of -.')
@click.option("--output", "-o", type=_FOLDER, help="Write each adapted recipe into this folder, as Markdown.")
def substitute(graph: CookGraph, recipe: str | None, ingredient: str | None, batch: str | None, **options: Any) -> None:
    """Say what to use instead of INGREDIENT in RECIPE, or adapt the whole recipe to a diet or a nutrient.

    INGREDIENT is a name, a line, or an id such as i2. Without one, RECIPE may also be a folder or a file of many.

    \b
    Example: cookgraph substitute "pound cake" butter
    Example: cookgraph substitute "egg fried rice" --at-most sodium_mg=600
    Example: cookgraph substitute saved-pages/ --avoid dairy --output dairy-free/
    Example: cookgraph substitute "pound cake" butter --compare omelette --candidate "olive oil" --candidate margarine
    """
    candidates, pantry, compare, save = (options.pop(name) for name in ("candidates", "pantry", "compare", "save"))
    overwrite, output = options.pop("overwrite"), options.pop("output")
    bounds = {name: options.pop(name) for name in ("at_most", "at_least")}
    if (output or any(bounds.values())) and (batch is not None or ingredient is not None):
        raise click.UsageError("--output, --at-most and --at-least are for a whole recipe: no INGREDIENT or --batch.")
    options["pantry"] = [*_names_in(pantry), *candidates] if pantry or candidates else None
    options["top"] = options["top"] or max(5, len(candidates))
    if batch is not None:
        if recipe is not None or compare or save:
            raise click.UsageError("--batch reads its recipes from the file. It takes no RECIPE, --compare or --save.")
        _answer_batch(graph, batch, options)
    elif recipe is None:
        raise click.UsageError("Name a RECIPE, or give --batch FILE.")
    elif ingredient is None:
        if options.pop("method") != METHODS[0] or compare:
            raise click.UsageError("--compare and --method need an INGREDIENT.")
        try:
            say_adaptations(graph.adapt_all(recipe, save=save, overwrite=overwrite, **bounds, **options), output)
        except ExistsError as error:
            raise ExistsError(f"{error} Give --overwrite to replace it.") from None
    else:
        answers = [graph.substitute(each, ingredient, save=save, **options) for each in (recipe, *compare)]
        say_records(answers)
        _say_comparison(answers) if compare else say_substitutes(answers[0])
        if save:
            tell(f"Saved {counted(sum(len(answer.suggestions) for answer in answers), 'annotation')}.")


def _names_in(pantry: BinaryIO | None) -> list[str]:
    text = decode(pantry.read()) if pantry else ""
    if pantry and "\0" in text:
        raise InputError(f"{pantry.name} is not a text file. A pantry has one name a line.")
    return text.splitlines()


def _answer_batch(graph: CookGraph, source: str, options: dict[str, Any]) -> None:
    from kg.readers import read_json_lines

    lines: list[int] = []

    def noting(line: int, question: Any) -> Any:
        lines.append(line)
        return question

    failed = 0
    for n, answer in enumerate(graph.substitute_batch((noting(*each) for each in read_json_lines(source)), **options)):
        say_records([answer])
        if isinstance(answer, Unanswered):
            tell(f"Skipped {source}:{lines[n]}: {answer.error}")
            failed += 1
        else:
            say_substitutes(answer)
            say()
    count_skipped(failed, len(lines) - failed)


@click.command(cls=ReportingCommand)
@recipes_argument
@count_option("--top", default=3, show_default=True, help="How many for each ingredient.")
@avoid_option
@_method_option
@workers_option
def annotate(graph: CookGraph, recipes: tuple[str, ...], **options: Any) -> None:
    """Write the best substitutes for every ingredient into the store as RDF, for some recipes or for all.

    An interrupted run goes on where it stopped. `cookgraph query substitutions` lists the result.

    Example: cookgraph annotate --top 3
    """
    report = with_progress(graph.annotate, *recipes, **options)
    say_records([report])
    done = f"{counted(report.annotations, 'annotation')} for {counted(report.ingredients, 'ingredient')}"
    passed = f"; {report.up_to_date:,} already up to date" if report.up_to_date else ""
    say(f"Wrote {done} of {counted(report.recipes, 'recipe')}{passed}.")


def say_substitutes(answer: Substitutes) -> None:
    """Print the ranking for one ingredient."""
    title, numbers = answer.title, ", ".join(str(step + 1) for step in answer.steps)
    steps = f" (step{'s' * (len(answer.steps) > 1)} {numbers})" if numbers else ""
    job = f", where it {answer.job_label}" if answer.job_label else ""
    say(f"Instead of {answer.line}{f' in {title}' if title else ''}{steps}{job}:")
    for rank, suggestion in enumerate(answer.suggestions, 1):
        say(f"{rank:3}. {suggestion.name} ({suggestion.confidence} confidence)")
        why = "; ".join(suggestion.why)
        say(f"     {why[0].upper()}{why[1:]}.")
        if advice := " ".join(filter(None, (suggestion.amount and f"Use {suggestion.amount}.", suggestion.tip))):
            say(f"     {advice}")
        if suggestion.evidence:
            say(f"     As in: {'; '.join(each.title or each.id for each in suggestion.evidence)}.")
    for note in answer.notes:
        say(note)


def _say_comparison(answers: Sequence[Substitutes]) -> None:
    """Print the rankings for an ingredient of several recipes, side by side."""
    columns = ([f"{each.name} ({each.confidence})" for each in answer.suggestions] for answer in answers)
    header = ["rank", *(f"{answer.flow.recipe.title}: {answer.ingredient.food.name}" for answer in answers)]
    say_table(header, ([rank, *row] for rank, row in enumerate(zip_longest(*columns), 1)))
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        say(note)


@click.command(cls=ReportingCommand)
@recipes_argument
@click.option("--computed", is_flag=True, help="Those that `annotate` wrote, in the place of your own.")
@click.option("--stale", is_flag=True, help="Only those that may no longer hold.")
@click.option("--model", metavar="ID", help="Only those of one model.")
@click.option("--remove", is_flag=True, help="Remove them.")
def saved(graph: CookGraph, recipes: tuple[str, ...], remove: bool, **which: Any) -> None:
    """List or remove the substitutes that you saved, with a warning for each that may no longer suit.

    Example: cookgraph saved "Pound Cake"
    """
    if remove:
        if not recipes and not any(which.values()):
            raise click.UsageError("Say which to remove: name recipes, or give --stale, --computed or --model.")
        count = graph.remove_saved_substitutes(*recipes, **which)
        say_records([{"removed": count}])
        say(f"Removed {counted(count, 'saved substitute')}.")
        return
    say_records(found := graph.saved_substitutes(*recipes, **which))
    rows = ((s.title or s.recipe, s.line, s.rank, s.substitute, s.method, s.stale, s.avoid_warning) for s in found)
    none = "None is saved. `cookgraph substitute RECIPE FOOD --save` saves some, and so does `cookgraph annotate`."
    say_table(("recipe", "line", "rank", "substitute", "method", "stale", "avoid list"), rows, if_empty=none)
