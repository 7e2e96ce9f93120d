"""What the networks read: recipes and questions, and batches of them as padded tensors.

An item is whatever stands for a step in a question: a photo, a title or a flow vector. Items are rows of a matrix, so
a model cannot see the name of a file.
"""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from embed.common.arrays import Floats, Ints
from embed.prn.settings import NetworkSettings, Task

Member = TypeVar("Member")
Questions = Sequence["ChoiceQuestion"]

BLANK = -1
"""The place in a cloze question that is to be filled."""
SHOWN = 4
"""The items in a question that we make, and the choices that it offers."""
NO_ITEMS = np.zeros((0, 1), dtype=np.float32)
SPELLING = 16
"""Every word is spelled in this many bytes, so that its neighbours in a batch cannot change it."""
ALPHABET = 257
NOTHING = ""
"""The word that stands for an empty step, or for the ingredients of a recipe that has none."""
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


@dataclass(frozen=True)
class Texts:
    """B recipes. Words are rows of `spellings` and `vectors`, which hold each word of the batch once."""

    spellings: Tensor  # [words, SPELLING]
    vectors: Tensor  # [words, width]
    stems: Tensor  # [words]: the same number for a word and its plural
    words: Tensor  # [B, N]: each recipe's steps end to end
    word_counts: Tensor  # [B]
    steps: Tensor  # [all steps of the batch, W]
    step_lengths: Tensor  # [all steps of the batch]
    step_rows: Tensor  # [B, T]: rows of `steps`
    step_counts: Tensor  # [B]
    entities: Tensor  # [B, K, words of a name]
    entity_lengths: Tensor  # [B, K]
    entity_counts: Tensor  # [B]


def texts_of(batch: Sequence[Procedure], vectors: WordVectors, sizes: NetworkSettings, device: torch.device) -> Texts:
    """The tensors of some recipes."""
    used: dict[str, int] = {}

    def rows(words: Sequence[str]) -> list[int]:
        return [used.setdefault(word, len(used)) for word in words or [NOTHING]]

    recipes = [[rows(step[: sizes.words_remembered]) for step in each.words or [[]]] for each in batch]
    names = [[rows(words_of(name)) for name in each.entities or [NOTHING]] for each in batch]
    steps = list(chain.from_iterable(recipes))
    wholes = [[word for step in recipe for word in step[: sizes.step_words]] for recipe in recipes]
    slots = max(map(len, names))
    entities = _padded([name for own in names for name in own + [[]] * (slots - len(own))])
    stems = [word.removesuffix("s").rstrip("eiy") or word for word in used]
    tensor = partial(torch.as_tensor, device=device)
    return Texts(
        spellings=tensor(_padded([[byte + 1 for byte in word.encode()[:SPELLING]] for word in used], SPELLING)),
        vectors=tensor(vectors.of(used)),
        stems=tensor(np.unique(stems, return_inverse=True)[1]),
        words=tensor(_padded(wholes)),
        word_counts=tensor(list(map(len, wholes))),
        steps=tensor(_padded(steps)),
        step_lengths=tensor(list(map(len, steps))),
        step_rows=tensor(_padded([range(*ends) for ends in pairwise(accumulate(map(len, recipes), initial=0))])),
        step_counts=tensor(list(map(len, recipes))),
        entities=tensor(entities.reshape(len(names), slots, -1)),
        entity_lengths=tensor(_padded([list(map(len, own)) for own in names])),
        entity_counts=tensor(list(map(len, names))),
    )


def question_batches(asked: Questions, size: int, step_words: int, random: Generator | None = None) -> list[Questions]:
    """Batches of one task and shape, on recipes of similar length."""
    lengths = np.array([sum(len(step[:step_words]) or 1 for step in each.procedure.words) for each in asked])
    blur = random.uniform(0.75, 1.25, len(asked)) if random else 1
    by_shape = defaultdict(list)
    for each in in_order(asked, np.argsort(lengths * blur, kind="stable")):
        by_shape[each.task, len(each.shown), len(each.choices), len(each.choices[0])].append(each)
    return [alike[start : start + size] for alike in by_shape.values() for start in range(0, len(alike), size)]


def recipe_batches(recipes: Sequence[Procedure], size: int, random: Generator | None = None) -> list[list[Procedure]]:
    """Batches of recipes with about as many steps, of similar length."""
    longest = np.array([max(map(len, each.words), default=0) for each in recipes])
    blur = random.uniform(0.8, 1.25, len(recipes)) if random else 1
    order = np.lexsort((longest * blur, np.array([min(len(each.steps), 12) for each in recipes])))
    return [in_order(recipes, order[start : start + size]) for start in range(0, len(order), size)]


def _padded(rows: Sequence[Sequence[int]], width: int | None = None) -> Ints:
    table = np.zeros((len(rows), width or max(map(len, rows))), dtype=np.int64)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table
