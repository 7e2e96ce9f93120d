"""Trains the network that joins a substitute's signals, with a softmax over the shortlist of each known swap."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor

from embed.common.arrays import Floats
from embed.flow.bags import Facts
from embed.flow.corpus import Swap
from embed.flow.settings import RankerSettings
from embed.rank.scorer import SIGNALS, Layers, SwapScorer, forward

SHORTLIST = 200
_WIDTH, _LEADERS = 56, 35
"""A list holds the answer, the first of the shortlist, and a sample of the rest."""
_NORMALISING = 0.05
"""The weight of the penalty that keeps the sum of exp(score) over a list near 1, so that a score is a log-chance."""
_SCORED_SHARE = 8
"""One list in so many only measures the network."""


def lists_of(scorer: SwapScorer, swaps: Sequence[Swap], facts: Facts, seed: int) -> tuple[Floats, Floats]:
    """Return (swaps, width, SIGNALS) with each answer first, and how many of its shortlist each candidate stands for.

    The scorer must know none of these swaps. An answer that is not on the shortlist stands for none.
    """
    rows, everything = {name: row for row, name in enumerate(scorer.names)}, np.arange(len(scorer.names))
    signals, stands_for = np.zeros((len(swaps), _WIDTH, len(SIGNALS)), np.float16), np.zeros((len(swaps), _WIDTH))
    generator = np.random.default_rng(seed)
    for number in sorted(range(len(swaps)), key=lambda number: swaps[number].source):
        _, flow, leaf, source, target = swaps[number]
        shortlist = scorer.shortlist(source, facts[source.food], everything, SHORTLIST)
        others = shortlist[shortlist != rows.get(target)]
        if len(others) < len(shortlist):
            leaders, rest = others[:_LEADERS], others[_LEADERS:]
            sample = generator.permutation(rest)[: _WIDTH - 1 - _LEADERS]
            chosen = np.concatenate([[rows[target]], leaders, sample])
            place = scorer.vectors.places(flow, [leaf], facts)[0]
            signals[number, : len(chosen)] = scorer.signals(flow, leaf, place, source, facts, chosen)
            stands_for[number, : len(chosen)] = [1] * (1 + len(leaders)) + [len(rest) / len(sample) for _ in sample]
    return signals, stands_for.astype(np.float32)


def fit_layers(signals: Floats, stands_for: Floats, settings: RankerSettings) -> tuple[Layers, dict[str, float]]:
    """Train on most of some lists. Return the network, and its mean reciprocal rank and popularity's on the others."""
    generator, is_scored = np.random.default_rng(settings.seed), np.arange(len(signals)) % _SCORED_SHARE == 0
    training = np.flatnonzero(~is_scored & (stands_for[:, 0] > 0))
    sample = signals[training[:2000]].reshape(-1, signals.shape[2]).astype(np.float32)
    # A signal that never varies teaches nothing, and must not add noise on the day that it does vary.
    centre, scale = sample.mean(axis=0), (np.ptp(sample, axis=0) > 0) / np.maximum(sample.std(axis=0), 0.2)
    sizes = pairwise((signals.shape[2], *settings.hidden, 1))
    starts = ((generator.normal(0, ins**-0.5, (ins, outs)), np.zeros(outs)) for ins, outs in sizes)
    layers = [[torch.tensor(each, dtype=torch.float32, requires_grad=True) for each in layer] for layer in starts]
    optimiser = torch.optim.AdamW(chain(*layers), settings.rate, weight_decay=settings.decay)
    batches = -(-len(training) // settings.batch)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, settings.epochs * batches)
    for _ in range(settings.epochs):
        for rows in np.array_split(generator.permutation(training), batches):
            scores: Tensor = forward(layers, torch.from_numpy((signals[rows].astype(np.float32) - centre) * scale))
            total = (scores + torch.from_numpy(stands_for[rows]).log()).logsumexp(dim=1)
            optimiser.zero_grad()
            torch.autograd.backward((total - scores[:, 0] + _NORMALISING * total.square()).mean())
            optimiser.step()
            schedule.step()
    (weights, bias), *rest = ((one.detach().numpy(), other.detach().numpy()) for one, other in layers)
    trained = ((weights * scale[:, None], bias - (centre * scale) @ weights), *rest)
    others, sizes_of = signals[is_scored].astype(np.float32), stands_for[is_scored]
    scores_by = {"mrr": forward(trained, others), "popularity_mrr": others[..., SIGNALS.index("frequency: name")]}
    return trained, {name: _mean_reciprocal_rank(found, sizes_of) for name, found in scores_by.items()}


def _mean_reciprocal_rank(scores: Floats, stands_for: Floats) -> float:
    """A tie counts as half a place."""
    ahead = ((1 + np.sign(scores[:, 1:] - scores[:, :1])) / 2 * stands_for[:, 1:]).sum(axis=1)
    return round(float((stands_for[:, 0] / (1 + ahead)).mean()), 4)
