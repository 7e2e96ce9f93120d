"""Ranks FoodOn's labels and synonyms by their TF-IDF cosine with a name."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kg.foods.packing import Array, Rows, packed_rows, packed_texts, unpacked_texts
from kg.lexicon.wordlists import WordLists, Words

_QUALIFIER = re.compile(r"\(([^()]*)\)")


class Hit(NamedTuple):
    """A class, by the one of its names that is most like the query."""

    iri: str
    label: str
    words: Words
    cosine: float


def name_words(name: str, lists: WordLists) -> Words:
    """A FoodOn name as a cook would say it: "piece of trout (smoked, raw)" gives smoked, trout."""
    name = name.replace("(s)", "")
    words = lists.stems(" ".join([*_QUALIFIER.findall(name), _QUALIFIER.sub(" ", name)]))
    kept: list[str] = []
    at = 0
    while at < len(words):
        length = lists["decoration"].at(words, at)
        if not length:
            kept.append(words[at])
        at += length or 1
    return tuple(kept)


def compile_search(names: Sequence[tuple[Words, int]]) -> dict[str, Array]:
    """The arrays for names and the numbers of their classes. Among equal cosines, the earlier name wins."""
    postings: dict[str, list[int]] = defaultdict(list)
    for number, (words, _) in enumerate(names):
        for word in set(words):
            postings[word].append(number)
    vocabulary = sorted(postings)
    weights = {word: _idf(len(postings[word]), len(names)) for word in vocabulary}
    return {
        "names": packed_texts(" ".join(words) for words, _ in names),
        "names.class": np.array([number for _, number in names], np.int32),
        "names.norm": np.array([math.hypot(*(weights[word] for word in sorted(set(words)))) for words, _ in names]),
        "words": packed_texts(vocabulary),
        **packed_rows("postings", [postings[word] for word in vocabulary]),
    }


class Search:
    """An inverted index over the arrays of `compile_search`. A word counts once in a name."""

    def __init__(self, array: Callable[[str], Array]) -> None:
        self._names = unpacked_texts(array("names"))
        self._classes, self._norms = array("names.class"), array("names.norm")
        self._words = {word: number for number, word in enumerate(unpacked_texts(array("words")))}
        self._postings = Rows(array("postings"), array("postings.starts"))

    def best(self, words: Words, top: int) -> list[tuple[int, Words, float]]:
        """The class number, name and cosine of the `top` best classes. Unknown words weigh most, and match nothing."""
        distinct = sorted(set(words))
        postings = [self._postings[self._words[word]] for word in distinct if word in self._words]
        if not postings:
            return []
        weights = np.array([_idf(len(names), len(self._names)) ** 2 for names in postings])
        norm = math.sqrt(weights.sum() + (len(distinct) - len(postings)) * _idf(0, len(self._names)) ** 2)
        names, position = np.unique(np.concatenate(postings), return_inverse=True)
        dots = np.bincount(position, np.repeat(weights, [len(each) for each in postings]))
        cosines = np.round(dots / (norm * self._norms[names]), 6)
        found: dict[int, tuple[int, Words, float]] = {}
        for rank in np.argsort(-cosines, kind="stable"):
            if len(found) >= top:
                break
            number = int(self._classes[names[rank]])
            found.setdefault(number, (number, tuple(self._names[names[rank]].split()), float(cosines[rank])))
        return list(found.values())


def _idf(count: int, total: int) -> float:
    return math.log((1 + total) / (1 + count)) + 1
