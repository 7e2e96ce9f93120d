"""RDF into the store: cookgraph's own exports, and users' statements to join with them.

The file is first sorted into a scratch store, so a syntax error anywhere in it changes nothing.
"""

import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pyoxigraph
from pyoxigraph import NamedNode, Quad, RdfFormat, Triple

from kg.core.batches import batched
from kg.core.errors import InputError, StoreError
from kg.core.progress import silent
from kg.core.recipe import Skipped
from kg.flow.validate import faults
from kg.ingest.pipeline import Ingest, IngestReport
from kg.linked.rdf_files import rdf_syntax, read_rdf
from kg.store import graphs
from kg.store.about import About
from kg.store.change import Change
from kg.store.embedded import EmbeddedStore
from kg.store.flow_reader import StoredFlow, read_flows, read_foods
from kg.store.interface import Store
from kg.store.settings import refuse_newer
from kg.store.sparql import select, solutions
from kg.vocabulary import ACTION, CG, DEFAULT_BASE, FOOD, OBO, OWL, PREFIXES, PROV, RDF, RDFS, ROOT, SCHEMA, SKOS
from kg.workspace.writer import Writer

_RECIPE_NODE = re.compile(r"recipe/[a-z0-9-]+-[0-9a-f]{8}(?:-[0-9]+)?(?:/[ieahs][0-9]+)?")
_ANNOTATION = re.compile(r"recipe/[^/]+/i[0-9]+/substitute/[0-9]+|ranking/[0-9a-f]+")
_RECIPE_TERMS = "name identifier url description author recipeYield image keywords recipeIngredient recipeInstructions"
_RECIPE_PREDICATES = {
    RDF.type,
    PROV.wasDerivedFrom,
    SCHEMA.position,
    SCHEMA.text,
    *(SCHEMA[name] for name in _RECIPE_TERMS.split()),
}
_KNOWLEDGE_PREFIXES = tuple(namespace.iri for namespace in (CG, RDF, RDFS, OWL, SKOS))

Source = TypeVar("Source")

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True)
class RdfFile:
    """A file of RDF."""

    path: Path
    syntax: RdfFormat

    @cached_property
    def base(self) -> str | None:
        """The base IRI of the store that it was exported from; None if it is other RDF."""
        with suppress(InputError):  # Loading it reports the fault.
            for quad in read_rdf(self.path, self.syntax, DEFAULT_BASE):
                if quad.predicate == CG.formatVersion:
                    return _iri(quad.subject).value
        return None


def split_rdf(sources: Iterable[Source], input_format: str | None) -> tuple[list[RdfFile], list[Source]]:
    """The sources that are RDF files, and the others."""
    files, others = [], []
    for source in sources:
        path = Path(source) if isinstance(source, str | os.PathLike) and os.path.isfile(source) else None  # noqa: PTH113
        if path and (syntax := rdf_syntax(path, input_format)):
            files.append(RdfFile(path, syntax))
        else:
            others.append(source)
    return files, others


def load_rdf(writer: Writer, file: RdfFile) -> IngestReport:
    """Load a file. What another store exported moves to this store's base IRI."""
    base, folder = writer.workspace.base, writer.workspace.folder / ".loading"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        writer.progress(f"Reading {file.path.name}", 0)
        quads = _sorted_into_graphs(read_rdf(file.path, file.syntax, base), file.base, base)
        pyoxigraph.serialize(quads, folder / "sorted.nq", RdfFormat.N_QUADS)
        scratch = EmbeddedStore(folder)
        with scratch.writing(silent):
            scratch.replace_all(folder / "sorted.nq")
            return _copy(scratch, writer, file.path)
    except InputError as error:
        skipped = Skipped(str(file.path), str(error))
        _log.warning("Skipped %s", skipped)
        return IngestReport(skipped=(skipped,))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy(scratch: Store, writer: Writer, path: Path) -> IngestReport:
    theirs = About.read(scratch)
    refuse_newer(f"The export {path}", theirs.format if theirs else 0)
    report = Ingest(writer, None).run(_flows(scratch, path), workers=1, dask=None)
    statements = _copy_graph(scratch, writer, graphs.USER)
    writer.refresh()  # Link corrections may have come in.
    ours = About.read(writer.workspace.store)
    if next(scratch.triples(graphs.ANNOTATIONS), None):
        if theirs and ours and theirs.knowledge == ours.knowledge and not report.duplicates and not report.skipped:
            statements += _copy_graph(scratch, writer, graphs.ANNOTATIONS)
        else:
            _log.warning(
                "The saved substitutes in %s were left out: they came from other recipes or other knowledge. "
                "`cookgraph annotate` writes them anew.",
                path,
            )
    return replace(report, statements=statements)


