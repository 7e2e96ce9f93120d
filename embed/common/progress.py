"""The callback through which training reports its progress."""

from typing import Protocol


class TrainingProgress(Protocol):
    """Receives the task, how much of it is done, how much there may be, and a note such as the loss."""

    def __call__(self, task: str, done: int, total: int | None = None, note: str = "") -> None: ...
