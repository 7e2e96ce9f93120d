"""Rebuilds the starter model: `python -m kg.cli.starter --help`."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from kg.api import CookGraph
from kg.cli.output import progress_bar, say, show_warnings
from kg.core.batches import batched
from kg.core.flow import Flow
from kg.core.progress import Progress
from kg.core.recipe import Recipe
from kg.readers import read
from kg.resources import bundled
from kg.store.identity import identify
from kg.substitute.learning import RankerTrainer
from kg.substitute.model import Model
from kg.substitute.usage import Listed
from kg.training.train import flow_models, flow_records, listed_in, offering_flows
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace


def build(workspace: Workspace, more: Iterable[Path], progress: Progress) -> Model:
    """A model from nothing but a store's recipes and the ingredient lines of `more`."""
    model = flow_models(corpus(workspace), None, workspace, seed=0, resume=True, progress=progress)
    learner = RankerTrainer(replace(model, eatpim=model.eatpim.without_outputs()), workspace.knowledge, 0, progress)
    listed, offering = gather(workspace, more, progress)
    learner.count(listed)
    learner.learn_offers(offering.items())
    learner.record["offers"]["data"]["recipes"] = len(listed)
    return replace(learner.model, record=flow_records(model, None) | learner.record)


def gather(workspace: Workspace, more: Iterable[Path], progress: Progress) -> tuple[list[Listed], dict[int, Flow]]:
    """What each recipe lists, and the flows of those with an "x or y" line, by digest."""
    listed, offering = {recipe.digest: recipe for recipe in listed_in(workspace)}, dict(offering_flows(workspace))
    for recipe, flow in _without_steps(workspace, more):
        progress("Reading ingredient lines", len(listed))
        if listed.setdefault(recipe.digest, recipe) is recipe and any(each.alternatives for each in flow.ingredients):
            offering[recipe.digest] = flow
    return list(listed.values()), offering


def _without_steps(workspace: Workspace, files: Iterable[Path]) -> Iterator[tuple[Listed, Flow]]:
    """Lines cost a small part of what steps cost, and they hold the names, the offers and the company."""
    for batch in batched((item for item in read(files) if isinstance(item, Recipe)), 200):
        flows = workspace.parser.parse([replace(recipe, steps=(), marks=()) for recipe in batch])
        for recipe, flow in zip(batch, flows, strict=True):
            yield Listed.of(flow, identify(recipe).content), flow


@click.command()
@click.argument("first", type=click.Path(exists=True, path_type=Path))
@click.argument("more", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--foodon", type=click.Path(exists=True), help="FoodOn's OWL file. [default: what the store has]")
@click.option("--store", type=click.Path(), help="Work here and keep it, so that a second run skips what is done.")
@click.option("--output", type=click.Path(path_type=Path), default=bundled("starter"), help="Where the model goes.")
def main(first: Path, more: tuple[Path, ...], foodon: str | None, store: str | None, output: Path) -> None:
    """Train the starter model on the flows of the recipes in FIRST and the ingredient lines of those in MORE."""
    show_warnings()
    with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
        with CookGraph(store or scratch) as graph:
            if foodon:
                graph.load_foodon(foodon)
            graph.ingest(first, progress=progress)
        workspace = Workspace(store or scratch)
        model = build(workspace, more, progress).save(output, "starter")
        workspace.store.close()
    say(f"Wrote {model.id} to {output}.")


if __name__ == "__main__":
    main()
