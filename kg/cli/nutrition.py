"""The `nutrition` command."""

from collections.abc import Sequence

import click

import kg
from kg.cli.options import CookGraph, ReportingCommand, required_recipes
from kg.cli.output import say, say_records, say_table, without_skipped

_CREDIT = "These are estimates from USDA Standard Reference 28, through model-labelled links."
_LEAST_GRAMS_NOTED = 10
_ROWS = {
    "kcal": ("energy", "kcal", "calories"),
    "protein_g": ("protein", "g", "proteinContent"),
    "fat_g": ("fat", "g", "fatContent"),
    "saturated_fat_g": ("  saturated", "g", "saturatedFatContent"),
    "carbohydrate_g": ("carbohydrate", "g", "carbohydrateContent"),
    "sugar_g": ("  sugar", "g", "sugarContent"),
    "fiber_g": ("  fiber", "g", "fiberContent"),
    "sodium_mg": ("sodium", "mg", "sodiumContent"),
}
"""Each nutrient's label, its unit, and the property under which a source publishes it."""


@click.command(cls=ReportingCommand)
@required_recipes
@click.option("--servings", type=float, metavar="N", help="Divide the dish into N servings instead of its own number.")
@click.option("--lines", "by_line", is_flag=True, help="Show each ingredient's grams, energy and USDA record.")
def nutrition(graph: CookGraph, recipes: tuple[str, ...], servings: float | None, by_line: bool) -> None:
    """Estimate the nutrients of recipes, for the whole dish and for a serving.

    What the flow throws away is left out: a brine, a discarded marinade, cooking water, bones, most frying oil.

    Example: cookgraph nutrition "Fish and Chips" --lines
    """
    results, result = graph.nutrition_all(*recipes, servings=servings), None
    for result in without_skipped(results, "There is no recipe in what was named."):
        say_records([result])
        _describe(result, by_line)
    if result:
        say(_CREDIT)


def _describe(result: "kg.Nutrition", by_line: bool) -> None:
    serves = f"serves {result.servings:g}" if result.servings else "servings not stated; give --servings"
    if result.servings_estimated:
        serves = f"serves about {result.servings:g}, by its weight; give --servings if you know"
    say(f"{result.title or result.id or 'Recipe'} ({serves})\n")
    if any(each.nutrients for each in result.ingredients):
        _show_figures(result)
    if not result.reliable:
        _say_list("These figures may not describe the dish", result.doubts)
    if by_line:
        figures = ((each, (each.nutrients or {}).get("kcal")) for each in result.ingredients)
        rows = ((each.text, _figure(each.eaten_grams), _figure(kcal), each.usda_name) for each, kcal in figures)
        say_table(("line", "g eaten", "kcal", "USDA record"), rows)
        say()
    for heading, is_counted in (("Not counted", False), ("Not eaten in full", True)):
        notes = [each for each in result.ingredients if each.note and (each.nutrients is not None) == is_counted]
        _say_list(heading, [f"{each.text}: {each.note}" for each in notes])
    borrowed = (each for each in result.ingredients if each.basis and (each.eaten_grams or 0) >= _LEAST_GRAMS_NOTED)
    _say_list("Figures from elsewhere", [f"{each.text}: {each.basis}" for each in borrowed])


def _say_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n".join((f"{heading}:", *dict.fromkeys(f"  {' '.join(line.split())}" for line in lines), "")))


def _show_figures(result: "kg.Nutrition") -> None:
    serving, published = result.per_serving, result.published
    header = ["", "whole dish", "a serving" if serving else "", "published" if published else ""]
    rows = (
        (label, _figure(result.total[name], unit), serving and _figure(serving[name], unit), published.get(theirs))
        for name, (label, unit, theirs) in _ROWS.items()
    )
    say_table(header, rows)
    say()


def _figure(number: float | None, unit: str = "") -> str:
    if number is None:
        return unit and "not known"
    return f"{number:,.{0 if number >= 10 else 1}f} {unit}".strip()
