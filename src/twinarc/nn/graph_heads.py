"""The torch halves of the graph tasks. Each reads ``levels`` layers of ``width``, side by side."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import MLP
from twinarc.nn.graph_decoder import GraphDecoder, mean_binary_loss
from twinarc.nn.heads import Head, LemmaHead, mean_loss
from twinarc.nn.parts import Part
from twinarc.settings.network import LemmaSettings
from twinarc.settings.training import Settings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.enhanced import ENHANCED, EnhancedTask
from twinarc.tasks.graphs.ucca import UccaTask


class NodeClassifiers(nn.Module):
    """A feed-forward network on rᵢ, the top level, with an output for each thing predicted."""

    def __init__(self, sizes: Mapping[str, int], *, width: int, levels: int, hidden: int) -> None:
        super().__init__()
        self.width, self.levels = width, levels
        self.hidden = MLP(width, hidden)
        self.outputs = nn.ModuleDict({name: nn.Linear(hidden, n) for name, n in sizes.items()})

    def forward(self, vectors: Tensor) -> tuple[Tensor, ...]:
        hidden = self.hidden(vectors[..., (self.levels - 1) * self.width :])
        return tuple(output(hidden) for output in self.outputs.values())

    def part(self) -> Part:
        example = {"vectors": torch.zeros(5, self.width * self.levels)}
        return Part(self, example, tuple(self.outputs))


class BilexicalHead(Head):
    """loss = (1−λ)·edge + λ·label + top + node_weight·(lemma + properties)"""

    def __init__(self, task: BilexicalTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.name, self.settings = task.name, settings.graph
        self.decoder = GraphDecoder(
            task.name,
            width=width,
            levels=levels,
            labels=len(task.edge_labels),
            settings=settings.graph,
        )
        sizes = {f"property{i}": len(values) for i, values in enumerate(task.properties.values())}
        self.nodes = NodeClassifiers(
            {"tops": 1, **sizes}, width=width, levels=levels, hidden=settings.graph.edge_width
        )
        self.lemmas = None
        if task.node_labels:
            self.lemmas = LemmaHead(
                task.node_labels,
                width=width,
                levels=levels,
                settings=Settings(lemmas=LemmaSettings(loss_weight=settings.graph.node_weight)),
                network=f"{task.name}.lemmas",
            )

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        tops, *properties = self.nodes(vectors)
        loss = self.decoder.graph_loss(vectors, targets["edges"])
        loss = loss + mean_binary_loss(tops[..., 0], targets["tops"], targets["tops"] != NO_TARGET)
        for index, scores in enumerate(properties):
            own = mean_loss(scores.float().log_softmax(-1), targets[f"property{index}"])
            loss = loss + self.settings.node_weight * own
        if self.lemmas is not None:
            loss = loss + self.lemmas.loss(vectors, mask, targets)
        return self.settings.loss_weight * loss

    def parts(self) -> dict[str, Part]:
        lemmas = {} if self.lemmas is None else self.lemmas.parts()
        return {**self.decoder.parts(), f"{self.name}.nodes": self.nodes.part(), **lemmas}


class UccaHead(Head):
    """loss = the mean of the arc, label and tag losses + the remote arcs' graph loss"""

    def __init__(self, task: UccaTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.name, self.settings = task.name, settings.graph

        def decoder(name: str, labels: tuple[str, ...]) -> GraphDecoder:
            return GraphDecoder(
                name, width=width, levels=levels, labels=len(labels), settings=settings.graph
            )

        self.primary = decoder(task.name, task.arc_labels)
        self.remote = (
            decoder(f"{task.name}.remote", task.remote_labels) if task.remote_labels else None
        )
        self.nodes = NodeClassifiers(
            {"tags": len(task.tags)}, width=width, levels=levels, hidden=settings.graph.edge_width
        )

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        arcs, labels = self.primary.tree_losses(
            vectors, mask, targets["heads"], targets["relations"]
        )
        tags = mean_loss(self.nodes(vectors)[0].float().log_softmax(-1), targets["tags"])
        loss = (arcs + labels + tags) / 3
        if self.remote is not None:
            remote = self.remote.graph_loss(vectors, targets["remotes"])
            loss = loss + self.settings.loss_weight * remote
        return loss

    def parts(self) -> dict[str, Part]:
        remote = {} if self.remote is None else self.remote.parts()
        return {**self.primary.parts(), f"{self.name}.nodes": self.nodes.part(), **remote}


class EnhancedHead(Head):
    """The graph decoder, for the edges that the tree lacks and the labels of all."""

    def __init__(self, task: EnhancedTask, *, width: int, levels: int, settings: Settings) -> None:
        super().__init__()
        self.loss_weight = settings.graph.loss_weight
        self.decoder = GraphDecoder(
            ENHANCED,
            width=width,
            levels=levels,
            labels=len(task.relations),
            settings=settings.graph,
        )

    def loss(self, vectors: Tensor, mask: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
        tree = targets["heads"], targets["relations"]
        return self.loss_weight * self.decoder.graph_loss(vectors, targets["edges"], tree)

    def parts(self) -> dict[str, Part]:
        return self.decoder.parts()
