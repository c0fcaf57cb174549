"""The torch half of each task: word vectors to scores, and scores with targets to a loss."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import MLP, LabelBiaffine
from twinarc.nn.context import Context
from twinarc.nn.parts import Part
from twinarc.nn.stack import PseudoSiameseStack
from twinarc.settings.training import Settings
from twinarc.tasks.base import NO_TARGET, inventory, numbered
from twinarc.tasks.entities import ENTITIES, EntityTask
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.task import ARC_NETWORK, LABEL_NETWORK, RESERVED_POS, TreeTask


class Head(nn.Module):
    """A task's networks, on ``levels`` layers of ``width``. Only graphs tell those apart."""

    def label_layers(self) -> dict[str, list[nn.Module]]:
        """By cell, the layers that have a row for each label. The last has the bias."""
        return {}

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        """The loss of ``[batch, node, width]`` vectors and ``[batch, node]`` targets.

        Where treebanks share the head, ``CELL.rows`` has the outputs of this one's labels.
        """
        raise NotImplementedError

    def finish(self) -> None:
        """Fold away what only training needs."""

    def parts(self) -> dict[str, Part]:
        """The networks that the task's ``scores`` runs, by name."""
        raise NotImplementedError


def mean_loss(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """The mean over the annotated words, and zero if there are none."""
    total = nn.functional.nll_loss(
        log_probabilities.flatten(0, -2), targets.flatten(), ignore_index=NO_TARGET, reduction="sum"
    )
    return total / (targets != NO_TARGET).sum().clamp(min=1)


def _own_scores(layer: nn.Linear, vectors: Tensor, rows: Tensor | None) -> Tensor:
    """A layer's outputs in ``rows``, with no work spent on the others."""
    own = slice(None) if rows is None else rows
    return nn.functional.linear(vectors, layer.weight[own], layer.bias[own])


class SingleFeatures(nn.Module):
    """Scores each set of features by its members, so that rare sets learn from common ones."""

    members: Tensor

    def __init__(self, labels: Sequence[str], width: int) -> None:
        super().__init__()
        numbers = numbered(inventory(each for label in labels for each in label.split("|")))
        members = torch.zeros(len(labels), len(numbers))
        for row, label in zip(members, labels, strict=True):
            row[[numbers[each] for each in label.split("|")]] = 1
        self.register_buffer("members", members, persistent=False)
        self.weight = nn.Parameter(torch.zeros(len(numbers), width))

    def forward(self, vectors: Tensor, rows: Tensor | None = None) -> Tensor:
        return vectors @ self.weight.T @ (self.members if rows is None else self.members[rows]).T


class TagHead(Head):
    def __init__(self, task: TagTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.width = width = width * levels
        self.loss_weight = settings.tags.loss_weight
        self.columns = nn.ModuleDict(
            {column: nn.Linear(width, len(labels)) for column, labels in task.columns.items()}
        )
        self.features = None
        if settings.tags.by_feature and "feats" in task.columns:
            self.features = SingleFeatures(task.columns["feats"], width)

    def forward(self, vectors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._scores(column, vectors) for column in self.columns)

    def _scores(self, column: str, vectors: Tensor, rows: Tensor | None = None) -> Tensor:
        layer: Any = self.columns[column]
        scores: Tensor = layer(vectors) if rows is None else _own_scores(layer, vectors, rows)
        if column == "feats" and self.features is not None:
            scores = scores + self.features(vectors, rows)
        return scores

    @torch.no_grad()
    def finish(self) -> None:
        if self.features is not None:
            weight = self.columns["feats"].get_parameter("weight")
            weight.add_(self.features.members @ self.features.weight)
            self.features = None

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        losses = [
            mean_loss(
                self._scores(column, vectors, targets.get(f"{column}.rows"))
                .float()
                .log_softmax(-1),
                targets[column],
            )
            for column in self.columns
            if column in targets
        ]
        return self.loss_weight * torch.stack(losses).mean()

    def label_layers(self) -> dict[str, list[nn.Module]]:
        return {column: [layer] for column, layer in self.columns.items()}

    def parts(self) -> dict[str, Part]:
        return {"tags": Part(self, {"vectors": torch.zeros(5, self.width)}, tuple(self.columns))}


class LemmaHead(Head):
    def __init__(
        self,
        task: LemmaTask,
        *,
        width: int,
        levels: int,
        settings: Settings,
        network: str = "lemmas",
    ) -> None:
        super().__init__()
        self.network = network
        self.width = width * levels
        self.loss_weight = settings.lemmas.loss_weight
        self.hidden = MLP(self.width, settings.lemmas.width)
        self.scripts = nn.Linear(settings.lemmas.width, len(task.scripts))

    def forward(self, vectors: Tensor) -> Tensor:
        scores: Tensor = self.scripts(self.hidden(vectors))
        return scores

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        """Cross-entropy among the scripts that apply to each word, as in parsing."""
        scores = _own_scores(self.scripts, self.hidden(vectors[mask]), targets.get("lemma.rows"))
        scores = scores.float().masked_fill(~targets["applicable"], -1e4)
        return self.loss_weight * mean_loss(scores.log_softmax(-1), targets["scripts"][mask])

    def label_layers(self) -> dict[str, list[nn.Module]]:
        return {"lemma": [self.scripts]}

    def parts(self) -> dict[str, Part]:
        return {self.network: Part(self, {"vectors": torch.zeros(5, self.width)}, ("scripts",))}


class EntityHead(Head):
    def __init__(self, task: EntityTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.width = width * levels
        self.loss_weight = settings.entities.loss_weight
        self.hidden = MLP(self.width, settings.entities.width)
        self.tags = nn.Linear(settings.entities.width, len(task.tags))

    def forward(self, vectors: Tensor) -> Tensor:
        scores: Tensor = self.tags(self.hidden(vectors))
        return scores

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        return self.loss_weight * mean_loss(self(vectors).float().log_softmax(-1), targets["tags"])

    def parts(self) -> dict[str, Part]:
        return {ENTITIES: Part(self, {"vectors": torch.zeros(5, self.width)}, ("tags",))}


class TreeHead(Head):
    """loss = −λ·mean log A[i, headᵢ] − (1−λ)·mean log Lᵢ[labelᵢ]"""

    def __init__(self, task: TreeTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.width, tree = width * levels, settings.tree
        self.arc_weight = tree.arc_weight
        pos_tags = RESERVED_POS + len(task.pos_input)
        self.context = Context(width=self.width, pos_tags=pos_tags, settings=settings.context)
        self.stack = PseudoSiameseStack(width=self.context.width, settings=tree)
        self.as_dependent = MLP(self.context.width, tree.label_width)
        self.as_head = MLP(self.context.width, tree.label_width)
        self.labels = LabelBiaffine(label_width=tree.label_width, labels=len(task.relations))

    def forward(
        self, vectors: Tensor, pos: Tensor | None = None, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """log A, and each node's vectors for labelling, as a dependent and as a head."""
        arcs, last_input = self.stack(self.context(vectors, pos, mask), mask)
        return arcs, self.as_dependent(last_input), self.as_head(last_input)

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        arcs, as_dependent, as_head = self(vectors, targets["pos"].clamp(min=0), mask)
        gold = targets["heads"].clamp(min=0)[:, :, None].expand_as(as_head)
        labels = self.labels(as_dependent[mask], as_head.gather(1, gold)[mask])
        labels = labels[:, targets.get("deprel.rows", slice(None))]
        arc_loss = mean_loss(arcs, targets["heads"])
        label_loss = mean_loss(labels.float().log_softmax(-1), targets["relations"][mask])
        return self.arc_weight * arc_loss + (1 - self.arc_weight) * label_loss

    def label_layers(self) -> dict[str, list[nn.Module]]:
        return {"deprel": [self.labels.u1, self.labels.u2]}

    def parts(self) -> dict[str, Part]:
        inputs = {"vectors": torch.zeros(3, 5, self.width)}
        if self.context.pos is not None:
            inputs["pos"] = torch.zeros(3, 5, dtype=torch.long)
        return edge_parts(self, inputs, self.labels, names=(ARC_NETWORK, LABEL_NETWORK))


def edge_parts(
    scorer: nn.Module, inputs: Mapping[str, Tensor], labels: LabelBiaffine, names: tuple[str, str]
) -> dict[str, Part]:
    """The two networks that score edges, and the labels of some."""
    roles = ("as_dependent", "as_head")
    arcs = {role: torch.zeros(5, labels.u1.in_features) for role in roles}
    return {
        names[0]: Part(scorer, inputs, ("arcs", *roles), free_axes=2),
        names[1]: Part(labels, arcs, ("relations",)),
    }
