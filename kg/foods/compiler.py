"""Turns a FoodOn release into the arrays of its index."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kg.core.walks import steps_from
from kg.foods.owl import OwlClass
from kg.lexicon.wordlists import WordLists, Words
from kg.vocabulary import OBO

Array: TypeAlias = NDArray[Any]

_QUALIFIER = re.compile(r"\(([^()]*)\)")
_AGENCY_BRANCH = OBO.FOODON_03400361.value
_FOOD_ROOTS = {OBO.FOODON_00001002.value, OBO.FOODON_00002403.value}  # food product, food material
_NOT_FOOD = {
    OBO.BFO_0000003.value,  # processes
    OBO.BFO_0000020.value,  # qualities, such as the colour orange
    OBO.BFO_0000031.value,  # information
    OBO.FOODON_00003368.value,  # packaging
    OBO.FOODON_03510023.value,  # dietary claims
}


def compile_index(classes: Mapping[str, OwlClass], lists: WordLists) -> dict[str, Array]:
    """Pack the hierarchy and the searchable names of the live classes outside the agencies' code lists."""
    current = {iri: _successor(iri, classes) for iri in classes}
    live = (iri for iri in classes if current[iri] == iri)
    parents = {iri: set(filter(None, map(current.get, classes[iri].parents))) - {iri} for iri in live}
    above = {iri: set(steps_from(iri, parents.__getitem__)) for iri in parents}
    # A class under an agency's code stays only if it also has a place of its own among the foods.
    foods = {iri for iri in parents if above[iri] & _FOOD_ROOTS and _AGENCY_BRANCH not in above[iri]}
    iris = sorted(iri for iri in parents if _AGENCY_BRANCH not in above[iri] or parents[iri] & foods)
    iris = [iri for iri in iris if iri != _AGENCY_BRANCH]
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


def _names(
    iris: list[str], classes: Mapping[str, OwlClass], above: Mapping[str, set[str]], lists: WordLists
) -> list[tuple[Words, int]]:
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


def _successor(iri: str, classes: Mapping[str, OwlClass]) -> str | None:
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
    postings: dict[str, list[int]] = defaultdict(list)
    for number, (words, _) in enumerate(names):
        for word in set(words):
            postings[word].append(number)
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
