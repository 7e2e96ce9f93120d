"""Parses recipes into N-Quads shards. Workers write the files, so this process does little but deduplicate."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeVar, cast

from filelock import FileLock, Timeout
from pyoxigraph import NamedNode, RdfFormat, Triple, parse

from kg.core.batches import batched
from kg.core.errors import CookgraphError, InputError
from kg.core.food import Food
from kg.core.progress import Progress
from kg.ingest.intake import IngestReport, Intake, Item
from kg.ingest.line_blocks import LineBlock
from kg.ingest.shards import KNOWLEDGE, foods_in, open_shard, read_header, shards_in, write_shard
from kg.store import graphs
from kg.store.change import Change, as_nquads, nquads_of
from kg.store.file_paths import holder_of
from kg.store.iris import recipe_iri
from kg.vocabulary import CG, FOOD, OWL
from kg.workspace.reader import WorkspaceReader
from kg.workspace.refresh import foodon_triples, ontology_triples
from kg.workspace.source_files import SourceFiles
from kg.workspace.statements import Submission, recipes_as_nquads, state_recipes
from kg.workspace.versions import versions
from kg.workspace.workers import KnowledgeSnapshot, WorkerPool, worker_pool
from kg.workspace.writer import describe_food

RECIPES_A_SHARD = 500
_FOODS_A_SHARD = 2000
_LOCK = ".lock"

_Input = TypeVar("_Input")


@dataclass(frozen=True, kw_only=True)
class ShardReport:
    """What `write_shards` made."""

    folder: str
    recipes: int
    files: tuple[str, ...]
    reused: int
    """The files that an earlier run had already written."""
    inputs: IngestReport


def write_shards(
    workspace: WorkspaceReader,
    items: Iterable[Item | LineBlock],
    folder: Path,
    *,
    source: str | None,
    compress: bool,
    workers: int | None,
    dask: str | None,
    progress: Progress,
) -> ShardReport:
    """Make `folder` hold the shards of some items, with a workspace's knowledge and base IRI. Its store is not used."""
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK, timeout=0), worker_pool(workers, dask) as pool:
            report = _ShardRun(workspace, folder, ".nq.gz" if compress else ".nq", pool, progress).run(items, source)
    except Timeout:
        raise InputError(f"Another process is writing shards to {folder}.") from None
    (folder / _LOCK).unlink(missing_ok=True)
    return report


