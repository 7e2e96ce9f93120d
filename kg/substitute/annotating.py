"""`annotate`: ranking for every ingredient of many recipes. Each core reads and ranks, and this process writes."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial

from kg.core.batches import batched
from kg.diets import Avoid
from kg.substitute.annotations import AnnotationBatch, RankingRun, write
from kg.substitute.answers import AnnotateReport
from kg.substitute.evidence import EvidenceFinder
from kg.substitute.feedback import feedback_state, opinions
from kg.substitute.model import model_in_use
from kg.substitute.ranking import Asking, Ranker
from kg.workspace.household import saved_names
from kg.workspace.reader import WorkspaceReader
from kg.workspace.recipe_vectors import recipe_index
from kg.workspace.saved_substitutes import avoid_warner
from kg.workspace.workers import local_pool
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer

BATCH = 200
BATCHES_A_TRANSACTION = 20
"""Fewer, larger writes cost less. This is about a minute of work to lose in a crash."""


@dataclass(frozen=True)
class _WorkerTask:
    """The settings with which a worker ranks as this process would. The writer's lock keeps all else as it is."""

    location: str
    avoid: Avoid
    top: int
    method: str
    run: RankingRun


def annotate(writer: Writer, asking: Asking, recipe_ids: Sequence[str], workers: int | None) -> AnnotateReport:
    """Write the substitutes for every ingredient of some recipes, except those that have current ones already."""
    workspace = writer.workspace
    run = RankingRun.of(asking, workspace, by_user=False)
    finished = _recipes_of(workspace.select("annotated-by", settings=run.settings))
    finished -= _recipes_of(workspace.select("annotations-stale"))
    waiting = [recipe_id for recipe_id in recipe_ids if recipe_id not in finished]
    has_earlier = bool(list(workspace.select("any-annotation")))
    ingredients = written = 0
    with closing(_ranked(writer, asking, run, waiting, workers)) as ranked:
        for parts in batched(ranked, BATCHES_A_TRANSACTION):
            write(writer, run, parts, may_replace=has_earlier)
            ingredients += sum(len(part.targets) for part in parts)
            written += sum(len(part.annotations) for part in parts)
    return AnnotateReport(
        recipes=len(waiting),
        ingredients=ingredients,
        annotations=written,
        up_to_date=len(recipe_ids) - len(waiting),
        model=asking.ranker.model.id,
    )


def _recipes_of(ingredients: Iterable[tuple[str, ...]]) -> set[str]:
    return {ingredient.rsplit("/", 2)[1] for (ingredient,) in ingredients}


def _ranked(
    writer: Writer, asking: Asking, run: RankingRun, recipe_ids: Sequence[str], workers: int | None
) -> Generator[AnnotationBatch, None, None]:
    workspace = writer.workspace
    groups = batched(recipe_ids, BATCH)

    def report(batches_done: int) -> None:
        writer.progress("Annotating recipes", min(batches_done * BATCH, len(recipe_ids)), len(recipe_ids))

    report(0)
    if workers == 1 or len(recipe_ids) <= 2 * BATCH:
        for done, group in enumerate(groups, 1):
            yield _annotations(workspace, asking, run, group)
            report(done)
        return
    workspace.store.publish()
    recipe_index(workspace, asking.ranker.model.flow, writer.progress)  # So that the workers find it in the cache.
    job = _WorkerTask(workspace.location, asking.ranker.avoid, asking.top, asking.method, run)
    with local_pool(workers) as pool:
        for done, (_, found) in enumerate(pool.map(partial(_work, job), groups), 1):
            yield found
            report(done)


def _annotations(
    workspace: WorkspaceReader, asking: Asking, run: RankingRun, recipe_ids: Sequence[str]
) -> AnnotationBatch:
    annotations, warning = AnnotationBatch(), avoid_warner(workspace.knowledge, saved_names(workspace))
    for stored in workspace.flows(recipe_ids):
        for answer in asking.answers(stored.flow, stored.flow.ingredients, stored.identity.id):
            annotations.add(stored.iri, answer, run, warning)
    return annotations


def _work(job: _WorkerTask, recipe_ids: Sequence[str]) -> AnnotationBatch:
    return _annotations(*_opened(job), job.run, recipe_ids)


@lru_cache(maxsize=1)
def _opened(job: _WorkerTask) -> tuple[Workspace, Asking]:
    """Open the store once a worker. Its first snapshot is quicker to read than one with the new annotations."""
    workspace = Workspace(job.location)
    ranker = Ranker(model_in_use(workspace.folder), workspace.knowledge, job.avoid)
    has_feedback = bool(feedback_state(workspace))
    feedback = partial(opinions, workspace) if has_feedback else lambda food: ()
    return workspace, Asking(ranker, feedback, job.top, job.method, evidence=EvidenceFinder(workspace, ranker.model))
