"""The layers that the networks share. Each takes right-padded sequences, and is blind to the padding."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn


def mask_of(lengths: Tensor, size: int) -> Tensor:
    """[..., size]: True within each length."""
    return torch.arange(size, device=lengths.device) < lengths[..., None]


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis, with no weight outside the mask."""
    return scores.masked_fill(~mask, -torch.inf).softmax(-1)


def perceptron(sizes: Sequence[int], dropout: float) -> nn.Sequential:
    """Linear layers, each followed by tanh, with dropout between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.Tanh()]
    return nn.Sequential(*layers[1:])


class Highway(nn.Module):
    """y = t * relu(W x) + (1 - t) * x, with the gate t = sigmoid(V x) (Srivastava et al., 2015)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.both = nn.Linear(width, 2 * width)

    def forward(self, values: Tensor) -> Tensor:
        change, gate = self.both(values).chunk(2, -1)
        return torch.lerp(values, change.relu(), (gate - 1).sigmoid())


class BiLSTM(nn.Module):
    """[B, N, inputs] -> the outputs [B, N, 2 * units], and each direction's last state [B, 2 * units].

    The backward direction reads each row reversed within its own length. That gives the results of packed sequences,
    and lets the CPU use its fused LSTM kernel, which packing rules out.
    """

    def __init__(self, inputs: int, units: int, layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__()
        sizes = [inputs] + [2 * units] * (layers - 1)
        self.onward = nn.ModuleList(_lstm(size, units) for size in sizes)
        self.backward = nn.ModuleList(_lstm(size, units) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, values: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        count, size = values.shape[:2]
        if lengths is None:
            lengths = torch.full((count,), size, device=values.device)
        places = torch.arange(size, device=values.device)
        starts = torch.arange(count, device=values.device) * size
        mirror = (
            starts[:, None] + torch.where(mask_of(lengths, size), lengths[:, None] - 1 - places, places)
        ).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view(count, size, -1)

        for depth, (onward, backward) in enumerate(zip(self.onward, self.backward, strict=True)):
            values = self.dropout(values) if depth else values
            ahead, behind = onward(values)[0], reverse(backward(reverse(values))[0])
            values = torch.cat([ahead, behind], -1)
        return values, torch.cat([ahead.flatten(0, 1)[starts + lengths - 1], behind[:, 0]], -1)


def _lstm(inputs: int, units: int) -> nn.LSTM:
    """An LSTM whose units start with memories of 2 to 100 words (Tallec and Ollivier, 2018).

    With the usual start, the last state knows only a recipe's last few words, and little gradient reaches the rest.
    """
    lstm = nn.LSTM(inputs, units, batch_first=True)
    spans = torch.logspace(0, 2, units).log()
    with torch.no_grad():
        lstm.get_parameter("bias_hh_l0").zero_()
        lstm.get_parameter("bias_ih_l0")[: 2 * units] = torch.cat([-spans, spans])
    return lstm


class AttentionFlow(nn.Module):
    """Attention from a context C to the question Q and back (equations 2 and 3; Seo et al., 2017).

    S[i, j] = w . [C_i; Q_j; C_i * Q_j], and row i of the result is [C_i; q_i; C_i * q_i; C_i * c], where
    q_i = softmax_j(S[i]) Q and c = softmax_i(max_j S) C. Shapes: [B, N, width], [B, M, width] -> [B, N, 4 * width].
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(3, width) / width**0.5)

    def forward(self, context: Tensor, lengths: Tensor, question: Tensor) -> Tensor:
        of_context, of_question, of_both = self.weights
        affinity = context @ (question * of_both + of_context).mT + (question @ of_question)[:, None]
        asked = affinity.softmax(-1) @ question
        focus = masked_softmax(affinity.amax(-1), mask_of(lengths, context.shape[1]))[:, None] @ context
        return torch.cat([context, asked, context * asked, context * focus], -1)
