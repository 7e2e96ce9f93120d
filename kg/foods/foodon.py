"""FoodOn, compiled into one file whose parts are read when they are first needed."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
from pyoxigraph import Literal, NamedNode, Triple
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kg.core import StoreError
from kg.core.files import replacing
from kg.core.walks import steps_from
from kg.foods.compiler import Array, compile_index, idf, read_release
from kg.lexicon.loading import load_lexicon
from kg.lexicon.words import WordLists, Words
from kg.vocabulary import RDFS

OFFICIAL_RELEASE = "http://purl.obolibrary.org/obo/foodon.owl"
LARGEST_RELEASE = 300_000_000
"""Bytes, unpacked."""

_FORMAT = "cookgraph-foodon-1"


class Hit(NamedTuple):
    """A class, by the one of its names that is most like the query."""

    iri: str
    label: str
    words: Words
    cosine: float


class FoodOn:
    """The live classes of one release, without the agencies' code lists. Make it with `compile` or `load`."""

    def __init__(self, about: Mapping[str, str], keys: Sequence[str], array: Callable[[str], Array]) -> None:
        self.version = about["version"]
        """The release's own name for itself."""
        self.digest = about["digest"]
        """Differs whenever the index does."""
        self._keys, self._array = keys, cache(array)
        self._texts = cache(lambda key: array(key).tobytes().decode().split("\n")[:-1])
        self._numbers = cache(lambda key: {text: number for number, text in enumerate(self._texts(key))})
        self.distances = cache(lambda iri: steps_from(iri, self.parents) if iri in self else {})
        """Maps a class and its ancestors to the fewest steps up to each. An unknown class has none."""

    @classmethod
    def compile(cls, source: str | os.PathLike[str] | IO[bytes], name: str | None = None) -> Self:
        """Read an RDF/XML release, plain or gzipped, from a path or an open file. Errors call it `name`."""
        version, checksum, classes = read_release(source, name or str(source), LARGEST_RELEASE)
        arrays = compile_index(classes, load_lexicon().view(WordLists))
        digest = hashlib.sha256(checksum.encode() + arrays["names"].tobytes() + _FORMAT.encode())
        return cls({"version": version, "digest": digest.hexdigest()[:12]}, list(arrays), arrays.__getitem__)

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        """Map a saved index into memory. It stays whole even if another file then takes its name."""
        try:
            opened: Any = safe_open(os.fspath(file), framework="numpy")
        except (SafetensorError, OSError) as error:
            raise StoreError(f"Cannot read {file} ({error}). Run `cookgraph ontology load` again.") from None
        about = opened.metadata() or {}
        if about.get("format") != _FORMAT:
            raise StoreError(f"{file} is from another version of cookgraph. Run `cookgraph ontology load` again.")
        return cls(about, opened.keys(), opened.get_tensor)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the index, all at once."""
        about = {"format": _FORMAT, "version": self.version, "digest": self.digest}
        with replacing(Path(file)) as draft:
            draft.write_bytes(save({key: self._array(key) for key in self._keys}, about))

    def __len__(self) -> int:
        return len(self._numbers("iris"))

    def __bool__(self) -> bool:
        return True

    def __contains__(self, iri: str) -> bool:
        return iri in self._numbers("iris")

    def label(self, iri: str) -> str | None:
        """Return the label of a class."""
        return self._texts("labels")[self._numbers("iris")[iri]] or None if iri in self else None

    def labelled(self, label: str) -> list[str]:
        """Find the classes with just this label, in any case."""
        wanted, labels = label.casefold(), self._texts("labels")
        return [iri for iri, number in self._numbers("iris").items() if labels[number].casefold() == wanted]

    def current(self, iri: str) -> str | None:
        """`iri`, unless the release has retired that class: then its successor, if it has one."""
        return self._retired.get(iri, iri) or None

    def parents(self, iri: str) -> tuple[str, ...]:
        """Return the direct superclasses of a class."""
        return self._related("parents", iri)

    def ancestors(self, iri: str) -> tuple[str, ...]:
        """Return all the superclasses of a class, nearest first."""
        return tuple(self.distances(iri))[1:]

    def sources(self, iri: str) -> tuple[str, ...]:
        """Return what a class itself derives from or is made with, and its taxon. Its ancestors may add more."""
        return self._related("sources", iri)

    def information(self, iri: str) -> float:
        """Return the information content of a class: minus the log of the share of all classes that lie under it."""
        return float(self._array("information")[self._numbers("iris")[iri]])

    def search(self, words: Words, top: int, least: float = 0.0) -> list[Hit]:
        """The food classes whose label or synonym is most like these stems, by a TF-IDF cosine of `least` or more."""
        (names, iris, labels), distinct = map(self._texts, ("names", "iris", "labels")), sorted(set(words))
        numbers = self._numbers("words")
        postings = [self._row("postings", numbers[word]) for word in distinct if word in numbers]
        if not postings:
            return []
        # A word counts once in a name. Unknown words weigh most, and match nothing.
        weights = np.array([idf(len(each), len(names)) ** 2 for each in postings])
        norm = math.sqrt(weights.sum() + (len(distinct) - len(postings)) * idf(0, len(names)) ** 2)
        sharing, position = np.unique(np.concatenate(postings), return_inverse=True)
        dots = np.bincount(position, np.repeat(weights, [len(each) for each in postings]))
        cosines = np.round(dots / (norm * self._array("names.norm")[sharing]), 6)
        found: dict[int, Hit] = {}
        for rank in np.argsort(-cosines, kind="stable"):
            if len(found) >= top or cosines[rank] < least:
                break
            number, name = int(self._array("names.class")[sharing[rank]]), names[sharing[rank]]
            found.setdefault(number, Hit(iris[number], labels[number], tuple(name.split()), float(cosines[rank])))
        return list(found.values())

    def triples(self) -> Iterator[Triple]:
        """Labels and the hierarchy."""
        for iri in self._numbers("iris"):
            if label := self.label(iri):
                yield Triple(NamedNode(iri), RDFS.label, Literal(label))
            yield from (Triple(NamedNode(iri), RDFS.subClassOf, NamedNode(parent)) for parent in self.parents(iri))

    def _related(self, key: str, iri: str) -> tuple[str, ...]:
        related = self._row(key, self._numbers("iris")[iri]).tolist() if iri in self else ()
        return tuple(self._texts("iris")[number] for number in related)

    def _row(self, key: str, number: int) -> Array:
        start, end = self._array(f"{key}.starts")[number : number + 2]
        return self._array(key)[start:end]

    @cached_property
    def _retired(self) -> dict[str, str]:
        return dict(pair.split(" ") for pair in self._texts("retired"))
