"""`substitute`, `annotate` and `saved`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, tee, zip_longest
from pathlib import Path, PurePath
from typing import Any, BinaryIO, cast
from urllib.parse import quote

import click

from kg.cli import CookGraph, ReportingCommand
from kg.cli.options import avoid_option, bound_options, count_option, recipes_argument, repeated, workers_option
from kg.cli.output import counted, is_jsonl, say, say_records, say_table, tell, visible, with_progress, without_skipped
from kg.core import ExistsError, InputError, Skipped, SubRecipe
from kg.core.decoding import decode
from kg.core.files import write_output
from kg.diets.references import is_address
from kg.diets.verdicts import REMINDER
from kg.substitute.answers import METHODS, Adaptation, Substitutes, Unanswered, Unsolved
from kg.substitute.goals import nutrient_amount, nutrient_name

_PAGES = (".md", ".cook", ".json", ".html", ".txt", ".org")
_NOTABLE_CHANGE = 0.05
_METHOD = "The flow model with swap rules (the default) or without; the paper's ranking; the place alone."
_method_option = click.option("--method", type=click.Choice(METHODS), default=METHODS[0], help=_METHOD)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _say_adaptations(items: Iterable[Adaptation | Skipped], folder: Path | None) -> None:
    """Print each recipe; or write each into a folder, and print what is left to do in it."""
    rows = []
    for number, item in enumerate(without_skipped(items, "There is no recipe to adapt in what was named.")):
        if folder:
            path, verdicts = _write(item, folder), [left.verdict for left in item.unsolved]
            say_records([item.to_json() | {"file": path}])
            rows.append((path.name, len(item.swaps), verdicts.count("conflict"), verdicts.count("unknown")))
        elif is_jsonl():
            say_records([item])
        else:
            say("\n" * bool(number) + _markdown(item))
    if rows:
        say_table(("file", "swapped", "not solved", "to check"), rows)
        say(f"\nWrote {counted(len(rows), 'recipe')} to {folder}. Each file opens with what is left. {REMINDER}")


def _write(adaptation: Adaptation, folder: Path) -> Path:
    """Write a recipe under a free name. A file with other content may be the original, or hold the cook's changes."""
    text = _markdown(adaptation, folder) + "\n"
    name = "-".join(re.findall(r"[^\W_]+", adaptation.flow.recipe.title.casefold()))[:60] or "recipe"
    paths = (folder / (f"{name}-{number}.md" if number > 1 else f"{name}.md") for number in count(1))
    path = next(path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == text.encode()))
    folder.mkdir(parents=True, exist_ok=True)
    write_output(path, text, overwrite=True)
    return path


def _markdown(adaptation: Adaptation, folder: Path | None = None) -> str:
    """Return the recipe, ready to print: first what is not solved, last what was changed. It is to lie in `folder`."""
    from kg.readers.change_report import mark  # The readers are slow to import.

    recipe = adaptation.flow.recipe
    ingredients, steps, notes = [*recipe.ingredients], [*recipe.steps], [*recipe.notes]
    notes += [f"From {recipe.url}"] if recipe.url else []
    for link in recipe.sub_recipes:
        texts, index = (steps, link.step) if link.line is None and steps else (ingredients, link.line)
        texts[-1 if index is None else index] = _linked(texts[-1 if index is None else index], link, folder)
    lines = [f"# {recipe.title or 'Recipe'}\n"]
    lines += (f"> {_flag(left)}: {left.text}: {left.why}\n" for left in adaptation.unsolved)
    if similar := ", ".join(each.title for each in adaptation.similar):
        lines.append(f"> Similar stored recipes that are clear: {similar}.\n")
    facts = {"Servings": recipe.servings, "Author": recipe.author, "License": recipe.license}
    lines += (f"{name}: {text}\n" for name, text in facts.items() if text)
    on_line = {left.line: f" [{_flag(left)}]" for left in reversed(adaptation.unsolved)}
    on_step = {left.step: f" [{_flag(left)}]" for left in reversed(adaptation.unsolved)}
    lines += ["## Ingredients\n", *(f"- {line}{on_line.get(n, '')}" for n, line in enumerate(ingredients))]
    if steps:
        lines += ["\n## Steps\n", *(f"{n + 1}. {step}{on_step.get(n, '')}" for n, step in enumerate(steps))]
    if kept := (*notes, *(each.text for each in recipe.unread)):
        lines += ["\n## Notes\n", *(f"- {note}" for note in kept)]
    report = [visible(f"- {note}") for note in _report(adaptation) if note not in notes]
    return visible("\n".join([*lines, f"\n## Changes\n\n{mark(report)}\n", *report]), keep="\n")


