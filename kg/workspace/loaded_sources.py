"""Keeps track of which file made which of the user's statements, so that they can be replaced and taken back.

Each triple is in one graph only, so a source cannot have a graph of its own. Its record has a copy of each statement
as text instead. A statement goes when the last source that made it does.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import Food, InputError, NotFoundError, Result, batched, log
from kg.store import graphs
from kg.store.about import StoreMetadata
from kg.store.file_paths import as_stored, folder_names, from_stored, remember_folders
from kg.store.interface import Change, Store
from kg.store.sparql import about, select
from kg.vocabulary import CG, DCTERMS, RDF, XSD, prefixed
from kg.workspace.writer import Writer, inherit


class SourceKey(NamedTuple):
    """One file, under the name that it was loaded with. The name is empty if it was given none."""

    name: str
    file: str
    """Its path, as the graph has it."""

    def iri(self, base: str) -> NamedNode:
        """The IRI of its record."""
        return NamedNode(f"{base}source/{hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:16]}")


EARLIER = SourceKey("earlier", "")
"""What was loaded before sources were recorded."""

Claims = dict[SourceKey, set[Triple]]
"""The statements of each of some files."""


@dataclass(frozen=True, slots=True)
class LoadedSource(Result):
    """RDF or a table that the user loaded."""

    name: str
    """The name that it was given, or else its file's path."""
    files: tuple[str, ...]
    statements: int


def loaded_sources(store: Store) -> tuple[LoadedSource, ...]:
    records, names = defaultdict(list), folder_names(store.folder)
    for name, file, count in sorted(select(store, "loaded-sources")):
        records[name or from_stored(file, names)].append((from_stored(file, names), int(count)))
    return tuple(
        LoadedSource(name, tuple(file for file, _ in each if file), sum(count for _, count in each))
        for name, each in sorted(records.items())
    )


def source_key(store: Store, path: Path, name: str | None) -> SourceKey:
    """Return the key for a file that is being loaded. With no name, it keeps the one that it had."""
    remember_folders(store.folder, [_absolute(path)])
    file = as_stored(_absolute(path))
    names = [name] if name else sorted({key.name for key in _keys(store) if key.file == file})
    if len(names) > 1:
        raise InputError(f"it was loaded as {' and as '.join(map(repr, names))}; say which it replaces with --source")
    return SourceKey(names[0] if names else "", file)


def replaced_by(store: Store, loaded: Collection[SourceKey], name: str | None) -> list[SourceKey]:
    """Return what some files replace: themselves, and all that has the name which they were given."""
    unnamed = {SourceKey("", key.file) for key in loaded}
    return [key for key in _keys(store) if key in loaded or key in unnamed or (name and key.name == name)]


def remove_source(writer: Writer, name: str) -> int:
    """Take out a source by its name or its file, and return how many statements went."""
    known = folder_names(writer.workspace.folder)
    shown = {key: key.name or from_stored(key.file, known) for key in _keys(writer.workspace.store)}
    found = [key for key in shown if shown[key] == name]
    found = found or [key for key in shown if key.file == as_stored(_absolute(Path(name)))]
    found = found or [key for key in shown if key.file and Path(key.file).name == name]
    if not found:
        raise NotFoundError.among("source", name, shown.values(), "`cookgraph status` lists the sources.")
    if len(names := sorted({shown[key] for key in found})) > 1:
        raise InputError(f"{name!r} may be any of the sources {', '.join(names)}. Give one of those names.")
    return restate(writer, {}, found)


def restate(writer: Writer, claims: Claims, replaced: Sequence[SourceKey], foods: Iterable[Food] = ()) -> int:
    """Put some files' statements in the place of others' in one transaction, and return how many statements went."""
    store, base = writer.workspace.store, writer.workspace.base
    stated = set[Triple]().union(*claims.values())
    old = {key: stated_by(store, key.iri(base)) for key in {*replaced, *claims, EARLIER}}
    # A file that is loaded again takes its statements over from those that have no file.
    new = {EARLIER: old[EARLIER] - stated} | {key: set[Triple]() for key in replaced} | claims
    gone = set[Triple]().union(*(old[key] - new[key] for key in old)) - stated
    leaving = {key.iri(base).value for key in old if key != EARLIER or EARLIER in replaced}
    for batch in batched(list(gone), 500):
        others = select(store, "loaded-claimants", statements=map(str, batch))
        gone -= _parsed(text for source, text in others if source not in leaving)
    present = stated_about(store, stated) - gone
    _warn_of_rivals(stated - present, present - stated)
    change = Change().remove(graphs.USER, gone).add(graphs.USER, stated - present, foods)
    for key in old:
        before, after = set(_record(key, old[key], base)), set(_record(key, new[key], base))
        change.remove(graphs.USER, before - after).add(graphs.USER, after - before)
    writer.commit(change)
    writer.commit(inherit(writer.workspace))
    return len(gone)


