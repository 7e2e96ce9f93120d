"""Scores a fixed list of names as substitutes. A substitute must be like the food, and fit its place."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, best, numbered, rows_of, unit
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph, FoodFacts, FoodName
from embed.flow.vectors import FlowVectors
from embed.rank.model import RankModel, SwapTable, forward

NAME, FOOD, FAMILY, GROUP, HEAD = LEVELS = range(len(FoodName._fields))
_PAIRS = (
    (NAME, NAME),
    (FOOD, NAME),
    (FOOD, FOOD),
    (FAMILY, FAMILY),
    (GROUP, NAME),
    (GROUP, GROUP),
    (HEAD, NAME),
    (HEAD, HEAD),
)
_OF_SWAPS = (
    *(f"{FoodName._fields[source]} to {FoodName._fields[target]}" for source, target in _PAIRS),
    *("back", "in two hops", "from like foods", "from this name", "from this food", "to that name", "to that food"),
)
_IN_RECIPE = ("vectors: fits the place", "vectors: ours fits the place", "vectors: is swapped in", "recipe: has it")
SIGNALS = (
    "vectors: cosine",
    *("frequency: name", "frequency: food", "frequency: ours", "frequency: words"),
    *("kinds: same food", "kinds: same family", "kinds: same group", "kinds: same head"),
    *("kinds: wider", "kinds: narrower", "kinds: common", "names: shared words", "names: shared written"),
    *(f"offers: {name}" for name in _OF_SWAPS),
    *(f"feedback: {name}" for name in _OF_SWAPS),
    *_IN_RECIPE,
)
_FIXED_WEIGHTS = {
    "vectors: cosine": 8.0,
    "vectors: fits the place": 0.2,
    "frequency: name": 0.3,
    "frequency: food": 0.1,
    "kinds: common": 0.3,
    "kinds: same family": -2.0,
    "offers: family to family": 0.7,
    "offers: food to name": 0.7,
    "offers: from like foods": 0.3,
    "feedback: food to name": 2.0,
    "feedback: from like foods": 1.0,
    "feedback: to that name": 0.3,
}
"""They draw up the shortlist, and give the scores where there were too few swaps to train a network on."""
_FIXED = np.array([_FIXED_WEIGHTS.get(name, 0) for name in SIGNALS], np.float32)
_FIXED_OFFSET = -13
_MERIT_WEIGHTS = {"vectors: cosine": 3.0, "vectors: fits the place": 0.2}
_MERIT, _CHANCE_SHARE = np.array([_MERIT_WEIGHTS.get(name, 0) for name in SIGNALS], np.float32), 1.0
_CACHED_ROWS = 500_000


class _Tags:
    """Some tags for each candidate, such as its kinds."""

    def __init__(self, tags: Sequence[Sequence[str]]) -> None:
        self._numbers = numbered(chain([""], *tags))
        columns = [rows_of(column, self._numbers) for column in zip_longest(*tags, fillvalue="")]
        self._table = np.array(columns, np.intp).reshape(-1, len(tags))
        self.sizes = np.maximum((self._table > 0).sum(axis=0), 1)

    def among(self, tags: Iterable[str]) -> Flags:
        """Return, for each place in each candidate's tags, whether it holds one of these."""
        wanted = np.zeros(len(self._numbers) + 1, bool)
        wanted[rows_of(tags, self._numbers)] = True
        return wanted[self._table]


class _SwapCounts:
    """What a table of swaps says about a fixed list of candidates."""

    def __init__(self, table: SwapTable, candidates: Sequence[FoodName], directions: Floats) -> None:
        self._keys = [numbered(name[level] for name in table.names) for level in LEVELS]
        self._at, places = self._locate(candidates), self._locate(table.names)
        self._sources, self._targets = places[:, table.pairs[:, 0]], places[:, table.pairs[:, 1]]
        self._counts, self._directions = table.pairs[:, 2].astype(np.float64), directions
        self._given, self._taken = (self._count(FAMILY, side, 1) for side in (self._sources, self._targets))
        self._taken_as = [self._count(level, self._targets, 1)[self._at[level]] for level in (NAME, FOOD)]

    def signals(self, source: FoodName, cosines: Floats) -> list[Floats]:
        """Return `_OF_SWAPS`, as counts. `cosines` says how like the source each candidate is."""
        at, sources, targets = self._locate([source])[:, 0], self._sources, self._targets
        ours = sources == at[:, None]
        there = self._count(FAMILY, targets, ours[FAMILY])
        back = self._count(FAMILY, sources, targets[FAMILY] == at[FAMILY])
        # Where a walk of two swaps, in either direction, ends: pecan, walnut, hazelnut.
        first = (there + back) * (np.arange(len(back)) != at[FAMILY])
        onward = first / (first.sum() + 1) / (self._given + self._taken + 1)
        hops = self._count(FAMILY, targets, onward[sources[FAMILY]]) + self._count(
            FAMILY, sources, onward[targets[FAMILY]]
        )
        likeness = np.zeros(len(back))
        np.maximum.at(likeness, self._at[FAMILY], cosines.astype(np.float64))
        likeness[at[FAMILY]] = 0
        borrowed = self._count(NAME, targets, (likeness**8 / (self._given + 3))[sources[FAMILY]])
        return [
            *(self._count(level, targets, ours[of])[self._at[level]] for of, level in _PAIRS),
            back[self._at[FAMILY]],
            500 * hops[self._at[FAMILY]],
            500 * borrowed[self._at[NAME]] / (borrowed.sum() + 1e-3),
            *(np.full(len(cosines), self._counts[ours[level]].sum()) for level in (NAME, FOOD)),
            *self._taken_as,
        ]

    def _count(self, level: int, side: Ints, weights: Floats | Flags | int) -> Floats:
        return np.bincount(side[level], self._counts * weights, len(self._keys[level]) + 1).astype(np.float64)

    def _locate(self, names: Sequence[FoodName]) -> Ints:
        return np.stack([rows_of([name[level] for name in names], self._keys[level]) for level in LEVELS])


