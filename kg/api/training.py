"""Training the models."""

from typing import TYPE_CHECKING

from kg.api.base import Base
from kg.core.errors import InputError
from kg.core.progress import Progress, silent

if TYPE_CHECKING:
    from kg.training.train import TrainReport


class Training(Base):
    """Training on the stored recipes and feedback."""

    def train(
        self, *, seed: int = 0, resume: bool = False, from_scratch: bool = False, progress: Progress = silent
    ) -> "TrainReport":
        """Train on the store, starting from the starter model unless `from_scratch`, and put the result into use.

        `resume` goes on from the checkpoints of a run that was interrupted.
        """
        if not 0 <= seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        from kg.training.train import train

        return train(self._workspace, seed=seed, resume=resume, from_scratch=from_scratch, progress=progress)
