"""The array types of the flow models, and two small operations on them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

TINY = 1e-300
"""Keeps a division by the length of a zero vector finite."""


def numbered(keys: Iterable[str], start: int = 0) -> dict[str, int]:
    """Each distinct key with its number, in order."""
    return {key: number for number, key in enumerate(dict.fromkeys(keys), start)}


def unit(vectors: Floats) -> Floats:
    """The float64 vectors along the last axis, scaled to length 1."""
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + TINY)
    return scaled
