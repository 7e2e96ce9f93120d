"""Runs PyKEEN's stock sLCWA loop an epoch at a time: seeded, stopped early, and resumable without a pickle."""

import gc
import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pykeen.models import Model
from pykeen.sampling import NegativeSampler
from pykeen.training import SLCWATrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.training.training_loop import NonFiniteLossError
from pykeen.triples import CoreTriplesFactory
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from embed.common.devices import usable_device
from embed.common.memory import release_freed_memory
from embed.common.progress import TrainingProgress
from embed.flow.corpus import Corpus
from embed.flow.rows import TrainingRecord
from embed.flow.settings import CheckpointError, EatPimSettings, LearningError, TrainingSettings
from embed.flow.vectors import FlowVectors
from embed.pykeen.factory import FlowLabels, FlowTriplesFactory
from embed.pykeen.models import EatPimLoss, EatPimModel, FlowModel, FlowNegativeSampler
from embed.pykeen.results import vectors_of

_FEWEST_STEPS = 32
"""From nothing, a small corpus gets smaller batches. From an earlier model, it should move the vectors little."""


@dataclass(frozen=True)
class Checkpoint:
    """Where a run keeps its state between two epochs, and what identifies its data and settings."""

    path: Path
    run: str
    resume: bool
    replace: Callable[[Path, bytes], object]
    """Gives a file a new content, in one step."""

    def write(self, tensors: dict[str, Tensor], record: TrainingRecord) -> None:
        """Replace the file, in one step."""
        notes = {"run": self.run, "record": json.dumps(asdict(record))}
        self.replace(self.path, save({name: tensor.cpu() for name, tensor in tensors.items()}, notes))

    def read(self, tensors: dict[str, Tensor]) -> TrainingRecord | None:
        """Fill the tensors with what was last written, if the run is to be resumed and has got that far."""
        if not self.resume or not self.path.exists():
            return None
        try:
            with safe_open(self.path, framework="pt") as file:
                if file.metadata()["run"] != self.run:
                    raise CheckpointError("The recipes or the settings have changed since the checkpoint was written.")
                for name, tensor in tensors.items():
                    tensor.copy_(file.get_tensor(name))
                return TrainingRecord(**json.loads(file.metadata()["record"]))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise CheckpointError(f"The checkpoint {self.path} cannot be read: {error}") from error


def train_vectors(
    corpus: Corpus,
    layout: str,
    settings: TrainingSettings,
    validate: Callable[[FlowVectors], float] | None,
    start: FlowVectors | None = None,
    checkpoint: Checkpoint | None = None,
    progress: TrainingProgress | None = None,
) -> tuple[FlowVectors, TrainingRecord]:
    """Train on all of a corpus, from nothing or from an earlier model, for as long as `validate` rises."""
    if start is not None and not corpus.flows and not corpus.swaps:
        return start, TrainingRecord()
    factory = FlowTriplesFactory.from_corpus(corpus, FlowLabels(recipe=None), layout)
    options: dict[str, Any] = {"triples_factory": factory, "embedding_dim": settings.dimension, "start": start}
    with seeded(settings.seed):
        if isinstance(settings, EatPimSettings):
            model: FlowModel = EatPimModel(loss=EatPimLoss(settings.margin), random_seed=settings.seed, **options)
        else:
            model = FlowModel(dropout=settings.dropout, random_seed=settings.seed, **options)
    release_freed_memory()
    if start is None:
        settings = with_enough_steps(settings, factory)
    else:
        settings = replace(settings, learning_rate=settings.learning_rate * settings.warm_rate, weight_decay=0)
    score = (lambda: validate(vectors_of(model))) if validate else None
    record = fit(model, factory, FlowNegativeSampler, settings, score, checkpoint, progress)
    return vectors_of(model), record


