"""The sizes of a network, and how it is trained."""

from dataclasses import dataclass
from typing import Literal, get_args

Task = Literal["cloze", "coherence", "ordering"]
TASKS: tuple[Task, ...] = get_args(Task)
KINDS = ("prn", "bidaf-static", "bidaf", "impatient")
OBJECTIVES = ("both", "paper", "states")
"""What is trained on: the questions and the state task, the questions alone as in the paper, or the state task."""


@dataclass(frozen=True, slots=True, kw_only=True)
class NetworkSettings:
    """The defaults are the paper's, and its authors' where the paper is silent."""

    character_width: int = 16
    filters: int = 100
    filter_width: int = 5
    units: int = 100
    """In each direction of a BiLSTM. Words, steps and memory slots are twice as wide."""
    heads: int = 2
    item_layers: tuple[int, ...] = (1024, 512, 256, 128)
    dropout: float = 0.2
    step_words: int = 400
    """A longer step is cut short."""
    addressed: bool = False
    """Whether each slot reads a step's words for itself. The paper's slots all get the same vector of the step."""
    memory_words: int = 0
    """How many words of a step the memory reads, if more than `step_words`."""
    states: int = 0
    """How many states the state task tells apart; 0 for a network that is not trained on it."""

    margin: float = 0.1
    learning_rate: float = 1e-4
    clip: float = 5.0
    batch_size: int = 32
    epochs: int = 100
    patience: int = 10
    """Training ends after so many epochs in a row that are no better on validation."""

    @property
    def words_remembered(self) -> int:
        """How many words of a step the memory reads."""
        return max(self.memory_words, self.step_words)

    @property
    def width(self) -> int:
        """The paper's 2d."""
        return 2 * self.units


SIZES = {
    "paper": NetworkSettings(),
    "small": NetworkSettings(
        filters=28,
        units=32,
        item_layers=(128, 64),
        step_words=40,
        addressed=True,
        memory_words=150,
        learning_rate=3e-3,
        epochs=40,
    ),
}
