"""The learned states of a collection, searched and drawn. Neither needs a network.

The pictures are the paper's: attention maps (Fig. 3), a t-SNE plot of states (Fig. 4) and nearest states (Fig. 5).
"""

import re
import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from embed.common.arrays import Floats, Ints, best, unit
from kg.core import Flow, Food, InputError, NotFoundError, log
from kg.core.cache import Arrays, cached_arrays
from kg.core.files import check_output, writing_output
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon, States
from kg.prn import require
from kg.prn.results import NearState

USEFUL_ACCURACY = 0.4
"""A model that names fewer of the validation recipes' states than this gets a warning."""
_SIGN = re.compile(r"(\+|−|(?<!\S)-(?!\S))")
"""A hyphen inside a word, as in stir-fried, is no minus."""

SUFFIXES = (".png", ".svg", ".pdf")
MOST_STEPS = 30
MOST_POINTS = 2000
MOST_LABELS = 60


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
        log.warning(
            "This model was not trained on states, so its vectors say little about what was done to a food. "
            "`cookgraph prn train` on recipes with flows makes one that is."
        )
    elif accuracy < USEFUL_ACCURACY:
        log.warning(
            "This model named only %.0f%% of the states in its validation recipes, so these results mean little. "
            "Train it for longer, or on a few thousand recipes.",
            100 * accuracy,
        )


def check_picture(path: Path, overwrite: bool) -> None:
    """Refuse, before any slow work, a picture that could not be written."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}.")
    check_output(path, overwrite=overwrite)
    require("matplotlib", "Drawing")


def draw_attention(flow: Flow, attention: Floats, path: Path) -> None:
    """One map a step, as the mean of the heads: each row is what one ingredient attends to."""
    names = [textwrap.shorten(ingredient.food.name, 24, placeholder="…") for ingredient in flow.ingredients]
    if not 0 < len(attention) <= MOST_STEPS:
        raise InputError(f"Attention is drawn for 1 to {MOST_STEPS} steps, and this recipe has {len(attention)}.")
    maps = attention.mean(1)
    columns, side = min(3, len(maps)), min(2.6 + 0.14 * len(names), 9)
    rows = -(-len(maps) // columns)
    with _figure(path, columns * side + 1, rows * side + 0.4) as figure:
        for step, weights in enumerate(maps):
            axes = figure.add_subplot(rows, columns, step + 1)
            image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=maps.max())
            axes.set_xticks(range(len(names) + 1), [*names, "THE STEP"], rotation=90, fontsize=7)
            axes.set_yticks(range(len(names)), names, fontsize=7)
            text = f"{step + 1}. {flow.recipe.steps[step]}"
            axes.set_title(textwrap.fill(text, 46, max_lines=3, placeholder="…"), fontsize=8, loc="left")
        figure.colorbar(image, ax=figure.axes, shrink=0.6 / rows, label="attention")
        figure.suptitle(flow.recipe.title)


def draw_map(learned: StateTable, path: Path) -> None:
    """t-SNE of the states after steps, coloured by the step's last change."""
    changed = [row for row, state in enumerate(learned.states) if state.change]
    if len(changed) < 5:
        raise InputError(f"A map needs at least 5 states, and these recipes have {len(changed)}.")
    rows = np.random.default_rng(0).permutation(changed)[:MOST_POINTS]
    method = require("sklearn.manifold", "t-SNE").TSNE(perplexity=min(30, (len(rows) - 1) / 3), random_state=0)
    points = method.fit_transform(unit(learned.vectors[rows]))
    shown = [learned.states[row] for row in rows]
    kinds = np.array([str(state.change).replace("_", " ") for state in shown])
    common = [kind for kind, _ in Counter(kinds.tolist()).most_common(9)]
    with _figure(path, 12, 9) as figure:
        axes = figure.add_subplot()
        axes.scatter(*points[~np.isin(kinds, common)].T, s=12, color="lightgrey", label="other")
        for kind in common:
            axes.scatter(*points[kinds == kind].T, s=12, label=kind)
        room, labelled = np.ptp(points, axis=0) * (0.14, 0.03), points[:0]
        for state, point in zip(shown, points, strict=True):
            if len(labelled) < MOST_LABELS and (np.abs(labelled - point) > room).any(1).all():  # No label overlaps.
                labelled = np.vstack([labelled, point])
                axes.annotate(textwrap.shorten(state.name, 32, placeholder="…"), point, fontsize=7)
        axes.set(xticks=[], yticks=[], title=f"{len(rows):,} states of ingredients (t-SNE)")
        figure.legend(loc="outside right center", frameon=False)


def draw_nearest(expression: str, found: Sequence[NearState], path: Path) -> None:
    """One row for each state: its cosine, and the step that led to it."""
    with _figure(path, 11, 1.2 + 0.6 * min(len(found), 100)) as figure:
        axes = figure.add_subplot()
        axes.plot([near.cosine for near in found], range(len(found)), "o")
        axes.set_yticks(range(len(found)), [near.state for near in found])
        axes.set(title=expression, xlabel="cosine", ylim=(len(found), -1))
        axes.grid(axis="y", alpha=0.3)
        steps = [f"{near.recipe}: {near.text or 'before the first step'}" for near in found]
        texts = [textwrap.fill(step, 80, max_lines=3, placeholder="…") for step in steps]
        axes.secondary_yaxis("right").set_yticks(range(len(found)), texts, fontsize=8)


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator[Any]:
    # Without this, two dollar signs in a step would be read as a formula.
    with require("matplotlib", "Drawing").rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = require("matplotlib.figure", "Drawing").Figure((width, height), dpi=110, layout="constrained")
        yield figure
        with writing_output(path, overwrite=True) as draft:  # `check_picture` has had its say.
            figure.savefig(draft, format=path.suffix[1:].lower())
