"""Turns a FoodOn release into the arrays of its index. Nothing but the given file is opened, and nothing is fetched."""

import gzip
import hashlib
import io
import logging
import math
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import accumulate, chain
from pathlib import Path
from typing import IO, Any, TypeAlias
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from kg.core import InputError
from kg.core.batches import lists_by_key
from kg.core.walks import steps_from
from kg.lexicon.words import WordLists, Words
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
Array: TypeAlias = NDArray[Any]
Classes: TypeAlias = Mapping[str, "OwlClass"]

_QUALIFIER = re.compile(r"\(([^()]*)\)")
_AGENCIES = OBO.FOODON_03400361.value
_FOOD_ROOTS = {OBO.FOODON_00001002.value, OBO.FOODON_00002403.value}  # food product, food material
_NOT_FOOD = {
    OBO.BFO_0000003.value,  # processes
    OBO.BFO_0000020.value,  # qualities, such as the colour orange
    OBO.BFO_0000031.value,  # information
    OBO.FOODON_00003368.value,  # packaging
    OBO.FOODON_03510023.value,  # dietary claims
}


@dataclass(slots=True)
class OwlClass:
    """What cookgraph uses of one class."""

    label: str = ""
    synonyms: list[str] = field(default_factory=list)
    parents: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    deprecated: bool = False
    successor: str | None = None


def read_release(source: str | os.PathLike[str] | IO[bytes], name: str, max_bytes: int) -> tuple[str, str, Classes]:
    """The version, checksum and classes (by IRI) of an RDF/XML file, plain or gzipped. Errors call it `name`."""
    import owlready2

    content = _unpacked(source, name, max_bytes)
    _check_prolog(content, name)
    checksum = hashlib.sha256(content).hexdigest()
    with closing(owlready2.World()) as world:
        # `Ontology.load` would fetch every owl:imports, even with only_local. Its graph's `parse` reads just this file.
        # Datatypes go first: we want only text, and owlready2 raises on a literal that does not fit its type.
        try:
            world.get_ontology("urn:cookgraph:foodon#").graph.parse(io.BytesIO(_DATATYPE.sub(b"", content)), "rdfxml")
        except owlready2.OwlReadyOntologyParsingError as error:
            raise InputError(f"{name} is not valid RDF/XML: {error.__cause__ or error}.") from None
        quads = _Quads(world)
        classes, version = quads.classes(), quads.version() or f"no version given ({checksum[:12]})"
        imports = ", ".join(sorted({iri for _, iri in quads.links(OWL.imports.value)}))
    unread = f"Its imports are not followed: {imports}. " if imports else ""
    if not any(iri.startswith(OBO.iri + "FOODON_") and found.label for iri, found in classes.items()):
        advice = "Name the merged release, foodon.owl. For a lexicon of your own, use `cookgraph ontology extend`."
        raise InputError(f"{name} holds no FoodOn classes. {unread}{advice}")
    if imports:
        advice = "For all of FoodOn, load the merged release, foodon.owl."
        logging.getLogger("cookgraph").warning("%s is loaded only in part. %s%s", name, unread, advice)
    return version, checksum, classes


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


