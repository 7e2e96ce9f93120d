"""Reads RDF files into the store's graphs, without blank nodes, and the flows that they hold."""

import gzip
import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse

from kg.core import InputError, Skipped, StoreError
from kg.flow.validate import faults
from kg.ingest.pipeline import Item
from kg.linked.answer import RDF_FORMATS
from kg.readers.records import to_flow
from kg.store import graphs
from kg.store.flow_reader import StoredFlow, read_flows
from kg.store.identity import identify, seal, with_graph
from kg.store.interface import Change, Store
from kg.store.sparql import select
from kg.vocabulary import ACTION, CG, COLUMN, DCTERMS, PREFIXES, PROV, RDFS, RECIPE_TERMS, ROOT, SCHEMA, SKOS, prefixed
from kg.workspace.loaded_sources import stated_about
from kg.workspace.reader import WorkspaceReader
from kg.workspace.statements import Submission

_HEAD = 1 << 16
_IRI_OR_BLANK = r"(?:<[^<>\s]*:[^<>\s]*>|_:\S+)"
_TURTLE = re.compile(r"(?i:@?(?:prefix\s+[\w.-]*:|base)\s*<)")
_STATEMENT = re.compile(rf"{_IRI_OR_BLANK}\s+(?:<[^<>\s]*:[^<>\s]*>|a\s)")
_BY_SUFFIX = {".ttl": RdfFormat.TRIG, ".trig": RdfFormat.TRIG, ".nt": RdfFormat.N_QUADS, ".nq": RdfFormat.N_QUADS}
_RECIPE_NODE = re.compile(r"recipe/[a-z0-9-]+-[0-9a-f]{8}(?:-[0-9]+)?(?:/(?P<kind>[a-z])[0-9]+)?")
_ANNOTATION = re.compile(r"recipe/[^/]+/(?:i[0-9]+/substitute|saved|similar)/.+|ranking/[0-9a-f]+")
_KNOWLEDGE_PREFIXES = tuple(PREFIXES[name] for name in ("cg", "rdf", "rdfs", "owl", "skos"))
_KNOWLEDGE_SUBJECTS = (ROOT, *(PREFIXES[name] for name in ("obo", "schema", "void", "oa", "prov")))
_PARTS = (CG.hasIngredient, CG.hasEquipment, CG.hasAction, SCHEMA.recipeInstructions, CG.hasNote)
_MAKERS = (CG.suppliedBy, PROV.wasAttributedTo, DCTERMS.creator)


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
        if source_base and source_base != base and iri_of(term).startswith(source_base):
            return NamedNode(base + iri_of(term).removeprefix(source_base))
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


def exported_recipes(scratch: Store, path: Path, *, parse_again: bool) -> Iterator[Submission | Skipped]:
    """Yield the recipes of an export. An edited text is parsed again, and an edited flow is kept as given."""
    for iri in sorted(iri for (iri,) in select(scratch, "recipe-iris")):
        try:
            [stored] = read_flows(scratch, [NamedNode(iri)])
            problem = "; ".join(faults(stored.flow))
        except StoreError as error:
            problem = str(error)
        yield Skipped(str(path), f"{iri}: {problem}") if problem else _submission(stored, path, parse_again)


def _submission(stored: StoredFlow, path: Path, parse_again: bool) -> Submission:
    flow, identity = stored.flow, stored.identity
    text, graph = seal(flow)
    if stored.seal and stored.seal[0] != text:
        identity, parse_again = replace(identify(flow.recipe), id=identity.id, key=identity.key), True
    if not stored.seal or stored.seal[-1] == graph:
        return Submission.of(replace(stored, identity=identity), parse_again=parse_again)
    maker = flow.supplied_by or f"an edit of {path.name}"
    flow = replace(flow, recipe=replace(flow.recipe, corrections=()), supplied_by=maker)
    return Submission(flow, with_graph(identity, flow), given=True, origins=stored.origins)


def take_supplied_flows(scratch: Store, path: Path) -> list[Item]:
    """Return the flows among some statements, and take them out. The nodes get cookgraph's IRIs."""
    recipes = {iri for iri, _ in select(scratch, "property-values", graph=graphs.USER, predicate=CG.hasAction)}
    if not recipes:
        return []
    nodes, flows = _Described(scratch), list[Item]()
    for iri in sorted(recipes):
        scratch.apply(Change().forget(graphs.USER, map(NamedNode, (iri, *nodes.values(iri, *_PARTS, literals=False)))))
        try:
            flows.append(to_flow(nodes.record(iri), str(path)))
        except InputError as error:
            flows.append(Skipped(str(path), f"{iri}: {error}"))
    return flows


def refuse_contradictions(scratch: Store, workspace: WorkspaceReader) -> None:
    """Refuse statements in cookgraph's own terms about stored recipes: SPARQL would see them, and no answer would."""
    own = f"{workspace.base}recipe/"

    def is_about_a_flow(triple: Triple) -> bool:
        is_edge = triple.predicate == CG.flowsInto or triple.predicate.value in ACTION
        ends = (triple.subject, triple.object) if is_edge else (triple.subject,) if triple.predicate.value in CG else ()
        return any(iri_of(end).startswith(own) for end in ends)

    claimed = set(filter(is_about_a_flow, scratch.triples(graphs.USER)))
    if new := sorted(claimed - stated_about(workspace.store, claimed), key=str):
        fault = f"its {prefixed(new[0].predicate.value)} of {new[0].subject} would contradict a stored recipe"
        raise InputError(f"{fault}. Use `cookgraph correct`, or edit a whole export and ingest that")
    scratch.apply(Change().remove(graphs.USER, claimed))


