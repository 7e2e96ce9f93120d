"""Loads RDF into the store: cookgraph's own exports and shards, and users' statements to join with them.

A file is first sorted into a scratch store, so a syntax error anywhere in it changes nothing.
"""

import os
import re
import shutil
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, parse

from kg.core import Food, InputError, Skipped, StoreError, batched, log, silent
from kg.ingest.pipeline import IngestReport, Item, ingest
from kg.ingest.shards import ShardSet, foods_in, is_shard, read_header, read_shard, shards_in
from kg.linked import rdf_files
from kg.linked.rdf_files import iri_of, rdf_syntax, read_rdf, sorted_into_graphs
from kg.store import graphs, settings
from kg.store.about import StoreMetadata
from kg.store.embedded import EmbeddedStore
from kg.store.file_paths import remember_folders
from kg.store.flow_reader import read_foods
from kg.store.flow_writer import flow_to_rdf
from kg.store.identity import last_part
from kg.store.interface import Change, Store, nquads_of
from kg.store.sparql import select
from kg.vocabulary import CG, COLUMN, DEFAULT_BASE, FOOD, INHERITED, ROOT
from kg.workspace import loaded_sources
from kg.workspace.household import saved_names
from kg.workspace.loaded_sources import Claims, SourceKey, stated_about
from kg.workspace.migrations import upgrade
from kg.workspace.reader import WorkspaceReader
from kg.workspace.refresh import refresh
from kg.workspace.saved_substitutes import carry_over, flag_avoided, flag_stale
from kg.workspace.writer import Writer

_SAVED = re.compile(r"(.*/recipe/[^/]+)/(?:i[0-9]+/substitute|saved|similar)/")

Source = TypeVar("Source")


@dataclass(frozen=True)
class RdfSource:
    """A file of RDF, or a set of shards."""

    path: Path
    syntax: RdfFormat
    shards: ShardSet | None = None

    @cached_property
    def base(self) -> str | None:
        """The base IRI of the store that it was exported from; None if it is other RDF."""
        with suppress(InputError):  # Loading it reports the fault.
            subjects = (quad.subject for quad in self.quads(DEFAULT_BASE) if quad.predicate == CG.formatVersion)
            return next(map(iri_of, subjects), None)
        return None

    def quads(self, base: str) -> Iterator[Quad]:
        for path in (self.shards.knowledge, *self.shards.recipes, *self.shards.foods) if self.shards else (self.path,):
            yield from read_rdf(path, self.syntax, base)


def split_rdf(sources: Iterable[Source], input_format: str | None) -> tuple[list[RdfSource], list[Source]]:
    """Separate the sources that are RDF from the others. Any one shard stands for its whole folder."""
    found: dict[Path, RdfSource] = {}
    others = []
    for source in sources:
        # os.path, because Path raises on a title that is too long for a file name.
        path = Path(source) if isinstance(source, str | os.PathLike) and os.path.exists(source) else None  # noqa: PTH110
        if path and (shards_in(path) if path.is_dir() else path.is_file() and is_shard(path)):
            folder = path if path.is_dir() else path.parent
            if folder not in found:
                found[folder] = RdfSource(folder, RdfFormat.N_QUADS, ShardSet.read(folder))
        elif path and path.is_file() and (syntax := rdf_syntax(path, input_format)):
            found[path] = RdfSource(path, syntax)
        else:
            others.append(source)
    return list(found.values()), others


def load_rdf(writer: Writer, sources: Sequence[RdfSource], name: str | None = None) -> IngestReport:
    """Load files and sets of shards. What comes from another store moves to this store's base IRI.

    A file's statements replace those that it made before. With a `name`, the files together replace all of that name.
    """
    report = IngestReport()
    for together in [sources] if name and sources else ([each] for each in sources):
        loader = _Loader(writer, name)
        part = sum(map(loader.load, together), IngestReport())
        report += replace(part, withdrawn=loader.write_claims(replacing=not part.skipped))
    return report