def _linked(text: str, link: SubRecipe, folder: Path | None) -> str:
    """Write a link into a text. Printed text may be saved anywhere, so its links keep their whole paths."""
    target = link.target
    if not is_address(target):
        path = PurePath(os.path.relpath(target, folder) if folder and target.startswith("/") else target)
        # The reader takes a link to any other kind of file for a picture or a download.
        target = quote((path if path.suffix in _PAGES or " " in path.suffix else path.with_suffix("")).as_posix())
    name = re.sub(r"[][]", "", link.name or PurePath(link.target).stem)
    linked, found = re.subn(re.escape(name), lambda words: f"[{words[0]}]({target})", text, count=1, flags=re.I)
    label = f"{name} recipe" if is_address(target) else name
    return linked if found and not is_address(target) else f"{text} ([{label}]({target}))"


def _flag(left: Unsolved) -> str:
    return "NOT SOLVED" if left.verdict == "conflict" else "CHECK"


def _report(adaptation: Adaptation) -> Iterator[str]:
    for swap in adaptation.swaps:
        chosen = swap.suggestions[0]
        yield f"Swapped: {swap.line} -> {chosen.name} ({chosen.confidence} confidence)."
    if change := adaptation.nutrition:
        figures = (
            f"{nutrient_name(key)} {nutrient_amount(key, old)} -> {nutrient_amount(key, new)}"
            for key, old in change.before.items()
            if abs((new := change.after.get(key, 0)) - old) > _NOTABLE_CHANGE * old
        )
        whole = "a serving" if change.per == "serving" else "the whole dish"
        yield f"Estimated nutrition of {whole}: {', '.join(figures) or 'much the same'}."
    yield from adaptation.notes
    if adaptation.saved_as:
        yield f"Saved as {adaptation.saved_as}."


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
        for answer in without_skipped(_batch_answers(graph, batch, options)):
            say_substitutes(answer)
            say("")
    elif recipe is None:
        raise click.UsageError("Name a RECIPE, or give --batch FILE.")
    elif ingredient is None:
        if options.pop("method") != METHODS[0] or compare:
            raise click.UsageError("--compare and --method need an INGREDIENT.")
        try:
            _say_adaptations(graph.adapt_all(recipe, save=save, overwrite=overwrite, **bounds, **options), output)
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


def _batch_answers(graph: CookGraph, source: str, options: dict[str, Any]) -> Iterator[Substitutes | Skipped]:
    """Yield the answer to each line of a file. Programs get a record for a bad line too."""
    from kg.readers import read_json_lines

    lines, asked = tee(read_json_lines(source))
    answers = graph.substitute_batch((cast(Any, question) for _, question in asked), **options)
    for answer, (line, _) in zip(answers, lines, strict=True):
        say_records([answer])
        yield Skipped(source, answer.error, line) if isinstance(answer, Unanswered) else answer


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
    say_records([report := with_progress(graph.annotate, *recipes, **options)])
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
    say(*answer.notes)


def _say_comparison(answers: Sequence[Substitutes]) -> None:
    """Print the rankings for an ingredient of several recipes, side by side."""
    columns = ([f"{each.name} ({each.confidence})" for each in answer.suggestions] for answer in answers)
    header = ["rank", *(f"{answer.flow.recipe.title}: {answer.ingredient.food.name}" for answer in answers)]
    say_table(header, ([rank, *row] for rank, row in enumerate(zip_longest(*columns), 1)))
    say(*dict.fromkeys(note for answer in answers for note in answer.notes))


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
        removed = graph.remove_saved_substitutes(*recipes, **which)
        say_records([{"removed": removed}])
        say(f"Removed {counted(removed, 'saved substitute')}.")
        return
    say_records(found := graph.saved_substitutes(*recipes, **which))
    rows = ((s.title or s.recipe, s.line, s.rank, s.substitute, s.method, s.stale, s.avoid_warning) for s in found)
    none = "None is saved. `cookgraph substitute RECIPE FOOD --save` saves some, and so does `cookgraph annotate`."
    say_table(("recipe", "line", "rank", "substitute", "method", "stale", "avoid list"), rows, if_empty=none)
