"""Lists of texts and lists of lists as flat arrays, which a file can hold and map into memory."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def packed_texts(texts: Iterable[str]) -> Array:
    """Texts without line breaks, as UTF-8."""
    return np.frombuffer("".join(f"{text}\n" for text in texts).encode(), np.uint8)


def unpacked_texts(array: Array) -> list[str]:
    """The reverse of `packed_texts`."""
    return array.tobytes().decode().split("\n")[:-1]


def packed_rows(name: str, rows: Sequence[Sequence[int]]) -> dict[str, Array]:
    """Rows of numbers: `name` holds them all, and `name.starts` where each begins."""
    starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int32)
    return {name: np.fromiter(chain.from_iterable(rows), np.int32), f"{name}.starts": starts}


class Rows:
    """The reverse of `packed_rows`."""

    def __init__(self, values: Array, starts: Array) -> None:
        self._values, self._starts = values, starts

    def __getitem__(self, row: int) -> Array:
        return self._values[self._starts[row] : self._starts[row + 1]]
