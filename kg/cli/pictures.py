"""The commands that show one recipe or one meal: `show`, `states`, `plan` and `nutrition`."""

import json
import shutil
from collections.abc import Sequence
from typing import Any

import click

import kg
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import avoid_option, format_option, output_options, required_recipes
from kg.cli.output import say, say_document, say_records, say_table, without_skipped

_units_option = click.option("--units", type=click.Choice(("metric", "us")), help="Convert amounts and temperatures.")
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


@click.command(cls=GraphCommand)
@click.argument("recipe")
@click.option("--timeline", is_flag=True, help="Draw what to do when, with one cook and one oven.")
@click.option("--servings", type=float, metavar="N", help="Scale the amounts to N servings.")
@click.option("--scale", "factor", type=float, metavar="FACTOR", help="Multiply the amounts by FACTOR.")
@_units_option
@click.option("--narrow", is_flag=True, help="Lay an SVG out for a phone.")
@format_option("text", "svg", "dot", "mermaid", "jsonl")
@output_options
def show(graph: CookGraph, recipe: str, form: str, output: str | None, overwrite: bool, **how: Any) -> None:
    """Draw a recipe's flow or timeline: what goes in where, and what is done to it.

    A scaled or converted recipe is followed by its steps. A timeline comes as text, svg or jsonl.

    Example: cookgraph show "Pound Cake" --servings 6 --units metric
    """
    from kg.drawing.terminal import draw_steps  # Drawing loads the lexicon's libraries, which `--help` does not need.

    timeline, narrow = how.pop("timeline"), how.pop("narrow")
    if form == "jsonl" and not timeline:
        raise click.UsageError("--format jsonl is for --timeline. `cookgraph parse` gives the flow as JSON.")
    flow = graph.scale(recipe, **how)
    if form == "jsonl":
        picture = json.dumps(graph.timeline(flow).to_json()) + "\n"
    else:
        picture = (graph.draw_timeline if timeline else graph.draw)(flow, form, width=_width(), narrow=narrow)
    if form == "text" and any(how.values()):
        picture += "\n" + draw_steps(flow, _width(), is_scaled=bool(how["servings"] or how["factor"]))
    say_document(picture, form, output, overwrite, [recipe])


@click.command(cls=ReportingCommand)
@click.argument("recipe")
def states(graph: CookGraph, recipe: str) -> None:
    """Follow each ingredient through the steps: raw, chopped, mixed, baked.

    Example: cookgraph states "Potato Leek Soup"
    """
    from kg.drawing.terminal import draw_grid  # Drawing loads the lexicon's libraries, which `--help` does not need.

    say_records(found := graph.states(recipe))
    say(draw_grid(found, _width()))


@click.command(cls=GraphCommand)
@required_recipes
@click.option("--serve-at", metavar="TIME", help="When to eat, as in 19:00. Without it, times run from 0:00.")
@click.option("--servings", type=float, metavar="N", help="Scale each dish to N servings.")
@avoid_option
@click.option("--cooks", type=int, default=1, show_default=True, help="How many people cook.")
@click.option("--ovens", type=int, default=1, show_default=True, help="How many ovens there are.")
@_units_option
@format_option("text", "svg", "jsonl")
@output_options
def plan(graph: CookGraph, recipes: list[str], form: str, output: str | None, overwrite: bool, **options: Any) -> None:
    """Plan a meal: one timeline on which all dishes are ready together, and one shopping list.

    The dishes are adapted to what is avoided.

    Example: cookgraph plan "Roast Chicken" "Potato Gratin" "Apple Crumble" --serve-at 19:00 --servings 6
    """
    meal = graph.plan(*recipes, **options)
    text = json.dumps(meal.to_json()) + "\n" if form == "jsonl" else graph.draw_timeline(meal, form, width=_width())
    say_document(text, form, output, overwrite, recipes)


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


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
        _say_figures(result)
    if not result.reliable:
        _say_list("These figures may not describe the dish", result.doubts)
    if by_line:
        figures = ((each, (each.nutrients or {}).get("kcal")) for each in result.ingredients)
        rows = ((each.text, _figure(each.eaten_grams), _figure(kcal), each.usda_name) for each, kcal in figures)
        say_table(("line", "g eaten", "kcal", "USDA record"), rows)
        say("")
    for heading, is_counted in (("Not counted", False), ("Not eaten in full", True)):
        notes = [each for each in result.ingredients if each.note and (each.nutrients is not None) == is_counted]
        _say_list(heading, [f"{each.text}: {each.note}" for each in notes])
    borrowed = (each for each in result.ingredients if each.basis and (each.eaten_grams or 0) >= _LEAST_GRAMS_NOTED)
    _say_list("Figures from elsewhere", [f"{each.text}: {each.basis}" for each in borrowed])


def _say_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{heading}:", *dict.fromkeys(f"  {' '.join(line.split())}" for line in lines), "")


def _say_figures(result: "kg.Nutrition") -> None:
    serving, published = result.per_serving, result.published
    header = ["", "whole dish", "a serving" if serving else "", "published" if published else ""]
    rows = (
        (label, _figure(result.total[name], unit), serving and _figure(serving[name], unit), published.get(theirs))
        for name, (label, unit, theirs) in _ROWS.items()
    )
    say_table(header, rows)
    say("")


def _figure(number: float | None, unit: str = "") -> str:
    if number is None:
        return unit and "not known"
    return f"{number:,.{0 if number >= 10 else 1}f} {unit}".strip()
