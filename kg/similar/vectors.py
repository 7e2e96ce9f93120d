"""A table of vectors by IRI, its file formats, and its map: t-SNE for the places and k-means for the colours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from embed.common.arrays import Floats, Ints, numbered, unit
from kg.core import InputError, NotFoundError
from kg.core.files import PathLike, check_output, writing_output

if TYPE_CHECKING:
    from pandas import DataFrame

VECTOR_FORMATS = ("word2vec", "npz", "projector")
MOST_POINTS = 2000
"""A larger table is sampled: more points would hide each other, and t-SNE would take minutes."""
FEWEST_POINTS = 4
_WIDTH, _HEIGHT, _MARGIN, _TOP = 1200, 860, 30, 60
_LETTER, _LINE, _LONGEST_LABEL = 6.2, 14, 28
_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#ee7733", "#009988", "#888888")
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Vectors:
    """One vector for each of some IRIs: row n of `array` belongs to `iris[n]`, which is called `labels[n]`."""

    iris: Sequence[str]
    labels: Sequence[str]
    array: Floats
    """(iris, dimension), in float32."""

    def __len__(self) -> int:
        return len(self.iris)

    def __contains__(self, iri: str) -> bool:
        return iri in self._rows

    def __getitem__(self, iri: str) -> Floats:
        return np.asarray(self.array[self._rows[iri]])

    def to_frame(self) -> "DataFrame":
        """Return the vectors as a pandas DataFrame, indexed by IRI."""
        import pandas

        return pandas.DataFrame(self.array, index=pandas.Index(self.iris, name="iri"))

    def write(self, output: PathLike, format: str | None = None, *, overwrite: bool = False) -> list[Path]:
        """Write the vectors, and return the files.

        `word2vec` is its text format, `npz` has the arrays `iris`, `labels` and `vectors`, and `projector` is the
        Embedding Projector's NAME.tsv with NAME.metadata.tsv beside it. By default `.npz` and `.tsv` choose the latter
        two, and any other name the first.
        """
        path = Path(output)
        format = format or {".npz": "npz", ".tsv": "projector"}.get(path.suffix.lower(), "word2vec")
        if format == "word2vec":
            _write_lines(path, word2vec_lines(self.iris, self.array), overwrite)
        elif format == "npz":
            with writing_output(path, overwrite=overwrite) as draft, draft.open("wb") as file:
                np.savez(file, iris=np.array(self.iris, str), labels=np.array(self.labels, str), vectors=self.array)
        elif format == "projector":
            metadata = path.with_suffix(".metadata.tsv")
            check_output(metadata, overwrite=overwrite)
            _write_lines(path, (_numbers(row, "\t") for row in self.array), overwrite)
            labels = (" ".join(label.split()) for label in self.labels)
            rows = (f"{label or iri}\t{iri}" for label, iri in zip(labels, self.iris, strict=True))
            _write_lines(metadata, ["label\tiri", *rows], overwrite)
            return [path, metadata]
        else:
            raise NotFoundError.among("vector format", format, VECTOR_FORMATS, f"Use {', '.join(VECTOR_FORMATS)}.")
        return [path]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return numbered(self.iris)


def word2vec_lines(keys: Sequence[str], array: Floats) -> Iterator[str]:
    """Yield the lines of word2vec's text format."""
    yield f"{len(keys)} {array.shape[1]}"
    yield from (f"{key} {_numbers(row, ' ')}" for key, row in zip(keys, array, strict=True))


def _numbers(row: Floats, separator: str) -> str:
    return separator.join([f"{value:.5g}" for value in row.tolist()])


def _write_lines(path: Path, lines: Iterable[str], overwrite: bool) -> None:
    with writing_output(path, overwrite=overwrite) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


class SvgMap(str):
    """The text of an SVG picture, which a notebook shows as the picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def draw_map(vectors: Vectors, noun: str, seed: int) -> SvgMap:
    """Place each vector near its neighbours. As many points are labelled as fit; every one has a tooltip."""
    if len(vectors) < FEWEST_POINTS:
        raise InputError(f"A map needs at least {FEWEST_POINTS} {noun}, and there are {len(vectors)}.")
    rows = np.random.default_rng(seed).permutation(len(vectors))[:MOST_POINTS]
    points, groups = _layout(unit(vectors.array[rows]), seed)
    labels = [_NOT_IN_XML.sub(" ", vectors.labels[row]) for row in rows]
    count = f"{len(rows):,}" + (f" of {len(vectors):,}" if len(rows) < len(vectors) else "")
    caption = f"{count} {noun}. Near points have similar vectors; the axes and long distances mean nothing."
    dots = (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{5 if len(rows) < 300 else 3}" fill="{_COLOURS[group]}">'
        f"<title>{escape(label)}</title></circle>"
        for (x, y), group, label in zip(points.tolist(), groups.tolist(), labels, strict=True)
    )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" '
        f'height="{_HEIGHT}" role="img" font-family="sans-serif" font-size="11">',
        f'<title>A map of {noun}</title><rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_MARGIN}" y="{_MARGIN}" font-size="15">{caption}</text>',
        '<g fill-opacity="0.75">',
        *dots,
        '</g><g fill="#222" stroke="white" stroke-width="3" paint-order="stroke" pointer-events="none">',
        *_labels(points, labels),
        "</g></svg>\n",
    ]
    return SvgMap("\n".join(lines))


def _layout(directions: Floats, seed: int) -> tuple[Floats, Ints]:
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE

    count = len(directions)
    places = TSNE(perplexity=min(30, max(count / 6, 1)), random_state=seed, init="random").fit_transform(directions)
    clusters = min(len(_COLOURS), count // 4, len(np.unique(directions, axis=0)))
    groups = KMeans(clusters, n_init=3, random_state=seed).fit_predict(directions)
    shares = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    size = np.array([_WIDTH - 2 * _MARGIN - _LETTER * _LONGEST_LABEL, _HEIGHT - _TOP - _MARGIN])
    return shares * size + np.array([_MARGIN, _TOP]), groups


def _labels(points: Floats, labels: Sequence[str]) -> Iterator[str]:
    """Label each point whose text would not touch an earlier one's. A crowded map leaves more room between them."""
    taken: list[tuple[float, float, float]] = []
    gap = _LINE * (1 if len(labels) < 300 else 2)
    for (x, y), label in zip(points.tolist(), labels, strict=True):
        text = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        end = x + _LETTER * len(text) + gap
        if all(abs(y - level) >= gap or end <= left or right <= x for left, right, level in taken):
            taken.append((x, end, y))
            yield f'<text x="{x + 7:.1f}" y="{y + 4:.1f}">{escape(text)}</text>'