class _ShardRun:
    """One run. A file that exists is whole, and its name says what it holds, so it is not made again."""

    def __init__(
        self, workspace: WorkspaceReader, folder: Path, suffix: str, pool: WorkerPool, progress: Progress
    ) -> None:
        self._workspace, self._pool, self._progress = workspace, pool, progress
        self._folder, self._suffix = folder, suffix
        self._versions = versions(workspace.base, workspace.knowledge)
        self._snapshot = KnowledgeSnapshot.of(workspace)
        self._recipes: list[Path] = []
        self._done = self._reused = 0
        self._sources, self._stamps = SourceFiles(workspace), dict[str, str]()

    def run(self, items: Iterable[Item | LineBlock], source: str | None) -> ShardReport:
        for path in shards_in(self._folder):
            if path.name.startswith(f"{KNOWLEDGE}."):
                path.unlink()
        intake = Intake(self._workspace, source, self._show_progress, to_store=False)
        jobs = self._recipe_jobs(intake.to_write(self._read(items, source)))
        for batch in self._write(partial(_write_recipes, self._snapshot, self._versions.base), jobs):
            self._done += len(batch)
            self._show_progress()
        inputs = intake.report()
        self._drop_superseded({each.id for each in inputs.replacements})
        foods = self._write_foods()
        files = [*self._recipes, *foods]
        for path in (*(set(shards_in(self._folder)) - set(files)), *self._folder.glob(".*.nq*.draft")):
            path.unlink()
        files.append(self._write_knowledge(inputs.added, foods))
        names = tuple(sorted(path.name for path in files))
        return ShardReport(
            folder=str(self._folder), recipes=inputs.added, files=names, reused=self._reused, inputs=inputs
        )

    def _read(self, items: Iterable[Item | LineBlock], source: str | None) -> Iterator[Item]:
        """Yield the items in order, with what the workers read in each block."""
        for are_blocks, run in groupby(items, lambda item: isinstance(item, LineBlock)):
            if are_blocks:
                for _, found in self._pool.map(partial(LineBlock.read, source=source), cast(Iterable[LineBlock], run)):
                    yield from found
            else:
                yield from cast(Iterable[Item], run)

    def _recipe_jobs(self, submissions: Iterable[Submission]) -> Iterator[tuple[Path, list[Submission]]]:
        for batch in batched(submissions, RECIPES_A_SHARD):
            files = {each.recipe.file or "" for each in batch} - self._stamps.keys()
            self._stamps |= {file: self._sources.stamp(file) for file in files if holder_of(file)}
            latest = list({each.identity.id: each for each in batch}.values())
            inputs = [(each.identity, each.recipe.file, each.given and each.item) for each in latest]
            self._recipes.append(self._path("recipes", inputs))
            yield self._recipes[-1], latest

    def _write(
        self, work: Callable[[tuple[Path, list[_Input]]], None], jobs: Iterable[tuple[Path, list[_Input]]]
    ) -> Iterator[list[_Input]]:
        """Have the workers write each file that is missing, and yield its inputs when it is there."""

        def missing() -> Iterator[tuple[Path, list[_Input]]]:
            for path, inputs in jobs:
                if path.exists():
                    self._reused += 1
                else:
                    yield path, inputs

        for (path, inputs), _ in self._pool.map(work, missing()):
            if not path.exists():
                raise CookgraphError(
                    f"A worker wrote {path}, but it is not here. Name a folder that all workers share."
                )
            yield inputs

    def _drop_superseded(self, replaced: set[str]) -> None:
        """Take out of earlier shards the recipes that came again, edited, later in the input."""
        met: set[str] = set()
        for index, path in reversed(list(enumerate(self._recipes))) if replaced else ():
            here = replaced.intersection(read_header(path)["recipes"])
            if superseded := here & met:
                self._recipes[index] = self._path("recipes", path.name, sorted(superseded))
                _copy_without(path, self._recipes[index], self._versions.base, superseded)
            met |= here

    def _write_foods(self) -> list[Path]:
        knowledge = self._workspace.knowledge
        foods = {food.key: food for food in foods_in(self._recipes)}
        for key in knowledge.corrections.keys() - foods.keys():
            foods[key] = knowledge.foods.by_key(key) or Food(key, key.replace("_", " "))
        jobs = [(self._path("foods", batch), batch) for batch in batched(sorted(foods.values()), _FOODS_A_SHARD)]
        self._progress("Describing foods", 0)
        for _ in self._write(partial(_write_foods, self._snapshot), jobs):
            pass
        return [path for path, _ in jobs]

    def _write_knowledge(self, count: int, foods: Sequence[Path]) -> Path:
        knowledge = self._workspace.knowledge
        change = (
            Change().add(graphs.ONTOLOGY, ontology_triples(knowledge)).add(graphs.FOODON, foodon_triples(knowledge))
        )
        for key, iri in knowledge.corrections.items():
            change.add(graphs.USER, [Triple(FOOD[key], CG.correctedLink, NamedNode(iri) if iri else OWL.Nothing)])
        # Links between recipes need a store, so with any, a refresh is left due.
        due = "+unlinked" * any(read_header(path)["links"] for path in self._recipes)
        change.add(graphs.ABOUT, replace(self._versions, knowledge=self._versions.knowledge + due).triples())
        for file, stamp in self._stamps.items():
            self._sources.record(change, file, stamp)
        path = self._folder / f"{KNOWLEDGE}{self._suffix}"
        header = {
            "count": count,
            "versions": asdict(self._versions),
            "recipes": [each.name for each in self._recipes],
            "foods": [each.name for each in foods],
        }
        write_shard(path, header, as_nquads({graph: sorted(statements) for graph, statements in change.added.items()}))
        return path

    def _path(self, kind: str, *inputs: object) -> Path:
        digest = hashlib.sha256(repr((self._versions, inputs)).encode()).hexdigest()[:16]
        return self._folder / f"{kind}-{digest}{self._suffix}"

    def _show_progress(self) -> None:
        self._progress("Writing shards", self._done)


def _write_recipes(snapshot: KnowledgeSnapshot, base: str, job: tuple[Path, Sequence[Submission]]) -> None:
    path, batch = job
    recipes = state_recipes(snapshot.load(), base, batch)
    header = {
        "recipes": [each.identity.id for each in batch],
        "foods": {food.key: food.name for food in sorted({food for each in recipes for food in each.foods})},
        "links": any(each.recipe.sub_recipes for each in batch),
    }
    write_shard(path, header, recipes_as_nquads(recipes))


def _write_foods(snapshot: KnowledgeSnapshot, job: tuple[Path, Sequence[Food]]) -> None:
    path, foods = job
    triples = (triple for food in foods for triple in describe_food(food, snapshot.load()))
    write_shard(path, {}, as_nquads(Change().add(graphs.FOODS, triples).added))


def _copy_without(source: Path, target: Path, base: str, recipe_ids: set[str]) -> None:
    header, kept, named = read_header(source), [], set()
    recipes = {recipe_iri(base, name).value for name in recipe_ids}
    with open_shard(source) as file:
        for quad in parse(file, RdfFormat.N_QUADS):
            subject = getattr(quad.subject, "value", "")
            if subject not in recipes and subject.rpartition("/")[0] not in recipes:
                kept.append(quad)
                named.add(quad.object)
    header["recipes"] = [name for name in header["recipes"] if name not in recipe_ids]
    header["foods"] = {key: name for key, name in header["foods"].items() if FOOD[key] in named}
    write_shard(
        target, header, nquads_of(each for each in kept if each.predicate != CG.hasDiet or each.subject in named)
    )
