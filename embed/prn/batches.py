"""Questions as padded tensors, with the lengths that mask the padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from embed.prn.data import BLANK, ChoiceQuestion, EncodedRecipes, Procedure, Task
from embed.prn.settings import NetworkSettings

SPELLING = 16
"""Every word is spelled in this many bytes, so that its neighbours in a batch cannot change it."""
ALPHABET = 257
NOTHING = -1
"""The word that stands for an empty step, or for the ingredients of a recipe that has none."""


@dataclass(frozen=True)
class Texts:
    """B recipes. Words are rows of `spellings` and `vectors`, which hold each word of the batch once."""

    spellings: Tensor
    """[words, SPELLING]"""
    vectors: Tensor
    """[words, width]"""
    stems: Tensor
    """[words]: the same number for a word and its plural."""
    words: Tensor
    """[B, N], each recipe's steps end to end."""
    word_counts: Tensor
    steps: Tensor
    """[all steps of the batch, W]"""
    step_lengths: Tensor
    step_rows: Tensor
    """[B, T], rows of `steps`."""
    step_counts: Tensor
    entities: Tensor
    """[B, K, words of a name]"""
    entity_lengths: Tensor
    """[B, K]"""
    entity_counts: Tensor


@dataclass(frozen=True)
class QuestionBatch:
    """B questions of one task and shape."""

    task: Task
    texts: Texts
    shown: Tensor
    """[B, M, features]"""
    blanks: Tensor
    """[B, M]"""
    choices: Tensor
    """[B, C, L, features]"""


class Batcher:
    """Makes batches from one library."""

    def __init__(self, library: EncodedRecipes, step_words: int, device: torch.device, memory_words: int = 0) -> None:
        self._library = library
        self._step_words = step_words
        self._memory_words = max(memory_words, step_words)
        self._device = device
        # NOTHING indexes the last row of both tables.
        self._spellings = _padded([[byte + 1 for byte in word.encode()[:SPELLING]] for word in library.words], SPELLING)
        self._spellings = np.pad(self._spellings, ((0, 1), (0, 0)))
        self._vectors = np.pad(library.word_vectors, ((0, 1), (0, 0)))
        stems = [word.removesuffix("s").rstrip("eiy") or word for word in library.words]
        self._stems = np.append(np.unique(stems, return_inverse=True)[1], NOTHING)

    @classmethod
    def of(cls, library: EncodedRecipes, settings: NetworkSettings, device: torch.device) -> "Batcher":
        """Return the batcher for a network with these settings."""
        return cls(library, settings.step_words, device, settings.memory_words)

    def batch(self, questions: Sequence[ChoiceQuestion]) -> QuestionBatch:
        """The tensors of questions that have the same `shape`."""
        shown = np.array([self._shown(question) for question in questions])
        items = self._library.items
        return QuestionBatch(
            task=questions[0].task,
            texts=self.texts([self._library.procedures[question.procedure] for question in questions]),
            shown=self._tensor(items[shown] * (shown != BLANK)[..., None]),
            blanks=self._tensor(shown == BLANK),
            choices=self._tensor(items[np.array([question.choices for question in questions])]),
        )

    def texts(self, procedures: Sequence[Procedure]) -> Texts:
        """The tensors of some recipes."""
        recipes = [_steps(procedure, self._memory_words) for procedure in procedures]
        names = [[name or (NOTHING,) for name in procedure.entities or [()]] for procedure in procedures]
        steps = list(chain.from_iterable(recipes))
        wholes = [list(chain.from_iterable(_steps(procedure, self._step_words))) for procedure in procedures]
        slots = max(map(len, names))
        entities = _padded([name for own in names for name in own + [()] * (slots - len(own))])
        padded_steps = _padded(steps)
        used = np.union1d(padded_steps, np.append(entities, 0))
        ends = np.cumsum([len(recipe) for recipe in recipes])
        return Texts(
            spellings=self._tensor(self._spellings[used]),
            vectors=self._tensor(self._vectors[used]),
            stems=self._tensor(self._stems[used]),
            words=self._tensor(np.searchsorted(used, _padded(wholes))),
            word_counts=self._lengths(wholes),
            steps=self._tensor(np.searchsorted(used, padded_steps)),
            step_lengths=self._lengths(steps),
            step_rows=self._tensor(_padded([range(e - len(r), e) for r, e in zip(recipes, ends, strict=True)])),
            step_counts=self._lengths(recipes),
            entities=self._tensor(np.searchsorted(used, entities).reshape(len(names), slots, -1)),
            entity_lengths=self._tensor(_padded([[len(name) for name in own] for own in names])),
            entity_counts=self._lengths(names),
        )

    def groups(
        self, questions: Sequence[ChoiceQuestion], size: int, random: np.random.Generator | None = None
    ) -> Iterator[list[int]]:
        """The numbers of the questions, in batches of one shape and of similar length, which wastes less padding."""
        procedures = (self._library.procedures[question.procedure] for question in questions)
        lengths = np.array([sum(map(len, _steps(procedure, self._step_words))) for procedure in procedures])
        blur = random.uniform(0.75, 1.25, len(questions)) if random else 1
        by_shape: dict[tuple[object, ...], list[int]] = {}
        for number in np.argsort(lengths * blur, kind="stable").tolist():
            by_shape.setdefault(shape(questions[number]), []).append(number)
        for numbers in by_shape.values():
            yield from (numbers[start : start + size] for start in range(0, len(numbers), size))

    def _shown(self, question: ChoiceQuestion) -> Sequence[int]:
        if question.task != "ordering":
            return question.shown
        # The jumble follows from the items' content, so that neither their rows nor the choices give the order away.
        return sorted(question.choices[0], key=lambda row: self._library.items[row].tobytes())

    def _lengths(self, rows: Sequence[Sequence[object]]) -> Tensor:
        return self._tensor(np.array([len(row) for row in rows], dtype=np.int64))

    def _tensor(self, values: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(values).to(self._device)


def shape(question: ChoiceQuestion) -> tuple[object, ...]:
    """What the questions of a batch have in common."""
    return question.task, len(question.shown), len(question.choices), len(question.choices[0])


def _steps(procedure: Procedure, most_words: int) -> list[tuple[int, ...]]:
    return [step[:most_words] or (NOTHING,) for step in procedure.steps or [()]]


def _padded(rows: Sequence[Sequence[int]], width: int | None = None) -> NDArray[np.int64]:
    table = np.zeros((len(rows), width or max(map(len, rows))), dtype=np.int64)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table
