"""AdamW and gradient clipping that spend no time on a vocabulary's unused pieces."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_MOMENTS = ("exp_avg", "exp_avg_sq")
_LARGE_TABLE = 2**23  # weights; below this, gathering rows costs about what it saves


def use_sparse_gradients(module: nn.Module) -> None:
    for table in module.modules():
        if isinstance(table, nn.Embedding) and table.weight.numel() >= _LARGE_TABLE:
            table.sparse = True


def clip_gradients(module: nn.Module, limit: float) -> float:
    """Scale the module's gradients to a norm of at most ``limit``; return the norm before."""
    values = []
    for parameter in module.parameters():
        if parameter.grad is not None and parameter.grad.is_sparse:
            parameter.grad = parameter.grad.coalesce()
            values.append(parameter.grad.values())
        elif parameter.grad is not None:
            values.append(parameter.grad)
    norm = nn.utils.get_total_norm(values, foreach=True)
    scale = (limit / (norm + 1e-6)).item()
    if scale < 1:
        for value in values:
            value.mul_(scale)
    return norm.item()


class Optimizer(torch.optim.AdamW):
    """AdamW that also takes sparse gradients, with the result and state of dense ones.

    Adam leaves a row alone until its first gradient, and a treebank uses about a tenth of a
    multilingual vocabulary. ``SparseAdam`` would differ: it skips rows that still have momentum.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, fused=True)
        self._moving: dict[Tensor, Tensor] = {}

    def update(self) -> None:
        """Take a step, and clear the gradients."""
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None and table.grad.is_sparse:
                    self._update_rows(table, table.grad.coalesce(), group)
                    table.grad = None
        self.step()
        self.zero_grad()

    @torch.no_grad()
    def _update_rows(self, table: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, used = self.state[table], gradient.indices()[0]
        if not state:
            state["step"] = torch.zeros((), device=table.device)
            state.update({key: torch.zeros_like(table) for key in _MOMENTS})
        if table not in self._moving:
            self._moving[table] = state["exp_avg"].any(1) | state["exp_avg_sq"].any(1)
        rows = self._moving[table].index_fill_(0, used, True).nonzero()[:, 0]
        if group["weight_decay"]:
            table.mul_(1 - group["lr"] * group["weight_decay"])
        wholes = [table, *(state[key] for key in _MOMENTS)]
        weights, means, squares = parts = [whole.index_select(0, rows) for whole in wholes]
        dense = torch.zeros_like(weights)
        dense.index_copy_(0, torch.searchsorted(rows, used), gradient.values())
        adamw(
            [weights],
            [dense],
            [means],
            [squares],
            [],
            [state["step"]],
            fused=True,
            amsgrad=False,
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            lr=group["lr"],
            weight_decay=0.0,
            eps=group["eps"],
            maximize=False,
        )
        for whole, part in zip(wholes, parts, strict=True):
            whole.index_copy_(0, rows, part)
