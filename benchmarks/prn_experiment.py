"""An experiment of `prn_prepare.py` as one file of arrays, which `prn_run.py` can use on a machine with torch alone."""

import json
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from embed.prn.data import ChoiceQuestion, EncodedRecipes, Procedure, Task


@dataclass(frozen=True)
class Fold:
    """Recipes to train and validate on, and sets of questions on the remaining ones."""

    training: list[int]
    validation: list[int]
    tests: dict[str, list[ChoiceQuestion]]
    untrained: dict[str, dict[str, list[float]]]
    """The marks of the methods that need no training, by method and test."""


@dataclass(frozen=True)
class PrnExperiment:
    """All that a run needs."""

    library: EncodedRecipes
    tasks: list[Task]
    given: list[ChoiceQuestion]
    folds: list[Fold]

    def save(self, path: Path) -> None:
        """Write the file."""
        described = {
            "procedures": [astuple(procedure) for procedure in self.library.procedures],
            "words": self.library.words,
            "tasks": self.tasks,
            "given": [asdict(question) for question in self.given],
            "folds": [asdict(fold) for fold in self.folds],
        }
        arrays = {"items": self.library.items, "word_vectors": self.library.word_vectors.astype(np.float16)}
        save_file(arrays, path, {"experiment": json.dumps(described, separators=(",", ":"))})

    @classmethod
    def load(cls, path: Path) -> "PrnExperiment":
        """Read what `save` wrote."""
        with safe_open(path, "numpy") as file:
            described = json.loads(file.metadata()["experiment"])
            vectors, items = file.get_tensor("word_vectors").astype(np.float32), file.get_tensor("items")
        procedures = tuple(Procedure(*_tuples(procedure)) for procedure in described["procedures"])
        folds = [
            Fold(**{**fold, "tests": {name: _questions(test) for name, test in fold["tests"].items()}})
            for fold in described["folds"]
        ]
        library = EncodedRecipes(procedures, tuple(described["words"]), vectors, items)
        return cls(library, described["tasks"], _questions(described["given"]), folds)


def _questions(records: list[dict[str, Any]]) -> list[ChoiceQuestion]:
    return [ChoiceQuestion(**{name: _tuples(value) for name, value in record.items()}) for record in records]


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