def _flows(scratch: Store, path: Path) -> Iterator[StoredFlow | Skipped]:
    for iri in sorted(iri for (iri,) in select(scratch, "recipe-iris")):
        try:
            [stored] = read_flows(scratch, [NamedNode(iri)])
            problem = "; ".join(faults(stored.flow))
        except StoreError as error:
            problem = str(error)
        yield Skipped(str(path), f"{iri}: {problem}") if problem else stored


def _copy_graph(scratch: Store, writer: Writer, graph: NamedNode) -> int:
    """Copy what the store does not state yet, in any graph. The user's graph goes in as one transaction."""
    change, count = Change(), 0
    for batch in batched(scratch.triples(graph), 5000):
        rows = solutions(
            writer.workspace.store, "statements-about", subjects={_iri(triple.subject) for triple in batch}
        )
        new = set(batch) - {Quad(*row).triple for row in rows}
        named = {
            _iri(triple.object).value
            for triple in new
            if triple.predicate.value.startswith(ROOT) or graph != graphs.USER
        }
        change.add(graph, new, read_foods(scratch, (iri for iri in named if iri in FOOD)).values())
        count += len(batch)
        if graph != graphs.USER:
            writer.commit(change)
            change = Change()
    writer.commit(change)
    return count


def _iri(term: object) -> NamedNode:
    return term if isinstance(term, NamedNode) else OWL.Nothing


def _sorted_into_graphs(quads: Iterable[Quad], source_base: str | None, base: str) -> Iterator[Quad]:
    def moved(term: object) -> object:
        if source_base and source_base != base and isinstance(term, NamedNode) and term.value.startswith(source_base):
            return NamedNode(base + term.value.removeprefix(source_base))
        return term

    for quad in quads:
        if source_base is None:
            graph = graphs.USER
        else:
            graph = _iri(quad.graph_name) if quad.graph_name in graphs.ALL else _graph_of(quad.triple, source_base)
        yield Quad(moved(quad.subject), quad.predicate, moved(quad.object), graph)  # type: ignore[arg-type]


def _graph_of(triple: Triple, base: str) -> NamedNode:
    """Where a statement belongs that was exported in a format with no graph names."""
    subject, predicate = _iri(triple.subject).value, triple.predicate
    if subject.startswith(base):
        local = subject.removeprefix(base)
        if _RECIPE_NODE.fullmatch(local):
            ours = predicate in _RECIPE_PREDICATES or predicate.value in CG or predicate.value in ACTION
            return graphs.RECIPES if ours else graphs.USER
        if _ANNOTATION.fullmatch(local):
            return graphs.ANNOTATIONS
        return graphs.ABOUT if not local or local.startswith("model/") else graphs.USER
    in_knowledge = subject.startswith((ROOT, OBO.iri, *(PREFIXES[name] for name in ("schema", "void", "oa", "prov"))))
    derived = in_knowledge and predicate.value.startswith(_KNOWLEDGE_PREFIXES) and predicate != CG.correctedLink
    return graphs.ONTOLOGY if derived or subject == CG.iri.removesuffix("#") else graphs.USER