class _Described:
    """The statements of a file, by subject."""

    def __init__(self, scratch: Store) -> None:
        self._about: dict[str, list[tuple[NamedNode, Any]]] = defaultdict(list)
        for subject, predicate, value in scratch.triples(graphs.USER):
            self._about[subject.value].append((predicate, value))

    def values(self, iri: str, *predicates: NamedNode, literals: bool = True) -> list[str]:
        found = (value for each, value in self._about[iri] if each in predicates)
        return sorted(value.value for value in found if literals or isinstance(value, NamedNode))

    def record(self, iri: str) -> dict[str, Any]:
        """Return a recipe's flow as `parse` would print it. Its other texts keep the names of their properties."""
        leaves, tools, actions = (self._ordered(iri, each) for each in _PARTS[:3])
        steps, inputs = self._ordered(iri, SCHEMA.recipeInstructions), defaultdict(list)
        for node in (*leaves, *tools, *actions):
            edges = {to.value for each, to in self._about[node] if each == CG.flowsInto or each.value in ACTION}
            if stray := edges.difference(actions):
                raise InputError(f"{node} flows into {min(stray)}, which is no cg:hasAction of the recipe")
            for action in edges:
                inputs[action].append(node)
        kinds = [kind for node in (*leaves, *actions) for kind in self.values(node, CG.food, CG.action)]
        texts = defaultdict(list)
        for predicate, value in self._about[iri]:
            if isinstance(value, Literal) and predicate.value not in CG and predicate not in (*_PARTS, *_MAKERS):
                texts[_local_name(predicate.value)].append(value.value)
        listed = [self._one(node, SCHEMA.text) for node in leaves]
        others = [line for line in texts.pop("recipeIngredient", ()) if line not in listed]
        return {name: found[0] if len(found) == 1 else found for name, found in texts.items()} | {
            "id": iri,
            "made_by": self._one(iri, *_MAKERS),
            "domain": self._one(iri, CG.domain),
            "steps": [self._one(step, SCHEMA.text) or step for step in steps],
            "notes": [*others, *(self._one(note, SCHEMA.text) or note for note in self.values(iri, CG.hasNote))],
            "hierarchy": dict(self._hierarchy(kinds)),
            "ingredients": [self._ingredient(node) for node in leaves],
            "equipment": [{"id": node, "name": self._kind(node, CG.equipment)} for node in tools],
            "actions": [self._action(node, inputs[node], steps) for node in actions],
        }

    def _ingredient(self, node: str) -> dict[str, Any]:
        stated = {name: self._one(node, CG[name]) for name in ("amount", "unit", "preparation", "grams")}
        return stated | {"id": node, "name": self._kind(node, CG.food), "text": self._one(node, SCHEMA.text)}

    def _action(self, node: str, inputs: list[str], steps: list[str]) -> dict[str, Any]:
        stated = {name: self._one(node, CG[name]) for name in ("verb", "duration", "temperature", "until", "celsius")}
        step, minutes = self._one(node, CG.step), self.values(node, CG.minMinutes, CG.maxMinutes)
        return stated | {
            "id": node,
            "action": self._kind(node, CG.action),
            "inputs": inputs,
            "step": steps.index(step) if step in steps else None,
            "minutes": (minutes[0], minutes[-1]) if minutes else None,
            "holds": self.values(node, CG.holds) or None,
            "discards": self.values(node, CG.discards),
            "heats": self._one(node, CG.heats) or False,
        }

    def _hierarchy(self, kinds: list[str]) -> Iterator[tuple[str, str]]:
        seen = set(kinds)
        for kind in kinds:
            if parent := self._one(kind, SKOS.broader, RDFS.subClassOf):
                yield self._name(kind), self._name(parent)
                kinds += {parent} - seen
                seen.add(parent)

    def _ordered(self, iri: str, predicate: NamedNode) -> list[str]:
        def place(node: str) -> tuple[int, str]:
            stated = self._one(node, SCHEMA.position, CG.line, CG.order) or ""
            return int(stated) if stated.isdecimal() else 0, re.sub(r"\d+", lambda digits: digits[0].zfill(9), node)

        return sorted(self.values(iri, predicate), key=place)

    def _kind(self, node: str, predicate: NamedNode) -> str | None:
        kind = self._one(node, predicate)
        return kind and self._name(kind)

    def _name(self, term: str) -> str:
        label = self._one(term, SKOS.prefLabel, RDFS.label)
        return label or (unquote(_local_name(term)).replace("_", " ") if "://" in term else term)

    def _one(self, iri: str, *predicates: NamedNode) -> str | None:
        return next(iter(self.values(iri, *predicates)), None)


def _local_name(iri: str) -> str:
    return re.split("[/#]", iri)[-1]
