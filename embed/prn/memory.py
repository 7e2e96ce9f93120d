"""The reasoning module: two memories, each with one slot for each ingredient."""

import torch
from torch import Tensor, nn

from embed.prn.layers import mask_of, masked_softmax


def _attend(projected: Tensor, slot_counts: Tensor, heads: int) -> tuple[Tensor, Tensor]:
    """Let each slot attend to all slots and to the step, which comes last.

    Queries, keys and values [B, K + 1, 3 * width] -> what is heard [B, K, width], and attention [B, heads, K, K + 1].
    """
    visible = nn.functional.pad(mask_of(slot_counts, projected.shape[1] - 1), (0, 1), value=True)[:, None, None]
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

    def forward(
        self, slots: Tensor, slot_counts: Tensor, steps: Tensor, *, remembers: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Slots [B, K, width], steps [B, T, width] -> states [B, T + 1, K, width], attention [B, T, heads, K, K + 1].

        State 0 is before the first step. The last column of the attention is the step. Unless it `remembers`, every
        step starts again from state 0.
        """
        states, maps = [slots], []
        for step in self.read(steps).split(1, 1):
            old = states[-1 if remembers else 0]
            heard, attention = _attend(self.queries_keys_values(torch.cat([old, step], 1)), slot_counts, self.heads)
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
        self, names: Tensor, slot_counts: Tensor, readings: Tensor, summaries: Tensor, *, remembers: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Follow T steps -> histories [B, T + 1, K, width], and attention [B, T, heads, K, K + 1].

        Shapes: names [B, K, width], readings [B, T, K, width], summaries [B, T, width]. History 0 is zero, and the last
        column of the attention is the step. Unless it `remembers`, every step starts again from zero.
        """
        histories, maps = [torch.zeros_like(names)], []
        for given, step in zip((readings + self.of_name(names)[:, None]).unbind(1), summaries.unbind(1), strict=True):
            history = histories[-1 if remembers else 0]
            slots = self.before_attention(torch.cat([given + self.of_history(history), step[:, None]], 1))
            heard, attention = _attend(self.queries_keys_values(slots), slot_counts, self.heads)
            proposal, gate = self.think(torch.cat([slots[:, :-1], heard, history], -1)).chunk(2, -1)
            histories.append(torch.lerp(history, proposal.tanh(), gate.sigmoid()))
            maps.append(attention)
        return torch.stack(histories, 1), torch.stack(maps, 1)
