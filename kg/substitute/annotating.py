"""`annotate`: ranking for every ingredient of many recipes, on all cores. This process reads and writes."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

from pyoxigraph import NamedNode

from kg.batches import batched
from kg.diets import Avoid
from kg.foods.food import Food
from kg.store.flow_reader import StoredFlow
from kg.store.iris import node_iri
from kg.store.writer import Writer
from kg.substitute.annotations import Annotations, Run, write
from kg.substitute.answers import AnnotateReport
from kg.substitute.feedback import Opinion, feedback_state, opinions
from kg.substitute.model import model_in_use
from kg.substitute.ranking import Asking, Ranker
from kg.workers import Kit, local_pool, unpacked
from kg.workspace import Workspace

BATCH = 200
BATCHES_A_TRANSACTION = 20
"""Fewer, larger writes cost less. This is about a minute of work to lose in a crash."""


@dataclass(frozen=True)
class _Job:
    """What another process needs, to rank as this one would. No model is published while the writer's lock is held."""

    kit: Kit
    store_folder: Path
    avoid: Avoid
    top: int
    method: str
    run: NamedNode


@dataclass(frozen=True)
class _Batch:
    """Recipes, with the feedback on replacing their foods."""

    flows: list[StoredFlow]
    feedback: dict[Food, list[Opinion]]


def annotate(writer: Writer, asking: Asking, recipe_ids: Sequence[str], workers: int | None) -> AnnotateReport:
    """Write the substitutes for every ingredient of some recipes, but for those that the same run has done."""
    workspace = writer.workspace
    run = Run.of(asking, workspace, "annotate")
    finished = {ingredient.rsplit("/", 2)[1] for (ingredient,) in workspace.select("annotated-by", run=run.iri)}
    waiting = [recipe_id for recipe_id in recipe_ids if recipe_id not in finished]
    has_earlier = bool(list(workspace.select("any-annotation")))
    ingredients = written = 0
    with closing(_ranked(writer, asking, run, waiting, workers)) as ranked:
        for parts in batched(ranked, BATCHES_A_TRANSACTION):
            write(writer, run, parts, may_replace=has_earlier)
            ingredients += sum(len(part.targets) for part in parts)
            written += sum(part.count for part in parts)
    return AnnotateReport(
        recipes=len(waiting),
        ingredients=ingredients,
        annotations=written,
        up_to_date=len(recipe_ids) - len(waiting),
        model=asking.ranker.model.id,
    )


def _ranked(
    writer: Writer, asking: Asking, run: Run, recipe_ids: Sequence[str], workers: int | None
) -> Generator[Annotations, None, None]:
    workspace = writer.workspace
    groups = batched(workspace.flows(recipe_ids), BATCH)

    def report(batches_done: int) -> None:
        writer.progress("Annotating recipes", min(batches_done * BATCH, len(recipe_ids)), len(recipe_ids))

    report(0)
    if workers == 1 or len(recipe_ids) <= 2 * BATCH:
        for done, flows in enumerate(groups, 1):
            yield _annotations(asking, run.iri, flows)
            report(done)
        return
    job = _Job(Kit.of(workspace), workspace.folder, asking.ranker.avoid, asking.top, asking.method, run.iri)
    with local_pool(workers) as pool:
        for done, (_, found) in enumerate(pool.map(partial(_work, job), _with_feedback(workspace, groups)), 1):
            yield found
            report(done)


def _with_feedback(workspace: Workspace, groups: Iterator[list[StoredFlow]]) -> Iterator[_Batch]:
    feedback: Callable[[Food], list[Opinion]] = cache(partial(opinions, workspace))
    has_any = bool(feedback_state(workspace))
    for flows in groups:
        foods = {each.food for stored in flows for each in stored.flow.ingredients} if has_any else ()
        yield _Batch(flows, {food: feedback(food) for food in foods})


def _annotations(asking: Asking, run: NamedNode, flows: Sequence[StoredFlow]) -> Annotations:
    annotations = Annotations()
    for stored in flows:
        for options, overrides in asking.options(stored.flow, stored.flow.ingredients, stored.identity.id):
            annotations.add(node_iri(stored.iri, overrides.ingredient.id), options, run)
    return annotations


def _work(job: _Job, batch: _Batch) -> Annotations:
    asking = Asking(_ranker(job), lambda food: batch.feedback.get(food, ()), job.top, job.method)
    return _annotations(asking, job.run, batch.flows)


@lru_cache(maxsize=1)
def _ranker(job: _Job) -> Ranker:
    return Ranker(model_in_use(job.store_folder), unpacked(job.kit), job.avoid)
