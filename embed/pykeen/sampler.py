"""Negatives of the right kind, for PyKEEN's stock sLCWA training loop."""

from typing import Any

import torch
from pykeen.sampling import NegativeSampler
from torch import Tensor

from embed.flow.vectors import AT_PLACE, MEMBER
from embed.pykeen.factory import RELATIONS
from embed.pykeen.representation import swapped_ids

_MOST_LEAVES = 1024
_ACTION, _MEMBER, _FIRST_OF_FLOW = len(RELATIONS), RELATIONS.index(MEMBER), RELATIONS.index(AT_PLACE)
_ANY_KIND = 0.25
"""The share of wrong members and classes that is drawn from all entities, as PyKEEN's evaluator ranks them all."""


class FlowNegativeSampler(NegativeSampler):
    """Corrupts a triple with another tail of its relation, each as often as training has it.

    The triples of a batch share their wrong tails, so that one matrix product scores them all. For half of the
    negatives of EaT-PIM's flows, a food of the flow is replaced instead. Only the models of `embed.pykeen` can score
    that; for a stock model, pass `replace_foods=False`.
    """

    def __init__(
        self, *, mapped_triples: Tensor, replace_foods: bool = True, num_negs_per_pos: int = 128, **options: Any
    ) -> None:
        super().__init__(mapped_triples=mapped_triples, num_negs_per_pos=num_negs_per_pos, **options)
        kinds = mapped_triples[:, 1].clamp_max(_ACTION)
        self.tails = mapped_triples[kinds.argsort(stable=True), 2]
        self.sizes = torch.bincount(kinds, minlength=_ACTION + 1)
        self.replace_foods = replace_foods and bool(self.sizes[_MEMBER])

    def corrupt_batch(self, positive_batch: Tensor) -> Tensor:
        """Return (..., negatives, 3) triples for (..., 3) true ones."""
        count, triples = self.num_negs_per_pos, positive_batch.reshape(-1, 3)
        kinds, wrong = triples[:, 1].clamp_max(_ACTION), triples[:, None].repeat(1, count, 1)
        draws = torch.randint(2**62, (len(self.sizes), count)) % self.sizes.clamp_min(1)[:, None]
        pools = self.tails[((self.sizes.cumsum(0) - self.sizes)[:, None] + draws) % len(self.tails)]
        foods, anything = pools[_MEMBER, : count // 2].clone(), int(_ANY_KIND * count)
        pools[:_FIRST_OF_FLOW, :anything] = torch.randint(self.num_entities, (_FIRST_OF_FLOW, anything))
        wrong[..., 2] = pools[kinds]
        if self.replace_foods:
            (flows,) = (kinds == _ACTION).nonzero(as_tuple=True)
            leaves = torch.randint(_MOST_LEAVES, (len(flows), 1))
            wrong[flows, : len(foods), 0] = swapped_ids(triples[flows, :1], foods, leaves, self.num_entities)
            wrong[flows, : len(foods), 2] = triples[flows, 2:]
        return wrong.view(*positive_batch.shape[:-1], count, 3)
