"""Training on one task, or on several in turn, with early stopping."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import torch

from embed.prn.batches import Batcher
from embed.prn.data import TASKS, Floats, Library, Question
from embed.prn.measures import average_accuracy, right_answers
from embed.prn.networks import NETWORKS, Network, hinge_loss
from embed.prn.settings import Kind, Settings


@dataclass(frozen=True, slots=True)
class Epoch:
    """How one pass went."""

    number: int
    loss: float
    accuracy: float
    """On validation, as the mean over tasks."""


def train(
    kind: Kind,
    library: Library,
    lessons: Callable[[np.random.Generator], Sequence[Question]],
    validation: Sequence[Question],
    settings: Settings,
    *,
    seed: int = 0,
    device: str = "cpu",
    seconds: float | None = None,
    report: Callable[[Epoch], None] = lambda epoch: None,
) -> tuple[Network, list[Epoch]]:
    """The network as it was after its best epoch, and all epochs.

    `lessons` gives the questions of each epoch. `seconds` cuts training short, so that it cannot be repeated exactly.
    """
    deadline = time.monotonic() + (np.inf if seconds is None else seconds)
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = NETWORKS[kind](settings, library.word_vectors.shape[1], library.items.shape[1])
    questions = lessons(random)
    if not questions or not validation:
        raise ValueError("Training needs questions to learn from, and others to validate on.")
    seen = sorted({row for question in questions for choice in question.choices for row in choice})
    network.items.calibrate(torch.from_numpy(library.items[seen]))
    network.to(device)
    batcher = Batcher(library, settings.step_words, network.device)
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    epochs: list[Epoch] = []
    while True:
        loss = _teach(
            network, optimizer, batcher, round_robin(batcher, questions, settings.batch_size, random), deadline
        )
        right = right_answers(validation, _score(network, batcher, validation))
        epochs.append(Epoch(len(epochs) + 1, loss, average_accuracy(validation, right)))
        report(epochs[-1])
        best = max(epochs, key=lambda epoch: epoch.accuracy)
        if best is epochs[-1]:
            weights = {name: value.clone() for name, value in network.state_dict().items()}
        if len(epochs) >= min(settings.epochs, best.number + settings.patience) or time.monotonic() > deadline:
            network.load_state_dict(weights)
            return network.eval(), epochs
        questions = lessons(random)


def score(network: Network, library: Library, questions: Sequence[Question]) -> list[Floats]:
    """For each question, the score of each choice."""
    return _score(network, Batcher(library, network.settings.step_words, network.device), questions)


def round_robin(
    batcher: Batcher, questions: Sequence[Question], size: int, random: np.random.Generator
) -> Iterator[list[Question]]:
    """Shuffled batches, each of one task, with the tasks taking turns."""
    groups = [[questions[number] for number in group] for group in batcher.groups(questions, size, random)]
    shuffled = [groups[number] for number in random.permutation(len(groups))]
    for turn in zip_longest(*([group for group in shuffled if group[0].task == task] for task in TASKS)):
        yield from filter(None, turn)


def _teach(
    network: Network,
    optimizer: torch.optim.Optimizer,
    batcher: Batcher,
    groups: Iterator[list[Question]],
    deadline: float,
) -> float:
    network.train()
    losses = []
    for group in groups:
        answers = torch.tensor([question.answer for question in group], device=network.device)
        loss = hinge_loss(network(batcher.batch(group)), answers, network.settings.margin)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), network.settings.clip)
        optimizer.step()
        losses.append(loss.detach())
        if time.monotonic() > deadline:
            break
    return float(torch.stack(losses).mean())


def _score(network: Network, batcher: Batcher, questions: Sequence[Question]) -> list[Floats]:
    network.eval()
    scores: dict[int, Floats] = {}
    with torch.no_grad():
        for group in batcher.groups(questions, 2 * network.settings.batch_size):
            rows = network(batcher.batch([questions[number] for number in group])).cpu().numpy()
            scores.update(zip(group, rows, strict=True))
    return [scores[number] for number in range(len(questions))]
