"""The multi-layer pseudo-Siamese biaffine model (Xu, Wang and Wang, COLING 2022)."""

from __future__ import annotations

import copy

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import MLP, Biaffine, Concat
from twinarc.settings.network import TreeSettings


def _head_logits(scores: Tensor, width: int, mask: Tensor | None) -> Tensor:
    """Divide by √w, and rule out padding as a head."""
    logits: Tensor = scores.float() * width**-0.5
    if mask is None:
        return logits
    return logits.masked_fill(~mask[:, None, :], torch.finfo(logits.dtype).min / 2)


class Attention(nn.Module):
    """Xᵗ⁺¹ = LayerNorm(Xᵗ + softmax(Sᵗ/√w)·MLP_value(Xᵗ)·Wᵗ)"""

    def __init__(self, *, width: int, arc_width: int, kind: str) -> None:
        super().__init__()
        self.width = width
        self.scores = (
            Concat(width=width, arc_width=arc_width)
            if kind == "concat"
            else Biaffine(width=width, arc_width=arc_width, kind=kind)
        )
        self.value = MLP(width, arc_width)
        self.w = nn.Linear(arc_width, width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """Xᵗ⁺¹, and Sᵗ/√w."""
        logits = _head_logits(self.scores(x), self.width, mask)
        return self.norm(x + self.w(logits.softmax(-1) @ self.value(x))), logits


class PseudoSiameseStack(nn.Module):
    """A = Σₜ aₜ·softmax(Aᵗ/√w). Each layer scores arcs, and all but the last also attend.

    In a true-Siamese stack Aᵗ is Sᵗ, and in a non-Siamese one only layer T scores arcs.
    """

    def __init__(self, *, width: int, settings: TreeSettings) -> None:
        super().__init__()
        self.width, self.siamese = width, settings.siamese
        arc_width, full_layers = settings.arc_width, settings.layers - 1
        # As published, the full layers start as copies of each other.
        scorer = Biaffine(width=width, arc_width=arc_width)
        attention = Attention(width=width, arc_width=arc_width, kind=settings.attention)
        twins = full_layers if self.siamese == "pseudo" else 0
        self.scorers = nn.ModuleList(copy.deepcopy(scorer) for _ in range(twins))
        self.scorers.append(Biaffine(width=width, arc_width=arc_width))
        self.attentions = nn.ModuleList(copy.deepcopy(attention) for _ in range(full_layers))
        self.mixture = nn.Parameter(torch.zeros(1 if self.siamese == "non" else settings.layers))

    def forward(self, x: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From X¹, return log A as ``[batch, dependent, head]``, and layer T's input."""
        logits = []
        for t, attention in enumerate(self.attentions):
            if self.siamese == "pseudo":
                logits.append(_head_logits(self.scorers[t](x), self.width, mask))
            x, attended = attention(x, mask)
            if self.siamese == "true":
                logits.append(attended)
        logits.append(_head_logits(self.scorers[-1](x), self.width, mask))
        log_weights = self.mixture.log_softmax(0)
        return _log_sum_exp(
            [log_weights[t] + own.log_softmax(-1) for t, own in enumerate(logits)]
        ), x


def _log_sum_exp(terms: list[Tensor]) -> Tensor:
    """Element by element, since a reduction's order may vary with the batch's shape."""
    top = terms[0]
    for term in terms[1:]:
        top = torch.maximum(top, term)
    top = top.detach()
    total = (terms[0] - top).exp()
    for term in terms[1:]:
        total = total + (term - top).exp()
    # ONNX Runtime's float32 logarithm rounds an array's last few cells in another way.
    return top + total.double().log().to(total.dtype)
