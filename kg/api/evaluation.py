"""Measuring the flow model."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from embed.flow.rows import CPU_SECONDS, PROTOCOLS, QUICK_ROWS, EvaluationResult
from kg.api.training import Training
from kg.core.progress import Progress, silent
from kg.linked.library import select_recipes


class Evaluation(Training):
    """The missing-ingredient experiment of the EaT-PIM paper."""

    def evaluate(
        self,
        rows: Iterable[str] = (),
        protocols: Iterable[str] = tuple(PROTOCOLS),
        *,
        select: str | os.PathLike[str] | None = None,
        parameters: Mapping[str, str] | None = None,
        model: str | None = None,
        name: str | None = None,
        settings: Mapping[str, Any] | None = None,
        config: str | os.PathLike[str] | None = None,
        seed: int = 0,
        cpu_seconds: float = CPU_SECONDS,
        device: str = "auto",
        progress: Progress = silent,
    ) -> Iterator[EvaluationResult]:
        """Hide each ingredient of 15% of the recipes in turn, and yield how well each row finds it in each protocol.

        Each row is trained from nothing on another 70%. The store and its models are left as they are.

        Args:
            rows: The rankers to measure, or `"all"`. By default the two that count, and without `model` also
                `eatpim` and `slot`.
            protocols: `paper`, `inductive` or both.
            select: The recipes, as for `train`; so are `parameters`, `settings` and `config`. A row's name is a part.
            model: A kept model to measure too, as it is. All rows are then in the inductive protocol.
            name: A label that each result carries.
            seed: Chooses the split, and seeds training.
            cpu_seconds: The most that each row may train for.

        Raises:
            InputError: A row, protocol or setting is unknown, or the selection is empty.
            ModelError: There are fewer than ten recipes.

        Example:
            >>> [each.row for each in graph.evaluate(["popularity"], ["inductive"], select="no-oven")]
            ['popularity']
        """
        from kg.training.evaluation import evaluate
        from kg.training.settings import EVALUATION_PARTS, choose

        workspace, chosen = self._workspace, choose(EVALUATION_PARTS, settings, config)
        ids = select_recipes(workspace, select, parameters).ids
        options = {"seed": seed, "cpu_seconds": cpu_seconds, "device": device, "chosen": chosen}
        kept, rows = (model, self._model(model)) if model else None, rows or QUICK_ROWS[: 2 if model else None]
        results = evaluate(workspace, ids, rows, protocols, progress, kept, **options)
        return (replace(each, name=name) for each in results)
