"""Measuring the flow models."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from embed.flow.rows import CPU_SECONDS, PROTOCOLS, QUICK_ROWS
from kg.api.base import Base
from kg.core.progress import Progress, silent

if TYPE_CHECKING:
    from embed.flow.rows import EvaluationResult


class Evaluation(Base):
    """The missing-ingredient experiment of the EaT-PIM paper."""

    def evaluate(
        self,
        rows: Iterable[str] = QUICK_ROWS,
        protocols: Iterable[str] = tuple(PROTOCOLS),
        *,
        seed: int = 0,
        cpu_seconds: float = CPU_SECONDS,
        device: str = "auto",
        progress: Progress = silent,
    ) -> "Iterator[EvaluationResult]":
        """Hide each ingredient of 15% of the recipes in turn, and yield how well each row finds it in each protocol.

        Each row (`"all"` for every one) is trained from nothing on another 70%, for at most `cpu_seconds`.
        The store and its model are left as they are.
        """
        from kg.training.evaluation import evaluate

        workspace = self._workspace
        return evaluate(
            workspace, rows, protocols, seed=seed, cpu_seconds=cpu_seconds, device=device, progress=progress
        )
