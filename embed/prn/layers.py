"""The layers of the networks, with the reasoning module. Each takes right-padded sequences, and ignores the padding."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from embed.common.arrays import Floats
from embed.prn.data import ALPHABET, BLANK, ChoiceQuestion, Texts
from embed.prn.settings import NetworkSettings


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
        mirrored = torch.where(mask_of(lengths, size), lengths[:, None] - 1 - places, places)

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, (starts[:, None] + mirrored).flatten()).view(count, size, -1)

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


class WordEncoder(nn.Module):
    """A character CNN beside the frozen word vector, then two highway layers: -> [words of the batch, width]."""

    def __init__(self, settings: NetworkSettings, vector_width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(ALPHABET, settings.character_width, padding_idx=0)
        self.filters = nn.Conv1d(settings.character_width, settings.filters, settings.filter_width)
        joined = settings.filters + vector_width
        self.fit = nn.Identity() if joined == settings.width else nn.Linear(joined, settings.width)
        self.highway = nn.Sequential(Highway(settings.width), Highway(settings.width))

    def forward(self, texts: Texts) -> Tensor:
        spelled = self.filters(self.characters(texts.spellings).mT).amax(-1).relu()
        words: Tensor = self.highway(self.fit(torch.cat([spelled, texts.vectors], -1)))
        return words


class ItemEncoder(nn.Module):
    """An MLP over each item's features, and BiLSTMs over the items of a question and of an ordering."""

    centre: Tensor
    spread: Tensor

    def __init__(self, settings: NetworkSettings, features: int) -> None:
        super().__init__()
        size = settings.item_layers[-1]
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(()))
        self.layers = perceptron((features, *settings.item_layers), settings.dropout)
        self.blank = nn.Parameter(torch.randn(size))
        self.question = BiLSTM(size, settings.units)
        self.order = BiLSTM(size, size // 2)

    def calibrate(self, items: Tensor) -> None:
        """Take the scale of the features from the training items."""
        self.centre.copy_(items.mean(0))
        self.spread.copy_((items - items.mean(0)).square().mean().sqrt().clamp_min(1e-6))

    def forward(self, questions: Sequence[ChoiceQuestion], items: Floats) -> tuple[Tensor, Tensor]:
        """B questions of one task and shape -> the question Q' [B, M, width], and the answers [B, C, size]."""
        # An ordering's jumble follows from the items' content, so that neither rows nor choices give the order away.
        rows = np.array([q.shown or sorted(q.choices[0], key=lambda row: items[row].tobytes()) for q in questions])
        blanks = torch.as_tensor(rows == BLANK, device=self.blank.device)
        question, _ = self.question(torch.where(blanks[..., None], self.blank, self._encode(items[rows])))
        choices = self._encode(items[np.array([each.choices for each in questions])])
        if questions[0].task != "ordering":
            return question, choices[:, :, 0]
        outputs, _ = self.order(choices.flatten(0, 1))
        return question, outputs.sum(1).unflatten(0, choices.shape[:2])

    def _encode(self, features: Floats) -> Tensor:
        encoded: Tensor = self.layers((torch.as_tensor(features, device=self.blank.device) - self.centre) / self.spread)
        return encoded


def _attend(projected: Tensor, counts: Tensor, heads: int) -> tuple[Tensor, Tensor]:
    """Let each slot attend to all slots and to the step, which comes last.

    Queries, keys and values [B, K + 1, 3 * width] -> what is heard [B, K, width], and attention [B, heads, K, K + 1].
    """
    visible = nn.functional.pad(mask_of(counts, projected.shape[1] - 1), (0, 1), value=True)[:, None, None]
    queries, keys, values = torch.unflatten(projected, -1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    attention = masked_softmax(queries[:, :, :-1] @ keys.mT / keys.shape[-1] ** 0.5, visible)
    return (attention @ values).transpose(1, 2).flatten(2), attention


class RelationalMemory(nn.Module):
    """Equation 1. At each step, every slot attends to all slots and to the step, and LSTM gates admit the result.

    It is that of Santoro et al. (2018). Gradients flow through all steps; the PRN authors' code detaches them.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.read = nn.Linear(width, width)
        self.queries_keys_values = nn.Sequential(nn.Linear(width, 3 * width), nn.LayerNorm(3 * width))
        self.after_attention = nn.LayerNorm(width)
        self.think = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.after_thought = nn.LayerNorm(width)
        self.step_gates = nn.Linear(width, 2 * width)
        self.slot_gates = nn.Linear(width, 2 * width, bias=False)

    def forward(self, slots: Tensor, counts: Tensor, steps: Tensor, *, remembers: bool = True) -> tuple[Tensor, Tensor]:
        """Slots [B, K, width], steps [B, T, width] -> states [B, T + 1, K, width], attention [B, T, heads, K, K + 1].

        State 0 is before the first step. The last column of the attention is the step. Unless it `remembers`, every
        step starts again from state 0.
        """
        states, maps = [slots], []
        for step in self.read(steps).split(1, 1):
            old = states[-1 if remembers else 0]
            heard, attention = _attend(self.queries_keys_values(torch.cat([old, step], 1)), counts, self.heads)
            heard = self.after_attention(old + heard)
            proposal = self.after_thought(heard + self.think(heard))
            admit, keep = (self.step_gates(step) + self.slot_gates(old.tanh())).chunk(2, -1)
            # The gates start almost closed to change, so that a slot still knows its ingredient after ten steps.
            states.append((keep + 3).sigmoid() * old + (admit - 3).sigmoid() * proposal.tanh())
            maps.append(attention)
        return torch.stack(states, 1), torch.stack(maps, 1)


class SlotReader(nn.Module):
    """Gives each slot its own reading of each step: attention over the step's words, drawn to the slot's name.

    The paper's memory gives all slots the same step vector, and its gates add the step to the slot without comparing
    them. So a step cannot single out the ingredients that it names.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.pull = nn.Parameter(torch.tensor([4.0, 2.0]))
        self.join = nn.Linear(3 * width + 2, width)

    def forward(self, names: Tensor, words: Tensor, lengths: Tensor, summaries: Tensor, matches: Tensor) -> Tensor:
        """Read S steps of L words for K slots -> [S, K, width].

        Shapes: names [S, K, width], words [S, L, width], summaries [S, width], and matches [S, K, L, 2], which is 1
        where a word is the last word of the slot's name, or any word of it.
        """
        scores = self.query(names) @ words.mT / words.shape[-1] ** 0.5 + matches @ self.pull
        read = masked_softmax(scores, mask_of(lengths, words.shape[1])[:, None]) @ words
        named = matches.amax(2)
        parts = [read, read * named[..., :1], summaries[:, None].expand_as(read), 3 * named]
        reading: Tensor = self.join(torch.cat(parts, -1))
        return reading


class AddressedMemory(nn.Module):
    """Each slot is its ingredient's name plus what has happened to it. Only the second part is ever rewritten.

    A slot takes in its reading of the step and then attends to the other slots, which is how "bake the batter" reaches
    the flour. Its gate sees the result, so it can stay shut for a step that is about other foods.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.of_name = nn.Linear(width, width)
        self.of_history = nn.Linear(width, width, bias=False)
        self.before_attention = nn.LayerNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.think = nn.Sequential(nn.Linear(3 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2 * width))

    def forward(
        self, names: Tensor, counts: Tensor, readings: Tensor, summaries: Tensor, *, remembers: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Follow T steps -> histories [B, T + 1, K, width], and attention [B, T, heads, K, K + 1].

        Shapes: names [B, K, width], readings [B, T, K, width], summaries [B, T, width]. History 0 is zero, and the last
        column of the attention is the step. Unless it `remembers`, every step starts again from zero.
        """
        histories, maps = [torch.zeros_like(names)], []
        for given, step in zip((readings + self.of_name(names)[:, None]).unbind(1), summaries.unbind(1), strict=True):
            history = histories[-1 if remembers else 0]
            slots = self.before_attention(torch.cat([given + self.of_history(history), step[:, None]], 1))
            heard, attention = _attend(self.queries_keys_values(slots), counts, self.heads)
            proposal, gate = self.think(torch.cat([slots[:, :-1], heard, history], -1)).chunk(2, -1)
            histories.append(torch.lerp(history, proposal.tanh(), gate.sigmoid()))
            maps.append(attention)
        return torch.stack(histories, 1), torch.stack(maps, 1)
