"""The kitchen lexicon as plain data, with its hierarchies: the Turtle in `ontology/`, and any that the user adds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import InputError
from kg.core.batches import lists_by_key
from kg.core.cache import cached
from kg.core.walks import steps_from
from kg.resources import bundled
from kg.vocabulary import CG, RDF, RDFS, SKOS

View = TypeVar("View")
_Statements = dict[str, dict[str, list[str]]]
"""The values of each subject and predicate."""


class Entry:
    """What the lexicon says about one IRI."""

    def __init__(self, iri: str, stated: dict[str, list[str]]) -> None:
        self.iri, self._stated = iri, stated

    @cached_property
    def statements(self) -> dict[NamedNode, list[str]]:
        """The values of each predicate."""
        return {NamedNode(predicate): values for predicate, values in self._stated.items()}

    @property
    def key(self) -> str:
        """The last part of the IRI."""
        return self.iri.rpartition("/")[2]

    def values(self, predicate: NamedNode) -> list[str]:
        """The texts or IRIs stated with `predicate`, in the order of the files."""
        return self._stated.get(predicate.value, [])

    def value(self, predicate: NamedNode) -> str | None:
        """The value stated last, so that a user's file overrules a bundled one."""
        return next(reversed(self.values(predicate)), None)

    def keys(self, predicate: NamedNode) -> list[str]:
        """The keys of the entries that `predicate` points to."""
        return [iri.rpartition("/")[2] for iri in self.values(predicate)]


class Lexicon:
    """All entries of some Turtle files. Foods, actions, equipment, diets and swaps each have a `view` of it.

    The bundled files are compiled once, into the cache, and read from there when an entry is first needed.
    """

    def __init__(self, files: Iterable[Path], *, with_bundled: bool = False) -> None:
        self._bundled = _bundled_files() if with_bundled else {}
        own = {path: path.read_bytes() for path in files}
        self._own, self.version = _parsed(own), _digest(self._bundled | own)
        self._views: dict[Callable[[Lexicon], Any], Any] = {}

    @cached_property
    def triples(self) -> list[Triple]:
        """All statements, in the order of the files. They are not cached, so prefer `entries`."""
        return _parsed(self._bundled) + self._own

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        """By IRI."""
        stated: _Statements = {}
        if self._bundled:
            version = _digest(self._bundled) if self._own else self.version
            stated = cached("lexicon", version, lambda: _gathered(_parsed(self._bundled), {}))
        return {iri: Entry(iri, values) for iri, values in _gathered(self._own, stated).items()}

    @cached_property
    def _by_type(self) -> dict[str, list[Entry]]:
        return lists_by_key((kind, entry) for entry in self.entries.values() for kind in entry.values(RDF.type))

    def of_type(self, kind: NamedNode) -> list[Entry]:
        """The entries of one class, such as `CG.Food`."""
        return self._by_type.get(kind.value, [])

    def view(self, build: Callable[["Lexicon"], View]) -> View:
        """`build(self)`, computed once: `lexicon.view(Actions)`."""
        if build not in self._views:
            self._views[build] = build(self)
        return cast(View, self._views[build])


def load_lexicon(extensions: Iterable[Path] = ()) -> Lexicon:
    """The bundled lexicon, followed by the user's own files."""
    return Lexicon(own, with_bundled=True) if (own := list(extensions)) else _bundled_lexicon()


@cache
def _bundled_lexicon() -> Lexicon:
    return Lexicon((), with_bundled=True)


@cache
def _bundled_files() -> dict[Path, bytes]:
    folder = bundled("ontology")
    paths = (path for path in folder.rglob("*.ttl") if "shapes" not in path.relative_to(folder).parts)
    return {path: path.read_bytes() for path in sorted(paths)}


def _digest(files: Mapping[Path, bytes]) -> str:
    return hashlib.sha256(b"".join(text.replace(b"\r\n", b"\n") for text in files.values())).hexdigest()[:12]


def _parsed(files: Mapping[Path, bytes]) -> list[Triple]:
    triples: list[Triple] = []
    for path, content in files.items():
        try:
            triples += (quad.triple for quad in parse(content.removeprefix(b"\xef\xbb\xbf"), RdfFormat.TURTLE))
        except SyntaxError as error:
            raise InputError(f"{path} is not valid Turtle: {error}") from error
    return triples


