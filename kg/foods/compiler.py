"""Turns a FoodOn release into the arrays of its index."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from kg.core.walks import steps_from
from kg.foods.owl import OwlClass
from kg.foods.packing import Array, packed_rows, packed_texts
from kg.foods.search import compile_search, name_words
from kg.lexicon.wordlists import WordLists, Words
from kg.vocabulary import OBO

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
        "iris": packed_texts(iris),
        "labels": packed_texts(classes[iri].label for iri in iris),
        "retired": packed_texts(f"{iri} {now or ''}" for iri, now in sorted(current.items()) if now != iri),
        "information": np.array([math.log(len(iris) / below[iri]) for iri in iris]),
        **packed_rows("parents", [numbered(parents[iri]) for iri in iris]),
        **packed_rows("sources", [numbered(classes[iri].sources) for iri in iris]),
        **compile_search(_names(iris, classes, above, lists)),
    }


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
            if words := name_words(name, lists):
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
