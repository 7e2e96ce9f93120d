"""Parses recipes into N-Quads shards. Workers read and write the files, so this process mostly deduplicates."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple, cast

from filelock import FileLock, Timeout
from pyoxigraph import NamedNode, RdfFormat, Triple, parse

from kg.core import CookgraphError, Food, InputError, Progress, Skipped, batched
from kg.ingest.pipeline import IngestReport, Intake, Item, submission_of
from kg.ingest.shards import KNOWLEDGE, foods_in, read_header, read_shard, shards_in, write_shard
from kg.readers import formats, records
from kg.readers.document import Document
from kg.readers.sources import DAMAGE, opened, reason, uncompressed
from kg.store import graphs
from kg.store.about import StoreMetadata
from kg.store.file_paths import holder_of
from kg.store.interface import Change, as_nquads, nquads_of
from kg.vocabulary import CG, FOOD, OWL
from kg.workspace.reader import WorkspaceReader
from kg.workspace.refresh import foodon_triples, ontology_triples
from kg.workspace.source_files import SourceFiles
from kg.workspace.statements import Submission, recipes_as_nquads, state_recipes
from kg.workspace.workers import KnowledgeSnapshot, WorkerPool, worker_pool
from kg.workspace.writer import describe_food

RECIPES_A_SHARD = 500
_FOODS_A_SHARD = 2000
_BYTES_A_BLOCK = 500_000


@dataclass(frozen=True, slots=True)
class LineBlock:
    """Some whole lines of a JSON Lines file. Workers read them, since reading is most of what a coordinator does."""

    file: str
    folder: Path
    lines_before: int
    content: bytes

    def read(self, source: str | None) -> list[Item]:
        """Read and identify its recipes. A bad record is named by its line in the whole file."""
        document = Document(io.BytesIO(self.content), self.file, Path(self.file).name, base=self.folder)
        return [
            replace(item, line=self.lines_before + (item.line or 1))
            if isinstance(item, Skipped)
            else submission_of(item, source)
            for item in records.read_lines(document)
        ]


def is_json_lines(source: str | os.PathLike[str]) -> bool:
    """Tell whether a source is a local file that is JSON Lines by its name and by its content."""
    if not os.path.isfile(source):  # noqa: PTH113 - a long title
        return False
    with suppress(InputError, *DAMAGE), opened(os.fspath(source)) as packed:
        document = uncompressed(packed)
        is_named = formats.SUFFIXES.get(document.suffix) == "jsonl"
        return is_named and not formats.is_binary(document) and formats.detect(document) == "jsonl"
    return False


def line_blocks(file: str) -> Iterator[LineBlock | Skipped]:
    """Yield the blocks of a file, and last a `Skipped` if it is damaged or cut short."""
    folder, lines, size, before, damage = Path(file).parent.absolute(), list[bytes](), 0, 0, None
    try:
        with opened(file) as packed:
            # The bytes pass through as they are, for the worker to decode.
            for line in uncompressed(packed).lines(lambda raw: raw.decode(errors="surrogateescape")):
                lines.append(line.removesuffix("\n").encode(errors="surrogateescape") + b"\n")
                size += len(line)
                if size >= _BYTES_A_BLOCK:
                    yield LineBlock(file, folder, before, b"".join(lines))
                    lines, size, before = [], 0, before + len(lines)
    except (InputError, *DAMAGE) as error:
        damage = Skipped(file, reason(error))
    if lines:
        yield LineBlock(file, folder, before, b"".join(lines))
    if damage:
        yield damage


@dataclass(frozen=True)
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
        with FileLock(folder / ".lock", timeout=0), worker_pool(workers, dask) as pool:
            report = _ShardRun(workspace, folder, ".nq.gz" if compress else ".nq", pool).run(items, source, progress)
    except Timeout:
        raise InputError(f"Another process is writing shards to {folder}.") from None
    (folder / ".lock").unlink(missing_ok=True)
    return report


class _Job(NamedTuple):
    """A shard to write, of recipes or of foods."""

    path: Path
    recipes: Sequence[Submission] = ()
    foods: Sequence[Food] = ()


class _ShardRun:
    """One run. A file that exists is whole, and its name says what it holds, so it is not made again."""

    def __init__(self, workspace: WorkspaceReader, folder: Path, suffix: str, pool: WorkerPool) -> None:
        self._workspace, self._folder, self._suffix, self._pool = workspace, folder, suffix, pool
        self._versions = StoreMetadata.of(workspace.base, workspace.knowledge)
        self._sources, self._stamps = SourceFiles(workspace), dict[str, str]()
        self._done = self._reused = 0

    def run(self, items: Iterable[Item | LineBlock], source: str | None, progress: Progress) -> ShardReport:
        for path in shards_in(self._folder, KNOWLEDGE):
            path.unlink()
        intake = Intake(self._workspace, source, lambda: progress("Writing shards", self._done), to_store=False)
        recipes = self._write(self._recipe_jobs(intake.to_write(self._read(items, source))), progress)
        inputs = intake.report()
        self._drop_superseded(recipes, {each.id for each in inputs.replacements})
        foods = self._write(self._food_jobs(recipes), progress)
        for path in {*shards_in(self._folder), *self._folder.glob(".*.nq*.draft")} - {*recipes, *foods}:
            path.unlink()
        files = sorted(path.name for path in (*recipes, *foods, self._write_knowledge(inputs.added, recipes, foods)))
        return ShardReport(str(self._folder), inputs.added, tuple(files), self._reused, inputs)

    def _read(self, items: Iterable[Item | LineBlock], source: str | None) -> Iterator[Item]:
        """Yield the items in order, with what the workers read in each block."""
        for are_blocks, run in groupby(items, lambda item: isinstance(item, LineBlock)):
            if are_blocks:
                for _, found in self._pool.map(partial(LineBlock.read, source=source), cast(Iterable[LineBlock], run)):
                    yield from found
            else:
                yield from cast(Iterable[Item], run)

    def _recipe_jobs(self, submissions: Iterable[Submission]) -> Iterator[_Job]:
        for batch in batched(submissions, RECIPES_A_SHARD):
            files = {each.recipe.file or "" for each in batch} - self._stamps.keys()
            self._stamps |= {file: self._sources.stamp(file) for file in files if holder_of(file)}
            latest = list({each.identity.id: each for each in batch}.values())
            inputs = [(each.identity, each.recipe.file, each.given and each.item) for each in latest]
            yield _Job(self._path("recipes", inputs), recipes=latest)

    def _food_jobs(self, recipes: list[Path]) -> Iterator[_Job]:
        knowledge = self._workspace.knowledge
        foods = {key: knowledge.foods.by_key(key) or Food(key, key.replace("_", " ")) for key in knowledge.corrections}
        foods |= {food.key: food for food in foods_in(recipes)}
        for batch in batched(sorted(foods.values()), _FOODS_A_SHARD):
            yield _Job(self._path("foods", batch), foods=batch)

    def _write(self, jobs: Iterable[_Job], progress: Progress) -> list[Path]:
        """Have the workers write each file that is missing, and return all of them."""
        paths = []

        def is_missing(job: _Job) -> bool:
            paths.append(job.path)
            self._reused += job.path.exists()
            return not job.path.exists()

        work = partial(_write_in_worker, KnowledgeSnapshot.of(self._workspace), self._versions.base)
        for job, _ in self._pool.map(work, filter(is_missing, jobs)):
            if not job.path.exists():
                raise CookgraphError(f"A worker wrote {job.path}, but it is not here. Name a folder that all share.")
            self._done += len(job.recipes)
            progress("Writing shards", self._done)
        return paths

    def _drop_superseded(self, paths: list[Path], replaced: set[str]) -> None:
        """Take out of earlier shards the recipes that came again, edited, later in the input."""
        met: set[str] = set()
        for index, path in reversed(list(enumerate(paths))) if replaced else ():
            here = replaced.intersection(read_header(path)["recipes"])
            if superseded := here & met:
                paths[index] = self._path("recipes", path.name, sorted(superseded))
                _copy_without(path, paths[index], self._versions.base, superseded)
            met |= here

    def _write_knowledge(self, count: int, recipes: list[Path], foods: list[Path]) -> Path:
        knowledge, path = self._workspace.knowledge, self._folder / f"{KNOWLEDGE}{self._suffix}"
        change = Change().add(graphs.ONTOLOGY, ontology_triples(knowledge))
        change.add(graphs.FOODON, foodon_triples(knowledge))
        for key, iri in knowledge.corrections.items():
            change.add(graphs.USER, [Triple(FOOD[key], CG.correctedLink, NamedNode(iri) if iri else OWL.Nothing)])
        # Links between recipes need a store, so with any, a refresh is left due.
        due = "+unlinked" * any(read_header(each)["links"] for each in recipes)
        change.add(graphs.ABOUT, replace(self._versions, knowledge=self._versions.knowledge + due).triples())
        for file, stamp in self._stamps.items():
            self._sources.record(change, file, stamp)
        names = {"recipes": [each.name for each in recipes], "foods": [each.name for each in foods]}
        names["files"] = sorted(self._stamps)
        statements = as_nquads({graph: sorted(statements) for graph, statements in change.added.items()})
        write_shard(path, {"count": count, "versions": asdict(self._versions), **names}, statements)
        return path

    def _path(self, kind: str, *inputs: object) -> Path:
        digest = hashlib.sha256(repr((self._versions, inputs)).encode()).hexdigest()[:16]
        return self._folder / f"{kind}-{digest}{self._suffix}"


def _write_in_worker(snapshot: KnowledgeSnapshot, base: str, job: _Job) -> None:
    knowledge = snapshot.load()
    recipes = state_recipes(knowledge, base, job.recipes)
    foods = Change().add(graphs.FOODS, (triple for food in job.foods for triple in describe_food(food, knowledge)))
    header = {
        "recipes": [each.identity.id for each in job.recipes],
        "foods": {food.key: food.name for food in sorted({food for each in recipes for food in each.foods})},
        "links": any(each.recipe.sub_recipes for each in job.recipes),
    }
    write_shard(job.path, header, chain(recipes_as_nquads(recipes), as_nquads(foods.added)))


def _copy_without(source: Path, target: Path, base: str, recipe_ids: set[str]) -> None:
    header, owned = read_header(source), tuple(f"<{base}recipe/{name}{end}" for name in recipe_ids for end in "/>")
    kept = [quad for quad in parse(read_shard(source), RdfFormat.N_QUADS) if not str(quad.subject).startswith(owned)]
    named = {quad.object for quad in kept}
    header["recipes"] = [name for name in header["recipes"] if name not in recipe_ids]
    header["foods"] = {key: name for key, name in header["foods"].items() if FOOD[key] in named}
    used = (quad for quad in kept if quad.predicate != CG.hasDiet or quad.subject in named)
    write_shard(target, header, nquads_of(used))