class _Loader:
    """Loads the files of one source. What they state for the user's graph is written at the end, all at once."""

    def __init__(self, writer: Writer, name: str | None) -> None:
        self._writer, self._workspace, self._store, self._name = writer, writer.workspace, writer.workspace.store, name
        self._claims, self._foods = Claims(), set[Food]()
        self._given: set[SourceKey] = set()
        """The files themselves, as against the sources that an export brings along."""

    def load(self, source: RdfSource) -> IngestReport:
        workspace, shards = self._workspace, source.shards
        self._writer.progress(f"Reading {source.path.name}", 0)
        remember_folders(workspace.folder, read_header(shards.knowledge).get("files", ()) if shards else ())
        if shards and shards.versions == workspace.metadata() and not any(workspace.select("any-recipe")):
            return self._bulk_load(shards)
        shutil.rmtree(folder := workspace.folder / ".loading", ignore_errors=True)
        folder.mkdir()
        try:
            with (scratch := EmbeddedStore(folder)).writing(silent):
                scratch.load(nquads_of(sorted_into_graphs(source.quads(workspace.base), source.base, workspace.base)))
                return self._copy(scratch, source)
        except InputError as error:
            log.warning("Skipped %s", skipped := Skipped(str(source.path), str(error)))
            return IngestReport(skipped=(skipped,))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def write_claims(self, *, replacing: bool) -> int:
        """Return how many statements went. Unless the files are `replacing` their source, its other files stay."""
        if not self._given:
            return 0
        replaced = loaded_sources.replaced_by(self._store, self._given, self._name if replacing else None)
        withdrawn = loaded_sources.restate(self._writer, self._claims, replaced, self._foods)
        refresh(self._writer)  # Link corrections may have come or gone.
        return withdrawn

    def _bulk_load(self, shards: ShardSet) -> IngestReport:
        described = {iri for iri, _ in self._workspace.select("foods-in-use")}
        try:
            foods = (FOOD[food.key] for food in foods_in(shards.recipes))
            self._writer.commit(Change().forget(graphs.FOODS, (food for food in foods if food.value in described)))
            self._writer.load(map(read_shard, (*shards.foods, *shards.recipes)), trusted=False)
            quads = parse(read_shard(shards.knowledge), RdfFormat.N_QUADS)
            self._writer.commit(Change().add(graphs.ABOUT, (q.triple for q in quads if q.graph_name == graphs.ABOUT)))
        except (SyntaxError, EOFError, zlib.error, StoreError):
            for path in (*shards.foods, *shards.recipes, shards.knowledge):  # The loader does not name the file.
                try:
                    deque(read_rdf(path, RdfFormat.N_QUADS, DEFAULT_BASE), maxlen=0)
                except InputError as error:
                    raise StoreError(f"{path} is damaged ({error}). Delete it, and run `parse` again.") from None
            raise
        return IngestReport(added=shards.count)

    def _copy(self, scratch: Store, source: RdfSource) -> IngestReport:
        theirs, ours, path = StoreMetadata.read(scratch), self._workspace.metadata(), source.path
        # Another lexicon may know foods that this one lacks, so only another parser is a reason to parse again.
        parse_again = bool(theirs and ours and theirs.parser != ours.parser)
        if theirs:
            settings.refuse_newer(f"The export {path}", theirs.format)
            for version in range(max(theirs.format, 1), settings.FORMAT):
                scratch.apply(upgrade(scratch, version))
            recipes: Iterable[Item] = rdf_files.exported_recipes(scratch, path, parse_again=parse_again)
        else:
            recipes = rdf_files.take_supplied_flows(scratch, path)
            rdf_files.refuse_contradictions(scratch, self._workspace)
        report = ingest(self._writer, recipes, self._name, workers=None if parse_again else 1)
        count = self._gather_claims(scratch, source)
        refresh(self._writer)  # Link corrections may have come in.
        if next(scratch.triples(graphs.ANNOTATIONS), None):
            _fit_annotations(scratch, self._workspace, theirs)
            for batch in batched(scratch.triples(graphs.ANNOTATIONS), 5000):
                count += self._copy_new(scratch, graphs.ANNOTATIONS, batch)
            self._writer.commit(flag_avoided(self._store, self._workspace.knowledge, saved_names(self._workspace)))
        return replace(report, statements=count)

    def _gather_claims(self, scratch: Store, source: RdfSource) -> int:
        """Take in one file's own statements, write the feedback and corrections of an export, and count them all."""
        base, key = self._workspace.base, loaded_sources.source_key(self._store, source.path, self._name)
        claims, others, ours = loaded_sources.sorted_by_source(scratch, base, source.base)
        if source.base:
            # An export repeats what other sources stated here, and must not keep that alive once they are gone.
            repeated = stated_about(self._store, others) - loaded_sources.stated_by(self._store, key.iri(base))
            others, count = _without_inherited(others) - repeated, self._copy_new(scratch, graphs.USER, ours)
        else:
            others, count = others | ours, 0
        self._given.add(key)
        self._claims |= claims | {key: others}
        stated = others.union(*claims.values())
        self._foods.update(_foods_named(scratch, stated, graphs.USER))
        return len(stated) + count

    def _copy_new(self, scratch: Store, graph: NamedNode, triples: Collection[Triple]) -> int:
        new = set(triples) - stated_about(self._store, triples)
        self._writer.commit(Change().add(graph, new, _foods_named(scratch, new, graph)))
        return len(triples)


