"""An experiment of `prn_prepare.py` as one file of arrays, which `prn_run.py` can use on a machine with torch alone."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from embed.prn.data import ChoiceQuestion, Procedure, WordVectors, in_order, words_of
from embed.prn.questions import TrainingSplit


@dataclass(frozen=True)
class Fold:
    """Recipes to train and validate on, and sets of questions on the remaining ones."""

    training: list[Procedure]
    validation: list[Procedure]
    tests: dict[str, list[ChoiceQuestion]]
    untrained: dict[str, dict[str, list[float]]]
    """The marks of the methods that need no training, by method and test."""


@dataclass(frozen=True)
class PrnExperiment:
    """All that a run needs."""

    sides: TrainingSplit
    vectors: WordVectors
    folds: list[Fold]

    def save(self, path: Path) -> None:
        """Write the file. A recipe is written once, and is a number wherever else it occurs."""
        sides, numbers = self.sides, {recipe: number for number, recipe in enumerate(self.sides.procedures)}
        words = sorted({word for each in numbers for text in (*each.steps, *each.entities) for word in words_of(text)})

        def plain(value: Any) -> Any:
            if isinstance(value, Procedure):
                return numbers[value]
            return [getattr(value, field.name) for field in fields(value)]

        described = [list(map(asdict, numbers)), words, sides.tasks, sides.given, self.folds]
        arrays = {"items": sides.items, "word_vectors": self.vectors.of(words).astype(np.float16)}
        save_file(arrays, path, {"experiment": json.dumps(described, separators=(",", ":"), default=plain)})

    @classmethod
    def load(cls, path: Path) -> "PrnExperiment":
        """Read what `save` wrote."""
        with safe_open(path, "numpy") as file:
            records, words, tasks, given, folds = json.loads(file.metadata()["experiment"])
            table, items = file.get_tensor("word_vectors").astype(np.float32), file.get_tensor("items")
        recipes = [Procedure(**record) for record in records]

        def questions(rows: list[list[Any]]) -> list[ChoiceQuestion]:
            return [
                ChoiceQuestion(task, recipes[number], tuple(shown), tuple(map(tuple, choices)), *rest)
                for task, number, shown, choices, *rest in rows
            ]

        def fold(training: list[int], validation: list[int], tests: dict[str, Any], untrained: Any) -> Fold:
            tests = {name: questions(test) for name, test in tests.items()}
            return Fold(in_order(recipes, training), in_order(recipes, validation), tests, untrained)

        vectors = WordVectors({word: row for row, word in enumerate(words)}, table)
        return cls(TrainingSplit(recipes, items, tasks, questions(given)), vectors, [fold(*each) for each in folds])
