"""`check` and `avoid`."""

from collections import Counter

import click

import kg
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import avoid_option, required_recipes
from kg.cli.output import is_jsonl, say, say_records, say_table, set_status, tell, without_skipped

NOT_ALL_CLEAR = 4


@click.command(cls=ReportingCommand)
@required_recipes
@avoid_option
@click.option("--strict", is_flag=True, help="End with status 4 unless every recipe is read and clear.")
def check(graph: CookGraph, recipes: tuple[str, ...], avoid: tuple[str, ...], strict: bool) -> None:
    """Check recipes for allergens and diets. A verdict is conflict, unknown or clear.

    Unknown means that a food varies by brand, is named only in a note, or was not understood. Do not take it for clear.

    Example: cookgraph check pancakes.md --avoid milk --avoid gluten
    """
    from kg.diets.verdicts import REMINDER

    verdicts, caveats = Counter[str](), tuple[str, ...]()
    results = graph.check_all(*recipes, avoid=avoid)
    for result in without_skipped(results, "There is no recipe to check in what was named."):
        say_records([result])
        _describe(result)
        verdicts[result.verdict] += 1
        caveats = result.caveats
    if verdicts.total() > 1:
        say(", ".join(f"{verdicts[level]:,} {level}" for level in ("clear", "unknown", "conflict")) + ".")
    if verdicts:
        (tell if is_jsonl() else say)(*caveats, REMINDER)
        if strict and (verdicts.keys() != {"clear"} or click.get_current_context().meta.get("status")):
            set_status(NOT_ALL_CLEAR)


@click.command("avoid", cls=GraphCommand)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--remove", is_flag=True, help="Take the names off the list.")
@click.option("--list", "show_choices", is_flag=True, help="Show the allergens and diets that can be named.")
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


def _describe(result: "kg.RecipeCheck") -> None:
    """Print the recipe's verdict, then each line that is not clear: conflicts first."""
    say(f"{result.title or result.id or 'Recipe'}: {result.verdict} (avoiding {', '.join(result.avoid)})")
    rows = [(each.verdict, each.text, each.why) for each in result.ingredients]
    rows += [
        (each.verdict, f'"{each.text}" ({each.place})' if each.place else f"{each.text} (in the steps)", each.why)
        for each in (*result.in_steps, *result.in_notes)
    ]
    for verdict, text, why in sorted(dict.fromkeys(rows), key=lambda row: row[0]):
        if verdict != "clear":
            say(f"  {verdict:<8}  {' '.join(text.split())}: {why}")
    say("")
