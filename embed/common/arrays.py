"""Array types, and small operations on arrays and their keys."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Tensors: TypeAlias = dict[str, NDArray[Any]]


def numbered(keys: Iterable[str], start: int = 0) -> dict[str, int]:
    """Number the distinct keys in order of first appearance."""
    return {key: number for number, key in enumerate(dict.fromkeys(keys), start)}


def rows_of(keys: Iterable[str], rows: Mapping[str, int]) -> Ints:
    """Look up the row of each key. Unknown keys get the one after the last, which tables keep empty."""
    missing = len(rows)
    return np.array([rows.get(key, missing) for key in keys], dtype=np.intp)


def unit(vectors: Floats) -> Floats:
    """Scale the vectors along the last axis to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, np.finfo(lengths.dtype).tiny)
    return scaled


def best(scores: Floats, count: int) -> Ints:
    """Return the positions of the highest scores, highest first. The earlier of two equals comes first."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def best_of_each(scores: Floats, count: int) -> Iterator[list[int]]:
    """Yield `best` for each row of a matrix, without the positions that score minus infinity.

    A row is cut into `count` stretches. No score below the lowest of their maxima can be among the best.
    """
    stretches = np.array_split(scores, min(count, scores.shape[1]), axis=1)
    floors = np.min([stretch.max(axis=1) for stretch in stretches], axis=0)
    for row, floor in zip(scores, np.maximum(floors, np.finfo(scores.dtype).min), strict=True):
        (contenders,) = (row >= floor).nonzero()
        yield contenders[np.argsort(-row[contenders], kind="stable")[:count]].tolist()
