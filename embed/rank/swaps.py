"""A table of swaps that people made, and what it says about one more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, numbered, rows_of, unit
from embed.rank.cooccurrence import DIMENSION, CooccurrenceVectors


class SwapTerm(NamedTuple):
    """A name, and ever wider things that it is. Counts at the wide levels help names that are rarely seen."""

    name: str
    food: str
    family: str
    """The food, or the one that it is a mere variant of."""
    group: str
    """The family's parent."""
    head: str
    """The last word of the food's name."""


NAME, FOOD, FAMILY, GROUP, HEAD = LEVELS = range(len(SwapTerm._fields))
FORWARD = (
    *((NAME, NAME), (FOOD, NAME), (FOOD, FOOD), (FAMILY, NAME), (FAMILY, FAMILY)),
    *((GROUP, NAME), (GROUP, GROUP), (HEAD, NAME), (HEAD, HEAD)),
)
BACKWARD = (NAME, FOOD, FAMILY)
SIGNALS = (
    *(f"{SwapTerm._fields[source]} to {SwapTerm._fields[target]}" for source, target in FORWARD),
    *(f"{SwapTerm._fields[level]} back" for level in BACKWARD),
    *(f"from this {level}" for level in SwapTerm._fields),
    *("to that name", "to that food", "from that name", "in two hops", "from like company", "from like swaps"),
    "rejected",
)
DISH_SIGNALS = ("in like dishes", "in very like dishes", "nearest dish", "its usual dish")
_SHARPNESS = np.array([[6], [20]], np.float32)
"""How fast a dish stops counting as it gets less alike: for like dishes, and for very like ones."""


@dataclass(frozen=True)
class Swaps:
    """One row a swap: `terms[source]` was replaced by `terms[target]` in a dish."""

    terms: tuple[SwapTerm, ...]
    source: Ints
    target: Ints
    dishes: Floats
    """The direction of the sum of the `CooccurrenceVectors` vectors of the recipe's other foods."""
    accepted: Flags

    @classmethod
    def of(cls, rows: Sequence[tuple[SwapTerm, SwapTerm, Floats, bool]]) -> "Swaps":
        """From (source, target, dish, accepted)."""
        terms = {term: row for row, term in enumerate(dict.fromkeys(term for row in rows for term in row[:2]))}
        source = np.array([terms[row[0]] for row in rows], np.int32)
        target = np.array([terms[row[1]] for row in rows], np.int32)
        dishes = np.array([row[2] for row in rows], np.float16).reshape(-1, DIMENSION)
        return cls(tuple(terms), source, target, dishes, np.array([row[3] for row in rows], bool))

    def __len__(self) -> int:
        return len(self.source)

    def rows(self) -> list[tuple[SwapTerm, SwapTerm, Floats, bool]]:
        """The inverse of `of`."""
        columns = zip(self.source, self.target, self.dishes, self.accepted, strict=True)
        return [(self.terms[source], self.terms[target], dish, bool(good)) for source, target, dish, good in columns]

    def only(self, kept: Flags) -> "Swaps":
        """Some of the rows. Training scores each swap against a table that lacks it."""
        return replace(
            self,
            source=self.source[kept],
            target=self.target[kept],
            dishes=self.dishes[kept],
            accepted=self.accepted[kept],
        )

    @cached_property
    def _keys(self) -> list[dict[str, int]]:
        return [numbered(term[level] for term in self.terms) for level in LEVELS]

    @cached_property
    def sizes(self) -> list[int]:
        """How many rows each level has, with the empty one for unknown keys."""
        return [len(keys) + 1 for keys in self._keys]

    def locate(self, terms: Sequence[SwapTerm]) -> Ints:
        """(levels, terms): the row of each term at each level."""
        return np.stack([rows_of((term[level] for term in terms), self._keys[level]) for level in LEVELS])


class SwapCounts:
    """Counts a table's swaps for a fixed list of candidates."""

    def __init__(self, swaps: Swaps, candidates: Sequence[SwapTerm], company: CooccurrenceVectors) -> None:
        self.swaps = swaps
        self.candidates = swaps.locate(candidates)
        terms = swaps.locate(swaps.terms)
        accepted = np.flatnonzero(swaps.accepted)
        # By the family replaced and then the food chosen, so that `DishEvidence` reads a slice and copies nothing.
        accepted = accepted[np.lexsort((terms[FOOD, swaps.target[accepted]], terms[FAMILY, swaps.source[accepted]]))]
        self.sources, self.targets = (terms.take(side[accepted], axis=1) for side in (swaps.source, swaps.target))
        self.rejected = tuple(terms[FOOD, side[~swaps.accepted]] for side in (swaps.source, swaps.target))
        self.dishes = swaps.dishes[accepted].astype(np.float32)
        self.given = [self.count(level, self.sources[level]) for level in LEVELS]
        self.taken = [self.count(level, self.targets[level]) for level in LEVELS]
        self.company = np.zeros((swaps.sizes[FAMILY], DIMENSION), np.float32)
        self.company[terms[FAMILY]] = unit(company.of(term.family for term in swaps.terms))
        usual = np.stack([self.count(FOOD, self.targets[FOOD], column) for column in self.dishes.T], axis=1)
        self.usual_dishes = usual / (self.taken[FOOD][:, None] + 2)

    def count(self, level: int, rows: Ints, weights: Floats | None = None) -> Floats:
        """How often each row of a level is among `rows`."""
        return np.bincount(rows, weights, self.swaps.sizes[level]).astype(np.float32)


