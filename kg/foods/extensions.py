"""The user's own lexicon files: checked when they come or go, since every later command reads them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import InputError, NotFoundError
from kg.lexicon.loading import Entry, Lexicon, load_lexicon
from kg.lexicon.words import words_of
from kg.vocabulary import ACTION, CG, EQUIPMENT, FOOD, RDF, ROOT, SKOS

LARGEST_FILE = 20_000_000

_HOMES = {CG.Food.value: FOOD, CG.ActionKind.value: ACTION, CG.EquipmentKind.value: EQUIPMENT}
_KEY = re.compile(r"(?:[a-z0-9_]|%[0-9A-F]{2})+")
_PLAIN_KEY = re.compile(r"[a-z0-9_]+")
_POINTERS = (RDF.type, SKOS.broader, SKOS.closeMatch, SKOS.broadMatch, CG.variantOf, CG.contains, CG.role)
_MOST_FAULTS = 10


@dataclass(frozen=True, slots=True)
class Extension:
    """One of the user's lexicon files, as the store keeps it."""

    name: str
    file: str
    foods: int
    """How many foods it declares."""
    statements: int


def described(path: Path) -> Extension:
    """What a lexicon file holds."""
    own = Lexicon([path])
    return Extension(path.stem, str(path), len(own.of_type(CG.Food)), len(own.triples))


def name_for(path: Path) -> str:
    """The name under which the store keeps a file: "My Foods.ttl" is my-foods."""
    return "-".join(words_of(path.stem))[:60] or "lexicon"


def name_among(path: Path, kept: Sequence[Path], sources: Mapping[str, str]) -> str:
    """The name of the kept file of which `path` is a new version, or else a free one. `sources` are by name."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is over the limit of {LARGEST_FILE // 1_000_000} MB.")
    name, source = name_for(path), str(path.resolve())
    namesakes = [each for each in kept if each.stem.partition("_")[0] == name]
    from_here = (other for other, its_source in sources.items() if its_source == source)
    moved = (each.stem for each in namesakes if _has_moved(each, sources.get(each.stem), path))
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    free = (each for each in numbered if each not in sources and all(each != other.stem for other in kept))
    return next(from_here, None) or next(moved, None) or next(free)


def _has_moved(kept: Path, source: str | None, path: Path) -> bool:
    """Whether `path` has all of a kept file's statements or, if its source is not known, describes all of its terms."""
    try:
        old = Lexicon([kept])
    except InputError:
        return source is None or not Path(source).exists()
    new = Lexicon([path])
    return set(old.triples) <= set(new.triples) or (source is None and old.entries.keys() <= new.entries.keys())


def check(path: Path, others: Sequence[Path]) -> None:
    """Refuse a file that is no lexicon, or whose mistakes would go unnoticed: a misspelt allergen makes a food safe."""
    own = Lexicon([path])
    if not any(iri.startswith(ROOT) for iri in own.entries):
        raise InputError(f"{path} says nothing about a food, action or other term under {ROOT}.")
    whole = load_lexicon([*others, path])
    found = [fault for triple in own.triples for fault in _statement_faults(triple)]
    known = [iri.removeprefix(ROOT) for iri, entry in whole.entries.items() if entry.values(RDF.type)]
    missing = _undefined(own, whole)[: _MOST_FAULTS + 1]
    found += [str(NotFoundError.among("term", iri.removeprefix(ROOT), known)) for iri in missing]
    found += [fault for iri in own.entries for fault in _entry_faults(whole.entries[iri], whole)]
    if faults := list(dict.fromkeys(found)):
        more = f"\n  and {len(faults) - _MOST_FAULTS} more" if len(faults) > _MOST_FAULTS else ""
        raise InputError(f"{path} was not added:" + "".join(f"\n  {fault}" for fault in faults[:_MOST_FAULTS]) + more)


def check_without(path: Path, others: Sequence[Path]) -> None:
    """Refuse to remove a file that defines a term which another one uses."""
    try:
        defined, rest = Lexicon([path]).entries, load_lexicon(others)
    except (InputError, FileNotFoundError):
        return  # A file that was broken or lost after it was added has to be removable.
    for other in others:
        if needed := [iri for iri in _undefined(Lexicon([other]), rest) if iri in defined]:
            raise InputError(f"The extension {other.stem!r} uses <{needed[0]}>. Change or remove that one first.")


def _statement_faults(triple: Triple) -> Iterator[str]:
    subject, predicate, value = triple
    if not isinstance(subject, NamedNode) or not isinstance(value, NamedNode | Literal):
        yield f"{predicate} is stated with a blank node or a quoted triple. Give everything an IRI."
    elif predicate in _POINTERS and isinstance(value, Literal):
        yield f"{subject} {predicate} needs an IRI, not the text {value}."
    elif predicate in (SKOS.prefLabel, SKOS.altLabel) and not (isinstance(value, Literal) and words_of(value.value)):
        yield f"{subject} {predicate} needs a text with a word in it."


def _undefined(own: Lexicon, whole: Lexicon) -> list[str]:
    """The terms of cookgraph's that one file uses, and that have no type in the whole lexicon."""
    iris = {term.value for triple in own.triples for term in triple if isinstance(term, NamedNode)}
    defined = {iri for iri, entry in whole.entries.items() if entry.values(RDF.type)}
    return sorted(iri for iri in iris - defined if iri.startswith(ROOT))


def _entry_faults(entry: Entry, whole: Lexicon) -> Iterator[str]:
    for home in filter(None, map(_HOMES.get, entry.values(RDF.type))):
        if entry.iri not in home or not (_KEY if home is FOOD else _PLAIN_KEY).fullmatch(home(entry.iri)):
            yield f"<{entry.iri}> must be {home.iri} followed by a-z, 0-9 and _."
        if not entry.values(SKOS.prefLabel):
            yield f"<{entry.iri}> has no skos:prefLabel."
    for relation in (SKOS.broader, CG.variantOf):
        seen: set[str] = set()
        above = entry.value(relation)
        while above and above in whole.entries and above not in seen:
            seen.add(above)
            above = whole.entries[above].value(relation)
        if entry.iri in seen:
            yield f"<{entry.iri}> lies above itself by {relation}."
