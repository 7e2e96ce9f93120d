"""What can be chosen about training. The defaults were tuned on validation splits."""

from dataclasses import dataclass
from typing import Literal

from embed.flow.errors import LearningError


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
        for name in ("epochs", "patience", "cpu_seconds", "dimension", "batch_size", "learning_rate", "negatives"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise LearningError(f"The setting '{name}' must be above 0, not {value}.")
        if self.seed < 0:
            raise LearningError(f"The seed must be 0 or more, not {self.seed}.")


@dataclass(frozen=True, kw_only=True)
class EatPimSettings(TrainingSettings):
    """For EaT-PIM, and for TransE over flow paths."""

    epochs: int = 40
    patience: int = 4
    learning_rate: float = 0.1
    margin: float = 12.0
    """The paper's gamma."""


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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.heads < 1 or self.dimension % self.heads:
            raise LearningError(f"The dimension ({self.dimension}) must be a multiple of the heads ({self.heads}).")


@dataclass(frozen=True, kw_only=True)
class TripleSettings(TrainingSettings):
    """For the baselines that learn from single triples."""

    patience: int = 6
    batch_size: int = 1024
    learning_rate: float = 0.01
    negatives: int = 512
    weight_decay: float = 0.0
