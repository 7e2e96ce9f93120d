"""Training on questions, on the state task or on both, with early stopping."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor

from embed.prn.batches import Batcher
from embed.prn.data import TASKS, ChoiceQuestion, EncodedRecipes, Floats, Procedure
from embed.prn.measures import average_accuracy, right_answers
from embed.prn.networks import NETWORKS, ChoiceNetwork, StaticBidaf, hinge_loss
from embed.prn.settings import Kind, NetworkSettings
from embed.prn.state_task import recipe_groups, state_accuracy, state_loss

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
class StateExamples:
    """The labelled procedures of the state task."""

    training: Sequence[Procedure]
    validation: Sequence[Procedure]


def train(
    kind: Kind,
    library: EncodedRecipes,
    questions_of_epoch: Callable[[np.random.Generator], Sequence[ChoiceQuestion]],
    validation: Sequence[ChoiceQuestion],
    settings: NetworkSettings,
    *,
    states: StateExamples | None = None,
    start: ChoiceNetwork | None = None,
    seed: int = 0,
    device: str = "cpu",
    seconds: float | None = None,
    report: Callable[[EpochResult], None] = lambda epoch: None,
) -> tuple[ChoiceNetwork, list[EpochResult]]:
    """Train on questions, on `states` or on both. Return the network as it was after its best epoch, and all epochs.

    With `start`, the layers that follow ingredients begin as that network's. The learning rate falls to a tenth in
    the second half of the epochs or the seconds. `seconds` cuts training short, so it cannot be repeated exactly.
    """
    deadline = time.monotonic() + (np.inf if seconds is None else seconds)
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = NETWORKS[kind](settings, library.word_vectors.shape[1], library.items.shape[1])
    if start:
        known = {name: value for name, value in start.state_dict().items() if name.startswith(_FOLLOWING)}
        network.load_state_dict(known, strict=False)
    questions = questions_of_epoch(random)
    if not states and not (questions and validation):
        raise ValueError("Training needs questions to learn from, and others to validate on.")
    if seen := sorted({row for question in questions for choice in question.choices for row in choice}):
        network.items.calibrate(torch.from_numpy(library.items[seen]))
    network.to(device)
    batcher = Batcher.of(library, settings, network.device)
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    epochs: list[EpochResult] = []
    while True:
        spent = max(len(epochs) / settings.epochs, 1 - (deadline - time.monotonic()) / seconds if seconds else 0)
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(1, 1.9 - 1.8 * spent)
        loss = _train_epoch(network, optimizer, _losses(network, batcher, questions, states, random), deadline)
        epochs.append(EpochResult(len(epochs) + 1, loss, *_validated(network, batcher, validation, states)))
        report(epochs[-1])
        best = max(epochs, key=lambda epoch: epoch.accuracy)
        if best is epochs[-1]:
            weights = {name: value.clone() for name, value in network.state_dict().items()}
        if len(epochs) >= min(settings.epochs, best.number + settings.patience) or time.monotonic() > deadline:
            network.load_state_dict(weights)
            return network.eval(), epochs
        questions = questions_of_epoch(random)


def score(network: ChoiceNetwork, library: EncodedRecipes, questions: Sequence[ChoiceQuestion]) -> list[Floats]:
    """For each question, the score of each choice."""
    return _score(network, Batcher.of(library, network.settings, network.device), questions)


def round_robin(
    batcher: Batcher, questions: Sequence[ChoiceQuestion], size: int, random: np.random.Generator
) -> Iterator[list[ChoiceQuestion]]:
    """Shuffled batches, each of one task, with the tasks taking turns."""
    groups = [[questions[number] for number in group] for group in batcher.groups(questions, size, random)]
    shuffled = [groups[number] for number in random.permutation(len(groups))]
    for turn in zip_longest(*([group for group in shuffled if group[0].task == task] for task in TASKS)):
        yield from filter(None, turn)


def _losses(
    network: ChoiceNetwork,
    batcher: Batcher,
    questions: Sequence[ChoiceQuestion],
    states: StateExamples | None,
    random: np.random.Generator,
) -> Iterator[Tensor]:
    """Yield the loss of each batch of an epoch, with the state task's batches spread evenly among the questions'."""
    size = network.settings.batch_size
    asked = [
        partial(_question_loss, network, batcher, group) for group in round_robin(batcher, questions, size, random)
    ]
    tracked = []
    if states and isinstance(network, StaticBidaf):
        drawn = [states.training[n] for n in random.permutation(len(states.training))[:STATE_RECIPES_AN_EPOCH]]
        groups = [[drawn[number] for number in group] for group in recipe_groups(drawn, size // 2, random)]
        tracked = [partial(state_loss, network, batcher, groups[n]) for n in random.permutation(len(groups))]
    placed = [(number / len(part), loss) for part in (asked, tracked) for number, loss in enumerate(part)]
    return (loss() for _, loss in sorted(placed, key=itemgetter(0)))


def _question_loss(network: ChoiceNetwork, batcher: Batcher, group: Sequence[ChoiceQuestion]) -> Tensor:
    answers = torch.tensor([question.answer for question in group], device=network.device)
    return hinge_loss(network(batcher.batch(group)), answers, network.settings.margin)


def _train_epoch(
    network: ChoiceNetwork, optimizer: torch.optim.Optimizer, losses: Iterator[Tensor], deadline: float
) -> float:
    network.train()
    seen = []
    for loss in losses:
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), network.settings.clip)
        optimizer.step()
        seen.append(loss.detach())
        if time.monotonic() > deadline:
            break
    return float(torch.stack(seen).mean())


def _validated(
    network: ChoiceNetwork, batcher: Batcher, questions: Sequence[ChoiceQuestion], states: StateExamples | None
) -> tuple[float | None, float | None]:
    asked = tracked = None
    if questions:
        asked = average_accuracy(questions, right_answers(questions, _score(network, batcher, questions)))
    if states and isinstance(network, StaticBidaf):
        tracked = state_accuracy(network, batcher, states.validation)
    return asked, tracked


def _score(network: ChoiceNetwork, batcher: Batcher, questions: Sequence[ChoiceQuestion]) -> list[Floats]:
    network.eval()
    scores: dict[int, Floats] = {}
    with torch.no_grad():
        for group in batcher.groups(questions, 2 * network.settings.batch_size):
            rows = network(batcher.batch([questions[number] for number in group])).cpu().numpy()
            scores.update(zip(group, rows, strict=True))
    return [scores[number] for number in range(len(questions))]
