"""Array types, small operations on arrays and their keys, and bootstrap intervals for values that come in groups."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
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
    return np.asarray(vectors / np.maximum(lengths, np.finfo(lengths.dtype).tiny))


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


@dataclass(frozen=True)
class Interval:
    """A mean with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, resampled: Floats) -> "Interval":
        """Make the interval from the values that a mean takes in many resamples."""
        low, high = np.quantile(resampled, [0.025, 0.975])
        return cls(float(value), float(low), float(high))


def resampled_means(values: Floats, groups: Ints, mask: Floats | None = None, *, seed: int, resamples: int) -> Floats:
    """Return the mean of `values` in each resample of whole groups.

    `mask` is 1 for the questions that enter the mean and 0 for the rest. The same groups and seed give the same
    resamples, so the results of several calls are paired.
    """
    mask = np.ones(len(values)) if mask is None else mask
    names, group = np.unique(groups, return_inverse=True)
    totals = np.stack([np.bincount(group, values * mask), np.bincount(group, mask)])
    random, size = np.random.default_rng(seed), len(names)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(resamples))
    sums, sizes = np.array([totals @ draw for draw in draws]).T
    return np.asarray(np.where(sizes > 0, sums / np.maximum(sizes, 1), totals[0].sum() / totals[1].sum()))