def stated_about(store: Store, triples: Iterable[Triple]) -> set[Triple]:
    """Return what the store states about the subjects of some triples. Inherited values do not count."""
    quads = about(store, {triple.subject for triple in triples})
    return {quad.triple for quad in quads if quad.graph_name != graphs.INHERITED}


def sorted_by_source(store: Store, base: str, old_base: str | None = None) -> tuple[Claims, set[Triple], set[Triple]]:
    """Divide a user's graph: what recorded files stated, the other loaded statements, and feedback and corrections."""
    triples, claims = set(store.triples(graphs.USER)), Claims()
    by_text = {str(triple): triple for triple in triples}
    records = {triple.subject for triple in triples if (triple.predicate, triple.object) == (RDF.type, CG.Source)}
    for key in _keys(store):
        texts = (text for (text,) in select(store, "loaded-statements", source=key.iri(base)))
        moved = (text.replace(f"<{old_base or base}", f"<{base}") for text in texts)
        if key.file and (stated := {by_text[text] for text in moved if text in by_text}):
            claims[key] = stated
    rest = {triple for triple in triples.difference(*claims.values()) if triple.subject not in records}
    typed = {each.subject for each in rest if each.predicate == RDF.type and str(each.object).startswith(f"<{CG.iri}")}
    ours = {each for each in rest if str(each.subject).startswith(f"<{base}feedback/")}
    ours |= {each for each in rest if each.subject in typed and str(each.subject).startswith(f"<{base}")}
    ours |= {each for each in rest if each.predicate == CG.correctedLink}
    return claims, rest - ours, ours


def record_earlier_statements(store: Store) -> Change:
    """The step from format 2: the RDF that was loaded until then becomes one source, `earlier`."""
    base = recorded.base if (recorded := StoreMetadata.read(store)) else ""
    return Change().add(graphs.USER, _record(EARLIER, sorted_by_source(store, base)[1], base))


def _keys(store: Store) -> list[SourceKey]:
    return [SourceKey(name, file) for name, file, _ in select(store, "loaded-sources")]


def _absolute(path: Path) -> str:
    return str(path.resolve()).encode(errors="backslashreplace").decode()


def stated_by(store: Store, record: NamedNode) -> set[Triple]:
    """Return the statements of one file, by the IRI of its record."""
    return _parsed(text for (text,) in select(store, "loaded-statements", source=record))


def _parsed(texts: Iterable[str]) -> set[Triple]:
    return {quad.triple for quad in parse("".join(f"{text} .\n" for text in texts), RdfFormat.N_TRIPLES)}


def _record(key: SourceKey, statements: Collection[Triple], base: str) -> Iterator[Triple]:
    if statements:
        record = key.iri(base)
        yield Triple(record, RDF.type, CG.Source)
        yield Triple(record, CG.statementCount, Literal(len(statements)))
        named = zip((DCTERMS.title, DCTERMS.source), key, strict=True)
        yield from (Triple(record, predicate, Literal(text)) for predicate, text in named if text)
        yield from (Triple(record, CG.stated, Literal(str(statement))) for statement in statements)


def _warn_of_rivals(added: set[Triple], others: set[Triple]) -> None:
    """A query that adds up a price would count both."""
    texts = (XSD.string, RDF.langString)
    figures = (each for each in others if isinstance(each.object, Literal) and each.object.datatype not in texts)
    valued = {(each.subject, each.predicate) for each in figures}
    twice = (each for each in added if (each.subject, each.predicate) in valued)
    if rivals := sorted(f"{prefixed(each.predicate.value)} of {prefixed(str(each.subject)[1:-1])}" for each in twice):
        which = rivals[0] + (f", and for {len(rivals) - 1:,} more" if rivals[1:] else "")
        advice = "`cookgraph status` lists the sources, and `cookgraph remove --source` takes one out."
        log.warning("The store already has another value for the %s. Both stay: %s", which, advice)
