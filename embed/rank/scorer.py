"""Scores a fixed list of names as substitutes. A substitute must be like the food, and fit its place."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from typing import Any, TypeAlias

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, Tensors, best, numbered, rows_of, unit
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph, FoodFacts, FoodName, Swap
from embed.flow.vectors import FlowVectors

Layers: TypeAlias = tuple[tuple[Floats, Floats], ...]
"""The weights (inputs, outputs) and biases of a perceptron with ReLU between its layers."""
_PLAIN, _TABLES = ("names", "usual_names", "favoured"), ("offers", "feedback")
NAME, FOOD, FAMILY, GROUP = range(len(FoodName._fields))
_PAIRS = {
    "name to name": (NAME, NAME),
    "food to name": (FOOD, NAME),
    "food to food": (FOOD, FOOD),
    "family to family": (FAMILY, FAMILY),
}
_OF_SWAPS = (*_PAIRS, "back", "from like foods", "from this name", "from this food", "to that name", "to that food")
SIGNALS = (
    *("vectors: cosine", "frequency: name", "frequency: food", "names: shared words"),
    *("kinds: same food", "kinds: same family", "kinds: same group", "kinds: apart"),
    *(f"{origin}: {name}" for origin in ("offers", "feedback") for name in _OF_SWAPS),
    *("vectors: fits the place", "vectors: ours fits the place", "vectors: is swapped in", "recipe: has it"),
)


@dataclass(frozen=True)
class SwapTable:
    """How often one name was replaced by another."""

    names: tuple[FoodName, ...] = ()
    pairs: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    """A row for each pair: the two places in `names`, and the count."""

    def adding(self, swaps: Iterable[Swap]) -> "SwapTable":
        counts = Counter({(self.names[one], self.names[other]): n for one, other, n in self.pairs.tolist()})
        counts.update((swap.source, swap.target) for swap in swaps)
        places = {name: place for place, name in enumerate(sorted({name for pair in counts for name in pair}))}
        pairs = sorted((places[one], places[other], count) for (one, other), count in counts.items())
        return SwapTable(tuple(places), np.array(pairs, np.int32).reshape(-1, 3))

    def __len__(self) -> int:
        return int(self.pairs[:, 2].sum())

    @cached_property
    def between_families(self) -> Counter[tuple[str, str]]:
        """How often one family replaces another."""
        counts, families = Counter[tuple[str, str]](), [name.family for name in self.names]
        for one, other, count in self.pairs.tolist():
            counts[families[one], families[other]] += count
        return counts


@dataclass(frozen=True)
class RankModel:
    """Without `layers`, the signals are joined by fixed weights."""

    names: Mapping[str, int] = field(default_factory=dict)
    """How often recipes write each name."""
    usual_names: Mapping[str, str] = field(default_factory=dict)
    """The name that is written most for each food."""
    offers: SwapTable = field(default_factory=SwapTable)
    """From the lines in which authors write "x or y"."""
    feedback: SwapTable = field(default_factory=SwapTable)
    """The user's accepted swaps. It is empty unless they were enough to train `layers` on."""
    layers: Layers = ()
    favoured: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The share of a family's lines in the user's collection that offer another. The starter's counts drown theirs."""

    def parts(self) -> tuple[dict[str, Any], Tensors]:
        """Return it as JSON and arrays."""
        tables = {key: getattr(self, key) for key in _TABLES}
        described = {key: getattr(self, key) for key in _PLAIN} | {key: table.names for key, table in tables.items()}
        arrays = {f"layer.{n}.{m}": values for n, layer in enumerate(self.layers) for m, values in enumerate(layer)}
        return described, {**arrays, **{key: table.pairs for key, table in tables.items()}}

    @classmethod
    def from_parts(cls, described: Mapping[str, Any], arrays: Tensors) -> "RankModel":
        """The inverse of `parts`."""
        offers, feedback = (SwapTable(tuple(map(FoodName._make, described[key])), arrays[key]) for key in _TABLES)
        depth = sum(name.startswith("layer.") for name in arrays) // 2
        layers = tuple((arrays[f"layer.{n}.0"], arrays[f"layer.{n}.1"]) for n in range(depth))
        return cls(offers=offers, feedback=feedback, layers=layers, **{key: described[key] for key in _PLAIN})