def _without_inherited(given: set[Triple]) -> set[Triple]:
    """Leave the inherited values, with their marks, out of statements that have lost their graphs' names."""
    marks = {(each.subject, each.predicate) for each in given if each.predicate.value in INHERITED}
    marks |= {(food, COLUMN[INHERITED(mark.value)]) for food, mark in marks}
    return {each for each in given if (each.subject, each.predicate) not in marks}


def _fit_annotations(scratch: Store, workspace: WorkspaceReader, theirs: StoreMetadata | None) -> None:
    """Keep the saved substitutes of the recipes that came in under their own IRIs, flagged if they may not hold."""
    digests = set(workspace.select("recipe-digests"))
    arrived = {iri for iri, digest in select(scratch, "recipe-digests") if (iri, digest) in digests}
    owners = {iri: _SAVED.match(iri) for (iri,) in select(scratch, "graph-subjects", graph=graphs.ANNOTATIONS)}
    annotated = {match[1] for match in owners.values() if match}
    if lost := annotated - arrived:
        log.warning("The saved substitutes of %d recipes were left out: they have other IRIs here.", len(lost))
        orphans = (NamedNode(iri) for iri, match in owners.items() if match and match[1] in lost)
        scratch.apply(Change().forget(graphs.ANNOTATIONS, orphans))
    ours = workspace.metadata()
    if not (ours and theirs and (theirs.parser, theirs.knowledge) == (ours.parser, ours.knowledge)):
        # They were saved for the flows in the file, which may have been parsed again since.
        for batch in batched(map(last_part, sorted(annotated - lost)), 100):
            change = Change()
            recipes = [flow_to_rdf(each.flow, each.identity, workspace.base) for each in workspace.flows(batch)]
            carry_over(scratch, recipes, change)
            scratch.apply(change)
        scratch.apply(flag_stale(scratch, None))


def _foods_named(scratch: Store, triples: Iterable[Triple], graph: NamedNode) -> Iterable[Food]:
    """Return the foods that the store is to describe for the sake of some statements."""
    ours = (each for each in triples if each.predicate.value.startswith(ROOT) or graph != graphs.USER)
    named = {iri_of(each.subject if each.predicate.value in COLUMN else each.object) for each in ours}
    return read_foods(scratch, (iri for iri in named if iri in FOOD)).values()
