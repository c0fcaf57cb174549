"""The biaffine graph decoder (Dozat and Manning 2018; Na et al. 2019)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import LabelBiaffine
from twinarc.nn.fusion import Role
from twinarc.nn.heads import edge_parts, mean_loss
from twinarc.nn.parts import Part
from twinarc.settings.network import GraphSettings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.graphs.edges import network_names

_EDGE_PRIOR = -3.0  # few pairs are edges, and a run that starts by knowing it learns sooner


def mean_binary_loss(logits: Tensor, truth: Tensor, asked: Tensor) -> Tensor:
    total = nn.functional.binary_cross_entropy_with_logits(
        logits[asked].float(), truth[asked].float(), reduction="sum"
    )
    return total / asked.sum().clamp(min=1)


class EdgeScorer(nn.Module):
    """edge(i, j) = depᵢᵀ·U·headⱼ + V·[depᵢ; headⱼ] + b, and the two roles for labelling."""

    def __init__(self, *, width: int, levels: int, settings: GraphSettings) -> None:
        super().__init__()
        self.dependent, self.head, self.label_dependent, self.label_head = (
            Role(width=width, role_width=role_width, levels=levels)
            for role_width in [settings.edge_width] * 2 + [settings.label_width] * 2
        )
        self.dropout = nn.Dropout(settings.dropout)
        # The bias of u is the half of V that reads the head.
        self.u = nn.Linear(settings.edge_width, settings.edge_width)
        self.v = nn.Linear(settings.edge_width, 1)
        nn.init.zeros_(self.u.weight)
        nn.init.constant_(self.v.bias, _EDGE_PRIOR)

    def forward(self, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        roles = (self.dependent, self.head, self.label_dependent, self.label_head)
        dependent, head, as_dependent, as_head = (self.dropout(role(levels)) for role in roles)
        edges = self.u(dependent) @ head.transpose(1, 2) + self.v(dependent)
        return edges, as_dependent, as_head


class GraphDecoder(nn.Module):
    def __init__(
        self, name: str, *, width: int, levels: int, labels: int, settings: GraphSettings
    ) -> None:
        super().__init__()
        self.name, self.input_width, self.label_weight = name, width * levels, settings.label_weight
        self.by_word = settings.edge_loss == "by-word"
        self.scorer = EdgeScorer(width=width, levels=levels, settings=settings)
        self.labels = LabelBiaffine(label_width=settings.label_width, labels=labels)

    def graph_loss(
        self, levels: Tensor, targets: Tensor, tree: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        """(1−λ)·edge + λ·label, for ``[batch, dependent, head]`` targets of ``edge_targets``.

        ``tree`` has the heads and labels of further arcs, which need only be labelled.
        """
        edges, as_dependent, as_head = self.scorer(levels)
        asked = targets != NO_TARGET
        edge_loss = mean_binary_loss(edges, targets >= 0, asked)
        if self.by_word:  # a mean over pairs makes the edges of long sentences count for little
            edge_loss = edge_loss * asked.sum() / asked.any(-1).sum().clamp(min=1)
        if tree is not None:
            targets = targets.scatter(2, tree[0].clamp(min=0)[:, :, None], tree[1][:, :, None])
        sentence, dependent, head = (targets >= 0).nonzero(as_tuple=True)
        labels = self.labels(as_dependent[sentence, dependent], as_head[sentence, head])
        label_loss = mean_loss(labels.float().log_softmax(-1), targets[sentence, dependent, head])
        return (1 - self.label_weight) * edge_loss + self.label_weight * label_loss

    def tree_losses(
        self, levels: Tensor, mask: Tensor, heads: Tensor, relations: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The arc and label losses where each word has one head, and so heads compete."""
        edges, as_dependent, as_head = self.scorer(levels)
        logits = edges.float().masked_fill(~mask[:, None, :], torch.finfo(torch.float).min / 2)
        gold = heads.clamp(min=0)[:, :, None].expand_as(as_head)
        labels = self.labels(as_dependent[mask], as_head.gather(1, gold)[mask])
        label_loss = mean_loss(labels.float().log_softmax(-1), relations[mask])
        return mean_loss(logits.log_softmax(-1), heads), label_loss

    def parts(self) -> dict[str, Part]:
        inputs = {"vectors": torch.zeros(3, 5, self.input_width)}
        return edge_parts(self.scorer, inputs, self.labels, network_names(self.name))
