"""Training on questions, on the state task or on both, with early stopping."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from operator import itemgetter

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from embed.common.arrays import Floats
from embed.common.progress import TrainingProgress
from embed.prn.data import Procedure, Questions, WordVectors, in_order, question_batches, recipe_batches
from embed.prn.measures import average_accuracy, right_answers
from embed.prn.networks import NETWORKS, ChoiceNetwork, StaticBidaf, hinge_loss, state_loss, state_marks
from embed.prn.settings import TASKS, NetworkSettings

STATE_RECIPES_AN_EPOCH = 12_000
"""At most so many are drawn for an epoch, so that the best weights are looked for about once a minute."""
_FOLLOWING = ("words.", "step_reader.", "slot_reader.", "memory.", "state_head.")


@dataclass(frozen=True, slots=True)
class EpochResult:
    """How one pass went. Both accuracies are on validation; None for what was not trained."""

    number: int
    loss: float
    question_accuracy: float | None
    """The mean over tasks."""
    state_accuracy: float | None

    @property
    def accuracy(self) -> float:
        """The figure that chooses the best epoch: the mean of the two."""
        return float(np.mean([each for each in (self.question_accuracy, self.state_accuracy) if each is not None]))


@dataclass(frozen=True)
class Lessons:
    """What is trained on and validated on: questions, labelled procedures for the state task, or both."""

    items: Floats
    epoch_questions: Callable[[Generator], Questions] = lambda random: ()
    validation_questions: Questions = ()
    states: Sequence[Procedure] = ()
    validation_states: Sequence[Procedure] = ()


def train(
    kind: str,
    settings: NetworkSettings,
    vectors: WordVectors,
    lessons: Lessons,
    *,
    start: ChoiceNetwork | None = None,
    seed: int = 0,
    device: str = "cpu",
    seconds: float | None = None,
    progress: TrainingProgress = lambda *arguments, **options: None,
) -> tuple[ChoiceNetwork, list[EpochResult]]:
    """Return a network as it was after its best epoch, and all epochs.

    With `start`, the layers that follow ingredients begin as that network's. The learning rate falls to a tenth in
    the second half of the epochs or the seconds. `seconds` cuts training short, so it cannot be repeated exactly.
    """
    deadline = time.monotonic() + (np.inf if seconds is None else seconds)
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = NETWORKS[kind](settings, vectors, lessons.items.shape[1])
    if start:
        known = {name: value for name, value in start.state_dict().items() if name.startswith(_FOLLOWING)}
        network.load_state_dict(known, strict=False)
    questions = lessons.epoch_questions(random)
    if not lessons.states and not (questions and lessons.validation_questions):
        raise ValueError("Training needs questions to learn from, and others to validate on.")
    if seen := sorted({row for question in questions for choice in question.choices for row in choice}):
        network.items.calibrate(torch.from_numpy(lessons.items[seen]))
    optimizer = torch.optim.Adam(network.to(device).parameters(), settings.learning_rate, fused=True)
    epochs: list[EpochResult] = []
    while True:
        spent = max(len(epochs) / settings.epochs, 1 - (deadline - time.monotonic()) / seconds if seconds else 0)
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(1, 1.9 - 1.8 * spent)
        loss = _train_epoch(network, optimizer, _losses(network, lessons, questions, random), deadline)
        epochs.append(EpochResult(len(epochs) + 1, loss, *_validated(network, lessons)))
        progress("Training", len(epochs), settings.epochs, f"{epochs[-1].accuracy:.1%} on validation")
        best = max(epochs, key=lambda epoch: epoch.accuracy)
        if best is epochs[-1]:
            weights = {name: value.clone() for name, value in network.state_dict().items()}
        if len(epochs) >= min(settings.epochs, best.number + settings.patience) or time.monotonic() > deadline:
            network.load_state_dict(weights)
            return network.eval(), epochs
        questions = lessons.epoch_questions(random)


@torch.no_grad()
def score(network: ChoiceNetwork, items: Floats, questions: Questions) -> list[Floats]:
    """For each question, the score of each choice."""
    network.eval()
    batches = question_batches(questions, 2 * network.settings.batch_size, network.settings.step_words)
    scores = dict(pair for batch in batches for pair in zip(batch, network(batch, items).cpu().numpy(), strict=True))
    return [scores[question] for question in questions]


def round_robin(questions: Questions, settings: NetworkSettings, random: Generator) -> Iterator[Questions]:
    """Shuffled batches, each of one task, with the tasks taking turns."""
    batches = question_batches(questions, settings.batch_size, settings.step_words, random)
    random.shuffle(batches)
    for turn in zip_longest(*([batch for batch in batches if batch[0].task == task] for task in TASKS)):
        yield from filter(None, turn)


def _losses(network: ChoiceNetwork, lessons: Lessons, questions: Questions, random: Generator) -> Iterator[Tensor]:
    """Yield the loss of each batch of an epoch, with the state task's batches spread evenly among the questions'."""

    def question_loss(batch: Questions) -> Tensor:
        answers = torch.tensor([question.answer for question in batch], device=network.device)
        return hinge_loss(network(batch, lessons.items), answers, network.settings.margin)

    asked = [partial(question_loss, batch) for batch in round_robin(questions, network.settings, random)]
    tracked = []
    if isinstance(network, StaticBidaf):
        drawn = in_order(lessons.states, random.permutation(len(lessons.states))[:STATE_RECIPES_AN_EPOCH])
        batches = recipe_batches(drawn, network.settings.batch_size // 2, random)
        random.shuffle(batches)
        tracked = [partial(state_loss, network, batch) for batch in batches]
    placed = [(number / len(part), loss) for part in (asked, tracked) for number, loss in enumerate(part)]
    return (loss() for _, loss in sorted(placed, key=itemgetter(0)))


def _train_epoch(network: ChoiceNetwork, adam: torch.optim.Adam, losses: Iterator[Tensor], deadline: float) -> float:
    network.train()
    seen = []
    for loss in losses:
        adam.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), network.settings.clip)
        adam.step()
        seen.append(loss.detach())
        if time.monotonic() > deadline:
            break
    return float(torch.stack(seen).mean())


def _validated(network: ChoiceNetwork, lessons: Lessons) -> tuple[float | None, float | None]:
    asked = tracked = None
    if questions := lessons.validation_questions:
        asked = average_accuracy(questions, right_answers(questions, score(network, lessons.items, questions)))
    if lessons.validation_states and isinstance(network, StaticBidaf):
        marks = np.concatenate(state_marks(network, lessons.validation_states))
        tracked = float(marks.mean()) if len(marks) else 0.0
    return asked, tracked
