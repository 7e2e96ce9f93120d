"""Array types, and small operations on arrays and their keys."""

from collections.abc import Iterable, Mapping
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
