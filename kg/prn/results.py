"""What the `prn` commands answer with. Steps are counted from 0, as in all of cookgraph's JSON."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class PrnTrainReport:
    """A finished training run."""

    model: Path
    kind: str
    tasks: tuple[str, ...]
    parameters: int
    training_recipes: int
    validation_recipes: int
    test_recipes: int
    """Those held back for `evaluate`."""
    epochs: int
    best_epoch: int
    validation_accuracy: float
    """On the questions; on the state task if only that was trained."""
    state_accuracy: float | None = None
    """On the state task, if it was trained."""


@dataclass(frozen=True, slots=True)
class TaskScore:
    """The accuracy of one method on one task, with its 95% interval over recipes."""

    method: str
    task: str
    accuracy: float
    low: float
    high: float
    questions: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceAnswer:
    """The choice that a method makes."""

    qid: str
    recipe: str
    task: str
    method: str
    choice: int
    chosen: tuple[str, ...]
    """The title or photo of that choice; for ordering, all of them in order."""
    scores: tuple[float, ...]
    answer: int | None
    """The right choice, where the question gives it."""


@dataclass(frozen=True, slots=True)
class NearState:
    """An ingredient as a step leaves it, and its cosine with the state that was asked for."""

    state: str
    """Such as `chopped tomato`. The words come from the flow; the network never sees them."""
    cosine: float
    recipe: str
    step: int | None
    """None before the first step."""
    text: str
    """The sentence or line, as written."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StateVector:
    """The memory slot of an ingredient after a step. Both are IRIs; the step is None before the first."""

    ingredient: str
    step: str | None
    vector: tuple[float, ...]
