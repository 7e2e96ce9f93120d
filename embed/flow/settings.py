"""What can be chosen about training, and its errors. The defaults were tuned on validation splits."""

import math
from dataclasses import dataclass, fields
from typing import Any

_MAY_BE_ZERO = ("seed", "dropout", "weight_decay")
_BELOW = {"seed": 2**32, "dropout": 1, "dimension": 4097, "hidden": 4097, "negatives": 4097, "batch_size": 65_537}


class LearningError(Exception):
    """The settings or the data cannot work."""


class CheckpointError(LearningError):
    """A checkpoint is damaged, or belongs to other data or settings."""


def check_ranges(settings: Any) -> None:
    """Raise LearningError if a number in a dataclass of settings is outside its range."""
    for field in fields(settings):
        value, name = getattr(settings, field.name), field.name
        for number in value if isinstance(value, tuple) else [value]:
            if isinstance(number, bool) or not isinstance(number, int | float):
                continue
            if not (number >= 0 if name in _MAY_BE_ZERO else number > 0):
                least = "0 or more" if name in _MAY_BE_ZERO else "above 0"
                raise LearningError(f"The setting '{name}' must be {least}, not {number}.")
            if name != "cpu_seconds" and number >= (limit := _BELOW.get(name, math.inf)):
                raise LearningError(f"The setting '{name}' must be below {limit:,}, not {number}.")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """How a model is trained on PyKEEN's loop. The defaults are the flow model's."""

    seed: int = 0
    device: str = "auto"
    """A torch device, or `auto` for CUDA where there is one."""
    epochs: int = 4
    """The most passes over the triples. The learning rate falls to nothing over them."""
    patience: int = 3
    """Training stops after this many validations in a row without a gain."""
    cpu_seconds: float | None = None
    """Training stops when it has used this much CPU time. A run that is cut short by it cannot be repeated exactly."""
    dimension: int = 128
    batch_size: int = 4096
    learning_rate: float = 0.01
    negatives: int = 128
    """Wrong answers for each triple."""
    weight_decay: float = 0.1
    dropout: float = 0.25
    """The share of the terms of a place or a flow that is left out at each step."""
    warm_rate: float = 0.2
    """From an earlier model, the learning rate is multiplied by it and nothing decays, so that less is forgotten."""

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True, kw_only=True)
class EatPimSettings(TrainingSettings):
    """For EaT-PIM, and for TransE over flow paths."""

    epochs: int = 20
    batch_size: int = 2048
    learning_rate: float = 0.1
    negatives: int = 32
    weight_decay: float = 0.0
    margin: float = 12.0
    """The paper's gamma."""


@dataclass(frozen=True, kw_only=True)
class RankerSettings:
    """How the network that weighs a substitute's signals is trained."""

    hidden: tuple[int, ...] = (48, 24)
    """The width of each hidden layer."""
    epochs: int = 8
    batch: int = 64
    rate: float = 4e-3
    decay: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        check_ranges(self)
