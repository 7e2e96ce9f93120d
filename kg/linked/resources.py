"""What a store says about one IRI: its own statements, those that point to it, and the labels of all that they name."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from pyoxigraph import NamedNode, Triple

from kg.core import InputError, NotFoundError, batched
from kg.store.sparql import about, solutions
from kg.vocabulary import CG, ROOT, obo_class
from kg.workspace.workspace import Workspace

PAGE_SIZE = 50

_VOCABULARY = CG.iri.removesuffix("#")


@dataclass(frozen=True, slots=True)
class IncomingLinks:
    """One page of the subjects that point to an IRI with one property."""

    predicate: str
    total: int
    page: int
    """Counted from 1, with `PAGE_SIZE` subjects in each."""
    subjects: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ResourceDescription:
    """The statements about an IRI."""

    iri: str
    triples: tuple[Triple, ...]
    """Its own first. For a recipe, those about its nodes follow; for the vocabulary, those about its terms."""
    incoming: tuple[IncomingLinks, ...]


def describe(workspace: Workspace, name: str, via: str | None, page: int) -> ResourceDescription:
    """Describe an IRI, or the one that a path of the server stands for. `via` picks one incoming property."""
    for iri in _iris_at(name, workspace.base) if name.startswith("/") else [obo_class(name) or name]:
        try:
            node = NamedNode(iri)
        except ValueError:
            continue
        counts = {each: int(count) for each, count in workspace.select("resource-incoming-counts", iri=node) if each}
        if (triples := _statements(workspace, node)) or counts:
            shown = [each for each in sorted(counts) if via in (None, each)] if page else []
            incoming = (_incoming(workspace, node, each, counts[each], page) for each in shown)
            return ResourceDescription(iri=iri, triples=triples, incoming=tuple(incoming))
    raise NotFoundError(f"The store says nothing about {name}.")


def labels_of(workspace: Workspace, iris: Iterable[str]) -> dict[str, str]:
    """Return the name of each IRI that has one."""
    try:
        nodes = [NamedNode(iri) for iri in sorted(set(iris))]
    except ValueError as error:
        raise InputError(f"Only an IRI has a label: {error}") from None
    answers = (workspace.select("resource-labels", subjects=batch) for batch in batched(nodes, 200))
    return {iri: label for rows in answers for iri, _, label in sorted(rows, reverse=True)}


def _incoming(workspace: Workspace, node: NamedNode, predicate: str, total: int, page: int) -> IncomingLinks:
    page = min(page, (total - 1) // PAGE_SIZE + 1)
    bounds = {"limit": PAGE_SIZE, "offset": (page - 1) * PAGE_SIZE}
    rows = solutions(workspace.store, "resource-incoming", iri=node, predicate=NamedNode(predicate), **bounds)
    return IncomingLinks(predicate, total, page, tuple(row[0].value for row in rows if isinstance(row[0], NamedNode)))


def _statements(workspace: Workspace, subject: NamedNode) -> tuple[Triple, ...]:
    is_vocabulary = subject.value == _VOCABULARY
    parts = workspace.select("vocabulary-terms") if is_vocabulary else workspace.select("recipe-nodes", recipes=subject)
    triples = {quad.triple for quad in about(workspace.store, {subject, *(NamedNode(part) for (part,) in parts)})}
    return tuple(sorted(triples, key=lambda triple: (triple.subject != subject, *map(_natural_order, triple))))


def _natural_order(term: object) -> tuple[str, int, str]:
    """Put i2 before i10."""
    text = str(term)
    return text.rstrip("0123456789>"), len(text), text


def _iris_at(path: str, base: str) -> list[str]:
    """List what a path may stand for: an IRI under the base, with or without the base's own path, or a term of ours."""
    own = urlsplit(base).path
    under_base = [base + path.removeprefix(own)] if path.startswith(own) else []
    return list(dict.fromkeys([*under_base, ROOT + path[1:], base + path[1:]]))
