"""A relational memory in which each slot reads the words of a step for itself."""

import torch
from torch import Tensor, nn

from embed.prn.layers import mask_of, masked_softmax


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
        self, names: Tensor, slot_counts: Tensor, readings: Tensor, summaries: Tensor, *, remembers: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Follow T steps -> histories [B, T + 1, K, width], and attention [B, T, heads, K, K + 1].

        Shapes: names [B, K, width], readings [B, T, K, width], summaries [B, T, width]. History 0 is zero, and the last
        column of the attention is the step. Unless it `remembers`, every step starts again from zero.
        """
        visible = nn.functional.pad(mask_of(slot_counts, names.shape[1]), (0, 1), value=True)[:, None, None]
        histories, maps = [torch.zeros_like(names)], []
        for given, step in zip((readings + self.of_name(names)[:, None]).unbind(1), summaries.unbind(1), strict=True):
            history = histories[-1 if remembers else 0]
            slots = self.before_attention(torch.cat([given + self.of_history(history), step[:, None]], 1))
            projected = self.queries_keys_values(slots).unflatten(-1, (3, self.heads, -1))
            queries, keys, values = projected.permute(2, 0, 3, 1, 4)
            attention = masked_softmax(queries[:, :, :-1] @ keys.mT / keys.shape[-1] ** 0.5, visible)
            heard = (attention @ values).transpose(1, 2).flatten(2)
            proposal, gate = self.think(torch.cat([slots[:, :-1], heard, history], -1)).chunk(2, -1)
            histories.append(torch.lerp(history, proposal.tanh(), gate.sigmoid()))
            maps.append(attention)
        return torch.stack(histories, 1), torch.stack(maps, 1)