def forward(layers: Any, signals: Any) -> Any:
    """Return the perceptron's score for each row of signals, in NumPy or in torch."""
    for weights, bias in layers[:-1]:
        signals = (signals @ weights + bias).clip(min=0)
    return (signals @ layers[-1][0] + layers[-1][1])[..., 0]


def _weights(named: Mapping[str, float]) -> Floats:
    return np.array([named.get(name, 0) for name in SIGNALS], np.float32)


_FIXED = _weights(
    {"vectors: cosine": 6, "vectors: fits the place": 0.2, "frequency: name": 0.3, "frequency: food": 0.1}
    | {"kinds: apart": -0.3, "kinds: same family": -2}
    | {"offers: family to family": 0.7, "offers: food to name": 0.7, "offers: from like foods": 0.3}
    | {"feedback: food to name": 2, "feedback: from like foods": 1, "feedback: to that name": 0.3}
)
"""They draw up the shortlist, and give the chances where there were too few swaps to train a network on."""
_FIXED_OFFSET = -9
_MERIT = _weights({"vectors: cosine": 6, "kinds: apart": -1, "frequency: food": 0.4, "vectors: fits the place": 0.1})
_MERIT_OFFSET = 3
"""From a merit of 0 upwards, most substitutes work."""
_FAVOUR, _RARE_OFFER = 4.0, 0.05
_CACHED_ROWS = 500_000


class _Tags:
    """Some tags for each candidate, such as its kinds."""

    def __init__(self, tags: Sequence[Sequence[str]]) -> None:
        self._numbers = numbered(chain([""], *tags))
        columns = [rows_of(column, self._numbers) for column in zip_longest(*tags, fillvalue="")]
        self._table = np.array(columns, np.intp).reshape(-1, len(tags))

    def shared(self, tags: Iterable[str]) -> Ints:
        """Return how many of these tags each candidate has."""
        wanted = np.zeros(len(self._numbers) + 1, bool)
        wanted[rows_of(tags, self._numbers)] = True
        return np.asarray(wanted[self._table].sum(axis=0))


class _SwapCounts:
    """What a table of swaps says about a fixed list of candidates."""

    def __init__(self, table: SwapTable, candidates: Sequence[FoodName]) -> None:
        self._keys = [numbered(name[level] for name in table.names) for level in (NAME, FOOD, FAMILY)]
        self._at, places = self._locate(candidates), self._locate(table.names)
        self._sources, self._targets = places[:, table.pairs[:, 0]], places[:, table.pairs[:, 1]]
        self._counts = table.pairs[:, 2].astype(np.float64)
        self._given = self._count(FAMILY, self._sources, 1)
        self._taken = [self._count(level, self._targets, 1)[self._at[level]] for level in (NAME, FOOD)]

    def signals(self, source: FoodName, cosines: Floats) -> list[Floats]:
        """Return `_OF_SWAPS`, as counts. `cosines` says how like the source each candidate is."""
        at, sources, targets = self._locate([source])[:, 0], self._sources, self._targets
        ours, likeness = sources == at[:, None], np.zeros(len(self._given))
        np.maximum.at(likeness, self._at[FAMILY], cosines.astype(np.float64))
        likeness[at[FAMILY]] = 0
        borrowed = self._count(NAME, targets, (likeness**8 / (self._given + 3))[sources[FAMILY]])
        return [
            *(self._count(level, targets, ours[of])[self._at[level]] for of, level in _PAIRS.values()),
            self._count(FAMILY, sources, targets[FAMILY] == at[FAMILY])[self._at[FAMILY]],
            500 * borrowed[self._at[NAME]] / (borrowed.sum() + 1e-3),
            *(np.full(len(cosines), self._counts[ours[level]].sum()) for level in (NAME, FOOD)),
            *self._taken,
        ]

    def _count(self, level: int, side: Ints, weights: Floats | Flags | int) -> Floats:
        return np.bincount(side[level], self._counts * weights, len(self._keys[level]) + 1).astype(np.float64)

    def _locate(self, names: Sequence[FoodName]) -> Ints:
        return np.stack([rows_of([name[level] for name in names], keys) for level, keys in enumerate(self._keys)])