class SwapEvidence:
    """What a table says about replacing one term."""

    def __init__(self, table: SwapCounts, term: SwapTerm, company: Floats) -> None:
        self._counts = table
        self._at = at = table.swaps.locate([term])[:, 0]
        self._swaps = [np.flatnonzero(table.sources[level] == at[level]) for level in LEVELS]
        self._forward = {pair: table.count(pair[1], table.targets[pair[1], self._swaps[pair[0]]]) for pair in FORWARD}
        self._back = [table.count(level, table.sources[level, table.targets[level] == at[level]]) for level in BACKWARD]
        self._hops = self._two_hops()
        self._like_company = self._borrowed(np.maximum(table.company @ company, 0) ** 8)
        self._like_swaps = self._borrowed(self._sharing_targets())

    def hint(self) -> Floats:
        """A rough chance for every candidate, good enough to draw up a shortlist."""
        table, at = self._counts, self._counts.candidates
        pairs = ((FOOD, NAME), (FAMILY, NAME), (GROUP, NAME), (HEAD, NAME))
        names = sum(self._forward[pair] / (len(self._swaps[pair[0]]) + 3) * 0.4**n for n, pair in enumerate(pairs))
        names = (
            names + 0.2 * (self._like_company + self._like_swaps) + 0.02 * table.taken[NAME] / (len(table.dishes) + 1)
        )
        families = (self._forward[FAMILY, FAMILY] + self._back[FAMILY]) / (len(self._swaps[FAMILY]) + 3) + self._hops
        share = (table.taken[NAME][at[NAME]] + 0.2) / (table.taken[FAMILY][at[FAMILY]] + 1)
        chances: Floats = names[at[NAME]] + 0.3 * families[at[FAMILY]] * share
        return chances

    def signals(self, shortlist: Ints) -> Floats:
        """(shortlist, SIGNALS)."""
        table, at = self._counts, self._counts.candidates[:, shortlist]
        sources, targets = table.rejected
        counts = (
            *(self._forward[pair][at[pair[1]]] for pair in FORWARD),
            *(back[at[level]] for level, back in zip(BACKWARD, self._back, strict=True)),
            *(np.full(len(shortlist), len(swaps), np.float32) for swaps in self._swaps),
            *(table.taken[NAME][at[NAME]], table.taken[FOOD][at[FOOD]], table.given[NAME][at[NAME]]),
            *(
                500 * shares
                for shares in (self._hops[at[FAMILY]], self._like_company[at[NAME]], self._like_swaps[at[NAME]])
            ),
            table.count(FOOD, targets[sources == self._at[FOOD]])[at[FOOD]],
        )
        return np.log1p(np.stack(counts, axis=1))

    def by_dish(self, shortlist: Ints) -> "DishEvidence":
        """The part that depends on the recipe, ready for any number of recipes."""
        table, swaps = self._counts, self._swaps[FAMILY]
        return DishEvidence(table, swaps, table.candidates[FOOD, shortlist])

    def _two_hops(self) -> Floats:
        """Where a walk of two swaps, in either direction, ends: pecan -> walnut -> hazelnut."""
        table = self._counts
        sources, targets = table.sources[FAMILY], table.targets[FAMILY]
        first = self._forward[FAMILY, FAMILY] + self._back[FAMILY]
        first[self._at[FAMILY]] = 0
        onward = first / (first.sum() + 1) / (table.given[FAMILY] + table.taken[FAMILY] + 1)
        return table.count(FAMILY, targets, onward[sources]) + table.count(FAMILY, sources, onward[targets])

    def _sharing_targets(self) -> Floats:
        """For each family, how much it is replaced by the same things as this one."""
        table = self._counts
        telling = self._forward[FAMILY, FAMILY] / (table.taken[FAMILY] + 3)
        shared = table.count(FAMILY, table.sources[FAMILY], telling[table.targets[FAMILY]])
        return shared / np.sqrt(table.given[FAMILY] + 3)

    def _borrowed(self, likeness: Floats) -> Floats:
        """The shares of names among what replaces other families, each weighted by its likeness to this one."""
        table = self._counts
        weights = likeness / (table.given[FAMILY] + 3)
        weights[self._at[FAMILY]] = 0
        names = table.count(NAME, table.targets[NAME], weights[table.sources[FAMILY]])
        shares: Floats = names / (names.sum() + 1e-3)
        return shares


class DishEvidence:
    """Which candidates people chose in dishes like a given one."""

    def __init__(self, table: SwapCounts, swaps: Ints, foods: Ints) -> None:
        self._counts, self._foods = table, foods
        self._dishes = table.dishes[swaps[0] : swaps[-1] + 1] if len(swaps) else table.dishes[:0]
        chosen, self._starts = np.unique(table.targets[FOOD, swaps], return_index=True)
        self._seen = np.flatnonzero(np.isin(foods, chosen))
        self._places = np.searchsorted(chosen, foods[self._seen])

    def signals(self, dish: Floats) -> Floats:
        """(shortlist, DISH_SIGNALS)."""
        signals = np.zeros((len(self._foods), len(DISH_SIGNALS)), np.float32)
        signals[:, 3] = 3 * (self._counts.usual_dishes[self._foods] @ dish)
        if len(self._seen):
            likeness = self._dishes @ dish
            chosen = np.add.reduceat(np.exp(_SHARPNESS * (likeness - 1)), self._starts, axis=1)
            shares = 100 * chosen / (chosen.sum(axis=1, keepdims=True) + 0.05)
            signals[self._seen, :2] = np.log1p(shares[:, self._places]).T
            signals[self._seen, 2] = 3 * np.maximum.reduceat(likeness, self._starts)[self._places] ** 3
        return signals
