"""What the networks read. An item is whatever stands for a step in a question: a photo, a title or a flow vector.

Items are rows of a matrix, so a model cannot see the name of a file.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from embed.common.arrays import Floats
from embed.prn.settings import Task

Member = TypeVar("Member")

BLANK = -1
"""The place in a cloze question that is to be filled."""
SHOWN = 4
"""The items in a question that we make, and the choices that it offers."""
NO_ITEMS = np.zeros((0, 1), dtype=np.float32)

_WORD = re.compile(r"[^\W\d_]+|\d+")


def in_order(members: Sequence[Member], places: Iterable[int]) -> list[Member]:
    """The members at some places."""
    return [members[place] for place in places]


def words_of(text: str) -> list[str]:
    """The runs of letters and of digits, in lower case."""
    return _WORD.findall(text.lower())


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A table in which several words may share a row. It is centred, so an unknown word's zeros are the mean."""

    rows: Mapping[str, int]
    table: Floats

    def of(self, words: Iterable[str]) -> Floats:
        """[words, width]"""
        rows = np.array([self.rows.get(word, -1) for word in words], dtype=np.int64)
        return np.asarray(self.table[rows] * (rows >= 0)[:, None], dtype=np.float32)


@dataclass(eq=False)
class Procedure:
    """A recipe. A network reads only its steps and its entities, which are the names of its ingredients."""

    steps: Sequence[str]
    entities: Sequence[str]
    items: Sequence[Sequence[int]] = ()
    """The items of the steps in order, where they are known, to make questions from."""
    states: Sequence[Sequence[int]] = ()
    """For the state task: by step and ingredient, the number of the state that it is left in. 0 is raw."""
    acted_on: Sequence[Sequence[bool]] = ()
    """For the state task: by step and ingredient, whether the step acts on it, alone or in a mixture."""
    name: str = ""

    @cached_property
    def words(self) -> list[list[str]]:
        """The words of each step. They are interned, since a corpus has millions."""
        return [list(map(sys.intern, words_of(step))) for step in self.steps]

    @cached_property
    def fingerprint(self) -> str:
        """The same for recipes whose steps have the same words."""
        return hashlib.sha256(" ".join(words_of(" ".join(self.steps))).encode()).hexdigest()[:12]

    @property
    def can_be_asked(self) -> bool:
        """Whether enough of its steps have items to make a question."""
        return sum(map(bool, self.items)) >= SHOWN


@dataclass(frozen=True, slots=True)
class ChoiceQuestion:
    """A multiple-choice question on one procedure."""

    task: Task
    procedure: Procedure
    shown: tuple[int, ...]
    """Cloze: items in order, with one `BLANK`. Coherence: the choices, in order. Ordering: nothing."""
    choices: tuple[tuple[int, ...], ...]
    """One item each; for ordering, the same items in different orders."""
    answer: int | None = None
    id: str | None = None
    """None if we made the question."""
