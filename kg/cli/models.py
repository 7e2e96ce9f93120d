"""`models`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import format_option, pass_graph
from kg.cli.output import counted, say, say_json, say_table
from kg.training.reports import PART_NAMES, outcome

if TYPE_CHECKING:
    from kg.api import CookGraph


@click.group()
def models() -> None:
    """List, compare, choose and remove the models that `train` made.

    The name `starter` stands for the model that comes with cookgraph.

    Example: cookgraph models list
    """


@models.command("list")
@format_option()
@pass_graph
def list_models(graph: "CookGraph", form: str) -> None:
    """List the store's models, and mark the one in use.

    Example: cookgraph models list
    """
    found = graph.models()
    if form == "jsonl":
        for each in found:
            say_json(asdict(each))
        return
    rows = (
        (
            each.name,
            "yes" * each.in_use,
            f"{each.recipes:,}",
            "selected" if each.query else "all",
            each.created,
            each.id or "damaged",
        )
        for each in found
    )
    say_table(("name", "in use", "recipes", "which", "trained", "id"), rows)


@models.command()
@click.argument("name", required=False)
@format_option()
@pass_graph
def show(graph: "CookGraph", name: str | None, form: str) -> None:
    """Show a model's selection, settings and scores. By default, those of the one in use.

    Example: cookgraph models show starter
    """
    model = graph.model(name)
    if form == "jsonl":
        say_json(asdict(model))
        return
    sizes = f"{counted(model.recipes, 'recipe')} and {counted(model.feedback, 'judged swap')}"
    say(f"{model.name} ({model.id}{', in use' * model.in_use}): trained on {sizes}.")
    if model.started_from:
        say(f"Started from {model.started_from}.")
    if model.query:
        say(f"\nSelected by:\n{model.query.strip()}")
    for key, part in model.parts.items():
        say(f"\n{PART_NAMES[key]} ({key}): {outcome(part)}")
        for field in ("settings", "data", "scores"):
            if part[field]:
                say(f"  {field}: {figures(part[field])}")


@models.command()
@click.argument("names", nargs=-1, required=True)
@format_option()
@pass_graph
def compare(graph: "CookGraph", names: tuple[str, ...], form: str) -> None:
    """Set the scores of models side by side, with the settings in which they differ.

    Example: cookgraph models compare starter default
    """
    rows = graph.compare_models(*names)
    if form == "jsonl":
        for key, values in rows.items():
            say_json({"key": key, "values": dict(zip(names, values, strict=True))})
        return
    say_table(("", *names), ((key, *(_figure(value)[:50] for value in values)) for key, values in rows.items()))
    if rows.keys() & {"query", "recipes"}:
        say("\nThese models were validated on different recipes, so their scores cannot be compared.")


@models.command()
@click.argument("name")
@pass_graph
def use(graph: "CookGraph", name: str) -> None:
    """Make a model the one that answers.

    Example: cookgraph models use starter
    """
    say(f"Now using {name} ({graph.use_model(name).id}).")


@models.command()
@click.argument("name")
@pass_graph
def remove(graph: "CookGraph", name: str) -> None:
    """Delete a model. If it was in use, the starter model takes over.

    Example: cookgraph models remove default
    """
    was_in_use = any(each.name == name and each.in_use for each in graph.models())
    graph.remove_model(name)
    say(f"Removed {name}." + " The starter model is now in use." * was_in_use)


def figures(values: Mapping[str, Any]) -> str:
    """Put named values on one line."""
    return ", ".join(f"{name} {_figure(value)}" for name, value in values.items())


def _figure(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3g}"
    return f"{value:,}" if type(value) is int else " ".join(str(value).split())
