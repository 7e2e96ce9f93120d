"""`check` and `avoid`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from kg.cli.options import CookGraph, avoid_option, format_option, pass_graph
from kg.cli.output import exit_if_skipped, say, say_json, say_table, tell
from kg.core.recipe import Skipped

if TYPE_CHECKING:
    from kg.diets import RecipeCheck

NOT_ALL_CLEAR = 4


@click.command()
@click.argument("recipes", nargs=-1, required=True, metavar="RECIPE...")
@avoid_option("An allergen, diet, food or FoodOn class.")
@click.option("--strict", is_flag=True, help="End with status 4 unless every recipe is read and clear.")
@format_option()
@pass_graph
def check(graph: CookGraph, recipes: tuple[str, ...], avoid: tuple[str, ...], strict: bool, form: str) -> None:
    """Check recipes for allergens and diets. A verdict is conflict, unknown or clear.

    Unknown means that a food varies by brand, is named only in a note, or was not understood. Do not take it for clear.

    Example: cookgraph check pancakes.md --avoid milk --avoid gluten
    """
    from kg.diets.verdicts import REMINDER

    verdicts: Counter[str] = Counter()
    skipped = 0
    caveats: tuple[str, ...] = ()
    for item in graph.check_all(*recipes, avoid=avoid):
        if isinstance(item, Skipped):
            tell(f"Skipped {item}")
            skipped += 1
            continue
        if form == "jsonl":
            say_json(item.to_json())
        else:
            _describe(item)
        verdicts[item.verdict] += 1
        caveats = item.caveats
    done = verdicts.total()
    if form == "text" and done > 1:
        say(", ".join(f"{verdicts[level]:,} {level}" for level in ("clear", "unknown", "conflict")) + ".")
    if done:
        (say if form == "text" else tell)("\n".join((*caveats, REMINDER)))
    elif not skipped:
        raise click.ClickException("There is no recipe to check in what was named.")
    if strict and done and (skipped or verdicts["clear"] < done):
        click.get_current_context().exit(NOT_ALL_CLEAR)
    exit_if_skipped(skipped, done)


@click.command("avoid")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--remove", is_flag=True, help="Take the names off the list.")
@click.option("--list", "show_choices", is_flag=True, help="Show the allergens and diets that can be named.")
@pass_graph
def avoid_list(graph: CookGraph, names: tuple[str, ...], remove: bool, show_choices: bool) -> None:
    """Show the household's avoid list, or add to it.

    Every command that avoids something uses the list. --avoid adds to it, and --avoid none starts from nothing.

    Example: cookgraph avoid peanut vegetarian
    """
    if show_choices and (names or remove):
        raise click.UsageError("--list only shows the choices. Leave it out to change your list.")
    if remove and not names:
        raise click.UsageError("Name what to remove, as in `cookgraph avoid --remove milk`.")
    if show_choices:
        say_table(("name", "keeps out"), ((name, ", ".join(kept)) for name, kept in graph.diets().items()))
        say("\nAny food (pork, cilantro) or FoodOn class (FOODON_00001256) can be named too.")
        return
    saved = graph.allow(*names) if remove else graph.avoid(*names) if names else graph.avoided()
    say(f"Avoiding: {', '.join(saved)}." if saved else "The avoid list is empty.")


def _describe(result: "RecipeCheck") -> None:
    """Print the recipe's verdict, then each line that is not clear: conflicts first."""
    say(f"{result.title or result.id or 'Recipe'}: {result.verdict} (avoiding {', '.join(result.avoid)})")
    rows = [(each.verdict, each.text, each.why) for each in result.ingredients]
    rows += [
        (each.verdict, f'"{each.text}" ({each.place})' if each.place else f"{each.text} (in the steps)", each.why)
        for each in (*result.in_steps, *result.in_notes)
    ]
    for level in ("conflict", "unknown"):
        for verdict, text, why in dict.fromkeys(rows):
            if verdict == level:
                say(f"  {verdict:<8}  {' '.join(text.split())}: {why}")
    say()
