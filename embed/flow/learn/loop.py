"""The PyKEEN training loop that every model here runs in: seeded, stopped early, and resumable."""

import gc
import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from pykeen.models import ERModel
from pykeen.training import TrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.training.training_loop import NonFiniteLossError
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from embed.common.devices import usable_device
from embed.common.progress import TrainingProgress
from embed.flow.errors import LearningError
from embed.flow.learn.checkpoint import Checkpoint
from embed.flow.saved import TrainingRecord
from embed.flow.settings import TrainingSettings

SNAPSHOTS = 8
"""An epoch is judged by the mean of this many of its states. That gains what a falling learning rate would."""
FEWEST_STEPS = 16
"""An epoch over a small corpus goes through it several times, or else validation would see only noise."""


class Learner(ERModel[Any, Any, Any]):  # type: ignore[no-untyped-call]
    """A PyKEEN model that holds its training examples, in buffers that are not saved."""

    title: str
    """Its name in reports of progress."""
    examples: int

    @abstractmethod
    def batch_loss(self, examples: Tensor) -> Tensor:
        """The mean loss on the examples with these numbers, against freshly drawn negatives."""

    @abstractmethod
    def optimizer(self) -> torch.optim.Optimizer:
        """A new optimiser, with all of its state in place."""


@dataclass
class TrainingState:
    """How far a run has come."""

    epochs: int = 0
    best_epoch: int = 0
    first_score: float = 0.0
    best_score: float = 0.0
    loss: float = 0.0
    seconds: float = 0.0


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make torch's random numbers follow from the seed, and leave the caller's as they were."""
    gpus = torch.cuda.device_count() if torch.cuda.is_initialized() else 0  # type: ignore[no-untyped-call]
    with torch.random.fork_rng(devices=range(gpus)):
        _reseed(seed, 0)
        yield


def _reseed(seed: int, epoch: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence([seed, epoch]).generate_state(1)[0]))


def find_device(name: str) -> torch.device:
    """The device that a setting names."""
    if (device := usable_device(name)) is None:
        raise LearningError(f"The device {name!r} cannot be used here. Use 'cpu' or 'auto'.")
    return device


def fit(
    learner: Learner,
    settings: TrainingSettings,
    validate: Callable[[], float],
    checkpoint: Checkpoint | None = None,
    progress: TrainingProgress | None = None,
) -> TrainingRecord:
    """Train until `validate` stops rising or the budget is spent, and leave the learner at its best.

    The state that it began in counts as well, so it never ends worse than that.
    """
    device = find_device(settings.device)
    learner.to(device)
    loop = _Loop(learner, settings.seed)
    stopping = EarlyStopping(learner, loop, settings, validate, checkpoint, progress)
    # PyKEEN collects garbage after every epoch, which would otherwise walk the whole corpus each time.
    gc.freeze()
    try:
        with seeded(settings.seed):
            stopping.run()
    except NonFiniteLossError as error:
        raise LearningError(f"The loss of {learner.title} is no longer finite. Lower the learning rate.") from error
    finally:
        gc.unfreeze()
    run_state = stopping.run_state
    return TrainingRecord(
        settings=asdict(settings),
        scores={"validation_mrr": run_state.best_score, "initial_mrr": run_state.first_score, "loss": run_state.loss},
        epochs=run_state.epochs,
        best_epoch=run_state.best_epoch,
        seconds=round(run_state.seconds, 2),
        parameters=sum(weights.numel() for weights in learner.parameters()),
        device=device.type,
    )


class _Batches:
    """The numbers of the examples, in an order that depends only on the seed and the epoch."""

    def __init__(self, loop: "_Loop", size: int) -> None:
        self.loop = loop
        self.per_pass = math.ceil(loop.learner.examples / size)
        self.passes = math.ceil(FEWEST_STEPS / self.per_pass)

    def __len__(self) -> int:
        return self.per_pass * self.passes

    def __iter__(self) -> Iterator[Tensor]:
        self.loop.started_epochs += 1
        _reseed(self.loop.seed, self.loop.started_epochs)
        for _ in range(self.passes):
            yield from torch.randperm(self.loop.learner.examples).to(self.loop.device).tensor_split(self.per_pass)


class _Loop(TrainingLoop[Tensor]):
    """Leaves negatives to the learner: PyKEEN's samplers draw from all entities, whatever their kind."""

    def __init__(self, learner: Learner, seed: int) -> None:
        self.learner, self.seed = learner, seed
        self.started_epochs = 0
        numbers = torch.arange(learner.examples)
        self.examples = CoreTriplesFactory.create(torch.stack([numbers, torch.zeros_like(numbers), numbers], dim=1))
        """One triple for each example. The learner expands an example into its flow or slots."""
        super().__init__(learner, self.examples, learner.optimizer(), automatic_memory_optimization=False)

    def _create_training_data_loader(self, triples_factory: Any, *, batch_size: int, **_: Any) -> Any:
        return _Batches(self, batch_size)

    @staticmethod
    def _get_batch_size(batch: Tensor) -> int:
        return len(batch)

    def _process_batch(
        self, batch: Tensor, start: int, stop: int, label_smoothing: float = 0.0, slice_size: int | None = None
    ) -> Tensor:
        return self.learner.batch_loss(batch[start:stop])

    def _slice_size_search(self, **_: Any) -> int:
        raise MemoryError("A batch does not fit in memory. Use a smaller batch size.")


