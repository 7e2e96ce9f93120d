"""Trains the blending network in torch, with a softmax over each list of candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from embed.common.arrays import Floats, Ints
from embed.rank.lists import Lists, mean_reciprocal_rank
from embed.rank.network import BlendNetwork
from embed.rank.settings import FitSettings

NORMALISING = 0.05
"""The weight of the penalty that keeps the sum of exp(score) over a list near 1."""


@dataclass(frozen=True, slots=True)
class FittedNetwork:
    """A network, and its mean reciprocal rank on the held-out lists."""

    network: BlendNetwork
    mrr: float
    epochs: int
    """0 when no epoch did better than the network that training started from."""


def fit(
    lists: Lists,
    settings: FitSettings,
    *,
    start: BlendNetwork | None = None,
    report: Callable[[int, float], None] = lambda epoch, loss: None,
) -> FittedNetwork:
    """The network of the epoch that ranks the held-out lists best; `start` itself if none beats it."""
    training = np.flatnonzero(~lists.held_out)
    generator = np.random.default_rng(settings.seed)
    blend = Blend(lists, settings, start)
    optimiser = torch.optim.AdamW(blend.parameters(), settings.rate, weight_decay=settings.decay)
    batches = -(-len(training) // settings.batch)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, settings.epochs * batches)
    kept = FittedNetwork(start or blend.network(), mean_reciprocal_rank(start, lists) if start else -1.0, 0)
    for epoch in range(1, settings.epochs + 1):
        total = 0.0
        for rows in np.array_split(generator.permutation(training), batches):
            loss = _loss(blend, lists, rows)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(epoch, total / batches)
        network = blend.network()
        if (mrr := mean_reciprocal_rank(network, lists)) > kept.mrr:
            kept = FittedNetwork(network, mrr, epoch)
    return kept


class Blend(nn.Module):
    """The torch twin of `BlendNetwork`. It standardises its inputs, which `network` folds into the first layer."""

    def __init__(self, lists: Lists, settings: FitSettings, start: BlendNetwork | None = None) -> None:
        super().__init__()
        self.signals = lists.names
        sample = lists.signals[:: max(1, len(lists.signals) // 2000)].reshape(-1, len(lists.names)).astype(np.float32)
        self.centre, self.spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.2)
        layers = start.layers if start else _random_layers((len(lists.names), *settings.hidden, 1), settings.seed)
        weights, bias = layers[0]
        if start:
            first = weights * self.spread[:, None], bias + self.centre @ weights
        else:
            # A signal that never varies teaches nothing, and must not add noise on the day that it does vary.
            first = weights * (np.ptp(lists.signals, axis=(0, 1)) > 0)[:, None], bias
        self.weights = nn.ParameterList(torch.tensor(weights) for weights, _ in (first, *layers[1:]))
        self.biases = nn.ParameterList(torch.tensor(bias) for _, bias in (first, *layers[1:]))

    def forward(self, signals: Tensor) -> Tensor:
        """(lists, candidates, signals) -> (lists, candidates)."""
        first, *rest = self._layers()
        values = signals @ first[0] + first[1]
        for weights, bias in rest:
            values = values.relu() @ weights + bias
        return values[..., 0]

    def network(self) -> BlendNetwork:
        """A copy in NumPy."""
        arrays = ((weights.detach().numpy().copy(), bias.detach().numpy().copy()) for weights, bias in self._layers())
        return BlendNetwork(self.signals, tuple(arrays))

    def _layers(self) -> list[tuple[Tensor, Tensor]]:
        (weights, bias), *rest = zip(self.weights, self.biases, strict=True)
        weights = weights / torch.from_numpy(self.spread)[:, None]
        return [(weights, bias - torch.from_numpy(self.centre) @ weights), *rest]


def _random_layers(sizes: tuple[int, ...], seed: int) -> tuple[tuple[Floats, Floats], ...]:
    generator = np.random.default_rng(seed)
    return tuple(
        (generator.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(sizes)
    )


def _loss(blend: Blend, lists: Lists, rows: Ints) -> Tensor:
    scores: Tensor = blend(torch.from_numpy(lists.signals[rows]).float())
    total = (scores + torch.from_numpy(lists.stands_for[rows]).log()).logsumexp(dim=1)
    return (total - scores[:, 0] + NORMALISING * total.square()).mean()
