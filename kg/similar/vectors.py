"""A table of vectors by IRI, and its file formats."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from embed.common.arrays import Floats, numbered
from kg.core import NotFoundError
from kg.core.files import check_output, writing_output

if TYPE_CHECKING:
    from pandas import DataFrame

VECTOR_FORMATS = ("word2vec", "npz", "projector")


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
        vector: Floats = self.array[self._rows[iri]]
        return vector

    def to_frame(self) -> "DataFrame":
        """Return the vectors as a pandas DataFrame, indexed by IRI."""
        import pandas

        return pandas.DataFrame(self.array, index=pandas.Index(self.iris, name="iri"))

    def write(
        self, output: str | os.PathLike[str], format: str | None = None, *, overwrite: bool = False
    ) -> list[Path]:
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
