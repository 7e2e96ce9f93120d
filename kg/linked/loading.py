"""Loads RDF into the store: cookgraph's own exports and shards, and users' statements to join with them.

A file is first sorted into a scratch store, so a syntax error anywhere in it changes nothing.
"""

import logging
import os
import re
import shutil
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, parse

from kg.core.batches import batched
from kg.core.errors import InputError, StoreError
from kg.core.food import Food
from kg.core.progress import silent
from kg.core.recipe import Skipped
from kg.ingest.intake import IngestReport, Item
from kg.ingest.pipeline import Ingest
from kg.ingest.shards import ShardSet, foods_in, is_shard, open_shard, shards_in
from kg.linked.rdf_files import iri_of, rdf_syntax, read_rdf, sorted_into_graphs
from kg.linked.rdf_flows import exported_recipes, refuse_contradictions, take_supplied_flows
from kg.store import graphs
from kg.store.about import StoreMetadata
from kg.store.change import Change, nquads_of
from kg.store.embedded import EmbeddedStore
from kg.store.flow_reader import read_foods
from kg.store.flow_writer import flow_to_rdf
from kg.store.interface import Store
from kg.store.iris import last_part
from kg.store.settings import refuse_newer
from kg.store.sparql import select
from kg.vocabulary import CG, COLUMN, DEFAULT_BASE, FOOD, ROOT
from kg.workspace import loaded_sources
from kg.workspace.household import saved_names
from kg.workspace.inheritance import without_inherited
from kg.workspace.loaded_sources import Claims, SourceKey
from kg.workspace.migrations import STEPS, upgrade
from kg.workspace.refresh import refresh
from kg.workspace.saved_substitutes import carry_over, flag_avoided, flag_stale
from kg.workspace.writer import Writer

_SAVED = re.compile(r"(.*/recipe/[^/]+)/(?:i[0-9]+/substitute|saved|similar)/")

Source = TypeVar("Source")

_log = logging.getLogger("cookgraph")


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
            for quad in self.quads(DEFAULT_BASE):
                if quad.predicate == CG.formatVersion:
                    return iri_of(quad.subject)
        return None

    def quads(self, base: str) -> Iterator[Quad]:
        """Stream its statements."""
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
        loaded = _UserStatements(name)
        part = sum((_load(writer, each, loaded) for each in together), IngestReport())
        report += part + loaded.write(writer, replacing=not part.skipped)
    return report


@dataclass
class _UserStatements:
    """What some files hold for the user's graph."""

    name: str | None
    claims: Claims = field(default_factory=dict)
    given: set[SourceKey] = field(default_factory=set)
    """The files themselves, as against the sources that an export brings along."""
    foods: set[Food] = field(default_factory=set)

    def gather(self, scratch: Store, writer: Writer, source: RdfSource) -> int:
        """Take in one file's, write the feedback and corrections of an export, and count them all."""
        store, base = writer.workspace.store, writer.workspace.base
        key = loaded_sources.source_key(store, source.path, self.name)
        claims, others, ours = loaded_sources.sorted_by_source(scratch, base, source.base)
        if source.base:
            # An export repeats what other sources stated here, and must not keep that alive once they are gone.
            others = without_inherited(others) - (
                loaded_sources.stated_about(store, others) - loaded_sources.stated_by(store, key.iri(base))
            )
            _copy_new(scratch, writer, graphs.USER, [list(ours)])
        else:
            others, ours = others | ours, set()
        self.given.add(key)
        self.claims |= claims | {key: others}
        stated = others.union(*claims.values())
        self.foods.update(_foods_named(scratch, stated, graphs.USER))
        return len(stated) + len(ours)

    def write(self, writer: Writer, *, replacing: bool) -> IngestReport:
        """Store them. Unless they are `replacing` their whole source, its other files stay as they are."""
        if not self.given:
            return IngestReport()
        replaced = loaded_sources.replaced_by(writer.workspace.store, self.given, self.name if replacing else None)
        withdrawn = loaded_sources.restate(writer, self.claims, replaced, self.foods)
        refresh(writer)  # Link corrections may have come or gone.
        return IngestReport(withdrawn=withdrawn)


