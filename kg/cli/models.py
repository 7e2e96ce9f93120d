"""`train`, `evaluate` and `models`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from embed.flow.rows import CPU_SECONDS, HITS, KEPT_PROTOCOLS, PROTOCOLS, QUICK_ROWS, ROWS, EvaluationResult
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import pairs_option, parameters_option, repeated, seed_option, together
from kg.cli.output import counted, progress_bar, say, say_records, say_table, with_progress
from kg.training.runs import TrainReport

NAME_HELP = "Keep the model under this name, in the place of any that has it."
use_option = click.option("--use/--no-use", default=True, help="Whether it answers from now on. [default: it does]")
_experiment_options = together(
    click.option("--select", metavar="NAME|FILE|TEXT", help="A query for the recipes to use. [default: all]"),
    parameters_option,
    pairs_option("--set", "settings", metavar="KEY=VALUE", help="A hyper-parameter, such as dimension=32."),
    click.option("--config", metavar="FILE", help="A TOML file of them. --set goes before it."),
    seed_option,
)
_ROWS = f"A ranker: {', '.join(ROWS)}, or all. By default {', '.join(QUICK_ROWS)}; with --model, the first two."
_PROTOCOLS, _SECONDS = click.Choice(list(PROTOCOLS)), click.FloatRange(0, min_open=True)


@click.group()
def models() -> None:
    """List, compare, choose and remove the models that `train` made, and import your own.

    The name `starter` stands for the model that comes with cookgraph.
    """


@models.command("list", cls=ReportingCommand)
def list_models(graph: CookGraph) -> None:
    """List the store's models, and mark the one in use."""
    say_records(found := graph.models())
    rows = (
        (m.name, "yes" * m.in_use, f"{m.recipes:,}", "selected" if m.query else "all", m.created, m.id or "damaged")
        for m in found
    )
    say_table(("name", "in use", "recipes", "which", "trained", "id"), rows)


@models.command(cls=ReportingCommand)
@click.argument("name", required=False)
def show(graph: CookGraph, name: str | None) -> None:
    """Show a model's selection, settings and scores. By default, those of the one in use."""
    say_records([model := graph.model(name)])
    sizes = f"{counted(model.recipes, 'recipe')} and {counted(model.feedback, 'judged swap')}"
    say(f"{model.name} ({model.id}{', in use' * model.in_use}): trained on {sizes}.")
    if model.outdated:
        say("An earlier cookgraph made it. It is trained again when it is next needed.")
    if model.started_from:
        say(f"Started from {model.started_from}.")
    if model.query:
        say(f"\nSelected by:\n{model.query.strip()}")
    for key, part in model.parts.items():
        say(f"\n{key}: {_outcome(part)}")
        say(*(f"  {field}: {_figures(part[field])}" for field in ("settings", "data", "scores") if part[field]))


@models.command(cls=ReportingCommand)
@click.argument("names", nargs=-1, required=True)
def compare(graph: CookGraph, names: tuple[str, ...]) -> None:
    """Set the scores of models side by side, with the settings in which they differ.

    Example: cookgraph models compare starter default
    """
    rows = graph.compare_models(*names)
    say_records({"key": key, "values": dict(zip(names, values, strict=True))} for key, values in rows.items())
    say_table(("", *names), ((key, *(_figure(value)[:50] for value in values)) for key, values in rows.items()))
    if rows.keys() & {"query", "recipes"}:
        say("\nThese models were validated on different recipes, so their scores cannot be compared.")


@models.command(cls=GraphCommand)
@click.argument("name")
def use(graph: CookGraph, name: str) -> None:
    """Make a model the one that answers."""
    say(f"Now using {name} ({graph.use_model(name).id}).")


@models.command(cls=GraphCommand)
@click.argument("name")
def remove(graph: CookGraph, name: str) -> None:
    """Delete a model. If it was in use, the starter model takes over."""
    was_in_use = any(each.name == name and each.in_use for each in graph.models())
    graph.remove_model(name)
    say(f"Removed {name}." + " The starter model is now in use." * was_in_use)


@models.command("import", cls=ReportingCommand)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--name", required=True, help=NAME_HELP)
@use_option
def import_model(graph: CookGraph, folder: Path, name: str, use: bool) -> None:
    """Keep a model that you trained with PyKEEN. FOLDER is what its result's `save_to_directory` wrote.

    Example: cookgraph models import results/ --name transe
    """
    say_report(graph.add_model(folder, name=name, use=use))


