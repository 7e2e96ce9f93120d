"""The missing-ingredient experiment, on the flows of a store."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from embed.experiment import Experiment
from embed.flow.corpus import FEWEST_RECIPES
from embed.flow.hidden import by_place
from embed.flow.rows import PROTOCOLS, ROWS, EvaluationResult, TrainingRecord
from embed.flow.settings import LearningError
from kg.core import InputError, ModelError, NotFoundError, Progress
from kg.substitute.model import Model
from kg.training.data import stored_digests
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace


def evaluate(
    workspace: Workspace,
    recipe_ids: Collection[str] | None,
    rows: Iterable[str],
    protocols: Iterable[str],
    progress: Progress,
    kept: tuple[str, Model] | None,
    **options: Any,
) -> Iterator[EvaluationResult]:
    """Check the arguments and read the store now. Each row is trained when its result is asked for.

    A `kept` model, with its name, is a last row. The test recipes are then ones that it has not seen, if there are any.
    """
    rows, protocols = _chosen("row", rows, ROWS), _chosen("protocol", protocols, PROTOCOLS)
    progress("Reading the flows", 0)
    flows, seen = corpus(workspace, recipe_ids), set(kept[1].seen.tolist() if kept else ())
    digests = stored_digests(workspace, flows.flows) if kept else {}
    unseen = {recipe for recipe, digest in digests.items() if digest not in seen and flows.flows[recipe].foods}
    if (count := sum(bool(flow.foods) for flow in flows.flows.values())) < FEWEST_RECIPES:
        raise ModelError(
            f"Evaluation needs at least {FEWEST_RECIPES} recipes, and the {'selection' if recipe_ids else 'store'} has "
            f"{count}. Add some with `cookgraph ingest PATH`."
        )
    try:
        experiment = Experiment(flows, progress=progress, unseen=unseen, **options)
    except LearningError as error:
        raise InputError(str(error)) from error

    def results() -> Iterator[EvaluationResult]:
        try:
            yield from (experiment.run(row, each) for each in (["inductive"] if kept else protocols) for row in rows)
        except LearningError as error:
            raise ModelError(str(error)) from error
        if kept:
            name, vectors = kept[0], kept[1].flow
            ranker = by_place(vectors, experiment.candidates, flows.foods)
            record = TrainingRecord(parameters=vectors.arrays["table"].size)
            yield experiment.measure(name, "inductive" if unseen else "seen", ranker, record)

    return results()


def _chosen(kind: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    """The names, in the order of the table."""
    asked = {names} if isinstance(names, str) else set(names)
    for name in sorted(asked - {"all", *known}):
        raise NotFoundError.among(kind, name, known, f"Choose from: {', '.join(known)}.")
    return [name for name in known if name in asked or "all" in asked]
