"""Pruning a trained transformer so that, on sample text, each layer still does what it did.

Layer by layer, the heads and feed-forward units that the others can best stand in for are
dropped, and the rest are refitted by least squares to the original's outputs. This is Optimal
Brain Surgeon (Hassibi and Stork 1993), for groups of weights as in ZipLM (Kurtic et al. 2023).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from twinarc.nn.pruning import HEAD_READERS

_RIDGE = 1e-3  # relative to the inputs' mean variance
# Each round drops this share of what has still to go. One unit a round would be exact, but slow.
_ROUNDS_AHEAD = 12


@torch.no_grad()
def refit(small: Any, whole: Any, embedded: Sequence[Tensor], limit: float) -> None:
    """Fill ``small``, a BERT of ``whole``'s width. ``embedded`` has batches without padding."""
    small.embeddings.load_state_dict(whole.embeddings.state_dict())
    states = [whole.embeddings(inputs_embeds=batch) for batch in embedded]
    shapes = [state.shape for state in states]
    original = own = torch.cat([state.flatten(0, 1) for state in states])

    def limited(x: Tensor) -> Tensor:
        return x.clamp(-limit, limit) if limit else x

    def attend(module: nn.Module) -> Callable[[Tensor], Tensor]:
        def run(rows: Tensor) -> Tensor:
            batches = zip(torch.split(rows, [s[0] * s[1] for s in shapes]), shapes, strict=True)
            return torch.cat([module(x.reshape(shape))[0].flatten(0, 1) for x, shape in batches])

        return run

    def block(
        old: Any, new: Any, was: Tensor, now: Tensor, readers: list[tuple[Any, Any]], group: int
    ) -> tuple[Tensor, Tensor]:
        """``old`` and ``new`` write units into the stream, which ``readers`` made ``was``."""
        summed = old.dense(was) + original
        # LayerNorm comes next, so an error counts in proportion to its row's spread.
        weights = 1 / summed.std(dim=1, keepdim=True)
        units = limited(now)
        kept = _refit_writer(new.dense, units, summed - own, weights, group)
        for source, target in readers:
            target.weight.copy_(source.weight[kept])
            target.bias.copy_(source.bias[kept])
        new.LayerNorm.load_state_dict(old.LayerNorm.state_dict())
        return old.LayerNorm(summed), old.LayerNorm(new.dense(units[:, kept]) + own)

    for old, new in zip(whole.encoder.layer, small.encoder.layer, strict=False):
        heads, run = old.attention.self, attend(old.attention.self)
        readers = [(getattr(heads, n), getattr(new.attention.self, n)) for n in HEAD_READERS]
        was, now = run(original), run(limited(own))
        original, own = block(
            old.attention.output, new.attention.output, was, now, readers, heads.attention_head_size
        )
        was = old.intermediate(original)
        now = new.intermediate.intermediate_act_fn(old.intermediate.dense(limited(own)))
        readers = [(old.intermediate.dense, new.intermediate.dense)]
        original, own = block(old.output, new.output, was, now, readers, 1)


def _refit_writer(
    layer: Any, units: Tensor, targets: Tensor, weights: Tensor, group: int
) -> Tensor:
    """Make ``layer`` give ``targets`` from as many units as it takes, and say which they are."""
    shares = weights**2 / (weights**2).sum()
    unit_means, target_means = (shares * units).sum(0), (shares * targets).sum(0)
    x, y = (units - unit_means) * weights, (targets - target_means) * weights
    products = (x.T @ x).double()
    products.diagonal().add_(_RIDGE * products.diagonal().mean())
    inverse = torch.linalg.inv(products)
    matrix = inverse @ (x.T @ y).double()

    groups = torch.arange(len(matrix), device=matrix.device).reshape(-1, group)
    while (spare := len(groups) - layer.in_features // group) > 0:
        blocks, rows = inverse[groups[:, :, None], groups[:, None]], matrix[groups]
        order = (rows * torch.linalg.solve(blocks, rows)).sum(dim=(1, 2)).argsort()
        count = max(1, spare // _ROUNDS_AHEAD)
        dropped, groups = groups[order[:count]].flatten(), groups[order[count:].sort().values]
        shift = torch.linalg.solve(inverse[dropped][:, dropped], inverse[dropped]).T
        matrix -= shift @ matrix[dropped]
        inverse -= shift @ inverse[dropped]
    kept = groups.flatten()
    layer.weight.copy_(matrix[kept].T)
    layer.bias.copy_(target_means - layer.weight @ unit_means[kept])
    return kept