class SwapScorer:
    """Scores `names` in the place of any ingredient. `facts` has their foods, and `foods` the vectors of those."""

    def __init__(
        self, vectors: FlowVectors, rank: RankModel, names: Sequence[FoodName], facts: Facts, foods: Floats
    ) -> None:
        self.vectors, self.rank, self.names, self.facts, self.foods = vectors, rank, names, facts, foods
        keys = [name.food for name in names]
        self.priors = vectors.priors(keys) - np.log1p(sum(vectors.counts.values()))
        """The logarithm of each food's share of all uses, which holds for a collection of any size."""
        self.directions, self._as_named = unit(foods), vectors.names(names, foods)
        self._centred = unit(self.directions - vectors.centre) * foods.any(axis=1, keepdims=True)
        self._kinds = _Tags([(key, *facts[key].kinds) for key in keys])
        self._words = _Tags([name.name.split()[-6:] for name in names])
        self._levels = [_Tags([[name[level]] for name in names]) for level in (FOOD, FAMILY, GROUP)]
        self._name_counts = np.log1p([rank.names.get(name.name, 0) for name in names])
        self._tables = [_SwapCounts(table, names) if table else None for table in (rank.offers, rank.feedback)]
        self._alike = lru_cache(_CACHED_ROWS // len(names) + 1)(self._likeness)

    def shortlist(self, source: FoodName, facts: FoodFacts, allowed: Ints, size: int) -> Ints:
        """Return those of the `allowed` rows that are likeliest to replace a food in any recipe."""
        return allowed[best(self._alike(source, facts)[1][allowed], size)]

    def signals(self, flow: FlowGraph, leaf: int, place: Floats, source: FoodName, facts: Facts, rows: Ints) -> Floats:
        """Return (rows, SIGNALS). `place` is the leaf's row of `vectors.places`, and `facts` has the flow's foods."""
        anywhere, _, direction = self._alike(source, facts[source.food])
        here = (
            self.directions[rows] @ place,
            np.full(len(rows), direction @ place),
            self._as_named[rows] @ self.vectors.replacements(flow, leaf, source, facts),
            self._levels[0].shared({*flow.foods} - {source.food})[rows],
        )
        return np.concatenate([anywhere[:, rows], here], dtype=np.float32).T

    def merits(self, signals: Floats, strictness: float = 1) -> Floats:
        """Return for each row how well it should work.

        That begins with the logarithm of the chance that a cook would name it. Since people name a change of taste as
        readily as a like food, likeness and kinship are added again, with a weight of `strictness`.
        """
        chances = forward(self.rank.layers, signals) if self.rank.layers else signals @ _FIXED + _FIXED_OFFSET
        return np.asarray(chances + strictness * (signals @ _MERIT + _MERIT_OFFSET))

    def favour(self, source: FoodName, rows: Ints) -> Floats:
        """Return what each row gains from being offered in the user's own recipes."""
        shares = self.rank.favoured.get(source.family, {})
        found = np.array([shares.get(self.names[row].family, 0) for row in rows.tolist()] if shares else 0)
        return np.asarray(_FAVOUR * np.log1p(found / _RARE_OFFER))

    def _likeness(self, source: FoodName, facts: FoodFacts) -> tuple[Floats, Floats, Floats]:
        """Return the signals that hold in any recipe for all rows, their fixed sum, and the source's direction."""
        direction = unit(self.vectors.foods([source.food], {source.food: facts}))[0]
        cosines = self._centred @ unit(direction - self.vectors.centre) * direction.any()
        counts = (table.signals(source, cosines) if table else [0 * cosines] * len(_OF_SWAPS) for table in self._tables)
        shared = self._kinds.shared((source.food, *facts.kinds))
        signals = np.array(
            [
                *(cosines, self._name_counts, self.priors, self._words.shared(source.name.split())),
                *(tags.shared([key]) for tags, key in zip(self._levels, source[FOOD:], strict=True)),
                np.maximum(len(facts.kinds) - shared, 0) + (shared == 0),
                *np.log1p(np.array([*chain(*counts)], np.float32)),
            ],
            np.float32,
        )
        return signals, _FIXED[: len(signals)] @ signals, direction
