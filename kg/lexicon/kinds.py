"""The lexicon's hierarchies of actions, equipment and states, and the statements that it implies."""

from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.walks import steps_from
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG, RDFS, SKOS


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
