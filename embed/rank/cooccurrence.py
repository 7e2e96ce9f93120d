"""Co-occurrence vectors of foods: a factorisation of their pointwise mutual information in recipes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from embed.common.arrays import Floats, numbered, rows_of

DIMENSION = 48
LEAST_RECIPES = 4


@dataclass(frozen=True)
class CooccurrenceVectors:
    """The dot product of two foods' vectors estimates how much more often than by chance they share a recipe."""

    foods: tuple[str, ...]
    vectors: Floats

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each food."""
        return numbered(self.foods)

    @cached_property
    def _padded(self) -> Floats:
        return np.vstack([self.vectors.astype(np.float32), np.zeros((1, DIMENSION), np.float32)])

    def of(self, foods: Iterable[str]) -> Floats:
        """A vector for each food; zero for an unknown one."""
        return self._padded[rows_of(foods, self.rows)]

    def extended(self, recipes: Sequence[Collection[str]]) -> "CooccurrenceVectors":
        """With the foods that are new in `recipes`, placed by the known foods beside them. Known ones stay put."""
        new = [food for food in _common(recipes) if food not in self.rows]
        if not new:
            return self
        known = self._padded[:-1]
        information = _information(recipes, numbered([*self.foods, *new]))[len(known) :, : len(known)]
        placed = information @ known / np.maximum(np.square(known).sum(axis=0), 1e-6)
        return CooccurrenceVectors((*self.foods, *new), np.vstack([self.vectors, placed.astype(np.float16)]))


def learn_cooccurrence(recipes: Sequence[Collection[str]]) -> CooccurrenceVectors:
    """From the foods of each recipe."""
    from scipy.sparse.linalg import eigsh

    foods = _common(recipes)
    vectors = np.zeros((len(foods), DIMENSION), np.float16)
    information = _information(recipes, numbered(foods))
    if information.count_nonzero():
        if len(foods) > 10 * DIMENSION:
            values, axes = eigsh(information, DIMENSION, which="LA", v0=np.ones(len(foods)))
        else:
            values, axes = np.linalg.eigh(information.toarray())
        scaled = (axes * np.sqrt(np.maximum(values, 0)))[:, -DIMENSION:]
        vectors[:, : scaled.shape[1]] = scaled
    return CooccurrenceVectors(tuple(foods), vectors)


def _common(recipes: Iterable[Collection[str]]) -> list[str]:
    counts = Counter(food for recipe in recipes for food in set(recipe))
    return sorted(food for food, count in counts.items() if count >= LEAST_RECIPES)


def _information(recipes: Sequence[Collection[str]], rows: dict[str, int]) -> Any:
    """A sparse matrix of log(seen / expected) where positive. Adding 1 to both keeps rare pairs from standing out."""
    from scipy.sparse import csr_array

    members = [sorted({rows[food] for food in recipe if food in rows}) for recipe in recipes]
    columns = np.array([row for member in members for row in member], np.int64)
    uses = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, members)])), (len(recipes), len(rows)))
    pairs = (uses.T @ uses).tocoo()
    counts = uses.sum(axis=0)
    expected = counts[pairs.row] * counts[pairs.col] / max(len(recipes), 1)
    pairs.data = np.maximum(np.log((pairs.data + 1) / (expected + 1)), 0) * (pairs.row != pairs.col)
    return pairs.tocsr()
