"""EaT-PIM's negatives, for PyKEEN's stock sLCWA training loop."""

from typing import Any

import torch
from pykeen.sampling import NegativeSampler
from torch import Tensor

from embed.flow.learn.bags import Runs
from embed.pykeen.factory import FIRST_ACTION, MEMBERSHIP
from embed.pykeen.interaction import swapped_ids

MOST_LEAVES = 1024
ANY_KIND = 0.75
"""The share of wrong tails of other triples that is drawn from all entities, as PyKEEN's evaluator ranks them all."""


class FlowNegativeSampler(NegativeSampler):
    """Corrupts a flow's triple with another recipe or a replaced food, and any other with another tail.

    Recipes and foods are drawn as often as training has them. Only the models of `embed.pykeen` can score a flow
    with a replaced food; for a stock model, pass `replace_foods=False`.
    """

    def __init__(self, *, mapped_triples: Tensor, replace_foods: bool = True, **options: Any) -> None:
        super().__init__(mapped_triples=mapped_triples, **options)
        kinds = mapped_triples[:, 1].clamp_max(FIRST_ACTION)
        self.tails = mapped_triples[kinds.argsort(stable=True), 2]
        self.pools = Runs(torch.bincount(kinds, minlength=FIRST_ACTION + 1).tolist())
        self.replace_foods = replace_foods and bool(self.pools.lengths[MEMBERSHIP])

    def corrupt_batch(self, positive_batch: Tensor) -> Tensor:
        """Return (..., negatives, 3) triples for (..., 3) true ones."""
        triples = positive_batch.reshape(-1, 3).repeat_interleave(self.num_negs_per_pos, dim=0)
        kinds = triples[:, 1].clamp_max(FIRST_ACTION)
        swap = (kinds == FIRST_ACTION) & (torch.rand(len(triples)) < 0.5) & self.replace_foods
        kinds[swap] = MEMBERSHIP
        drawn = self.tails[self.pools.starts[kinds] + torch.randint(2**62, kinds.shape) % self.pools.lengths[kinds]]
        anything = (kinds != FIRST_ACTION) & ~swap & (torch.rand(len(triples)) < ANY_KIND)
        drawn = torch.randint(self.num_entities, kinds.shape).where(anything, drawn)
        heads = swapped_ids(triples[:, 0], drawn, torch.randint(MOST_LEAVES, kinds.shape), self.num_entities)
        triples[:, 0], triples[:, 2] = heads.where(swap, triples[:, 0]), triples[:, 2].where(swap, drawn)
        return triples.view(*positive_batch.shape[:-1], self.num_negs_per_pos, 3)
