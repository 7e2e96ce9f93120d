"""The missing-ingredient experiment, on the flows of a store."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from embed.flow.errors import LearningError, TooFewRecipesError
from embed.flow.experiment import Experiment
from embed.flow.rows import PROTOCOLS, ROWS, EvaluationResult
from kg.core.errors import InputError, ModelError, NotFoundError
from kg.core.progress import Progress
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

ALL = "all"


def evaluate(
    workspace: Workspace,
    recipe_ids: Collection[str] | None,
    rows: Iterable[str],
    protocols: Iterable[str],
    progress: Progress,
    **options: Any,
) -> Iterator[EvaluationResult]:
    """Check the arguments and read the store now. Each row is trained when its result is asked for."""
    rows, protocols = _chosen("row", rows, ROWS), _chosen("protocol", protocols, PROTOCOLS)
    progress("Reading the flows", 0)
    try:
        experiment = Experiment(corpus(workspace, recipe_ids), progress=progress, **options)
    except TooFewRecipesError as error:
        raise ModelError(
            f"Evaluation needs at least {error.needed} recipes, and the {'selection' if recipe_ids else 'store'} has "
            f"{error.found}. Add some with `cookgraph ingest PATH`."
        ) from error
    except LearningError as error:
        raise InputError(str(error)) from error
    return (_run(experiment, row, protocol) for protocol in protocols for row in rows)


def _chosen(kind: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    """The names, in the order of the table."""
    asked = {names} if isinstance(names, str) else set(names)
    for name in sorted(asked - {ALL, *known}):
        raise NotFoundError.among(kind, name, known, f"Choose from: {', '.join(known)}.")
    return [name for name in known if name in asked or ALL in asked]


def _run(experiment: Experiment, row: str, protocol: str) -> EvaluationResult:
    try:
        return experiment.run(row, protocol)
    except LearningError as error:
        raise ModelError(str(error)) from error
