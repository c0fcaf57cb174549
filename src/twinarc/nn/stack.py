"""The multi-layer pseudo-Siamese biaffine model (Xu, Wang and Wang, COLING 2022)."""

from __future__ import annotations

import copy

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import MLP, Biaffine


def _head_logits(scores: Tensor, width: int, mask: Tensor | None) -> Tensor:
    """Divide by √w, and rule out padding as a head."""
    logits: Tensor = scores.float() * width**-0.5
    if mask is None:
        return logits
    return logits.masked_fill(~mask[:, None, :], torch.finfo(logits.dtype).min / 2)


class Attention(nn.Module):
    """Xᵗ⁺¹ = LayerNorm(Xᵗ + softmax(Sᵗ/√w)·MLP_value(Xᵗ)·Wᵗ)"""

    def __init__(self, *, width: int, arc_width: int) -> None:
        super().__init__()
        self.width = width
        self.scores = Biaffine(width=width, arc_width=arc_width)
        self.value = MLP(width, arc_width)
        self.w = nn.Linear(arc_width, width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        weights = _head_logits(self.scores(x), self.width, mask).softmax(-1)
        updated: Tensor = self.norm(x + self.w(weights @ self.value(x)))
        return updated


class PseudoSiameseStack(nn.Module):
    """A = Σₜ aₜ·softmax(Aᵗ/√w). Each layer scores arcs, and all but the last also attend."""

    def __init__(self, *, width: int, arc_width: int, layers: int) -> None:
        super().__init__()
        self.width = width
        # As published, the full layers start as copies of each other.
        scorer = Biaffine(width=width, arc_width=arc_width)
        attention = Attention(width=width, arc_width=arc_width)
        self.scorers = nn.ModuleList(copy.deepcopy(scorer) for _ in range(layers - 1))
        self.scorers.append(Biaffine(width=width, arc_width=arc_width))
        self.attentions = nn.ModuleList(copy.deepcopy(attention) for _ in range(layers - 1))
        self.mixture = nn.Parameter(torch.zeros(layers))

    def forward(self, x: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From X¹, return log A as ``[batch, dependent, head]``, and layer T's input."""
        log_weights = self.mixture.log_softmax(0)
        terms = []
        for t, scorer in enumerate(self.scorers):
            terms.append(log_weights[t] + _head_logits(scorer(x), self.width, mask).log_softmax(-1))
            if t < len(self.attentions):
                x = self.attentions[t](x, mask)
        return _log_sum_exp(terms), x


def _log_sum_exp(terms: list[Tensor]) -> Tensor:
    """Element by element, since a reduction's order may vary with the batch's shape."""
    top = terms[0]
    for term in terms[1:]:
        top = torch.maximum(top, term)
    top = top.detach()
    total = (terms[0] - top).exp()
    for term in terms[1:]:
        total = total + (term - top).exp()
    return top + total.log()