def say_report(report: TrainReport) -> None:
    """Print what a new model was trained on, its scores, and the answers that it changes."""
    say_records([report])
    sizes = f"{counted(report.recipes, 'recipe')} and {counted(report.feedback, 'judged swap')}"
    say(f"Trained {report.model} on {sizes}. It is kept as {report.name!r}{', and is in use' * report.in_use}.")
    parts = ((key, _outcome(part), _figures(part["scores"])) for key, part in report.parts.items())
    say_table(("part", "result", "scores"), parts)
    say(*report.notes)
    if report.compared:
        firsts = sum(each.before[:1] != each.after[:1] for each in report.changed)
        asked = counted(report.compared, "ingredient")
        say(f"\nOf {asked}, {firsts:,} have a new first substitute, and {len(report.changed):,} a changed first three.")
    if shown := report.changed[:10]:
        rows = ((each.title or each.recipe, each.line, ", ".join(each.before), ", ".join(each.after)) for each in shown)
        say_table(("recipe", "line", "before", "now"), rows)


def _figures(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {_figure(value)}" for name, value in values.items())


def _figure(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3g}"
    return f"{value:,}" if type(value) is int else " ".join(str(value).split())


def _outcome(part: Mapping[str, Any]) -> str:
    """Say in plain words what training did for one part."""
    if not part["scores"]:
        return f"{counted(part['data']['swaps'], 'swap')} counted" if "swaps" in part["data"] else "not trained"
    if "best_epoch" not in part:
        return "trained"
    return f"kept epoch {part['best_epoch']} of {part['epochs']}" if part["best_epoch"] else "no epoch beat the start"


@click.command(cls=ReportingCommand)
@_experiment_options
@click.option("--name", default="default", show_default=True, help=NAME_HELP)
@use_option
@click.option("--resume", is_flag=True, help="Go on from the checkpoints of a run that was interrupted.")
@click.option("--from-scratch", is_flag=True, help="Do not start from the starter model.")
@click.option("--list-settings", is_flag=True, help="Print every hyper-parameter with its default, and do not train.")
def train(graph: CookGraph, list_settings: bool, **options: Any) -> None:
    """Learn from the store's recipes and feedback. Until it ends, the previous model stays in use.

    Example: cookgraph train --select no-oven --name stovetop --set dimension=32
    """
    if list_settings:
        say_records([settings := graph.training_settings()])
        say_table(("setting", "default"), settings.items())
    else:
        say_report(with_progress(graph.train, **options))


@click.command(cls=ReportingCommand)
@repeated("--row", "rows", type=click.Choice([*ROWS, "all"]), help=_ROWS)
@click.option("--protocol", "protocols", type=_PROTOCOLS, multiple=True, default=list(PROTOCOLS), help="Only this one.")
@click.option("--model", metavar="NAME", help="Measure this kept model too, on recipes that it has not seen.")
@_experiment_options
@click.option("--name", help="A label for this run, which each line of --format jsonl carries.")
@click.option("--cpu-seconds", type=_SECONDS, metavar="N", default=CPU_SECONDS, show_default=True, help="For each row.")
@click.option("--device", default="auto", metavar="NAME", help="cpu or cuda. By default CUDA, where there is one.")
def evaluate(graph: CookGraph, **options: Any) -> None:
    """Measure how well each model finds a hidden ingredient.

    Every model is trained from nothing on 70% of the store's recipes, stopped early on 15%, and tested on the rest.
    The store and its model are not changed.

    Example: cookgraph evaluate --protocol inductive --row cooccurrence --row slot
    """
    results = []
    try:
        with progress_bar() as progress:
            for result in graph.evaluate(progress=progress, **options):
                say_records([result])
                results.append(result)
    finally:
        # A run can take an hour, so an interrupted one still shows the rows that it has.
        if results:
            _say_tables(results)


def _say_tables(results: Sequence[EvaluationResult]) -> None:
    first = results[0]
    split = ", ".join(f"{count:,} {name}" for name, count in first.recipes.items())
    say(f"Recipes: {split} (seed {first.seed}).")
    say(f"{counted(first.overall.questions, 'hidden ingredient')}, among {counted(first.candidates, 'food')}.")
    for protocol in dict.fromkeys(result.protocol for result in results):
        say(f"\nProtocol '{protocol}': {(PROTOCOLS | KEPT_PROTOCOLS)[protocol]}.")
        apart = ("MRR seen", "MRR unseen") if protocol == "paper" else ()
        header = ("row", "MRR", "95% interval", *(f"Hits@{top}" for top in HITS), *apart, "parameters", "CPU s")
        say_table(header, (_cells(result) for result in results if result.protocol == protocol))


def _cells(result: EvaluationResult) -> list[str]:
    estimates = result.overall.estimates
    mrr, hits = estimates["mrr"], (estimates[f"hits@{top}"] for top in HITS)
    cells = [result.row, f"{mrr.value:.3f}", f"{mrr.low:.3f}-{mrr.high:.3f}"]
    cells += [f"{hit.value:.3f} ±{(hit.high - hit.low) / 2:.3f}" for hit in hits]
    if result.protocol == "paper":
        cells += [f"{part.estimates['mrr'].value:.3f}" if part else "-" for part in (result.seen, result.unseen)]
    return [*cells, f"{result.parameters:,}" if result.parameters else "-", f"{result.cpu_seconds:.0f}"]
