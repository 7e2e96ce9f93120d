"""Reads a FoodOn release with owlready2. Nothing but the given file is opened, and nothing is fetched."""

import gzip
import hashlib
import io
import logging
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from kg.core.errors import InputError
from kg.vocabulary import OBO, OWL, RDF, RDFS

_SYNONYM = "http://www.geneontology.org/formats/oboInOwl#"
_SYNONYMS = (_SYNONYM + "hasExactSynonym", _SYNONYM + "hasSynonym", OBO.IAO_0000118.value)
_REPLACED_BY = OBO.IAO_0100001.value
_SOURCE_RELATIONS = (
    OBO.RO_0001000.value,  # derives from
    OBO.RO_0002162.value,  # in taxon
    OBO.FOODON_00001560.value,  # has food substance
    OBO.FOODON_00001563.value,  # has defining ingredient
    OBO.FOODON_00002420.value,  # has ingredient
)
_DATATYPE = re.compile(rb"""\s\w{1,20}:datatype\s{0,9}=\s{0,9}(?:"[^"<]{0,300}"|'[^'<]{0,300}')""")
_USABLE_IRI = re.compile(r"https?://[\w.-]+(?::\d+)?/[\w./~:+=?&-]*(?:#[\w./-]*)?", re.ASCII)
_LONGEST_ENTITY = 200

_log = logging.getLogger("cookgraph")


@dataclass(slots=True)
class OwlClass:
    """What cookgraph uses of one class."""

    label: str = ""
    synonyms: list[str] = field(default_factory=list)
    parents: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    deprecated: bool = False
    successor: str | None = None


@dataclass(frozen=True, slots=True)
class Release:
    """The classes of a release, by IRI."""

    version: str
    checksum: str
    classes: dict[str, OwlClass]


def read_release(source: str | os.PathLike[str] | IO[bytes], name: str, max_bytes: int) -> Release:
    """Read the release in an RDF/XML file, plain or gzipped. Errors call it `name`."""
    import owlready2

    content = _unpacked(source, name, max_bytes)
    _check_prolog(content, name)
    checksum = hashlib.sha256(content).hexdigest()
    world = owlready2.World()
    try:
        # `Ontology.load` would fetch every owl:imports, even with only_local. Its graph's `parse` reads just this file.
        # Datatypes go first: we want only text, and owlready2 raises on a literal that does not fit its type.
        world.get_ontology("urn:cookgraph:foodon#").graph.parse(io.BytesIO(_DATATYPE.sub(b"", content)), "rdfxml")
        quads = _Quads(world)
        classes, imports = quads.classes(), quads.imports()
        version = quads.version() or f"no version given ({checksum[:12]})"
    except owlready2.OwlReadyOntologyParsingError as error:
        raise InputError(f"{name} is not valid RDF/XML: {error.__cause__ or error}.") from None
    finally:
        world.close()
    unread = f"Its imports are not followed: {', '.join(imports)}. " if imports else ""
    if not any(iri.startswith(OBO.iri + "FOODON_") and found.label for iri, found in classes.items()):
        raise InputError(
            f"{name} holds no FoodOn classes. {unread}Name the merged release, foodon.owl. "
            "For a lexicon of your own, use `cookgraph ontology extend`."
        )
    if imports:
        _log.warning(
            "%s is loaded only in part. %sFor all of FoodOn, load the merged release, foodon.owl.", name, unread
        )
    return Release(version, checksum, classes)