def _load(writer: Writer, source: RdfSource, loaded: _UserStatements) -> IngestReport:
    base, folder = writer.workspace.base, writer.workspace.folder / ".loading"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        writer.progress(f"Reading {source.path.name}", 0)
        if source.shards and _fits(source.shards, writer):
            _load_shards(writer, source.shards)
            return IngestReport(added=source.shards.count)
        scratch = EmbeddedStore(folder)
        with scratch.writing(silent):
            scratch.load(nquads_of(sorted_into_graphs(source.quads(base), source.base, base)))
            return _copy(scratch, writer, source, loaded)
    except InputError as error:
        skipped = Skipped(str(source.path), str(error))
        _log.warning("Skipped %s", skipped)
        return IngestReport(skipped=(skipped,))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _fits(shards: ShardSet, writer: Writer) -> bool:
    """Tell whether shards can be loaded as they are: the store has their base and knowledge, and no recipe yet."""
    ours = writer.workspace.metadata()
    return ours == shards.versions and not list(writer.workspace.select("any-recipe"))


def _load_shards(writer: Writer, shards: ShardSet) -> None:
    def content(path: Path) -> bytes:
        with open_shard(path) as file:
            return file.read()

    try:
        writer.load_recipes(map(content, shards.recipes), foods_in(shards.recipes), trusted=False)
        about = (
            quad for quad in parse(content(shards.knowledge), RdfFormat.N_QUADS) if quad.graph_name == graphs.ABOUT
        )
        writer.commit(Change().add(graphs.ABOUT, (quad.triple for quad in about)))
    except (SyntaxError, EOFError, zlib.error, StoreError):
        for path in (*shards.recipes, shards.knowledge):  # The loader does not say which file it was.
            try:
                deque(read_rdf(path, RdfFormat.N_QUADS, DEFAULT_BASE), maxlen=0)
            except InputError as error:
                raise StoreError(f"{path} is damaged ({error}). Delete it, and run `cookgraph parse` again.") from None
        raise


def _copy(scratch: Store, writer: Writer, source: RdfSource, loaded: _UserStatements) -> IngestReport:
    theirs, workspace, path = StoreMetadata.read(scratch), writer.workspace, source.path
    refuse_newer(f"The export {path}", theirs.format if theirs else 0)
    for version in STEPS:
        if theirs and version >= theirs.format:
            scratch.apply(upgrade(scratch, version))
    ours = workspace.metadata()
    # Another lexicon may know foods that this one lacks, so only another parser is a reason to parse again.
    parse_again = bool(theirs and ours and theirs.parser != ours.parser)
    recipes: Iterable[Item] = exported_recipes(scratch, path, parse_again=parse_again)
    if theirs is None:
        recipes = take_supplied_flows(scratch, path)
        refuse_contradictions(scratch, workspace)
    report = Ingest(writer, loaded.name).run(recipes, workers=None if parse_again else 1, dask=None)
    statements = loaded.gather(scratch, writer, source)
    refresh(writer)  # Link corrections may have come in.
    if next(scratch.triples(graphs.ANNOTATIONS), None):
        statements += _copy_annotations(scratch, writer, theirs)
    return replace(report, statements=statements)


def _copy_annotations(scratch: Store, writer: Writer, theirs: StoreMetadata | None) -> int:
    """Copy the saved substitutes of the recipes that came in under their own IRIs, flagged if they may not hold."""
    workspace = writer.workspace
    digests = set(workspace.select("recipe-digests"))
    arrived = {iri for iri, digest in select(scratch, "recipe-digests") if (iri, digest) in digests}
    owners = {iri: _SAVED.match(iri) for (iri,) in select(scratch, "graph-subjects", graph=graphs.ANNOTATIONS)}
    annotated = {match[1] for match in owners.values() if match}
    if lost := annotated - arrived:
        _log.warning(
            "The saved substitutes of %d recipes were left out: the store has them under other IRIs.", len(lost)
        )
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
    count = _copy_new(scratch, writer, graphs.ANNOTATIONS, batched(scratch.triples(graphs.ANNOTATIONS), 5000))
    writer.commit(flag_avoided(workspace.store, workspace.knowledge, saved_names(workspace)))
    return count


def _copy_new(scratch: Store, writer: Writer, graph: NamedNode, batches: Iterable[list[Triple]]) -> int:
    """Copy what the store does not state yet, in any graph, with a transaction for each batch."""
    count = 0
    for batch in batches:
        new = set(batch) - loaded_sources.stated_about(writer.workspace.store, batch)
        writer.commit(Change().add(graph, new, _foods_named(scratch, new, graph)))
        count += len(batch)
    return count


def _foods_named(scratch: Store, triples: Iterable[Triple], graph: NamedNode) -> Iterable[Food]:
    """Return the foods that the store is to describe for the sake of some statements."""
    named = {
        iri_of(each.subject if each.predicate.value in COLUMN else each.object)
        for each in triples
        if each.predicate.value.startswith(ROOT) or graph != graphs.USER
    }
    return read_foods(scratch, (iri for iri in named if iri in FOOD)).values()
