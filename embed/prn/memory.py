"""The reasoning module: a relational memory with one slot for each ingredient (Santoro et al., 2018)."""

import torch
from torch import Tensor, nn

from embed.prn.layers import mask_of, masked_softmax


class RelationalMemory(nn.Module):
    """Equation 1. At each step, every slot attends to all slots and to the step, and LSTM gates admit the result.

    Gradients flow through all steps; the authors' code detaches the memory after each.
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
        visible = nn.functional.pad(mask_of(slot_counts, slots.shape[1]), (0, 1), value=True)[:, None, None]
        states, maps = [slots], []
        for step in self.read(steps).unbind(1):
            updated, attention = self._update(states[-1 if remembers else 0], step[:, None], visible)
            states.append(updated)
            maps.append(attention)
        return torch.stack(states, 1), torch.stack(maps, 1)

    def _update(self, slots: Tensor, step: Tensor, visible: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.queries_keys_values(torch.cat([slots, step], 1))
        queries, keys, values = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attention = masked_softmax(queries[:, :, :-1] @ keys.mT / keys.shape[-1] ** 0.5, visible)
        heard = self.after_attention(slots + (attention @ values).transpose(1, 2).flatten(2))
        proposal = self.after_thought(heard + self.think(heard))
        admit, keep = (self.step_gates(step) + self.slot_gates(slots.tanh())).chunk(2, -1)
        # The gates start almost closed to change, so that a slot still knows its ingredient after ten steps.
        return (keep + 3).sigmoid() * slots + (admit - 3).sigmoid() * proposal.tanh(), attention