class SwapScorer:
    """Scores `names` in the place of any ingredient. `facts` has their foods."""

    def __init__(self, vectors: FlowVectors, rank: RankModel, names: Sequence[FoodName], facts: Facts) -> None:
        self.vectors, self.rank, self.names, self._facts = vectors, rank, names, facts
        keys = [name.food for name in names]
        self.foods, self.priors = vectors.foods(keys, facts), vectors.priors(keys)
        self.directions, self._as_named = unit(self.foods), vectors.names(names, self.foods)
        self._centre = vectors.centre
        self._centred = unit(self.directions - self._centre) * self.foods.any(axis=1, keepdims=True)
        self._kinds = _Tags([(key, *facts[key].kinds) for key in keys])
        self._words = _Tags([facts[key].words[-6:] for key in keys])
        self._written = _Tags([name.name.split()[-6:] for name in names])
        self._levels = [_Tags([[name[level]] for name in names]) for level in LEVELS]
        self._name_counts = np.log1p([rank.names.get(name.name, 0) for name in names])
        self._tables = [
            _SwapCounts(table, names, self.directions) if table else None for table in (rank.offers, rank.feedback)
        ]
        self._alike = lru_cache(_CACHED_ROWS // len(names) + 1)(self._likeness)

    def shortlist(self, source: FoodName, facts: FoodFacts, allowed: Ints, size: int) -> Ints:
        """Return those of the `allowed` rows that are likeliest to replace a food in any recipe."""
        return allowed[best(self._alike(source, facts)[1][allowed], size)]

    def signals(self, flow: FlowGraph, leaf: int, source: FoodName, facts: Facts, rows: Ints) -> Floats:
        """Return (rows, SIGNALS). `facts` has the foods of the flow."""
        vectors, ours = self.vectors, facts[source.food]
        place = vectors.places(flow, [leaf], facts)[0]
        others = {kind for food in flow.foods if food != source.food for kind in (food,)}
        in_recipe = (
            self.directions[rows] @ place,
            np.full(len(rows), self._alike(source, ours)[2] @ place),
            self._as_named[rows] @ vectors.replacements(flow, leaf, source, facts),
            self._levels[FOOD].among(others)[0, rows],
        )
        return np.concatenate([self._alike(source, ours)[0][:, rows], in_recipe], dtype=np.float32).T

    def chances(self, signals: Floats) -> Floats:
        """Return for each row about the logarithm of the chance that a cook would name that substitute."""
        scores: Floats = forward(self.rank.layers, signals) if self.rank.layers else signals @ _FIXED + _FIXED_OFFSET
        return scores

    def merits(self, signals: Floats) -> Floats:
        """Return for each row how well it should work. People name what is common, and seldom what fails."""
        merits: Floats = _CHANCE_SHARE * self.chances(signals) + signals @ _MERIT
        return merits

    def _likeness(self, source: FoodName, facts: FoodFacts) -> tuple[Floats, Floats, Floats]:
        """Return the signals that hold in any recipe for all rows, their fixed sum, and the source's direction."""
        direction = unit(self.vectors.foods([source.food], ChainMap({source.food: facts})))[0]
        cosines = self._centred @ unit(direction - self._centre) * direction.any()
        lineage = self._kinds.among((source.food, *facts.kinds))
        counts = (table.signals(source, cosines) if table else [0 * cosines] * len(_OF_SWAPS) for table in self._tables)
        signals = np.array(
            [
                cosines,
                self._name_counts,
                self.priors,
                np.full(len(cosines), self.vectors.priors([source.food])[0]),
                np.log(self._written.sizes),
                *(self._levels[level].among([source[level]])[0] for level in (FOOD, FAMILY, GROUP, HEAD)),
                self._levels[FOOD].among(facts.kinds)[0],
                self._kinds.among([source.food])[1:].any(axis=0),
                lineage.sum(axis=0),
                self._words.among(facts.words).sum(axis=0) / self._words.sizes,
                self._written.among(source.name.split()).sum(axis=0) / self._written.sizes,
                *np.log1p(np.array([*chain(*counts)], np.float32)),
            ],
            np.float32,
        )
        return signals, _FIXED[: len(signals)] @ signals, direction
