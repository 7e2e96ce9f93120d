"""What can be chosen about training. The defaults were tuned on validation splits."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal

from embed.flow.errors import LearningError

_MAY_BE_ZERO = ("seed", "dropout", "weight_decay", "decay", "membership_weight", "same_dish_weight")
_BELOW = {"seed": 2**32, "dropout": 1, "dimension": 4097, "hidden": 4097, "layers": 65, "negatives": 100_001}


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
    """What every model's training has in common."""

    seed: int = 0
    device: str = "auto"
    """A torch device, or `auto` for CUDA where there is one."""
    epochs: int = 100
    """The most passes over the data."""
    patience: int = 3
    """Training stops after this many validations in a row without a gain."""
    cpu_seconds: float | None = None
    """Training stops when it has used this much CPU time. A run that is cut short by it cannot be repeated exactly."""
    dimension: int = 128
    batch_size: int = 256
    learning_rate: float = 0.01
    negatives: int = 64
    """Wrong answers of each kind that are drawn for a batch."""

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True, kw_only=True)
class EatPimSettings(TrainingSettings):
    """For EaT-PIM, and for TransE over flow paths."""

    epochs: int = 40
    patience: int = 4
    learning_rate: float = 0.1
    margin: float = 12.0
    """The paper's gamma."""
    membership_weight: float = 4.0
    """A recipe has one flow but many members, so their mean loss counts for more."""
    food_length: float = 0.85
    """The length of a food's vector, as a share of the margin."""


@dataclass(frozen=True, kw_only=True)
class SlotSettings(TrainingSettings):
    """For the slot model."""

    epochs: int = 16
    patience: int = 2
    dimension: int = 64
    batch_size: int = 64
    learning_rate: float = 0.004
    negatives: int = 256
    layers: int = 2
    heads: int = 8
    dropout: float = 0.2
    weight_decay: float = 0.3
    aggregation: Literal["attention", "mean"] = "attention"
    """How the other ingredients are summed up: by attention, or by the paper's plain mean."""
    flow_features: bool = True
    """Without them the model sees only which other foods the recipe has."""
    warm_rate: float = 0.3
    """From an earlier model, the learning rate is multiplied by it, so that less is forgotten."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimension % self.heads:
            raise LearningError(f"The dimension ({self.dimension}) must be a multiple of the heads ({self.heads}).")


@dataclass(frozen=True, kw_only=True)
class TripleSettings(TrainingSettings):
    """For the baselines that learn from single triples."""

    patience: int = 6
    batch_size: int = 1024
    learning_rate: float = 0.01
    negatives: int = 512
    weight_decay: float = 0.0


@dataclass(frozen=True, kw_only=True)
class DishSettings(TrainingSettings):
    """For the dish model. Its negatives are the other recipes of a batch."""

    epochs: int = 6
    patience: int = 2
    batch_size: int = 512
    learning_rate: float = 0.005
    temperature: float = 0.1
    """Cosines are divided by it before the softmax."""
    dropout: float = 0.25
    """The share of a flow's terms that is left out at each step."""
    weight_decay: float = 0.1
    same_dish_weight: float = 1.5
    """The weight of the loss between two flows whose titles end in the same two words."""
    warm_rate: float = 0.2
