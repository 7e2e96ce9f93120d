"""The PyKEEN training loop that every model here runs in: seeded, stopped early, and resumable."""

import gc
import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Protocol, cast

import numpy as np
import torch
from pykeen.models import ERModel
from pykeen.training import TrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.training.training_loop import NonFiniteLossError
from torch import Tensor

from embed.devices import usable_device
from embed.flow.errors import LearningError
from embed.flow.learn.checkpoint import Checkpoint
from embed.flow.saved import Record
from embed.flow.settings import Settings

SNAPSHOTS = 8
"""An epoch is judged by the mean of this many of its states. That gains what a falling learning rate would."""
FEWEST_STEPS = 16
"""An epoch over a small corpus goes through it several times, or else validation would see only noise."""


class Progress(Protocol):
    """Told what is being done, how much of it is done, how much there may be, and the loss."""

    def __call__(self, task: str, done: int, total: int | None = None, note: str = "") -> None: ...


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
class _Standing:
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
    settings: Settings,
    validate: Callable[[], float],
    checkpoint: Checkpoint | None = None,
    progress: Progress | None = None,
) -> Record:
    """Train until `validate` stops rising or the budget is spent, and leave the learner at its best.

    The state that it began in counts as well, so it never ends worse than that.
    """
    device = find_device(settings.device)
    learner.to(device)
    loop = _Loop(learner, settings.seed)
    referee = _Referee(learner, loop, settings, validate, checkpoint, progress)
    # PyKEEN collects garbage after every epoch, which would otherwise walk the whole corpus each time.
    gc.freeze()
    try:
        with seeded(settings.seed):
            referee.run()
    except NonFiniteLossError as error:
        raise LearningError(f"The loss of {learner.title} is no longer finite. Lower the learning rate.") from error
    finally:
        gc.unfreeze()
    standing = referee.standing
    return Record(
        settings=asdict(settings),
        scores={"validation_mrr": standing.best_score, "initial_mrr": standing.first_score, "loss": standing.loss},
        epochs=standing.epochs,
        best_epoch=standing.best_epoch,
        seconds=round(standing.seconds, 2),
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
        _reseed(self.loop.seed, self.loop._epoch + 1)
        for _ in range(self.passes):
            yield from torch.randperm(self.loop.learner.examples).to(self.loop.device).tensor_split(self.per_pass)


class _Loop(TrainingLoop[Tensor]):
    """Leaves negatives to the learner: PyKEEN's samplers draw from all entities, whatever their kind."""

    def __init__(self, learner: Learner, seed: int) -> None:
        self.learner, self.seed = learner, seed
        super().__init__(learner, cast(Any, None), learner.optimizer(), automatic_memory_optimization=False)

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


class _OutOfTimeError(Exception):
    """Ends an epoch in the middle, which PyKEEN's callbacks have no other way to do."""


class _Referee(TrainingCallback):
    """Validates after each epoch, keeps the best weights, writes the checkpoint and says when to stop."""

    def __init__(
        self,
        learner: Learner,
        loop: _Loop,
        settings: Settings,
        validate: Callable[[], float],
        checkpoint: Checkpoint | None,
        progress: Progress | None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.learner, self.loop, self.settings = learner, loop, settings
        self.validate, self.checkpoint, self.progress = validate, checkpoint, progress
        self.weights = {name: weights.detach() for name, weights in learner.named_parameters()}
        self.best, self.mean = self._copy(), self._copy()
        self.standing = _Standing()
        self.steps = len(_Batches(loop, settings.batch_size))
        self.losses: list[float] = []
        self.snapshots = 0
        self.clock = time.process_time()

    def run(self) -> None:
        if not self._resume():
            self.standing.first_score = self.standing.best_score = self._score()
        self.loop._epoch = self.standing.epochs
        try:
            if not self._is_done():
                self.loop.train(
                    cast(Any, None),
                    num_epochs=self.settings.epochs,
                    batch_size=self.settings.batch_size,
                    continue_training=True,
                    use_tqdm=False,
                    drop_last=False,
                    callbacks=self,
                )
        except _OutOfTimeError:
            self._judge(self.standing.epochs + 1)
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
            self._report(epoch)
        if late:
            raise _OutOfTimeError

    def post_epoch(self, epoch: int, epoch_loss: float, **kwargs: Any) -> None:
        self._judge(epoch)
        if self.checkpoint is not None:
            self.checkpoint.write(self._state(), asdict(self.standing))
        self.loop._should_stop = self._is_done()

    def _judge(self, epoch: int) -> None:
        latest, standing = self._copy(), self.standing
        self._load(self.mean)
        score = self._score()
        if score > standing.best_score:
            standing.best_score, standing.best_epoch, self.best = score, epoch, self._copy()
        self._load(latest)
        standing.epochs, standing.loss = epoch, sum(self.losses) / len(self.losses)
        self._is_late()
        self.losses, self.snapshots = [], 0

    def _score(self) -> float:
        self.learner.eval()
        with torch.no_grad():
            return self.validate()

    def _report(self, epoch: int) -> None:
        if self.progress is not None:
            loss = sum(self.losses) / len(self.losses)
            note = f"epoch {epoch}, loss {loss:.3f}, best validation MRR {self.standing.best_score:.3f}"
            done = (epoch - 1) * self.steps + len(self.losses)
            self.progress(f"Training {self.learner.title}", done, self.settings.epochs * self.steps, note)

    def _is_late(self) -> bool:
        now = time.process_time()
        self.standing.seconds += now - self.clock
        self.clock = now
        return self.standing.seconds >= (self.settings.cpu_seconds or math.inf)

    def _is_done(self) -> bool:
        standing = self.standing
        stale = standing.epochs - standing.best_epoch >= self.settings.patience
        return stale or standing.epochs >= self.settings.epochs or self._is_late()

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
            self.standing = _Standing(**saved[1])
        return saved is not None

    def _copy(self) -> dict[str, Tensor]:
        return {name: weights.clone() for name, weights in self.weights.items()}

    def _load(self, state: dict[str, Tensor]) -> None:
        for name, weights in self.weights.items():
            weights.copy_(state[name])
