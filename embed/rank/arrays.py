"""The kinds of array that ranking passes around."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Tensors = dict[str, NDArray[Any]]


def numbered(keys: Iterable[str]) -> dict[str, int]:
    """A row for each distinct key, in order of first appearance."""
    return {key: row for row, key in enumerate(dict.fromkeys(keys))}


def rows_of(keys: Iterable[str], rows: Mapping[str, int]) -> Rows:
    """The row of each key. Unknown keys get the one after the last, which tables keep empty."""
    missing = len(rows)
    return np.array([rows.get(key, missing) for key in keys], dtype=np.intp)


def unit(vectors: Floats) -> Floats:
    """The vectors at length 1; zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def best(scores: Floats, count: int) -> Rows:
    """The positions of the highest scores, highest first; the earlier of two equals comes first."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
