"""The learned states of a collection. Searching them needs no network."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from embed.common.arrays import Floats, Ints, best, unit
from kg.core import Food, InputError, NotFoundError
from kg.core.cache import Arrays, cached_arrays
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon, States
from kg.prn.results import NearState

USEFUL_ACCURACY = 0.4
"""A model that names fewer of the validation recipes' states than this gets a warning."""
_SIGN = re.compile(r"(\+|−|(?<!\S)-(?!\S))")
"""A hyphen inside a word, as in stir-fried, is no minus."""

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, slots=True)
class NamedState:
    """An ingredient before the first step, or after a step that does something to it."""

    food: Food
    change: str | None
    """The key of the last state that the step leaves it in; being combined counts only if there is no other."""
    name: str
    recipe: str
    step: int | None
    text: str


@dataclass(frozen=True, eq=False)
class StateTable:
    """Examples of states with their vectors; or, once gathered, each state's most typical one with their mean."""

    states: Sequence[NamedState]
    counts: Ints
    vectors: Floats
    accuracy: float | None
    """The model's, on its validation recipes."""

    def gathered(self) -> "StateTable":
        """Return the table with one row for each food and change."""
        groups = defaultdict(list)
        for row, state in enumerate(self.states):
            groups[state.food, state.change].append(row)
        typical, means = [], []
        for rows in groups.values():
            means.append(self.vectors[rows].mean(0))
            typical.append(self.states[rows[(unit(self.vectors[rows]) @ means[-1]).argmax()]])
        return StateTable(typical, np.array(list(map(len, groups.values()))), np.stack(means), self.accuracy)

    @classmethod
    def cached(cls, key: object, build: Callable[[], "StateTable"], folder: Path) -> "StateTable":
        """Return `build()`, which is kept in a store's folder while the key stays."""

        def as_arrays() -> Arrays:
            table = build()
            plain = [table.accuracy, *map(astuple, table.states)]
            return {"json": plain, "counts": table.counts, "vectors": table.vectors}

        arrays = cached_arrays("prn-states", key, as_arrays, folder)
        accuracy, *rows = arrays["json"]
        states = [NamedState(Food(*food), *rest) for food, *rest in rows]
        return cls(states, arrays["counts"], arrays["vectors"], accuracy)

    def nearest(self, expression: str, top: int, lexicon: Lexicon) -> list[NearState]:
        """Return the states nearest to a sum such as `chopped onion - onion + tomato`.

        As in word analogies, those that the sum names are left out.
        """
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        parts = [" ".join(part.split()) for part in _SIGN.split(expression)]
        if not all(parts):
            raise InputError(f"{expression!r} is not a state, or a sum like 'chopped onion - onion + tomato'.")
        terms = [self.rows_of(term, lexicon) for term in parts[::2]]
        signs = [1] + [1 if sign == "+" else -1 for sign in parts[1::2]]
        means = (np.average(self.vectors[rows], 0, self.counts[rows]) for rows in terms)
        target = np.sum([sign * mean for sign, mean in zip(signs, means, strict=True)], 0)
        closeness, named = unit(self.vectors) @ unit(target), {row for rows in terms for row in rows}
        rows = [row for row in best(closeness, top + len(named)) if row not in named][:top]
        found = ((self.states[row], round(float(closeness[row]), 6)) for row in rows)
        return [NearState(each.name, cosine, each.recipe, each.step, each.text) for each, cosine in found]

    def rows_of(self, term: str, lexicon: Lexicon) -> list[int]:
        """The rows of a state such as `chopped onion`. A food alone means that food before the first step."""
        foods, kinds = lexicon.view(Foods), lexicon.view(States)
        kind, name, words = None, term.lower(), term.lower().split()
        if not any(state.food.name == name for state in self.states):  # `ground beef` is a food, if a recipe lists it.
            readings = ((kinds.key(" ".join(words[:n])), " ".join(words[n:])) for n in range(len(words) - 1, 0, -1))
            kind, name = next((reading for reading in readings if reading[0]), (None, name))
        food, wanted = foods.food(name), None if kind == "raw" else kind
        in_state = [
            (row, each)
            for row, each in enumerate(self.states)
            if each.change == wanted or (wanted and each.change and kinds.is_a(each.change, wanted))
        ]
        rows = [row for row, each in in_state if each.food == food]
        rows = rows or [row for row, each in in_state if food in foods.ancestors(each.food)]
        if not rows:
            names = {state.name for state in self.states}
            raise NotFoundError.among("state", term, names, "A state is a food of these recipes, after any one change.")
        return rows


def warn_if_weak(accuracy: float | None) -> None:
    """Say so if a model's states mean little."""
    if accuracy is None:
        _log.warning(
            "This model was not trained on states, so its vectors say little about what was done to a food. "
            "`cookgraph prn train` on recipes with flows makes one that is."
        )
    elif accuracy < USEFUL_ACCURACY:
        _log.warning(
            "This model named only %.0f%% of the states in its validation recipes, so these results mean little. "
            "Train it for longer, or on a few thousand recipes.",
            100 * accuracy,
        )
