"""The learned states of a collection, one row for each food and change. Searching them needs no network."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from embed.common.arrays import Ints, best
from embed.prn.data import Floats, unit
from kg.core.errors import InputError, NotFoundError
from kg.core.files import replacing
from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.kinds import States
from kg.lexicon.loading import Lexicon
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
    """Each state's most typical example, how many it has, and the mean of their vectors."""

    states: Sequence[NamedState]
    counts: Ints
    vectors: Floats
    accuracy: float | None
    """The model's, on its validation recipes."""

    @classmethod
    def of(cls, examples: Sequence[NamedState], vectors: Floats, accuracy: float | None) -> "StateTable":
        """Gather the examples of each state."""
        groups = defaultdict(list)
        for row, state in enumerate(examples):
            groups[state.food, state.change].append(row)
        members = list(groups.values())
        means = np.stack([vectors[rows].mean(0) for rows in members])
        typical = [
            examples[rows[int((unit(vectors[rows]) @ mean).argmax())]]
            for rows, mean in zip(members, means, strict=True)
        ]
        return cls(typical, np.array(list(map(len, members))), means, accuracy)

    def save(self, path: Path, key: str) -> None:
        """Keep the table under a key. A cache that cannot be written only costs time."""
        header = {"key": key, "states": json.dumps([self.accuracy, *map(astuple, self.states)])}
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(save({"counts": self.counts, "vectors": self.vectors}, header))

    @classmethod
    def load(cls, path: Path, key: str) -> "StateTable | None":
        """Return the table that was kept under a key, if it is there and whole."""
        with suppress(OSError, SafetensorError, LookupError, TypeError, ValueError), safe_open(path, "numpy") as file:
            if file.metadata()["key"] == key:
                accuracy, *rows = json.loads(file.metadata()["states"])
                states = [NamedState(Food(*food), *rest) for food, *rest in rows]
                return cls(states, file.get_tensor("counts"), file.get_tensor("vectors"), accuracy)
        return None

    def nearest(self, expression: str, top: int, lexicon: Lexicon) -> list[NearState]:
        """Return the states nearest to a sum such as `chopped onion - onion + tomato`.

        As in word analogies, those that the sum names are left out.
        """
        parts = [" ".join(part.split()) for part in _SIGN.split(expression)]
        if not all(parts):
            raise InputError(f"{expression!r} is not a state, or a sum like 'chopped onion - onion + tomato'.")
        terms = [self.rows_of(term, lexicon) for term in parts[::2]]
        signs = [1] + [1 if sign == "+" else -1 for sign in parts[1::2]]
        means = (np.average(self.vectors[rows], 0, self.counts[rows]) for rows in terms)
        target = np.sum([sign * mean for sign, mean in zip(signs, means, strict=True)], 0)
        closeness, named = unit(self.vectors) @ unit(target), {row for rows in terms for row in rows}
        rows = [row for row in best(closeness, top + len(named)) if row not in named][:top]
        return [
            NearState(
                state=each.name, cosine=round(float(cosine), 6), recipe=each.recipe, step=each.step, text=each.text
            )
            for each, cosine in ((self.states[row], closeness[row]) for row in rows)
        ]

    def rows_of(self, term: str, lexicon: Lexicon) -> list[int]:
        """The rows of a state such as `chopped onion`. A food alone means that food before the first step."""
        foods, kinds = lexicon.view(Foods), lexicon.view(States)
        kind, name = self._read(term.lower(), kinds)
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

    def _read(self, term: str, kinds: States) -> tuple[str | None, str]:
        """The key of the state and the name of the food. `ground beef` is a food, if a recipe lists it."""
        words = term.split()
        if not any(state.food.name == term for state in self.states):
            for cut in range(len(words) - 1, 0, -1):
                if kind := kinds.key(" ".join(words[:cut])):
                    return kind, " ".join(words[cut:])
        return None, term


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
