"""Telling RDF files from recipe files, and reading them without blank nodes and into the store's graphs."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat, Triple, parse

from kg.core.errors import InputError
from kg.linked.answer import RDF_FORMATS
from kg.store import graphs
from kg.vocabulary import ACTION, CG, COLUMN, OWL, PREFIXES, RDF, RDFS, RECIPE_TERMS, ROOT, SKOS

_HEAD = 1 << 16
_IRI_OR_BLANK = r"(?:<[^<>\s]*:[^<>\s]*>|_:\S+)"
_TURTLE = re.compile(r"(?i:@?(?:prefix\s+[\w.-]*:|base)\s*<)")
_STATEMENT = re.compile(rf"{_IRI_OR_BLANK}\s+(?:<[^<>\s]*:[^<>\s]*>|a\s)")
_BY_SUFFIX = {".ttl": RdfFormat.TRIG, ".trig": RdfFormat.TRIG, ".nt": RdfFormat.N_QUADS, ".nq": RdfFormat.N_QUADS}
_RECIPE_NODE = re.compile(r"recipe/[a-z0-9-]+-[0-9a-f]{8}(?:-[0-9]+)?(?:/(?P<kind>[a-z])[0-9]+)?")
_ANNOTATION = re.compile(r"recipe/[^/]+/(?:i[0-9]+/substitute|saved|similar)/.+|ranking/[0-9a-f]+")
_KNOWLEDGE_PREFIXES = tuple(namespace.iri for namespace in (CG, RDF, RDFS, OWL, SKOS))
_KNOWLEDGE_SUBJECTS = (ROOT, *(PREFIXES[name] for name in ("obo", "schema", "void", "oa", "prov")))


def rdf_syntax(path: Path, input_format: str | None) -> RdfFormat | None:
    """The syntax of a file that holds RDF; None for anything else, such as a schema.org recipe in JSON-LD."""
    if input_format is not None:
        return RDF_FORMATS.get(input_format)
    if named := _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix):
        return named
    try:
        with _opened(path) as file:
            head = file.read(_HEAD).decode(errors="replace")
    except (OSError, EOFError, zlib.error):
        return None
    start = next((line.strip() for line in head.splitlines() if line.strip() and not line.lstrip().startswith("#")), "")
    if _TURTLE.match(start):
        return RdfFormat.TRIG
    if _STATEMENT.match(start):
        return RdfFormat.N_QUADS if start.endswith(".") else RdfFormat.TRIG
    if re.match(r"(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE rdf:RDF|<rdf:RDF)", head.lstrip()):
        return RdfFormat.RDF_XML
    is_ours = start.startswith(("{", "[")) and f"{ROOT}ns#" in head
    return RdfFormat.JSON_LD if is_ours and re.search('"@(?:context|id)"', head) else None


def read_rdf(path: Path, syntax: RdfFormat, base: str) -> Iterator[Quad]:
    """Stream a file's statements. Each blank node gets an IRI, the same whenever the same file is read."""
    try:
        with path.open("rb") as raw:
            prefix = f"{base}.well-known/genid/{hashlib.file_digest(raw, 'sha256').hexdigest()[:12]}-"
        names: dict[BlankNode, NamedNode] = {}

        def named(term: Any) -> Any:
            if isinstance(term, Triple):
                raise InputError("it holds RDF 1.2 triple terms, and the store keeps plain RDF 1.1")
            return names.setdefault(term, NamedNode(f"{prefix}{len(names)}")) if isinstance(term, BlankNode) else term

        if syntax == RdfFormat.RDF_XML:
            _refuse_entities(path)
        with _opened(path) as file:
            for quad in parse(file, syntax, base_iri=base):
                plain = isinstance(quad.subject, NamedNode) and not isinstance(quad.object, BlankNode | Triple)
                yield quad if plain else Quad(named(quad.subject), quad.predicate, named(quad.object), quad.graph_name)
    except (SyntaxError, EOFError, zlib.error, OSError) as error:
        raise InputError(f"it cannot be read as RDF: {error}") from None


def _refuse_entities(path: Path) -> None:
    with _opened(path) as file:
        tail = b""
        while block := file.read(1 << 20):
            if b"<!ENTITY" in tail + block:
                raise InputError("it declares XML entities, which are not expanded; convert it to Turtle")
            tail = block[-8:]


def _opened(path: Path) -> IO[bytes]:
    with path.open("rb") as raw:
        packed = raw.read(2) == b"\x1f\x8b"
    file = cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")  # noqa: SIM115
    if file.read(3) != b"\xef\xbb\xbf":
        file.seek(0)
    return file


def iri_of(term: object) -> str:
    """Return a term's IRI, or nothing for a literal."""
    return term.value if isinstance(term, NamedNode) else ""


def sorted_into_graphs(quads: Iterable[Quad], source_base: str | None, base: str) -> Iterator[Quad]:
    """Give each statement its graph, and move an export's IRIs to `base`. Other RDF is the user's."""

    def moved(term: object) -> object:
        if source_base and source_base != base and isinstance(term, NamedNode) and term.value.startswith(source_base):
            return NamedNode(base + term.value.removeprefix(source_base))
        return term

    for quad in quads:
        graph = quad.graph_name if source_base else graphs.USER
        graph = graph if graph in graphs.ALL else _graph_of(quad.triple, source_base or base)
        yield Quad(moved(quad.subject), quad.predicate, moved(quad.object), graph)  # type: ignore[arg-type]


def _graph_of(triple: Triple, base: str) -> NamedNode:
    """Return the graph of a statement that was exported in a format with no graph names."""
    subject, predicate = iri_of(triple.subject), triple.predicate
    if subject.startswith(base):
        local = subject.removeprefix(base)
        if node := _RECIPE_NODE.fullmatch(local):
            ours = predicate in RECIPE_TERMS or predicate.value in CG or predicate.value in ACTION
            # Until format 3, an action had a label.
            ours |= predicate == RDFS.label if node["kind"] == "a" else node["kind"] in ("p", "c", "g")
            return graphs.RECIPES if ours else graphs.USER
        if _ANNOTATION.fullmatch(local):
            return graphs.ANNOTATIONS
        return graphs.ABOUT if not local or local.startswith(("model/", "file/")) else graphs.USER
    in_knowledge = subject.startswith(_KNOWLEDGE_SUBJECTS) and subject not in COLUMN
    derived = in_knowledge and predicate.value.startswith(_KNOWLEDGE_PREFIXES) and predicate != CG.correctedLink
    return graphs.ONTOLOGY if derived or subject == CG.iri.removesuffix("#") else graphs.USER
