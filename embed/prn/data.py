"""What the networks read. An item is whatever stands for a step in a question: a photo, a title or a flow vector.

Items are rows of a matrix and words are rows of another, so a model cannot see the name of a file or a recipe.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Task = Literal["cloze", "coherence", "ordering"]
TASKS: tuple[Task, ...] = get_args(Task)

BLANK = -1
"""The place in a cloze question that is to be filled."""
SHOWN = 4
"""The items in a question that we make, and the choices that it offers."""


@dataclass(frozen=True, slots=True)
class Procedure:
    """A recipe, as rows of `EncodedRecipes.words` and `EncodedRecipes.items`."""

    steps: tuple[tuple[int, ...], ...]
    """The words of each step."""
    entities: tuple[tuple[int, ...], ...]
    """The words of each ingredient's name."""
    items: tuple[tuple[int, ...], ...] = ()
    """The items of each step, to make questions from. No model reads them."""
    states: tuple[tuple[int, ...], ...] = ()
    """For the state task: by step and ingredient, the number of the state that it is left in. 0 is raw."""
    acted_on: tuple[tuple[bool, ...], ...] = ()
    """For the state task: by step and ingredient, whether the step acts on it, alone or in a mixture."""


@dataclass(frozen=True, slots=True)
class ChoiceQuestion:
    """A multiple-choice question on one procedure."""

    task: Task
    procedure: int
    shown: tuple[int, ...]
    """Cloze: items in order, with one `BLANK`. Coherence: the choices, in order. Ordering: nothing."""
    choices: tuple[tuple[int, ...], ...]
    """One item each; for ordering, the same items in different orders."""
    answer: int | None = None


@dataclass(frozen=True, eq=False)
class EncodedRecipes:
    """The procedures and items that questions refer to."""

    procedures: tuple[Procedure, ...]
    words: tuple[str, ...]
    word_vectors: Floats
    """[words, width], frozen."""
    items: Floats
    """[items, features]"""


def unit(rows: Floats) -> Floats:
    """The rows scaled to length 1. A row of zeros stays as it is."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12), dtype=np.float32)
