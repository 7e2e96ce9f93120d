"""What can be chosen about training the blending network."""

from dataclasses import dataclass

from embed.flow.settings import check_ranges


@dataclass(frozen=True, slots=True)
class FitSettings:
    """How a network is trained."""

    hidden: tuple[int, ...] = (64, 32)
    """The width of each hidden layer."""
    epochs: int = 12
    batch: int = 64
    rate: float = 4e-3
    decay: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        check_ranges(self)