def _check_prolog(content: bytes, name: str) -> None:
    """Allows only entities that abbreviate an IRI, as older releases have. Those cannot explode or name a file."""

    def entity(label: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if is_parameter or value is None or len(value) > _LONGEST_ENTITY or "&" in value or "<" in value:
            raise InputError(f"{name} declares the XML entity {label!r}, which is more than a short piece of text.")

    def root(tag: str, _: object) -> None:
        if tag.rpartition(":")[2] != "RDF":
            raise InputError(f"{name} is not RDF/XML: it starts with <{tag}>. FoodOn is released as foodon.owl.")
        raise StopIteration  # The prolog has ended.

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = entity, root
    try:
        with suppress(StopIteration):
            parser.Parse(content, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        advice = "For a Turtle lexicon of your own, use `cookgraph ontology extend`."
        raise InputError(f"{name} is not RDF/XML ({error}). {advice}") from None


class _Quads:
    """Reads owlready2's quadstore a property at a time. Its Python classes take several times as long to build."""

    def __init__(self, world: Any) -> None:
        self._sql = world.graph.execute
        self._iris: dict[int, str] = dict(self._sql("SELECT storid, iri FROM resources"))
        self._ids = {iri: storid for storid, iri in self._iris.items()}
        self._first, self._rest, self._members, self._property, self._filler = (
            dict(self.links(term.value))
            for term in (RDF.first, RDF.rest, OWL.intersectionOf, OWL.onProperty, OWL.someValuesFrom)
        )

    def links(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Subjects and objects by their IRIs. A blank node goes by its negative number."""
        for one, other in self._sql("SELECT s, o FROM objs WHERE p = ?", (self._ids.get(predicate, 0),)):
            yield self._iris.get(one) or str(one), self._iris.get(other) or str(other)

    def version(self) -> str:
        """Return the release's own name for itself."""
        ontologies = {node for node, kind in self.links(RDF.type.value) if kind == OWL.Ontology.value}
        stated = [text for node, text, _ in self._texts(OWL.versionInfo.value) if node in ontologies]
        return next(filter(None, stated + [iri for _, iri in self.links(OWL.versionIRI.value)]), "")[:200]

    def classes(self) -> dict[str, OwlClass]:
        typed = (node for node, kind in self.links(RDF.type.value) if kind == OWL.Class.value)
        found = {iri: OwlClass() for iri in typed if _USABLE_IRI.fullmatch(iri) and iri != OWL.Thing.value}

        def texts(*predicates: str) -> Iterator[tuple[OwlClass, str, bool]]:
            rows = (row for predicate in predicates for row in self._texts(predicate))
            return ((found[node], text, is_foreign) for node, text, is_foreign in rows if node in found)

        for each, text, _ in sorted(texts(RDFS.label.value), key=lambda row: (row[2], row[1])):
            each.label = each.label or text
        for each, text, is_foreign in texts(*_SYNONYMS):
            each.synonyms += [] if is_foreign else [text]
        for each, text, _ in texts(OWL.deprecated.value):
            each.deprecated |= text.lower() in ("true", "1")
        # A successor is given as text, such as "FOODON:00001234", or as an IRI.
        for each, text, _ in texts(_REPLACED_BY):
            each.successor = text if "/" in text else OBO.iri + text.removeprefix("obo:").replace(":", "_")
        for node, successor in (link for link in self.links(_REPLACED_BY) if link[0] in found):
            found[node].successor = successor
        definitions = [(node, other) for node, other in self.links(OWL.equivalentClass.value) if other not in found]
        for node, expression in (*self.links(RDFS.subClassOf.value), *definitions):
            for part in self._conjuncts(expression) if node in found else ():
                if part in found and part != node:
                    found[node].parents.add(part)
                elif self._property.get(part) in _SOURCE_RELATIONS:
                    found[node].sources.update(filter(found.__contains__, self._conjuncts(self._filler.get(part, ""))))
        return found

    def _conjuncts(self, expression: str) -> Iterable[str]:
        """An expression with the parts of its nested intersections, and the cells of their lists."""
        links = (self._members, self._first, self._rest)
        return steps_from(expression, lambda node: (to[node] for to in links if node.startswith("-") and node in to))

    def _texts(self, predicate: str) -> Iterator[tuple[str, str, bool]]:
        """Subject, text, and whether the text is in another language than English."""
        for node, text, kind in self._sql("SELECT s, o, d FROM datas WHERE p = ?", (self._ids.get(predicate, 0),)):
            is_foreign = str(kind).startswith("@") and not kind.lower().startswith("@en")
            yield self._iris.get(node, ""), " ".join(str(text).split()), is_foreign


def compile_index(classes: Classes, lists: WordLists) -> dict[str, Array]:
    """Pack the hierarchy and the searchable names of the live classes outside the agencies' code lists."""
    current = {iri: _successor(iri, classes) for iri in classes}
    live = (iri for iri in classes if current[iri] == iri)
    parents = {iri: set(filter(None, map(current.get, classes[iri].parents))) - {iri} for iri in live}
    above = {iri: set(steps_from(iri, parents.__getitem__)) for iri in parents}
    # A class under an agency's code stays only if it also has a place of its own among the foods.
    foods = {iri for iri in parents if above[iri] & _FOOD_ROOTS and _AGENCIES not in above[iri]}
    iris = sorted(iri for iri in parents.keys() - {_AGENCIES} if _AGENCIES not in above[iri] or parents[iri] & foods)
    numbers: dict[str | None, int] = {iri: number for number, iri in enumerate(iris)}

    def numbered(some: set[str]) -> list[int]:
        return sorted({numbers[now] for now in map(current.get, some) if now in numbers})

    below = Counter(ancestor for iri in iris for ancestor in above[iri])
    return {
        "iris": _packed_texts(iris),
        "labels": _packed_texts(classes[iri].label for iri in iris),
        "retired": _packed_texts(f"{iri} {now or ''}" for iri, now in sorted(current.items()) if now != iri),
        "information": np.array([math.log(len(iris) / below[iri]) for iri in iris]),
        **_packed_rows("parents", [numbered(parents[iri]) for iri in iris]),
        **_packed_rows("sources", [numbered(classes[iri].sources) for iri in iris]),
        **_inverted_index(_names(iris, classes, above, lists)),
    }


def idf(count: int, total: int) -> float:
    """The weight of a word that `count` of all names have."""
    return math.log((1 + total) / (1 + count)) + 1


def _names(iris: list[str], classes: Classes, above: dict[str, set[str]], lists: WordLists) -> list[tuple[Words, int]]:
    """List the searchable names: foods before organisms, labels before synonyms, plain labels before others."""
    ranked = []
    for number, iri in enumerate(iris):
        found, is_food = classes[iri], bool(above[iri] & _FOOD_ROOTS)
        if not found.label or not (is_food or ("/FOODON_" in iri and not above[iri] & _NOT_FOOD)):
            continue
        if not is_food and lists["not_eaten"].within(lists.stems(found.label)[-1:]):
            continue
        # An organism's one-word synonyms are homonyms as often as not: an "ounce" is a snow leopard.
        for name in {found.label, *(other for other in found.synonyms if is_food or " " in other)}:
            # As a cook would say it: "piece of trout (smoked, raw)" gives smoked, trout.
            bare = name.replace("(s)", "")
            said = " ".join([*_QUALIFIER.findall(bare), _QUALIFIER.sub(" ", bare)])
            if words := lists["decoration"].without(lists.stems(said)):
                ranked.append((not is_food, name != found.label, len(found.label), number, words))
    return list(dict.fromkeys((words, number) for *_, number, words in sorted(ranked)))


def _successor(iri: str, classes: Classes) -> str | None:
    """Return `iri` if it is live, else the live class that replaced it."""
    seen = set()
    while iri in classes and iri not in seen:
        if not classes[iri].deprecated and not classes[iri].label.startswith("obsolete"):
            return iri
        seen.add(iri)
        iri = classes[iri].successor or ""
    return None


def _inverted_index(names: Sequence[tuple[Words, int]]) -> dict[str, Array]:
    """The arrays for names and the numbers of their classes. Among equal cosines, the earlier name wins."""
    postings = lists_by_key((word, number) for number, (words, _) in enumerate(names) for word in set(words))
    vocabulary = sorted(postings)
    weights = {word: idf(len(postings[word]), len(names)) for word in vocabulary}
    return {
        "names": _packed_texts(" ".join(words) for words, _ in names),
        "names.class": np.array([number for _, number in names], np.int32),
        "names.norm": np.array([math.hypot(*(weights[word] for word in sorted(set(words)))) for words, _ in names]),
        "words": _packed_texts(vocabulary),
        **_packed_rows("postings", [postings[word] for word in vocabulary]),
    }


def _packed_texts(texts: Iterable[str]) -> Array:
    """Texts without line breaks, as UTF-8."""
    return np.frombuffer("".join(f"{text}\n" for text in texts).encode(), np.uint8)


def _packed_rows(name: str, rows: Sequence[Sequence[int]]) -> dict[str, Array]:
    """Rows of numbers: `name` holds them all, and `name.starts` where each begins."""
    starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int32)
    return {name: np.fromiter(chain.from_iterable(rows), np.int32), f"{name}.starts": starts}