class _StopTrainingError(Exception):
    """Ends training from a callback, also in the middle of an epoch."""


class EarlyStopping(TrainingCallback):
    """Validates after each epoch, keeps the best weights, writes the checkpoint and says when to stop."""

    def __init__(
        self,
        learner: Learner,
        loop: _Loop,
        settings: TrainingSettings,
        validate: Callable[[], float],
        checkpoint: Checkpoint | None,
        progress: TrainingProgress | None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.learner, self.loop, self.settings = learner, loop, settings
        self.validate, self.checkpoint, self.progress = validate, checkpoint, progress
        self.weights = {name: weights.detach() for name, weights in learner.named_parameters()}
        self.best, self.mean = self._copy(), self._copy()
        self.run_state = TrainingState()
        self.steps = len(_Batches(loop, settings.batch_size))
        self.losses: list[float] = []
        self.snapshots = 0
        self.clock = time.process_time()

    def run(self) -> None:
        if not self._resume():
            self.run_state.first_score = self.run_state.best_score = self._score()
        self.loop.started_epochs = self.run_state.epochs
        try:
            if not self._is_done():
                self.loop.train(
                    self.loop.examples,
                    num_epochs=self.settings.epochs,
                    batch_size=self.settings.batch_size,
                    continue_training=True,
                    use_tqdm=False,
                    drop_last=False,
                    callbacks=self,
                )
        except _StopTrainingError:
            if self.losses:
                self._validate_epoch()
        self._load(self.best)
        self.learner.eval()

    def on_batch(self, epoch: int, batch: Any, batch_loss: float, **kwargs: Any) -> None:
        self.losses.append(batch_loss)

    def post_batch(self, epoch: int, batch: Any, **kwargs: Any) -> None:
        step, late = len(self.losses), self._is_late()
        if late or (self.steps - step) % max(self.steps // SNAPSHOTS, 1) == 0:
            self.snapshots += 1
            for name, weights in self.weights.items():
                self.mean[name].lerp_(weights, 1 / self.snapshots)
            self._report(self.loop.started_epochs)
        if late:
            raise _StopTrainingError

    def post_epoch(self, epoch: int, epoch_loss: float, **kwargs: Any) -> None:
        self._validate_epoch()
        if self.checkpoint is not None:
            self.checkpoint.write(self._state(), asdict(self.run_state))
        if self._is_done():
            raise _StopTrainingError

    def _validate_epoch(self) -> None:
        latest, run_state, epoch = self._copy(), self.run_state, self.loop.started_epochs
        self._load(self.mean)
        score = self._score()
        if score > run_state.best_score:
            run_state.best_score, run_state.best_epoch, self.best = score, epoch, self._copy()
        self._load(latest)
        run_state.epochs, run_state.loss = epoch, sum(self.losses) / len(self.losses)
        self._is_late()
        self.losses, self.snapshots = [], 0

    def _score(self) -> float:
        self.learner.eval()
        with torch.no_grad():
            return self.validate()

    def _report(self, epoch: int) -> None:
        if self.progress is not None:
            loss = sum(self.losses) / len(self.losses)
            note = f"epoch {epoch}, loss {loss:.3f}, best validation MRR {self.run_state.best_score:.3f}"
            done = (epoch - 1) * self.steps + len(self.losses)
            self.progress(f"Training {self.learner.title}", done, self.settings.epochs * self.steps, note)

    def _is_late(self) -> bool:
        now = time.process_time()
        self.run_state.seconds += now - self.clock
        self.clock = now
        return self.run_state.seconds >= (self.settings.cpu_seconds or math.inf)

    def _is_done(self) -> bool:
        run_state = self.run_state
        stale = run_state.epochs - run_state.best_epoch >= self.settings.patience
        return stale or run_state.epochs >= self.settings.epochs or self._is_late()

    def _state(self) -> dict[str, Tensor]:
        """The live tensors that a checkpoint holds."""
        state = {f"best.{name}": weights for name, weights in self.best.items()}
        for name, weights in self.learner.named_parameters():
            state[f"latest.{name}"] = weights.detach()
            state |= {f"{kind}.{name}": moments for kind, moments in self.loop.optimizer.state[weights].items()}
        return state

    def _resume(self) -> bool:
        saved = self.checkpoint.read() if self.checkpoint is not None else None
        if saved is not None:
            for name, tensor in self._state().items():
                tensor.copy_(saved[0][name])
            self.run_state = TrainingState(**saved[1])
        return saved is not None

    def _copy(self) -> dict[str, Tensor]:
        return {name: weights.clone() for name, weights in self.weights.items()}

    def _load(self, state: dict[str, Tensor]) -> None:
        for name, weights in self.weights.items():
            weights.copy_(state[name])