def _unpacked(source: str | os.PathLike[str] | IO[bytes], name: str, max_bytes: int) -> bytes:
    try:
        with Path(source).open("rb") if isinstance(source, str | os.PathLike) else nullcontext(source) as opened:
            file = io.BufferedReader(opened)  # type: ignore[type-var]
            packed = file.peek(2).startswith(b"\x1f\x8b")
            content = (gzip.GzipFile(fileobj=file) if packed else file).read(max_bytes + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > max_bytes:
        raise InputError(f"{name} is over the limit of {max_bytes // 1_000_000} MB.")
    return content


class _PrologEnded(Exception):  # noqa: N818 - no error: it stops the parser at the root element
    pass


def _check_prolog(content: bytes, name: str) -> None:
    """Allows only entities that abbreviate an IRI, as older releases have. Those cannot explode or name a file."""

    def entity(label: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if is_parameter or value is None or len(value) > _LONGEST_ENTITY or "&" in value or "<" in value:
            raise InputError(f"{name} declares the XML entity {label!r}, which is more than a short piece of text.")

    def root(tag: str, _: object) -> None:
        if tag.rpartition(":")[2] != "RDF":
            raise InputError(f"{name} is not RDF/XML: it starts with <{tag}>. FoodOn is released as foodon.owl.")
        raise _PrologEnded

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = entity, root
    try:
        parser.Parse(content, True)
    except _PrologEnded:
        pass
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(
            f"{name} is not RDF/XML ({error}). For a Turtle lexicon of your own, use `cookgraph ontology extend`."
        ) from None


class _Quads:
    """Reads owlready2's quadstore a property at a time. Its Python classes take several times as long to build."""

    def __init__(self, world: Any) -> None:
        self._sql = world.graph.execute
        self._iris: dict[int, str] = dict(self._sql("SELECT storid, iri FROM resources"))
        self._ids = {iri: storid for storid, iri in self._iris.items()}
        self._first, self._rest, self._members, self._property, self._filler = (
            dict(self._links(term.value))
            for term in (RDF.first, RDF.rest, OWL.intersectionOf, OWL.onProperty, OWL.someValuesFrom)
        )

    def version(self) -> str:
        """Return the release's own name for itself."""
        ontologies = {node for node, kind in self._links(RDF.type.value) if self._iris.get(kind) == OWL.Ontology.value}
        stated = [text for node, text, _ in self._texts(OWL.versionInfo.value) if node in ontologies]
        iris = [self._iris.get(iri, "") for _, iri in self._links(OWL.versionIRI.value)]
        return next(filter(None, stated + iris), "")[:200]

    def imports(self) -> list[str]:
        """List the ontologies that the release imports."""
        return sorted({self._iris[iri] for _, iri in self._links(OWL.imports.value) if iri in self._iris})

    def classes(self) -> dict[str, OwlClass]:
        """Return every named class, by IRI."""
        found = {
            node: OwlClass()
            for node, kind in self._links(RDF.type.value)
            if self._iris.get(kind) == OWL.Class.value and _USABLE_IRI.fullmatch(self._iris.get(node, ""))
        }
        found.pop(self._ids.get(OWL.Thing.value, 0), None)
        self._add_names(found)
        self._add_axioms(found)
        self._add_deprecation(found)
        return {self._iris[node]: owl_class for node, owl_class in found.items()}

    def _add_names(self, found: dict[int, OwlClass]) -> None:
        labels: dict[int, list[tuple[bool, str]]] = defaultdict(list)
        for node, text, english in self._texts(RDFS.label.value):
            if node in found and text:
                labels[node].append((not english, text))
        for node, texts in labels.items():
            found[node].label = min(texts)[1]
        for node, text, english in (row for synonym in _SYNONYMS for row in self._texts(synonym)):
            if node in found and english:
                found[node].synonyms.append(text)

    def _add_axioms(self, found: dict[int, OwlClass]) -> None:
        definitions = [(node, other) for node, other in self._links(OWL.equivalentClass.value) if other not in found]
        for node, expression in (*self._links(RDFS.subClassOf.value), *definitions):
            for part in self._conjuncts(expression) if node in found else ():
                if part in found and part != node:
                    found[node].parents.add(self._iris[part])
                elif self._iris.get(self._property.get(part, 0)) in _SOURCE_RELATIONS:
                    fillers = self._conjuncts(self._filler.get(part, 0))
                    found[node].sources.update(self._iris[filler] for filler in fillers if filler in found)

    def _add_deprecation(self, found: dict[int, OwlClass]) -> None:
        for node, text, _ in self._texts(OWL.deprecated.value):
            if node in found and text.lower() in ("true", "1"):
                found[node].deprecated = True
        # A successor is given as an IRI, or as text such as "FOODON:00001234".
        written = [
            (node, text if "/" in text else OBO.iri + text.removeprefix("obo:").replace(":", "_"))
            for node, text, _ in self._texts(_REPLACED_BY)
        ]
        for node, successor in written + [(node, self._iris.get(to, "")) for node, to in self._links(_REPLACED_BY)]:
            if node in found:
                found[node].successor = successor

    def _conjuncts(self, expression: int) -> Iterator[int]:
        """The parts of nested intersections. Lists may be circular in a broken file."""
        waiting, seen = [expression], set()
        while waiting:
            node = waiting.pop()
            if node in seen:
                continue
            seen.add(node)
            if node < 0 and node in self._members:
                waiting.append(self._members[node])
            elif node in self._first:
                waiting += (self._first[node], self._rest.get(node, 0))
            else:
                yield node

    def _links(self, predicate: str) -> list[tuple[int, int]]:
        return list(self._sql("SELECT s, o FROM objs WHERE p = ?", (self._ids.get(predicate, 0),)))

    def _texts(self, predicate: str) -> Iterator[tuple[int, str, bool]]:
        """Subject, text, and whether the text may be English."""
        for node, text, kind in self._sql("SELECT s, o, d FROM datas WHERE p = ?", (self._ids.get(predicate, 0),)):
            yield node, " ".join(str(text).split()), not str(kind).startswith("@") or kind.lower().startswith("@en")