def with_enough_steps(settings: TrainingSettings, factory: CoreTriplesFactory) -> TrainingSettings:
    """Return the settings with batches that are small enough to learn these triples from nothing."""
    return replace(settings, batch_size=max(min(settings.batch_size, factory.num_triples // _FEWEST_STEPS), 1))


@contextmanager
def seeded(*seeds: int) -> Iterator[None]:
    """Make torch's random numbers follow from the seeds, and leave the caller's as they were."""
    gpus = torch.cuda.device_count() if torch.cuda.is_initialized() else 0  # type: ignore[no-untyped-call]
    with torch.random.fork_rng(devices=range(gpus)):
        torch.manual_seed(int(np.random.SeedSequence(seeds).generate_state(1)[0]))
        yield


def fit(
    model: Model,
    factory: CoreTriplesFactory,
    sampling: Callable[..., NegativeSampler],
    settings: TrainingSettings,
    validate: Callable[[], float] | None,
    checkpoint: Checkpoint | None = None,
    progress: TrainingProgress | None = None,
) -> TrainingRecord:
    """Train until `validate` stops rising or the budget is spent, and leave the model at its best, or at its last.

    The state that it began in counts as well, so it never ends worse than that.
    """
    if (device := usable_device(settings.device)) is None:
        raise LearningError(f"The device {settings.device!r} cannot be used here. Use 'cpu' or 'auto'.")
    learned = [*model.to(device).get_grad_params()]
    optimizer = torch.optim.AdamW(learned, 0.0, (0.9, 0.99), weight_decay=settings.weight_decay, fused=True)
    for weights in learned:  # PyKEEN goes on only with an optimiser that has a state.
        weights.grad = torch.zeros_like(weights)
    optimizer.step()
    live, best = [weights.detach() for weights in learned], [weights.detach().clone() for weights in learned]
    state = {f"{key}.{n}": each for n, weights in enumerate(learned) for key, each in optimizer.state[weights].items()}
    state |= {f"{key}.{n}": each for key, group in (("live", live), ("best", best)) for n, each in enumerate(group)}
    record = checkpoint and checkpoint.read(state)
    if not record:
        score = validate and validate()
        record = TrainingRecord(best_score=score, parameters=sum(map(torch.numel, live)), device=device.type)
    size, triples = settings.batch_size, factory.mapped_triples
    sampler = sampling(mapped_triples=triples, num_entities=factory.num_entities, num_negs_per_pos=settings.negatives)
    pace = _Pace(settings, record, math.ceil(factory.num_triples / size), progress)
    gc.freeze()  # PyKEEN collects garbage after every epoch, which would else walk the whole corpus each time.
    try:
        while record.epochs < min(settings.epochs, record.best_epoch + settings.patience) and not pace.is_late():
            loop = SLCWATrainingLoop(
                model=model,
                triples_factory=factory,
                optimizer=optimizer,
                negative_sampler=sampler,
                automatic_memory_optimization=False,
            )
            with seeded(settings.seed, record.epochs), suppress(_OutOfTimeError):
                loop.train(factory, 1, size, continue_training=True, use_tqdm=False, pin_memory=False, callbacks=pace)
            record.epochs += 1
            model.eval()
            score = validate and validate()
            if score is None or record.best_score is None or score > record.best_score:
                record.best_score, record.best_epoch = score, record.epochs
                torch._foreach_copy_(best, live)
            pace.is_late()
            if checkpoint:
                checkpoint.write(state, record)
    except NonFiniteLossError as error:
        raise LearningError("The loss is no longer finite. Lower the learning rate.") from error
    finally:
        gc.unfreeze()
    torch._foreach_copy_(live, best)
    model.eval()
    return record


class _OutOfTimeError(Exception):
    """Ends an epoch from a callback."""


class _Pace(TrainingCallback):
    """Lowers the learning rate at every step, reports progress, and keeps to the budget of time."""

    def __init__(
        self, settings: TrainingSettings, record: TrainingRecord, steps: int, progress: TrainingProgress | None
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.settings, self.record, self.progress = settings, record, progress
        self.done, self.total, self.clock = record.epochs * steps, settings.epochs * steps, time.process_time()

    def pre_batch(self, **_: Any) -> None:
        if self.is_late():
            raise _OutOfTimeError
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * (1 - self.done / self.total)
        self.done += 1

    def on_batch(self, epoch: int, batch: Any, batch_loss: float, **_: Any) -> None:
        record = self.record
        record.loss = batch_loss if self.done == 1 else 0.95 * record.loss + 0.05 * batch_loss
        if self.progress:
            best = f", best validation MRR {record.best_score:.3f}" if record.best_score is not None else ""
            self.progress("Training", self.done, self.total, f"epoch {record.epochs + 1}, loss {record.loss:.3f}{best}")

    def is_late(self) -> bool:
        self.record.seconds -= self.clock - (now := time.process_time())
        self.clock = now
        return self.record.seconds >= (self.settings.cpu_seconds or math.inf)
