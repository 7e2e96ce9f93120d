"""Cutting a stream into lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items; the last may be shorter. Python 3.11 has no `itertools.batched`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
