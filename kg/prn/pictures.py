"""The paper's pictures: attention maps (Fig. 3), a t-SNE plot of states (Fig. 4) and nearest states (Fig. 5)."""

import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from embed.common.arrays import Floats, unit
from kg.core import Flow, InputError
from kg.core.files import check_output, writing_output
from kg.prn import require
from kg.prn.results import NearState
from kg.prn.state_table import StateTable

SUFFIXES = (".png", ".svg", ".pdf")
MOST_STEPS = 30
MOST_POINTS = 2000
MOST_LABELS = 60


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