def _gathered(triples: Iterable[Triple], stated: _Statements) -> _Statements:
    """Add triples to what is stated, each once."""
    usable = ((s, p, o) for s, p, o in triples if isinstance(s, NamedNode) and isinstance(o, NamedNode | Literal))
    for (iri, term), values in lists_by_key(((s.value, p.value), o.value) for s, p, o in usable).items():
        known = stated.setdefault(iri, {})
        known[term] = list(dict.fromkeys((*known.get(term, ()), *values)))
    return stated


class Kinds:
    """The entries of one class, with their spellings and parents. A key that the lexicon lacks has no ancestors."""

    def __init__(self, lexicon: Lexicon, kind: NamedNode) -> None:
        self._entries = {entry.key: entry for entry in lexicon.of_type(kind)}
        parents = {key: entry.keys(SKOS.broader)[-1:] for key, entry in self._entries.items()}
        self._ancestors = {key: tuple(steps_from(key, lambda each: parents.get(each, ())))[1:] for key in self._entries}
        # Preferred labels come last, so that another entry's spelling never hides one.
        self.labels: Mapping[str, str] = {
            _plain(label): key
            for predicate in (SKOS.altLabel, SKOS.prefLabel)
            for key, entry in self._entries.items()
            for label in entry.values(predicate)
        }

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def all(self) -> list[str]:
        """Return every key, in the order of the files."""
        return list(self._entries)

    def key(self, label: str) -> str | None:
        """Return the key for any spelling: `skillet` for "Frying pan"."""
        return self.labels.get(_plain(label))

    def known_as(self, name: str) -> str:
        """Return the key for a key or any spelling of a label; the name itself if the lexicon lacks it."""
        return name if name in self else self.key(unquote(name).replace("_", " ")) or name

    def label(self, key: str) -> str:
        """Return the preferred label, or else the key in plain words."""
        entry = self._entries.get(key)
        return (entry and entry.value(SKOS.prefLabel)) or key.replace("_", " ")

    def ancestors(self, key: str) -> tuple[str, ...]:
        """Return the ancestors, nearest first and without the key itself: `("fry", "heat")` for `saute`."""
        return self._ancestors.get(key, ())

    def is_a(self, key: str, other: str) -> bool:
        """Return True if `key` is `other` or a kind of it."""
        return key == other or other in self.ancestors(key)


class Actions(Kinds):
    """What cooks do: `lexicon.view(Actions)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon, CG.ActionKind)
        self._leaves = {key: state for key, entry in self._entries.items() for state in entry.keys(CG.leaves)}

    def state(self, key: str) -> str | None:
        """Return the key of the state that the action leaves, its own or inherited. None if it changes nothing."""
        return next((self._leaves[kind] for kind in (key, *self.ancestors(key)) if kind in self._leaves), None)

    def heats(self, key: str) -> bool:
        """Return True if the action always heats its food."""
        return self.is_a(key, "heat")


class Equipments(Kinds):
    """Vessels, tools, appliances and wrappings: `lexicon.view(Equipments)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon, CG.EquipmentKind)


class States(Kinds):
    """The states that actions leave food in: `lexicon.view(States)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon, CG.State)


def ancestry_triples(lexicon: Lexicon) -> Iterator[Triple]:
    """Yield `cg:isA` for every action, piece of equipment and state. Virtuoso joins `skos:broader*` wrongly."""
    for kind, view in ((CG.ActionKind, Actions), (CG.EquipmentKind, Equipments), (CG.State, States)):
        iris = {entry.key: NamedNode(entry.iri) for entry in lexicon.of_type(kind)}
        for key, iri in iris.items():
            above = (key, *lexicon.view(view).ancestors(key))
            yield from (Triple(iri, CG.isA, iris[each]) for each in above if each in iris)


def alignment_triples(lexicon: Lexicon) -> Iterator[Triple]:
    """Yield actions as kinds of edge and as FoodOn's processes, and USDA's numbers, for a user's entries too."""
    for entry in lexicon.of_type(CG.ActionKind):
        kind = NamedNode(entry.iri)
        yield Triple(kind, RDFS.subPropertyOf, CG.flowsInto)
        # An edge ends at an action of its kind, so the range gives that action its process.
        for process in (*entry.values(SKOS.closeMatch), *entry.values(SKOS.broadMatch)):
            yield Triple(kind, RDFS.range, NamedNode(process))
    for entry in lexicon.of_type(CG.UsdaFood):
        if entry.key.isdecimal():
            yield Triple(NamedNode(entry.iri), CG.ndbNumber, Literal(entry.key))


def _plain(label: str) -> str:
    return " ".join(label.lower().split())
