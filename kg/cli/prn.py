"""`prn`: Procedural Reasoning Networks."""

import json
from dataclasses import asdict
from functools import partial
from typing import Any

import click

from embed.prn.settings import KINDS, OBJECTIVES, SIZES, TASKS
from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import count_option, overwrite_option, recipes_argument, seed_option, together
from kg.cli.output import counted, is_jsonl, say, say_records, say_table, tell, with_progress

_ITEMS = "What a question shows of a step. [default: the model's; else photos, where there are some]"
model_option = click.option("--model", metavar="FILE", help="The model's file. [default: in the store's folder]")
picture_option = partial(click.option, "--output", "picture", metavar="FILE", help="A .png, .svg or .pdf to write.")
drawing_options = together(model_option, picture_option(required=True), overwrite_option)
question_options = together(
    click.argument("sources", nargs=-1, metavar="[SOURCE]..."),
    model_option,
    click.option("--items", type=click.Choice(["photos", "titles", "flows"]), help=_ITEMS),
    click.option("--images", metavar="DIR", help="Where RecipeQA's photos are, if not beside its files."),
)


@click.group()
def prn() -> None:
    """Learn how each step changes each ingredient, with Procedural Reasoning Networks.

    A SOURCE is RecipeQA's folder or one of its files; or else recipes, from which questions are made. Without a SOURCE
    or a RECIPE, a command uses the store's recipes.
    """


@prn.command(cls=ReportingCommand)
@question_options
@click.option("--task", "tasks", multiple=True, type=click.Choice(TASKS), help="May repeat. [default: all, in turn]")
@click.option("--kind", type=click.Choice(KINDS), default="prn", show_default=True, help="PRN, or a baseline.")
@click.option("--size", type=click.Choice(list(SIZES)), default="small", show_default=True, help="The configuration.")
@click.option("--objective", type=click.Choice(OBJECTIVES), default="both", help="Questions, states or (default) both.")
@click.option("--glove", metavar="FILE", help="Word vectors in GloVe's text form. [default: the starter's]")
@click.option("--from-scratch", is_flag=True, help="Do not go on from the starter.")
@count_option("--epochs", help="The most epochs. Training stops earlier if it stalls.")
@click.option("--minutes", type=click.FloatRange(min=0, min_open=True), help="Stop after training for this long.")
@seed_option
@click.option("--device", default="auto", show_default=True, help="A torch device, such as cpu or cuda.")
def train(graph: CookGraph, sources: tuple[str, ...], **options: Any) -> None:
    """Train a network to follow each ingredient's state, and to answer cloze, coherence and ordering questions.

    Example: cookgraph prn train ~/recipeqa --task cloze --size paper
    """
    say_records([report := with_progress(graph.prn_train, *sources, **options)])
    say(f"Trained {report.kind} for {', '.join(report.tasks)} on {counted(report.training_recipes, 'recipe')}.")
    say(f"Epoch {report.best_epoch} of {report.epochs} was best: {report.validation_accuracy:.1%} on validation.")
    if report.state_accuracy is not None:
        say(f"It names an ingredient's state after a step rightly {report.state_accuracy:.1%} of the time.")
    say(f"Saved to {report.model}")
    if report.test_recipes:
        say(f"{counted(report.test_recipes, 'recipe')} were held back for `cookgraph prn evaluate`.")


@prn.command(cls=ReportingCommand)
@question_options
@click.option("--siglip", is_flag=True, help="Add SigLIP, which matches photos to steps with no training.")
def evaluate(graph: CookGraph, sources: tuple[str, ...], **options: Any) -> None:
    """Measure the model beside Hasty Student, on recipes that it has not seen.

    Example: cookgraph prn evaluate ~/recipeqa/test.json
    """
    say_records(scores := with_progress(graph.prn_evaluate, *sources, **options))
    rows = ((s.method, s.task, f"{s.accuracy:.1%}", f"{s.low:.1%} to {s.high:.1%}", s.questions) for s in scores)
    say_table(("method", "task", "accuracy", "95% interval", "questions"), rows)


@prn.command(cls=ReportingCommand)
@question_options
@click.option("--siglip", is_flag=True, help="Let SigLIP answer on photos, even if there is a trained model.")
def answer(graph: CookGraph, sources: tuple[str, ...], **options: Any) -> None:
    """Answer questions. Without a trained model, SigLIP answers those that show photos.

    Example: cookgraph prn answer question.json --images photos/
    """
    say_records(answers := with_progress(graph.prn_answer, *sources, **options))
    if answers and not is_jsonl():
        tell(f"Answered by {answers[0].method}. Choices are counted from 0.")
    rows = ((a.qid, a.recipe, a.task, a.choice, a.answer, " > ".join(a.chosen)) for a in answers)
    say_table(("question", "recipe", "task", "choice", "right", "chosen"), rows)


@prn.command(cls=ReportingCommand)
@click.argument("state")
@recipes_argument
@model_option
@count_option("--top", default=5, show_default=True, help="How many states.")
@picture_option(required=False)
@overwrite_option
def nearest(graph: CookGraph, state: str, recipes: tuple[str, ...], **options: Any) -> None:
    """List the learned states nearest to a state, or to a sum of states.

    Example: cookgraph prn nearest "chopped onion - onion + tomato"
    """
    say_records(found := with_progress(graph.prn_nearest, state, *recipes, **options))
    rows = ((n.state, f"{n.cosine:.4f}", n.recipe, "" if n.step is None else n.step + 1) for n in found)
    say_table(("state", "cosine", "recipe", "step"), rows)


@prn.command(cls=GraphCommand)
@click.argument("recipe")
@drawing_options
def attention(graph: CookGraph, recipe: str, picture: str, **options: Any) -> None:
    """Draw what each ingredient attends to at each step.

    Example: cookgraph prn attention "Pound cake" --output attention.png
    """
    graph.prn_attention(recipe, picture, **options)


@prn.command("map", cls=GraphCommand)
@recipes_argument
@drawing_options
def map_states(graph: CookGraph, recipes: tuple[str, ...], picture: str, **options: Any) -> None:
    """Draw the learned states in two dimensions, by t-SNE.

    Example: cookgraph prn map --output states.png
    """
    with_progress(graph.prn_map, picture, *recipes, **options)


@prn.command(cls=GraphCommand)
@recipes_argument
@model_option
def vectors(graph: CookGraph, recipes: tuple[str, ...], model: str | None) -> None:
    """Print the learned states of stored recipes as JSON Lines, keyed by the IRIs of ingredient and step.

    Example: cookgraph prn vectors > states.jsonl
    """
    for state in graph.prn_vectors(*recipes, model=model):
        click.echo(json.dumps(asdict(state)))
