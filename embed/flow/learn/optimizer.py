"""An optimiser whose step costs what the batch touched, not what the model holds."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
MEMORY = 0.99
EPSILON = 1e-12


class RowAdam(torch.optim.Optimizer):
    """AdamW for dense gradients. For sparse ones, a step on the touched rows alone, with one scale for each row.

    torch's own SparseAdam takes no dense gradients, and keeps and rewrites two more copies of every table.
    """

    def __init__(
        self, tables: Iterable[nn.Parameter], dense: Iterable[nn.Parameter], lr: float, table_lr: float, decay: float
    ) -> None:
        groups = [{"params": list(tables), "lr": table_lr, "rows": True}, {"params": list(dense), "rows": False}]
        super().__init__(groups, {"lr": lr, "decay": decay})
        for group in self.param_groups:
            for weights in group["params"]:
                if group["rows"]:
                    self.state[weights] = {name: weights.new_zeros(len(weights)) for name in ("steps", "square")}
                else:
                    moments = {name: torch.zeros_like(weights) for name in ("mean", "square")}
                    self.state[weights] = {"steps": torch.zeros(()), **moments}

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Move every parameter that has a gradient."""
        for group in self.param_groups:
            move = self._move_rows if group["rows"] else self._move_all
            for weights in group["params"]:
                if weights.grad is not None:
                    move(weights, weights.grad, group["lr"], group["decay"])

    def _move_rows(self, table: Tensor, gradient: Tensor, lr: float, decay: float) -> None:
        state = self.state[table]
        rows, values = gradient._indices()[0], gradient._values()
        if not bool((rows[1:] > rows[:-1]).all()):
            gradient = gradient.coalesce()
            rows, values = gradient.indices()[0], gradient.values()
        steps = state["steps"][rows] + 1
        latest = torch.linalg.vector_norm(values, dim=1).square() / values.shape[1]
        square = state["square"][rows].lerp_(latest, 1 - MEMORY)
        state["steps"][rows], state["square"][rows] = steps, square
        scale = -lr / ((square / (1 - MEMORY**steps)).sqrt() + EPSILON)
        moved = table.index_select(0, rows).mul_(1 - lr * decay).addcmul_(values, scale[:, None])
        table.index_copy_(0, rows, moved)

    def _move_all(self, weights: Tensor, gradient: Tensor, lr: float, decay: float) -> None:
        state = self.state[weights]
        steps = float(state["steps"].add_(1))
        state["mean"].lerp_(gradient, 1 - MOMENTUM)
        state["square"].mul_(MEMORY).addcmul_(gradient, gradient, value=1 - MEMORY)
        if weights.ndim > 1:
            weights.mul_(1 - lr * decay)
        size = lr * (1 - MEMORY**steps) ** 0.5 / (1 - MOMENTUM**steps)
        weights.addcdiv_(state["mean"], state["square"].sqrt().add_(1e-9), value=-size)
